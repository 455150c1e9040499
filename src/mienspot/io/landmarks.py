"""Tracks of 68 landmarks that other programs made: OpenFace and Py-Feat tables, and CK+ directories.

OpenFace counts frames from 1, has timestamps, and leaves arbitrary values where `success` is 0. Py-Feat
counts frames from 0, has no usable timestamps, and leaves cells empty where it detected no face.
"""

import warnings
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from mienspot.core.arrays import Floats, Ints
from mienspot.core.errors import MienspotError, MienspotWarning, UsageError
from mienspot.core.events import Gap
from mienspot.core.recording import Face, FaceTrack, Recording, find_runs
from mienspot.core.resampling import compute_median_step
from mienspot.io.input_types import get_recording_name
from mienspot.io.landmark_identities import Detections, assign_slots, identify_by_name, identify_by_position
from mienspot.io.landmark_table import read_landmark_table, read_point_files

_MAX_TIMESTAMP_FPS = 900  # OpenFace stamps frames a millisecond apart when it cannot read a video's rate


def is_landmark_table(path: Path) -> bool:
    """Return whether `path`, found in a directory, is for `read_landmarks`. Only its start is read."""
    if path.suffix.lower() not in (".csv", ".tsv"):
        return False
    with suppress(OSError), path.open("rb") as file:
        return b"x_67" in file.read(1 << 16).lower()
    return True  # loading it reports the error


def read_landmarks(path: Path, *, fps: float | None = None) -> Recording:
    """Return each person's track. `fps` is needed, and used, only where the input has no timestamps."""
    columns, points = read_point_files(path) if path.is_dir() else read_landmark_table(path)
    listed, first_rows = np.unique(columns["frame"], return_index=True)
    step = compute_median_step(listed, 1.0)
    timestamps = columns["timestamp"][first_rows] if "timestamp" in columns else None
    listed_times, video_fps = _compute_times(
        path, listed, timestamps, fps, first_frame=int("success" in columns)
    )
    # Some programs write no row for a frame without a face. An empty frame marks each such gap.
    numbers = np.union1d(listed, listed[:-1][np.diff(listed) > 1.5 * step] + step)
    times, table_fps = np.interp(numbers, listed, listed_times), video_fps / step
    frames = np.searchsorted(numbers, columns["frame"])

    is_seen = np.isfinite(points.sum(axis=(1, 2))) & (points[:, 36] != points[:, 45]).any(axis=1)
    if "success" in columns:
        is_seen &= columns["success"] == 1
    if not is_seen.any():
        raise MienspotError(f"{path}: no row holds a tracked face. Check the video that it was made from.")
    seen_rows = np.flatnonzero(is_seen)
    people = _identify_people(columns, points, seen_rows, frames[seen_rows], times)
    edges = np.append(times, times[-1] + 1 / table_fps)

    faces = []
    for person in range(people.max() + 1):
        rows = seen_rows[people == person]
        if len(np.unique(frames[rows])) < len(rows):
            repeated = numbers[np.bincount(frames[rows]).argmax()]
            raise MienspotError(f"{path}: frame {repeated:g} is there twice. Keep one video in a table.")
        if len(points) == len(times) and np.array_equal(frames[rows], rows) and len(rows) == len(seen_rows):
            face_points = points  # the usual table, which can be too large to copy
            face_points[~is_seen] = np.nan
        else:
            face_points = np.full((len(times), 68, 2), np.nan, np.float32)
            face_points[frames[rows]] = points[rows]
        track = FaceTrack(times, face_points)
        gaps = tuple(
            Gap(float(edges[start]), float(edges[end]), "no face") for start, end in find_runs(~track.seen)
        )
        faces.append(Face(person + 1, track=track, gaps=gaps))
    return Recording(get_recording_name(path), tuple(faces), float(edges[-1]), table_fps)


def _identify_people(
    columns: Mapping[str, Floats], points: Floats, rows: Ints, frames: Ints, times: Floats
) -> Ints:
    """Return the person in each of `rows`, whose frame indices are `frames`."""
    widths = np.ptp(points[:, :, 0], axis=1)[rows].clip(min=1e-6)
    detections = Detections(frames, times[frames], points[:, 27:36].mean(axis=1)[rows], widths)
    if "identity" in columns and columns["identity"][rows].any():
        return identify_by_name(detections, columns["identity"][rows].astype(int))
    if "face_id" in columns:
        return identify_by_position(detections, np.unique(columns["face_id"][rows], return_inverse=True)[1])
    return identify_by_position(detections, assign_slots(detections))


def _compute_times(
    path: Path, numbers: Floats, timestamps: Floats | None, fps: float | None, first_frame: int
) -> tuple[Floats, float]:
    """Return the time of each of the frames `numbers`, and the video's frame rate."""
    if timestamps is not None and timestamps[-1] > timestamps[0]:
        timestamp_fps = (numbers[-1] - numbers[0]) / (timestamps[-1] - timestamps[0])
        if fps is None or timestamp_fps < _MAX_TIMESTAMP_FPS:
            if (unordered := np.flatnonzero(~(np.diff(timestamps) > 0))).size:
                index = unordered[0] + 1
                raise MienspotError(
                    f"{path}: the timestamp of frame {numbers[index]:g}, {timestamps[index]:g}, is not after "
                    "the one before. Correct it, or delete the timestamp column and pass `fps`."
                )
            if timestamp_fps >= _MAX_TIMESTAMP_FPS:
                message = f"{path}: its timestamps say {timestamp_fps:.0f} fps. If that is wrong, pass `fps`."
                warnings.warn(message, MienspotWarning, stacklevel=3)
            return timestamps, float(timestamp_fps)
    if fps is None or not fps > 0:
        raise UsageError(f"{path} has no timestamps: pass the video's frame rate as `fps`.")
    return (numbers - min(first_frame, numbers[0])) / fps, fps
