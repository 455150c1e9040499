"""Per-frame signals at `MODEL_FPS`, and the temporal context that turns them into features."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, minimum_filter1d

from mienspot.core.arrays import Bools, Floats
from mienspot.core.recording import MODEL_FPS
from mienspot.core.resampling import compute_median_step, resample_linear

MAX_BRIDGED_GAP_S = 0.25  # a shorter loss of the face does not break the context
CHUNK_STEPS = 8192
CONTEXT_STEPS = 96  # the largest radius of any filter below
SHIFT_SCALE = 0.02  # where the compression of a level turns from linear to logarithmic
STEP_SCALE = 0.003  # the same for a velocity
POSE_COLUMNS = slice(-6, None)  # these get features of oscillation too


@dataclass(frozen=True, slots=True, eq=False)
class Segment:
    """A continuous part of a track, at `MODEL_FPS`.

    Attributes:
        times: `(steps,)` seconds.
        signals: `(steps, signals)` relative to the neutral face, on the scale of eye spans.
        observed: False where a short gap was bridged.
    """

    times: Floats
    signals: Floats
    observed: Bools

    def iter_features(self, *, whole_clip: bool) -> Iterator[Floats]:
        """Yield one row for each step, in chunks, so that a long recording's rows are never all in memory.

        With `whole_clip` the context of the face's shape is short. With a second of it, a model would label
        the neutral frames before a smile as a smile.
        """
        for start in range(0, len(self.times), CHUNK_STEPS):
            before = min(start, CONTEXT_STEPS)
            padded = self.signals[start - before : start + CHUNK_STEPS + CONTEXT_STEPS]
            yield _add_context(padded, wide=not whole_clip)[before : before + CHUNK_STEPS]


@dataclass(frozen=True, slots=True, eq=False)
class FrameInputs:
    """One face's `segments`, with the `times` of its frames and whether each was `observed`."""

    times: Floats
    observed: Bools
    segments: list[Segment]


def split_segments(times: Floats, observed: Bools, signals: Floats) -> list[Segment]:
    """Resample `signals`, and split them at gaps longer than `MAX_BRIDGED_GAP_S`.

    Args:
        times: `(frames,)` seconds.
        observed: `(frames,)` with at least one true.
        signals: One float32 row for each observed frame.
    """
    observed_times = times[observed]
    median_step = compute_median_step(times)
    breaks = np.flatnonzero(np.diff(observed_times) > max(MAX_BRIDGED_GAP_S, 1.5 * median_step)) + 1
    segments = []
    for frame_times, values in zip(np.split(observed_times, breaks), np.split(signals, breaks), strict=True):
        step_count = round((frame_times[-1] - frame_times[0]) * MODEL_FPS) + 1
        steps = frame_times[0] + np.arange(step_count) / MODEL_FPS
        resampled = resample_linear(frame_times, values, steps)
        segments.append(Segment(steps, resampled, np.interp(steps, times, observed) >= 0.5))
    return segments


def _add_context(signals: Floats, *, wide: bool) -> Floats:
    """Return each signal's level, size, range, velocity and energy. Widths and lags are in steps."""
    level, velocity = _smooth_columns(signals, 1), _smooth_columns(signals, 1, order=1)
    head_velocity = velocity[:, POSE_COLUMNS]
    acceleration = np.diff(head_velocity, axis=0, prepend=head_velocity[:1])
    widths = (3, 12) if wide else (3,)
    shifts = [
        *(_smooth_columns(values, width) for values in (signals, np.abs(level)) for width in widths),
        *(extreme(level, 31 if wide else 9, axis=0) for extreme in (maximum_filter1d, minimum_filter1d)),
    ]
    oscillation = [  # large in a nod or a shake, and zero in a plain turn
        np.minimum(*(_smooth_columns(np.maximum(sign * head_velocity, 0), width) for sign in (1, -1)))
        for width in (3, 6, 12)
    ]
    steps = [_smooth_columns(signals, 2, order=1), acceleration, *oscillation]
    energies = [
        _smooth_columns(values**2, 4 / 3 * width)
        for values in (velocity, 3 * acceleration)
        for width in widths
    ]
    energies += _apply_lags(_smooth_columns(head_velocity**2, 4), -30, -15, 15, 30)
    if wide:
        shifts += _apply_lags(_smooth_columns(signals, 8), -30, 30)
    parts = (
        np.arcsinh(np.hstack(shifts, dtype=np.float32) / SHIFT_SCALE),
        np.arcsinh(np.hstack(steps, dtype=np.float32) / STEP_SCALE),
        np.log(np.hstack(energies, dtype=np.float32) + (STEP_SCALE / 3) ** 2),
    )
    return np.hstack(parts)


def _apply_lags(values: Floats, *lags: int) -> list[Floats]:
    return [values.take(np.arange(len(values)) + lag, axis=0, mode="clip") for lag in lags]


def _smooth_columns(values: Floats, width: float, order: int = 0) -> Floats:
    return gaussian_filter1d(values, width, axis=0, order=order, mode="nearest")
