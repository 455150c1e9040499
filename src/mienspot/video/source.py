"""The interface shared by video files and image sequences."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

import av
import numpy as np

from mienspot.core.errors import MienspotError
from mienspot.core.recording import MODEL_FPS
from mienspot.video.frame import Frame, Orientation, Size

MAX_FRAME_SIDE = 8192
MAX_FRAME_AREA = 8192 * 4320


class DecodeError(MienspotError):
    """Raised after the last intact frame of an input that is truncated or damaged."""


class Video(Protocol):
    """A source of upright frames in time order. Times are seconds from the first frame.

    Attributes:
        path: The file or directory.
        fps: The frame rate before subsampling.
        duration_s: The declared duration, or None if the header has none.
        media_start_s: The first frame's time on a player's clock.
        time_scale: Seconds on a player's clock per second of ours. It differs from 1 where `fps` was
            overridden, so a player shows time `t` at `media_start_s + t * time_scale`.
        seeks_exactly: Whether ranges that are decoded separately concatenate to the whole.
        warnings: What the user should know about how the input is read.
    """

    path: Path
    fps: float
    duration_s: float | None
    media_start_s: float
    time_scale: float
    seeks_exactly: bool
    warnings: tuple[str, ...]

    def iter_frames(
        self, start_s: float = 0.0, threads: int = 1, *, subsample: bool = True
    ) -> Iterator[Frame]:
        """Yield the frames from `start_s` on, decoded with `threads` threads.

        With `subsample`, faster footage is reduced to about `MODEL_FPS`. The frame size can change.

        Raises:
            DecodeError: After the last frame, if any were lost.
        """
        ...


def should_keep_frame(previous_s: float, time_s: float, fps: float) -> bool:
    """Return whether to analyse the frame at `time_s`, after one at `previous_s`, in footage at `fps`.

    It uses timestamps alone, so that the selection does not depend on where decoding started. Fast footage
    keeps every n-th frame, since uneven steps would add jitter to the flow.
    """
    stride = round(fps / MODEL_FPS)
    rate = fps / stride if stride > 1 else MODEL_FPS
    if time_s - previous_s > 0.78 / rate:
        return True
    return math.floor(time_s * rate + 0.1) != math.floor(previous_s * rate + 0.1)


def check_frame_size(path: Path, width: int, height: int) -> None:
    """Raise `MienspotError` if frames of `width` × `height` pixels exceed 8K."""
    if max(width, height) > MAX_FRAME_SIDE or width * height > MAX_FRAME_AREA:
        raise MienspotError(
            f"{path}: frames of {width}×{height} are above the limit of 8K (8192×4320). Scale them down."
        )


def read_orientation(picture: av.VideoFrame, pixel_aspect: float = 1.0) -> Orientation:
    """Return the rotation, flip and size with which a player shows `picture`."""
    width, height = round(picture.width * pixel_aspect), picture.height
    display_matrix = picture.side_data.get("DISPLAYMATRIX")
    if display_matrix is None:
        return Orientation((width, height))
    a, b, _, c, d = np.frombuffer(bytes(display_matrix), np.int32)[:5].tolist()
    if abs(a) >= abs(b):
        return Orientation((width, height), (-1 if a < 0 else 1, 0, 0, -1 if d < 0 else 1))
    return Orientation((height, width), (0, -1 if b < 0 else 1, -1 if c < 0 else 1, 0))


class OrientationCache:
    """Reads the orientation once for each stored frame size of the video at `path`."""

    def __init__(self, path: Path, pixel_aspect: float = 1.0) -> None:
        self._path = path
        self._pixel_aspect = pixel_aspect
        self._orientations: dict[Size, Orientation] = {}

    def get_orientation(self, picture: av.VideoFrame) -> Orientation:
        """Return the orientation of `picture`, or raise `MienspotError` if it is too large."""
        size = picture.width, picture.height
        if size not in self._orientations:
            check_frame_size(self._path, *size)
            self._orientations[size] = read_orientation(picture, self._pixel_aspect)
        return self._orientations[size]
