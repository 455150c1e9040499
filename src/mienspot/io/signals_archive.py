"""The rows of a signals table as a binary archive, in which the cache keeps them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mienspot.core.signals import FaceSignals, FrameSignals
from mienspot.core.storage import read_archive, write_archive

_KIND = "signals"
_VERSION = 1


def write_signals_archive(path: Path, faces: Sequence[FaceSignals]) -> None:
    """Store `faces` at `path` without rounding."""
    entries = []
    arrays: dict[str, NDArray[Any]] = {}
    for index, face in enumerate(faces):
        channels = face.signals.channels
        entries.append({"recording": face.recording, "face": face.face, "channels": list(channels)})
        arrays[f"{index}_frames"] = face.frame_indices
        arrays[f"{index}_times"] = face.signals.times
        arrays[f"{index}_values"] = np.array(list(channels.values()))
        if face.landmarks is not None:
            arrays[f"{index}_landmarks"] = face.landmarks
    write_archive(path, _KIND, _VERSION, {"faces": entries}, arrays)


def read_signals_archive(path: Path) -> tuple[FaceSignals, ...]:
    """Return what `write_signals_archive` stored at `path`."""
    meta, arrays = read_archive(path, _KIND, _VERSION)
    faces = []
    for index, entry in enumerate(meta["faces"]):
        channels = dict(zip(entry["channels"], arrays[f"{index}_values"], strict=True))
        signals = FrameSignals(arrays[f"{index}_times"], channels)
        frame_indices, landmarks = arrays[f"{index}_frames"], arrays.get(f"{index}_landmarks")
        faces.append(FaceSignals(entry["recording"], entry["face"], frame_indices, signals, landmarks))
    return tuple(faces)
