"""Arithmetic on half-open time intervals, and on sets of them."""

from collections.abc import Iterable

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.events import Action, Coding, Expression, Span

type Times = Floats | float


def compute_intersection(onset: Times, offset: Times, other_onset: Times, other_offset: Times) -> Floats:
    """Return the length that two intervals share. The four bounds broadcast against one another."""
    intersection: Floats = np.maximum(np.minimum(offset, other_offset) - np.maximum(onset, other_onset), 0)
    return intersection


def compute_iou(onset: Times, offset: Times, other_onset: Times, other_offset: Times) -> Floats:
    """Return the intersection over union of two intervals. The four bounds broadcast against one another."""
    intersection = compute_intersection(onset, offset, other_onset, other_offset)
    iou: Floats = intersection / (offset - onset + other_offset - other_onset - intersection)
    return iou


def compute_event_iou(first: Expression | Action, second: Expression | Action) -> float:
    """Return the intersection over union of two events or actions."""
    return float(compute_iou(first.onset_s, first.offset_s, second.onset_s, second.offset_s))


def sum_durations(spans: Iterable[Span]) -> float:
    """Return the total length of `spans` in seconds. Overlaps count twice unless they are merged first."""
    return sum(end - start for start, end in spans)


def merge_spans(spans: Iterable[Span]) -> list[Span]:
    """Return the union of `spans` as sorted spans that neither overlap nor touch."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], end))
        else:
            merged.append((start, end))
    return merged


def intersect_spans(first: Iterable[Span], second: Iterable[Span]) -> list[Span]:
    """Return the time that both sets of spans cover, as sorted disjoint spans."""
    left, right = merge_spans(first), merge_spans(second)
    intersection = []
    left_index = right_index = 0
    while left_index < len(left) and right_index < len(right):
        (left_start, left_end), (right_start, right_end) = left[left_index], right[right_index]
        if (start := max(left_start, right_start)) < (end := min(left_end, right_end)):
            intersection.append((start, end))
        left_index += left_end <= right_end
        right_index += right_end <= left_end
    return intersection


def subtract_spans(spans: Iterable[Span], removed: Iterable[Span]) -> list[Span]:
    """Return the time that `spans` cover and `removed` does not, as sorted disjoint spans."""
    bounds = [-np.inf, *(bound for span in merge_spans(removed) for bound in span), np.inf]
    return intersect_spans(spans, zip(bounds[::2], bounds[1::2], strict=True))


def get_judged_spans(coding: Coding) -> list[Span]:
    """Return the `coded` spans of a partly coded recording, with its accepted and rejected events."""
    judged = ((event.onset_s, event.offset_s) for event in coding.expressions if event.status != "unreviewed")
    return merge_spans((*(coding.coded or ()), *judged))
