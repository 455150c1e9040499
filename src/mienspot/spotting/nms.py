"""Scored intervals in frames, and non-maximum suppression (NMS)."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mienspot.core.arrays import Bools, Floats
from mienspot.core.intervals import compute_intersection, compute_iou

# `kind` indexes KINDS. An unknown apex is NaN.
INTERVAL = np.dtype([("onset", "f8"), ("apex", "f8"), ("offset", "f8"), ("kind", "i8"), ("score", "f8")])
Intervals = NDArray[np.void]


def make_intervals(onset: Any, apex: Any, offset: Any, kind: Any, score: Any = 1.0) -> Intervals:
    """Return a table from columns, of which all but `onset` may be scalars."""
    table = np.empty(len(onset), INTERVAL)
    for name, column in zip(INTERVAL.names or (), (onset, apex, offset, kind, score), strict=True):
        table[name] = column
    return table


def compute_interval_iou(interval: Intervals, others: Intervals) -> Floats:
    """Return the intersection over union of `interval` with each of `others`."""
    return compute_iou(interval["onset"], interval["offset"], others["onset"], others["offset"])


def is_same_movement(interval: Intervals, others: Intervals) -> Bools:
    """Return whether over 40% of the shorter interval lies within the longer, whatever their kinds."""
    intersection = compute_intersection(
        interval["onset"], interval["offset"], others["onset"], others["offset"]
    )
    shorter = np.minimum(interval["offset"] - interval["onset"], others["offset"] - others["onset"])
    is_same: Bools = intersection > 0.4 * shorter
    return is_same


def apply_nms(intervals: Intervals, is_duplicate: Callable[[Intervals, Intervals], Bools]) -> Intervals:
    """Greedily keep the best of `intervals` and drop its duplicates. The result is in time order."""
    if not len(intervals):
        return intervals
    intervals = intervals[np.argsort(intervals["onset"], kind="stable")]
    onsets, offsets = intervals["onset"].copy(), intervals["offset"].copy()
    firsts = np.searchsorted(np.maximum.accumulate(offsets), onsets)
    lasts = np.searchsorted(onsets, offsets)
    active = np.ones(len(intervals), bool)
    kept = []
    for index in np.argsort(-intervals["score"], kind="stable").tolist():
        if active[index]:
            kept.append(index)
            overlapping = slice(firsts[index], lasts[index])
            active[overlapping] &= ~is_duplicate(intervals[index], intervals[overlapping])
    return intervals[sorted(kept)]
