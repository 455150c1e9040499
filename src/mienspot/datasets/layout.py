"""Find a data set's files at any depth below its root."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from mienspot.core.errors import MienspotError
from mienspot.core.events import Coding

VIDEO_SUFFIX_PATTERN = r"\.(?:avi|mp4|mov|mkv)"

_MAX_DEPTH = 7
_FRAME_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".mat")


@dataclass(frozen=True, slots=True)
class RecordingEntry:
    """A recording's labels, and the file or directory that the study links to, if it is there."""

    coding: Coding
    source: Path | None


class FileTree:
    """The directories under a root, and the files that are not single frames."""

    def __init__(self, root: Path, excluded: Path) -> None:
        if not root.is_dir():
            raise MienspotError(
                f"{root}: not a directory. Give the directory that the data set was unpacked into."
            )
        self.root = root
        skipped = f"{excluded.resolve().as_posix()}/"  # the study may lie inside the data set
        self._paths = sorted(
            path for path in _iter_paths(str(root.resolve()), _MAX_DEPTH) if not path.startswith(skipped)
        )

    def find_paths(self, pattern: str) -> Iterator[tuple[re.Match[str], Path]]:
        """Yield each path whose last parts match the regular expression `pattern`, in any letter case."""
        ending = re.compile(f"/(?:{pattern})$", re.IGNORECASE)
        return ((match, Path(path)) for path in self._paths if (match := ending.search(path)))

    def find_first(self, pattern: str) -> Path | None:
        """Return the first path that `find_paths` yields for `pattern`, or None."""
        return next((path for _, path in self.find_paths(pattern)), None)

    def make_missing_error(self, description: str) -> MienspotError:
        """Return the error for a required file, of this `description`, that was not found."""
        return MienspotError(f"{self.root}: {description} is not in or under it. Unpack the data set there.")


def _iter_paths(directory: str, depth: int) -> Iterator[str]:
    try:
        with os.scandir(directory) as listing:
            entries = [
                entry
                for entry in listing
                if not entry.name.lower().endswith(_FRAME_SUFFIXES)
                and not entry.name.startswith((".", "~$", "__MACOSX"))
            ]
    except PermissionError:
        return
    for entry in entries:
        yield entry.path.replace(os.sep, "/")
        if depth and entry.is_dir():
            yield from _iter_paths(entry.path, depth - 1)
