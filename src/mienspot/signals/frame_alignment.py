"""A face's signals on every analysed frame of its recording, including those in which it is absent."""

import numpy as np

from mienspot.core.arrays import Floats, Ints
from mienspot.core.recording import Face, Recording
from mienspot.core.resampling import compute_median_step
from mienspot.core.signals import PUBLIC_CHANNELS, FaceSignals, FrameSignals

_TIME_TOLERANCE_S = 1e-5


def align_face_signals(
    recording: Recording, face: Face, signals: FrameSignals, *, landmarks: bool = False
) -> FaceSignals:
    """Build the signals table's rows for one face.

    Args:
        recording: Supplies the name and the analysed frames.
        face: One of `recording.faces`.
        signals: The face's user-facing channels, on the time axis of `face.signals`.
        landmarks: Whether to keep the 68 landmarks.
    """
    times, frame_indices = _list_frames(recording, face, signals.times)
    rows = np.searchsorted(times, signals.times - _TIME_TOLERANCE_S)
    channels = {
        channel.name: _scatter_rows(signals[channel.name], rows, len(times))
        for channel in PUBLIC_CHANNELS
        if channel.name in signals
    }
    points = _scatter_rows(face.track.points, rows, len(times)) if landmarks and face.track else None
    return FaceSignals(recording.name, face.number, frame_indices, FrameSignals(times, channels), points)


def _list_frames(recording: Recording, face: Face, face_times: Floats) -> tuple[Floats, Ints]:
    """Return the time and the index of every analysed frame, assuming a constant rate if they are unknown."""
    if recording.frames is not None:
        return recording.frames.times, recording.frames["frame_index"].astype(np.int64)
    step_s = compute_median_step(face_times, 1 / recording.fps)
    parts = [face_times]
    for gap in face.gaps:
        if gap.reason != "missing frames":
            filler = np.arange(gap.start_s, gap.end_s + step_s / 2, step_s)
            before, after = (np.searchsorted(face_times, filler + sign * step_s / 2) for sign in (-1, 1))
            parts.append(filler[(before == after) & (filler < recording.duration_s - step_s / 2)])
    times = np.sort(np.concatenate(parts))
    times = times[np.diff(times, prepend=-np.inf) > _TIME_TOLERANCE_S]
    counts = np.arange(len(times))
    return times, np.maximum.accumulate(np.rint(times * recording.fps).astype(np.int64) - counts) + counts


def _scatter_rows(values: Floats, rows: Ints, row_count: int) -> Floats:
    if len(values) == row_count:
        return values
    scattered = np.full((row_count, *values.shape[1:]), np.nan, values.dtype)
    scattered[rows] = values
    return scattered
