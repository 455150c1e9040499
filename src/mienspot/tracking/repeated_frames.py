"""Frozen and duplicated frames, detected from the change of the face's pixels in each step."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mienspot.core.arrays import Bools, Floats
from mienspot.core.recording import Face, find_runs

_MIN_FREEZE_S = 0.25
_MIN_LIVE_CHANGE = 0.02  # gray levels per step: sensor noise and a living face give more
_CONTEXT_STEP_COUNT = 30
_LONG_CONTEXT_STEP_COUNT = 90  # at either end of mostly static footage: longer than one expression
# Footage that stops repeatedly for more of the time may be free of noise. There, a freeze must end in a jump.
_MAX_FROZEN_FRACTION = 0.35
_MIN_JUMP_RATIO = 3.0
_MAX_DUPLICATE_COUNT = 7
_DUPLICATE_RATIO = 0.1
_MOVEMENT_CHANGE = 1.0  # a step with this much change shows movement, not noise
_MIN_MOVEMENT_STEP_COUNT = 5


def detect_frozen_frames(step_s: Floats, change: Floats) -> Bools:
    """Return a mask of the steps in which the image stops, between steps in which it is live.

    A photograph, or a calm face that compression has flattened, is static on both sides, so not frozen.

    Args:
        step_s: `(steps,)` the duration of each step in which one face was tracked.
        change: `(steps,)` its pixel change.
    """
    is_frozen, is_live = np.zeros(len(change), bool), change >= _MIN_LIVE_CHANGE
    # An isolated live step is a key frame that refreshes the frozen image.
    is_live &= np.convolve(is_live, np.ones(9))[4:-4] > 2
    times = np.append(0, step_s.cumsum())
    runs = [(start, end) for start, end in find_runs(~is_live) if times[end] - times[start] >= _MIN_FREEZE_S]
    static_count = sum(end - start for start, end in runs)
    is_mostly_static = static_count > _MAX_FROZEN_FRACTION * len(change)
    requires_jump = is_mostly_static and len(runs) > 2
    for start, end in runs:
        is_one_sided = min(start, len(change) - end) < _CONTEXT_STEP_COUNT
        count = _LONG_CONTEXT_STEP_COUNT if is_mostly_static and is_one_sided else _CONTEXT_STEP_COUNT
        before, after = change[:start][-count:], change[end:][:count]
        # The maximum of three steps, because footage whose frame rate was raised has duplicates.
        levels = [
            np.percentile(sliding_window_view(context, 3).max(axis=1), 15)
            for context in (before, after)
            if len(context) == count
        ]
        resumes_gradually = len(after) > 8 and after[:3].max() < np.median(after) / 2
        threshold = max(2 * _MIN_LIVE_CHANGE, 20 * float(np.median(change[start:end])))
        if requires_jump and not (len(after) > 8 and after[:4].max() > _MIN_JUMP_RATIO * np.median(after)):
            continue
        if levels and not resumes_gradually and min(levels) > threshold:
            jump = end + int(change[end : end + 4].argmax()) if end < len(change) else end
            is_frozen[start : jump + 1] = True
    return is_frozen


def detect_duplicate_frames(change: Floats) -> Bools:
    """Return a mask of the short runs of steps whose pixel `change` is far below that on both sides."""
    is_duplicate = np.zeros(len(change), bool)
    inner_maximum = change[1:-1]
    for count in range(1, min(_MAX_DUPLICATE_COUNT, len(change) - 2) + 1):
        bound = np.minimum(change[: -count - 1], change[count + 1 :])
        starts = 1 + np.flatnonzero(inner_maximum < _DUPLICATE_RATIO * bound)
        is_duplicate[starts[:, None] + np.arange(count)] = True
        inner_maximum = np.maximum(inner_maximum[:-1], inner_maximum[1:])
    return is_duplicate


def estimate_effective_fps(face: Face, nominal_fps: float) -> float:
    """Return the rate of distinct images of `face`, at most `nominal_fps`.

    Only steps in which the face moves are evidence, because an encoder also repeats the image of a calm face.
    Without enough of them, or without the `pixel_change` signal, the result is `nominal_fps`.
    """
    if face.signals is None or "pixel_change" not in face.signals:
        return nominal_fps
    change = face.signals["pixel_change"]
    is_duplicate = detect_duplicate_frames(change)
    distinct_rows = np.flatnonzero(~is_duplicate)
    earlier, later = distinct_rows[:-1], distinct_rows[1:]
    is_moving = np.minimum(change[earlier], change[later]) > _MOVEMENT_CHANGE
    if is_moving.sum() < _MIN_MOVEMENT_STEP_COUNT or np.mean((later - earlier)[is_moving] > 1) < 0.1:
        return nominal_fps
    intervals_s = (face.signals.times[later] - face.signals.times[earlier])[is_moving]
    return min(nominal_fps, 1 / float(intervals_s.mean()))
