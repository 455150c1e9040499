"""The paper's ten outputs, and its proposals: a likely apex with the likeliest onset and offset around it."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mienspot.core.activations import compute_sigmoid, compute_softmax
from mienspot.core.arrays import Bools, Floats
from mienspot.core.events import THRESHOLD
from mienspot.spotting.nms import Intervals, apply_nms, compute_interval_iou, make_intervals

ONSET, OFFSET, NEITHER, APEX, INSIDE = range(5)  # each kind's outputs
_MIN_APEX, _MIN_RELEASED_APEX = 0.4, 0.5
_SEARCH_RANGES = ((7, 29), (2, 7))  # by kind: nearest and farthest frame from the apex


def compute_boundary_probabilities(logits: Floats) -> Floats:
    """Return `(kinds, 5, frames)`: a softmax over onset, offset and neither, and two sigmoids."""
    logits = logits.reshape(2, 5, -1)
    return np.concatenate([compute_softmax(logits[:, :APEX], 1), compute_sigmoid(logits[:, APEX:])], axis=1)


def decode_boundary_proposals(probabilities: Floats, *, as_released: bool = False) -> Intervals:
    """Return each kind's proposals after suppression.

    The authors' code, which `as_released` follows, is stricter than their paper: it needs an apex probability
    of 0.5, and drops a proposal whose onset is likelier to be an offset, or the reverse. Scores are remapped
    so that proposals with that apex probability reach `THRESHOLD`, and the paper's others do not.
    """
    proposals = [_propose_intervals(curves, kind, as_released) for kind, curves in enumerate(probabilities)]
    return np.concatenate([apply_nms(intervals, _overlaps_by_half) for intervals in proposals])


def _propose_intervals(curves: Floats, kind: int, as_released: bool) -> Intervals:
    nearest, farthest = _SEARCH_RANGES[kind]
    padded = np.pad(curves[:NEITHER], ((0, 0), (farthest, farthest)))
    windows = sliding_window_view(padded, farthest - nearest + 1, axis=1)
    apexes = np.flatnonzero(curves[APEX] >= (_MIN_RELEASED_APEX if as_released else _MIN_APEX))
    before, after = windows[ONSET, apexes], windows[OFFSET, apexes + farthest + nearest]
    products = before.max(axis=1) * curves[APEX, apexes] * after.max(axis=1)
    onsets, offsets = apexes - farthest + before.argmax(axis=1), apexes + nearest + after.argmax(axis=1)
    kept = products > 0  # zero where the search lay wholly outside the recording
    if as_released:
        rising = padded[ONSET] > padded[OFFSET]
        kept &= rising[onsets + farthest] & ~rising[offsets + farthest]
    scores = np.where(curves[APEX, apexes] >= _MIN_RELEASED_APEX, THRESHOLD, THRESHOLD / 2) * (1 + products)
    return make_intervals(onsets, apexes, offsets, kind, scores).compress(kept)


def _overlaps_by_half(interval: Intervals, others: Intervals) -> Bools:
    return compute_interval_iou(interval, others) > 0.5
