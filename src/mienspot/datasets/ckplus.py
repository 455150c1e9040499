"""CK+: `Landmarks/S005/001/S005_001_00000011_landmarks.txt`, with `FACS` and `Emotion` in the same shape.

A sequence runs from a neutral face to a posed peak, and only its last frame was coded. A FACS line is an
action unit and its intensity, where 0 means present but not graded. Many sequences have no emotion file.
"""

import re
import warnings
from collections import defaultdict
from pathlib import Path

from mienspot.core.errors import MienspotError, MienspotWarning
from mienspot.core.events import Coding, Expression
from mienspot.core.facs import format_action_units
from mienspot.core.messages import format_names
from mienspot.datasets.layout import FileTree, RecordingEntry
from mienspot.io.table import translate_read_errors

_FPS = 30.0
_POSES = ("neutral", "anger", "contempt", "disgust", "fear", "happy", "sadness", "surprise")
_FILE = r"(S\d{3}_\d{3})_(\d+)_"


def read_ckplus(tree: FileTree) -> list[RecordingEntry]:
    """Return the recordings and labels of CK+ in `tree`."""
    frames, directories = defaultdict(list), {}
    for match, path in tree.find_paths(rf"{_FILE}landmarks\.txt"):
        frames[match[1]].append(int(match[2]))
        directories[match[1]] = path.parent
    facs, poses = (
        {m[1]: path for m, path in tree.find_paths(rf"{_FILE}{end}\.txt")} for end in ("facs", "emotion")
    )
    if not frames:
        raise tree.make_missing_error(
            "Landmarks/S005/001/S005_001_00000001_landmarks.txt, or any file like it,"
        )
    if not facs and not poses:
        raise tree.make_missing_error("the FACS or Emotion directory")
    entries = []
    for name, numbers in sorted(frames.items()):
        units = format_action_units(_read_numbers(facs[name])[::2]) if name in facs else ""
        pose = _read_pose(poses[name]) if name in poses else ""
        coded_file = facs.get(name) or poses.get(name)
        peak = (int(re.findall(r"\d+", coded_file.name)[-1]) if coded_file else max(numbers)) - min(numbers)
        peak = min(peak, max(numbers) - min(numbers))
        events = [Expression(0.0, 1 / _FPS, "macro", action_units="0", label="neutral")] if peak > 0 else []
        if (units or pose) and peak >= 0:
            events.append(Expression(peak / _FPS, (peak + 1) / _FPS, "macro", action_units=units, label=pose))
        coding = Coding(name, tuple(events), subject=name.partition("_")[0], fps=_FPS, coded=())
        entries.append(RecordingEntry(coding, directories[name]))
    if absent := sorted((facs.keys() | poses.keys()) - frames.keys()):
        warnings.warn(
            f"{tree.root}: left out, with no landmarks: {format_names(absent)}.",
            MienspotWarning,
            stacklevel=2,
        )
    return entries


def _read_numbers(path: Path) -> list[int]:
    with translate_read_errors(path):
        words = path.read_text(encoding="utf-8-sig").split()
    try:
        return [round(float(word)) for word in words]
    except (ValueError, OverflowError) as error:
        raise MienspotError(f"{path}: {error}. Restore the owners' file.") from error


def _read_pose(path: Path) -> str:
    numbers = _read_numbers(path)
    if len(numbers) != 1 or not 0 <= numbers[0] < len(_POSES):
        raise MienspotError(
            f"{path}: it holds {numbers}, not one number from 0 to 7. Restore the owners' file."
        )
    return _POSES[numbers[0]]
