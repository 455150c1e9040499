"""Directories of numbered images."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from mienspot.core.errors import MienspotError, UsageError
from mienspot.core.messages import format_names
from mienspot.core.resampling import compute_median_step
from mienspot.video.frame import Frame
from mienspot.video.source import DecodeError, OrientationCache, should_keep_frame
from mienspot.video.still_image import decode_image
from mienspot.video.suffixes import is_image_file

_NUMBER = re.compile(r"([0-9]+)")
_SECONDS = re.compile(r"\D*([0-9]+)\.([0-9]{1,9})\D*")
_TIME_UNITS = {"milliseconds": 1e-3, "microseconds": 1e-6, "nanoseconds": 1e-9}
_FRAME_NUMBERS = "frame numbers"
_MIN_EPOCH_TIME = 10**9
_MIN_SUBSAMPLED_FPS = 12


def list_images(directory: Path) -> list[Path]:
    """Return the image files in `directory`, without hidden ones, sorted by name."""
    return sorted(
        path for path in directory.iterdir() if is_image_file(path) and not path.name.startswith(".")
    )


def list_numbered_images(directory: Path) -> list[tuple[int, Path]]:
    """Return `(number, path)`, in order, for the series of images in `directory`.

    The names of a series have the same text before each of their numbers.

    Raises:
        MienspotError: `directory` holds several series, or no number identifies each image.
    """
    by_pattern: dict[tuple[str, ...], dict[str, Path]] = defaultdict(dict)
    for path in list_images(directory):
        if pattern := tuple(_NUMBER.split(path.stem)[:-1:2]):
            by_pattern[pattern][path.stem] = path  # one of frame1.jpg and frame1.png
    if not by_pattern:
        return []
    paths, *others = sorted((list(series.values()) for series in by_pattern.values()), key=len, reverse=True)
    if others and len(others[0]) > 1:
        raise MienspotError(
            f"{directory}: {paths[0].name} and {others[0][0].name} are of different series. "
            "Give each its own directory."
        )
    images = sorted((_parse_numbers(path.stem), path) for path in paths)
    # A name may also hold a camera's number or a time. The counter rises in the smallest steps.
    columns = list(zip(*(numbers for numbers, _ in images), strict=False))
    counters = [column for column in columns if all(a < b for a, b in pairwise(column))]
    if not counters:
        raise MienspotError(
            f"{directory}: no one number counts the frames in {format_names(path.name for path in paths)}. "
            "Give each camera its own directory, or number the files 1, 2, 3."
        )
    counter = min(counters, key=lambda column: column[-1] - column[0])
    return [(number, path) for number, (_, path) in zip(counter, images, strict=True)]


def _parse_numbers(stem: str) -> list[int]:
    """Return the numbers in `stem`. A lone decimal number is a time in seconds, and becomes nanoseconds."""
    if seconds := _SECONDS.fullmatch(stem):
        return [int(seconds[1] + seconds[2].ljust(9, "0"))]
    return list(map(int, _NUMBER.findall(stem)))


def _convert_numbers_to_times(directory: Path, numbers: list[int], fps: float) -> tuple[list[float], str]:
    """Return each image's time, and the unit of `numbers`: `_FRAME_NUMBERS` or one of `_TIME_UNITS`."""
    offsets = [number - numbers[0] for number in numbers]
    step = compute_median_step(np.array(offsets, float), 1.0)
    is_epoch_time = numbers[0] >= _MIN_EPOCH_TIME
    # Every fifth frame at 200 fps is numbered as milliseconds would be.
    is_subsampled = not is_epoch_time and fps / step >= _MIN_SUBSAMPLED_FPS and math.gcd(*offsets) == step
    if step > 2 and not is_subsampled:
        for unit, seconds in _TIME_UNITS.items():
            if math.isclose(
                step * seconds * fps, 1, rel_tol=0.5 if is_epoch_time else 0.05, abs_tol=0.5 / step
            ):
                return [offset * seconds for offset in offsets], unit
    if step > max(fps, 1):
        raise MienspotError(
            f"{directory}: the numbers in its file names rise by {step:g}, which fits neither frame "
            f"numbers nor timestamps at `fps`={fps:g}. Correct `fps`, or number the files 1, 2, 3."
        )
    return [offset / fps for offset in offsets], _FRAME_NUMBERS


class ImageSequence:
    """A directory of frames, as `Video` describes it.

    An image's number gives its time, so a missing image leaves a gap and shifts nothing.
    """

    media_start_s = 0.0
    time_scale = 1.0
    seeks_exactly = True

    def __init__(self, path: Path, fps: float | None) -> None:
        self.path = path
        images = list_numbered_images(path)
        if not images:
            raise MienspotError(
                f"{path}: it holds no numbered images. Give a video or a directory of frames."
            )
        if fps is None:
            raise UsageError(f"{path} has no timestamps: pass `fps`.")
        self.fps = fps
        numbers, self._paths = [number for number, _ in images], [image for _, image in images]
        self._times, unit = _convert_numbers_to_times(path, numbers, fps)
        offsets = [number - numbers[0] for number in numbers]
        self._indices = offsets if unit == _FRAME_NUMBERS else range(len(numbers))
        self.duration_s: float | None = self._times[-1] + 1 / fps
        first = next(filter(None, map(decode_image, self._paths)), None)
        if first is None:
            raise MienspotError(f"{path}: none of its images can be read. Export them again.")
        self._orientations = OrientationCache(path)
        self._orientations.get_orientation(first)
        warnings = []
        if len(numbers) > 1 and min(np.diff(offsets)) > 1:
            warnings.append(f"The numbers in its file names are not consecutive, and were read as {unit}.")
        if skipped := sorted(image.name for image in set(list_images(path)) - set(self._paths)):
            warnings.append(f"Images outside its numbered series were skipped: {format_names(skipped)}.")
        self.warnings = tuple(warnings)

    def iter_frames(
        self, start_s: float = 0.0, threads: int = 1, *, subsample: bool = True
    ) -> Iterator[Frame]:
        """Yield the frames from `start_s` on. Images that subsampling drops are never opened."""
        previous_s, damage = -math.inf, ""
        for index, time_s, path in zip(self._indices, self._times, self._paths, strict=True):
            if time_s >= start_s and (not subsample or should_keep_frame(previous_s, time_s, self.fps)):
                if picture := decode_image(path):
                    yield Frame(picture, time_s, self._orientations.get_orientation(picture), damage, index)
                else:
                    damage = damage or f"{path.name}, at {time_s:.2f} s, cannot be read"
            previous_s = time_s
        if damage:
            raise DecodeError(damage)
