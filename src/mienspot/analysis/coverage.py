"""Vectorised measures of sorted, disjoint spans."""

from collections.abc import Sequence

import numpy as np

from mienspot.core.arrays import Bools, Floats
from mienspot.core.events import Span


def convert_spans_to_array(spans: Sequence[Span]) -> Floats:
    """Return `spans` as a `(spans, 2)` array."""
    return np.array(spans, np.float64).reshape(-1, 2)


def compute_covered_time(spans: Floats, times: Floats) -> Floats:
    """Return how many seconds of the `(spans, 2)` sorted, disjoint `spans` lie before each of `times`."""
    if not len(spans):
        return np.zeros_like(times)
    totals = np.concatenate([[0], np.cumsum(spans[:, 1] - spans[:, 0])])
    return np.asarray(np.interp(times, spans.ravel(), np.repeat(totals, 2)[1:-1]))


def select_covered(spans: Floats, times: Floats) -> Bools:
    """Return a mask of the `times` that lie in one of the half-open, sorted, disjoint `spans`."""
    return np.asarray(np.searchsorted(spans.ravel(), times, "right") % 2, bool)


def remove_overlaps(onsets: Floats, offsets: Floats) -> Floats:
    """Return `(spans, 2)` disjoint, possibly empty spans that cover the intervals sorted by `onsets`."""
    ends = np.maximum.accumulate(offsets)
    return np.column_stack([np.maximum(onsets, np.append(-np.inf, ends)[:-1]), ends])
