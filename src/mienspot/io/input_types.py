"""The types of input that hold a recording, identified by name alone."""

from enum import IntEnum
from pathlib import Path

from mienspot.io.table import TABLE_SUFFIXES

POINT_FILES = "*_landmarks.txt"


class InputType(IntEnum):
    """Of several files with one recording's name, a study uses the lowest."""

    STORED_MOTION = 0
    VIDEO = 1
    FRAMES = 2
    BARE_MOTION = 3
    LANDMARKS = 4


_BY_SUFFIX = {".npz": InputType.STORED_MOTION, ".npy": InputType.BARE_MOTION} | dict.fromkeys(
    TABLE_SUFFIXES, InputType.LANDMARKS
)


def get_input_type(path: Path) -> InputType:
    """Return the type of `path`. An unknown suffix is taken for a video, which the decoder then checks."""
    if path.is_dir():
        return InputType.LANDMARKS if any(path.glob(POINT_FILES)) else InputType.FRAMES
    return _BY_SUFFIX.get(path.suffix.lower(), InputType.VIDEO)


def get_recording_name(path: Path) -> str:
    """Return the name of the recording `path`, when it is given by itself."""
    return path.resolve().name if path.name in ("", "..") else path.name if path.is_dir() else path.stem
