"""Open a video file or a directory of frames."""

import re
from pathlib import Path

from mienspot.core.errors import MienspotError
from mienspot.video.container import VideoFile
from mienspot.video.image_sequence import ImageSequence
from mienspot.video.source import Video


def check_input_exists(path: Path) -> None:
    """Raise `MienspotError` if `path` is a URL, or a file that is missing or empty."""
    if not path.exists():
        if re.match(r"[A-Za-z][A-Za-z0-9+.-]+:", str(path)):
            raise MienspotError(
                f"{path}: this looks like a URL, and only local files are opened. Save it first."
            )
        raise MienspotError(f"{path}: no such file or directory. Check the path.")
    if not path.is_dir() and path.stat().st_size == 0:
        raise MienspotError(f"{path}: the file is empty. Copy or export it again.")


def open_video(path: Path, fps: float | None = None) -> Video:
    """Open the video file or directory of frames at `path`.

    Args:
        path: A local file or directory.
        fps: The capture rate. A directory needs it. For a file it overrides the container's rate and
            rescales all times, as slow-motion footage requires.
    """
    check_input_exists(path)
    return ImageSequence(path, fps) if path.is_dir() else VideoFile(path, fps)
