"""The activations of one or several graded signals: hysteresis, division, and bounds at the feet."""

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.signals.hysteresis import HysteresisConfig, find_active_ranges

_HELD_FRACTION = 0.3  # two peaks are separate if less than this fraction of the lower is held between them
_FIRST_WINDOW_SIZE = 256  # frames
_MAX_TAIL_S = 0.25
_MAX_TRANSITION_S = 0.5  # an activation that rises this soon after another, with no rest, starts at its end
_MAX_RISE_S = 1.0
# A slope is timed over two bands of its height, since one level would make a plateau near it decisive.
_LEVELS = np.linspace((0.1, 0.5), (0.5, 0.9), 12, axis=1)
# A raised-cosine rise starts this many times the interval between the bands before the lower one.
_LOWER_PHASE, _UPPER_PHASE = np.arccos(1 - 2 * _LEVELS).mean(axis=1).tolist()
_TAIL_RATIO = _LOWER_PHASE / (_UPPER_PHASE - _LOWER_PHASE)


def compute_magnitudes(values: Floats) -> Floats:
    """Return the norm of each row of the non-negative `(frames, channels)` `values`."""
    return np.asarray(np.sqrt(np.einsum("fc,fc->f", values, values)))


def find_activations(times_s: Floats, values: Floats, config: HysteresisConfig) -> list[tuple[int, int]]:
    """Return a half-open index range for each time that `values` rises from rest and falls again.

    Args:
        times_s: `(frames,)` timestamps.
        values: `(frames,)` signal that is 0 at rest, or `(frames, channels)` non-negative ones, whose norm
            is decoded. A change from some channels to others then also ends an activation. NaN ends a range.
        config: The thresholds. Two peaks need a valley as deep as its offset threshold to be separate.

    Returns:
        Disjoint ranges in time order, from where the rise leaves its base to where the fall reaches its own.
    """
    heights = values if values.ndim == 1 else compute_magnitudes(values)
    vectors = values.reshape(len(values), -1)
    ranges = [
        part
        for start, end in find_active_ranges(times_s, heights, config)
        for part in _divide_range(vectors, heights, start, end, config)
        if times_s[min(part[1], len(times_s) - 1)] - times_s[part[0]] >= config.min_duration_s
    ]
    activations: list[tuple[int, int]] = []
    for index, (start, end) in enumerate(ranges):
        lower = activations[-1][1] if activations else 0
        upper = ranges[index + 1][0] if index + 1 < len(ranges) else len(values)
        window_start, window_end = np.searchsorted(
            times_s, (times_s[start] - _MAX_RISE_S, times_s[end - 1] + _MAX_RISE_S)
        )
        lower, upper = max(lower, int(window_start)), min(upper, int(window_end))
        apex = start + int(heights[start:end].argmax())
        onset_s, offset_s = locate_bounds(times_s[lower:upper], heights[lower:upper], apex - lower)
        if index and ranges[index - 1][1] == start and onset_s - times_s[start] < _MAX_TRANSITION_S:
            onset_s = times_s[lower]
        first, last = np.searchsorted(times_s, (onset_s, offset_s)).tolist()
        activations.append((min(first, apex), min(max(last + 1, apex + 1), upper)))
    return activations


def _divide_range(
    vectors: Floats, heights: Floats, start: int, end: int, config: HysteresisConfig
) -> list[tuple[int, int]]:
    """Return the separate activations of a range in time order. The highest peak claims its frames first."""
    parts, pending = [], [(start, end)]
    while pending:
        first, last = pending.pop()
        if (
            first < last
            and heights[apex := first + int(heights[first:last].argmax())] >= config.onset_threshold
        ):
            lower = apex + 1 - _count_own_frames(vectors[first : apex + 1][::-1], config)
            upper = apex + _count_own_frames(vectors[apex:last], config)
            parts.append((lower, upper))
            pending += [(first, lower), (upper, last)]
    return sorted(parts)


def _count_own_frames(vectors: Floats, config: HysteresisConfig) -> int:
    """Return how many rows of `vectors` belong to the peak in the first, before another activation starts."""
    size = _FIRST_WINDOW_SIZE
    while True:  # a doubling window keeps the time linear in a range of many activations
        window = vectors[:size]
        heights, held = compute_magnitudes(window), compute_magnitudes(np.minimum.accumulate(window))
        is_separate = (held < _HELD_FRACTION * heights) & (heights - held > config.offset_threshold)
        if (is_separate := is_separate & (heights >= config.onset_threshold)).any():
            other = int(is_separate.argmax())
            held_by_other = compute_magnitudes(np.minimum.accumulate(window[other::-1]))[::-1]
            return max(int(np.maximum(held[: other + 1], held_by_other).argmin()), 1)
        if size >= len(vectors):
            return len(vectors)
        size *= 2


def locate_bounds(times_s: Floats, values: Floats, apex: int) -> tuple[float, float]:
    """Return the onset and offset, in seconds, of the peak of `values` at index `apex`.

    Each bound is extrapolated from the steep part of its slope, which noise moves least. It is the last
    valid sample on its side where the signal does not come down to half of the peak.
    """
    before_s = _measure_slope(times_s[apex] - times_s[apex::-1], values[apex::-1])
    after_s = _measure_slope(times_s[apex:] - times_s[apex], values[apex:])
    return float(times_s[apex] - before_s), float(times_s[apex] + after_s)


def _measure_slope(distances_s: Floats, values: Floats) -> float:
    """Return the distance from the peak `values[0]` to the foot of the slope that descends from it."""
    if count := int(np.isnan(values).argmax()):
        distances_s, values = distances_s[:count], values[:count]
    base = max(float(values.min()), 0.0)
    if base > values[0] / 2:
        return float(distances_s[-1])
    # The slope ends at the first sample near the base. Its top is the highest value shortly before that.
    foot = int((values <= base + 0.2 * (values[0] - base)).argmax())
    top = int(distances_s.searchsorted(distances_s[foot] - _MAX_RISE_S))
    top += int(values[top : foot + 1].argmax())
    if top == foot:
        return float(distances_s[foot])
    fractions = np.minimum.accumulate((values[top:] - base) / (values[top] - base))
    lower_s, upper_s = np.interp(-_LEVELS, -fractions, distances_s[top:]).mean(axis=1).tolist()
    return float(min(lower_s + min(_TAIL_RATIO * (lower_s - upper_s), _MAX_TAIL_S), distances_s[-1]))
