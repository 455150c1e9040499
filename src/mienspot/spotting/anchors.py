"""The default recipe's outputs: for each frame and anchor length, whether an expression starts there.

A score approximates the probability that the interval counts as a hit.
"""

import numpy as np

from mienspot.core.activations import compute_sigmoid
from mienspot.core.arrays import Bools, Floats
from mienspot.core.intervals import compute_iou
from mienspot.core.regions import BROWS
from mienspot.spotting.nms import (
    Intervals,
    apply_nms,
    compute_interval_iou,
    is_same_movement,
    make_intervals,
)

_MACRO_LENGTHS = 14 * 1.25 ** np.arange(12)
_MICRO_LENGTHS = np.array([7.5, 9.5, 12, 15])
LENGTHS = np.concatenate([_MACRO_LENGTHS, _MICRO_LENGTHS]).astype(np.float32)  # frames
ANCHOR_KINDS = np.repeat([0, 1], [len(_MACRO_LENGTHS), len(_MICRO_LENGTHS)])
CURVES = ("onset", "offset", "inside")  # further outputs for each kind, which only guide the training
OUTPUTS = len(LENGTHS) + 2 * len(CURVES)
# The brows' median acceleration, and by kind the logit at which the score is then THRESHOLD. Noise-free video
# counts as noisy: its codec repeats blocks, and passes accumulated change on in single frames.
_NOISE_LEVELS = (0.0002, 0.0008, 0.0014, 0.004)
_EVENT_LOGITS = ((-0.6, -1.3, -1.3, -0.6), (-0.1, -1.25, -1.25, -0.1))
_MIN_SCORE = 0.15
_NESTED_FRAMES = 10


def compute_hit_target(overlap: Floats) -> Floats:
    """Return the training target for an IoU of `overlap`: a ramp through the hit limit of 0.5."""
    return np.clip((overlap - 0.35) / 0.45, 0, 1)


def score_anchors(logits: Floats, path: Floats) -> Floats:
    """Return `(anchors, frames)` scores from `logits`. A noisy `path` needs higher logits."""
    noise = max(np.median(np.abs(np.diff(path[:, BROWS], 2)), overwrite_input=True), _NOISE_LEVELS[0])
    scores = np.empty((len(LENGTHS), logits.shape[1]), np.float32)
    # Adjacent frames give independent estimates, as training has a stride of 3. So do adjacent lengths.
    for anchor, kind in enumerate(ANCHOR_KINDS):
        threshold_logit = float(np.interp(np.log(noise), np.log(_NOISE_LEVELS), _EVENT_LOGITS[kind]))
        padded = np.pad(logits[anchor], 1, mode="edge")
        scores[anchor] = compute_sigmoid((padded[:-2] + padded[1:-1] + padded[2:]) / 3 - threshold_logit)
    macro = scores[: len(_MACRO_LENGTHS)]
    shorter = macro[0].copy()
    for row, longer in zip(macro, [*macro[1:], macro[-1]], strict=True):
        row[:], shorter = (shorter + 2 * row + longer) / 4, row.copy()
    return scores


def decode_anchor_proposals(scores: Floats, path: Floats) -> Intervals:
    """Return one interval for each movement, with bounds averaged over the anchors that overlap it."""
    last = scores.shape[1] - 1
    peaks = scores >= _MIN_SCORE
    peaks[:, 1:] &= scores[:, 1:] >= scores[:, :-1]
    peaks[:, :-1] &= scores[:, :-1] > scores[:, 1:]
    peaks[:, last - 2 :] = False
    anchors, starts = np.nonzero(peaks)
    ends = starts + LENGTHS[anchors]
    best = apply_nms(
        make_intervals(starts, np.nan, ends, ANCHOR_KINDS[anchors], scores[peaks]), _is_duplicate
    )
    for interval in best:
        onset, offset = _vote_bounds(scores, interval)
        interval["onset"], interval["offset"] = onset, min(offset, last)
        interval["apex"] = _find_apex(path, onset, interval["offset"])
    return apply_nms(best, _is_duplicate)


def _is_duplicate(interval: Intervals, others: Intervals) -> Bools:
    """Return which `others` repeat `interval`. A micro event may nest in a much longer macro one."""
    is_nested = (abs(interval["onset"] - others["onset"]) > _NESTED_FRAMES) & (
        compute_interval_iou(interval, others) < 1 / 4
    )
    is_duplicate: Bools = is_same_movement(interval, others) & ~(
        is_nested & (interval["kind"] != others["kind"])
    )
    return is_duplicate


def _vote_bounds(scores: Floats, interval: Intervals) -> tuple[float, float]:
    onset, offset = interval["onset"], interval["offset"]
    radius = (offset - onset) / 2
    starts = np.arange(max(0, int(onset - radius)), min(scores.shape[1] - 3, int(onset + radius) + 1))
    rows = interval["kind"] == ANCHOR_KINDS
    ends = starts + LENGTHS[rows, None]
    weights = np.maximum(scores[rows, starts[0] : starts[-1] + 1] - 0.5 * interval["score"], 0)
    weights = weights * (compute_iou(onset, offset, starts, ends) > 0.5)
    return float((weights * starts).sum() / weights.sum()), float((weights * ends).sum() / weights.sum())


def _find_apex(path: Floats, onset: float, offset: float) -> float:
    """Return the frame farthest from the line between the first and last positions, which ignores drift."""
    first = int(np.ceil(onset))
    positions = path[..., first : max(first, int(offset)) + 1].reshape(24, -1)
    line = positions[:, :1] + (positions[:, -1:] - positions[:, :1]) * np.linspace(0, 1, positions.shape[1])
    return min(offset, first + float(np.square(positions - line).sum(axis=0).argmax()))
