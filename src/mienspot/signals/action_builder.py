"""An `Action` from an index range of a signal, and the spans in which a signal is valid."""

import numpy as np

from mienspot.core.arrays import Bools, Floats
from mienspot.core.events import Action, Side, Span, classify_cut
from mienspot.core.recording import find_runs
from mienspot.core.signals import FrameSignals

VELOCITY_WINDOW_S = 0.06  # a fixed window makes velocities comparable between frame rates


def build_action(
    name: str, signals: FrameSignals, values: Floats, index_range: tuple[int, int], side: Side = ""
) -> Action:
    """Describe the frames `index_range` of `values` as an action.

    Args:
        name: The action's name, such as `AU12` or `blink`.
        signals: Supplies the timestamps and, if present, the `speaking` channel.
        values: `(frames,)` signal that rises during the action. NaN marks an invalid sample.
        index_range: The half-open range of the active frames, all of them valid.
        side: The person's side on which the action occurs.

    Returns:
        The action from the first active frame to the first frame after it, or to the last valid frame.
        Its peak is the maximum of `values`, and its onset velocity is None if the rise was not observed.
    """
    start, end = index_range
    times = signals.times
    is_start_cut = start == 0 or bool(np.isnan(values[start - 1]))
    is_end_cut = end == len(times) or bool(np.isnan(values[end]))
    apex = start + int(np.argmax(values[start:end]))
    rise = slice(start - 1, apex + 1)
    return Action(
        action=name,
        onset_s=float(times[start]),
        offset_s=float(times[end - 1] if is_end_cut and end - start > 1 else times[min(end, len(times) - 1)]),
        apex_s=float(times[apex]),
        peak=float(values[apex]),
        side=side,
        onset_velocity=None if is_start_cut else compute_max_velocity(times[rise], values[rise]),
        during_speech="speaking" in signals and bool(np.mean(signals["speaking"][start:end] > 0.5) >= 0.5),
        cut=classify_cut(is_start_cut, is_end_cut),
    )


def compute_max_velocity(times_s: Floats, values: Floats) -> float:
    """Return the steepest rise per second of two or more `values`, over 60 ms or all of `times_s`."""
    window_s = min(VELOCITY_WINDOW_S, float(times_s[-1] - times_s[0]))
    return float(np.max(np.interp(times_s + window_s, times_s, values) - values) / window_s)


def find_valid_spans(times_s: Floats, is_valid: Bools) -> tuple[Span, ...]:
    """Return the span from the first to the last frame of every run of two or more valid frames."""
    return tuple(
        (float(times_s[start]), float(times_s[end - 1]))
        for start, end in find_runs(is_valid)
        if end - start > 1
    )
