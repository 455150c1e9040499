"""Motion files: the archive that `extract` writes, and a bare `(rows, 12, 2)` array.

Format 2 adds per-frame signals, and stores `media_start_s` on the player's clock.
"""

import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mienspot.core.errors import MienspotError, UsageError
from mienspot.core.events import Gap
from mienspot.core.recording import Face, FaceTrack, Motion, Recording, find_runs
from mienspot.core.regions import REGION_COUNT
from mienspot.core.signals import FrameSignals
from mienspot.core.storage import read_archive, write_archive
from mienspot.io.media_clock import migrate_media_start

type Arrays = Mapping[str, NDArray[Any]]

_KIND = "motion"
_FORMAT_VERSION = 2


def write_motion(path: Path, recording: Recording) -> None:
    """Store `recording` at `path` without loss, except for its encoded face clips."""
    faces = []
    arrays: dict[str, NDArray[Any]] = {}
    for face in recording.faces:
        entry, face_arrays = _encode_face(face)
        faces.append(entry)
        arrays |= {f"face{face.number}_{key}": array for key, array in face_arrays.items()}
    metadata: dict[str, Any] = {
        "name": recording.name,
        "faces": faces,
        "duration_s": recording.duration_s,
        "fps": recording.fps,
        "media": recording.media,
        "media_start_s": recording.media_start_s,
        "media_clock": "player",
        "damage": recording.damage,
        "warnings": recording.warnings,
        "time_scale": recording.time_scale,
        "media_digest": recording.media_digest,
    }
    if recording.frames is not None:
        metadata["frames"], frame_arrays = _encode_signals(recording.frames, "frames")
        arrays |= frame_arrays
    write_archive(path, _KIND, _FORMAT_VERSION, metadata, arrays)


def read_motion(path: Path) -> Recording:
    """Read a motion file of format 1 or 2. The faces of format 1 have no `signals`."""
    metadata, arrays = read_archive(path, _KIND, _FORMAT_VERSION)
    try:
        media, media_start_s = metadata["media"], metadata["media_start_s"]
        if "media_clock" not in metadata:
            media_start_s = migrate_media_start(media, media_start_s)
        return Recording(
            name=metadata["name"],
            faces=tuple(_decode_face(entry, arrays) for entry in metadata["faces"]),
            duration_s=metadata["duration_s"],
            fps=metadata["fps"],
            media=media,
            media_start_s=media_start_s,
            damage=metadata["damage"],
            frames=_decode_signals(metadata, arrays, "frames"),
            warnings=tuple(metadata.get("warnings", ())),
            time_scale=metadata.get("time_scale", 1.0),
            media_digest=metadata.get("media_digest", ""),
        )
    except (KeyError, TypeError, ValueError, zlib.error) as error:
        raise MienspotError(
            f"{path}: part of it is missing or damaged ({error}). Run `mienspot extract` again."
        ) from error


def _encode_face(face: Face) -> tuple[dict[str, Any], Arrays]:
    entry: dict[str, Any] = {
        "number": face.number,
        "gaps": [[gap.start_s, gap.end_s, gap.reason] for gap in face.gaps],
    }
    arrays: dict[str, NDArray[Any] | None] = {}
    if (motion := face.motion) is not None:
        arrays |= {"motion_times": motion.times, "motion_flow": motion.flow}
    if (track := face.track) is not None:
        arrays |= {"track_times": track.times, "track_points": track.points}
        arrays |= {"track_alignment": track.alignment, "track_depth": track.depth}
    for key, signals in (("signals", face.signals), ("mesh_signals", face.mesh_signals)):
        if signals is not None:
            entry[key], signal_arrays = _encode_signals(signals, key)
            arrays |= signal_arrays
    return entry, {key: array for key, array in arrays.items() if array is not None}


