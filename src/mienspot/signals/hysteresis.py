"""The decoder that turns any signal into intervals."""

from dataclasses import dataclass

from mienspot.core.arrays import Floats
from mienspot.core.recording import find_runs


@dataclass(frozen=True, slots=True)
class HysteresisConfig:
    """Thresholds that turn a signal into intervals.

    Attributes:
        onset_threshold: An interval needs one sample at or above this value.
        offset_threshold: It extends in both directions while the signal exceeds this value.
        min_duration_s: Shorter intervals are dropped.
        min_gap_s: Intervals that are closer than this are joined, unless NaN lies between them.
    """

    onset_threshold: float
    offset_threshold: float
    min_duration_s: float = 0.0
    min_gap_s: float = 0.0


def find_active_ranges(times_s: Floats, values: Floats, config: HysteresisConfig) -> list[tuple[int, int]]:
    """Return the half-open index ranges in which `values` is active. NaN samples end a range."""
    ranges: list[tuple[int, int]] = []
    last_index = len(times_s) - 1
    for start, end in find_runs(values > config.offset_threshold):
        if values[start:end].max() < config.onset_threshold:
            continue
        if ranges and times_s[start] - times_s[ranges[-1][1]] < config.min_gap_s:
            gap = values[ranges[-1][1] : start]
            if (gap <= config.offset_threshold).all():
                start = ranges.pop()[0]
        ranges.append((start, end))
    return [
        (start, end)
        for start, end in ranges
        if times_s[min(end, last_index)] - times_s[start] >= config.min_duration_s
    ]