def _decode_face(entry: Mapping[str, Any], archive_arrays: Arrays) -> Face:
    prefix = f"face{entry['number']}_"
    arrays = {
        key.removeprefix(prefix): array for key, array in archive_arrays.items() if key.startswith(prefix)
    }
    motion = track = None
    if arrays.keys() & {"motion_times", "motion_flow"}:
        motion = Motion(times=arrays["motion_times"], flow=arrays["motion_flow"])
    if arrays.keys() & {"track_times", "track_points"}:
        track = FaceTrack(
            times=arrays["track_times"],
            points=arrays["track_points"],
            alignment=arrays.get("track_alignment"),
            depth=arrays.get("track_depth"),
        )
    return Face(
        number=entry["number"],
        motion=motion,
        track=track,
        gaps=tuple(Gap(start_s, end_s, reason) for start_s, end_s, reason in entry["gaps"]),
        signals=_decode_signals(entry, arrays, "signals"),
        mesh_signals=_decode_signals(entry, arrays, "mesh_signals"),
    )


def _encode_signals(signals: FrameSignals, key: str) -> tuple[list[list[str]], dict[str, NDArray[Any]]]:
    """Return the channels' names and dtypes, and their arrays, which are numbered in the same order."""
    channels = signals.channels
    arrays = {f"{key}_{index}": _compress_channel(values) for index, values in enumerate(channels.values())}
    layout = [[name, values.dtype.str] for name, values in channels.items()]
    return layout, {f"{key}_times": signals.times, **arrays}


def _decode_signals(entry: Mapping[str, Any], arrays: Arrays, key: str) -> FrameSignals | None:
    if key not in entry:
        return None
    times = arrays[f"{key}_times"]
    channels = {
        name: _decompress_channel(arrays[f"{key}_{index}"], np.dtype(dtype), len(times))
        for index, (name, dtype) in enumerate(entry[key])
    }
    return FrameSignals(times, channels)


def _compress_channel(values: NDArray[Any]) -> NDArray[np.uint8]:
    """Deflate the byte planes of `values`: a smooth signal's high bytes repeat, as do masks and NaN."""
    planes = np.ascontiguousarray(values).view(np.uint8).reshape(len(values), values.itemsize).T
    return np.frombuffer(zlib.compress(planes.tobytes(), level=1), np.uint8)


def _decompress_channel(data: NDArray[Any], dtype: np.dtype[Any], frame_count: int) -> NDArray[Any]:
    planes = np.frombuffer(zlib.decompress(data.tobytes()), np.uint8).reshape(dtype.itemsize, frame_count)
    return planes.T.copy().reshape(-1).view(dtype)


def read_bare_motion(path: Path, fps: float | None) -> Recording:
    """Read a `.npy` array whose row i is the flow from frame i to the next, at `fps` frames per second.

    A row with a non-finite value is unobserved.
    """
    try:
        stored = np.lib.format.open_memmap(path, mode="r")
    except OSError as error:
        raise MienspotError(f"{path}: cannot be read ({error.strerror or error}). Check the path.") from error
    except (ValueError, EOFError) as error:
        raise MienspotError(f"{path}: not a NumPy array of numbers, or cut short. Save it again.") from error
    if stored.shape[1:] != (REGION_COUNT, 2) or not len(stored) or stored.dtype.kind not in "fiu":
        raise MienspotError(
            f"{path}: it holds {stored.dtype} of shape {stored.shape}. Region motion is numbers of shape "
            f"(rows, {REGION_COUNT}, 2)."
        )
    if fps is None or not fps > 0:
        raise UsageError(f"{path}: bare motion has no timestamps: pass `fps`.")
    flow = np.array(stored, np.float32, order="C")
    unobserved = ~np.isfinite(flow.sum(axis=(1, 2)))
    if unobserved.all():
        raise MienspotError(f"{path}: no row is all finite numbers, so no face was measured. Make it again.")
    flow[unobserved] = np.nan
    gaps = tuple(Gap(start / fps, end / fps, "no face") for start, end in find_runs(unobserved))
    face = Face(1, Motion(np.arange(len(flow) + 1) / fps, flow), gaps=gaps)
    return Recording(path.stem, (face,), (len(flow) + 1) / fps, fps)
