"""Keep each movement once, whichever sources proposed it and whatever their kinds."""

from collections.abc import Sequence

import numpy as np

from mienspot.core.arrays import Bools
from mienspot.spotting.detection.candidates import SIMULTANEITY_S, SOURCES, Candidate
from mienspot.spotting.nms import Intervals, apply_nms, compute_interval_iou, is_same_movement

_MAX_RELEASE_S = 0.8
# Below these strengths a signal bounds a movement no better than the network does.
_MIN_LEADING_STRENGTHS = {"action": 1.0, "displacement": 2.5}
_ROW = np.dtype(
    [
        ("onset", "f8"),
        ("offset", "f8"),
        ("score", "f8"),
        ("is_mouth", "?"),
        ("is_grouped", "?"),
        ("is_proposal", "?"),
        ("index", "i8"),
    ]
)


def select_candidates(candidates: Sequence[Candidate], threshold: float) -> list[Candidate]:
    """Return the scored `candidates` that do not repeat a better one, in time order.

    Those that reach `threshold` rank by source, so that an event seen whole in the signals suppresses
    what the network makes of its rise or its release. The others rank by score.
    """
    rows = [
        (
            candidate.expression.onset_s,
            candidate.expression.offset_s,
            _compute_rank(candidate, threshold),
            candidate.part == "mouth",
            candidate.source == "action",
            candidate.source == "network",
            index,
        )
        for index, candidate in enumerate(candidates)
    ]
    return [candidates[index] for index in apply_nms(np.array(rows, _ROW), _is_duplicate)["index"].tolist()]


def separate_neighbours(candidates: Sequence[Candidate], threshold: float) -> list[Candidate]:
    """Return the time-ordered `candidates` with one shared bound for overlapping events of one part."""
    separated = list(candidates)
    previous: dict[str, int] = {}
    for index, candidate in enumerate(candidates):
        event = candidate.expression
        if (event.score or 0.0) < threshold:
            continue
        if (earlier_index := previous.get(candidate.part)) is not None:
            earlier = separated[earlier_index].expression
            bound_s = (event.onset_s + earlier.offset_s) / 2
            if event.onset_s < earlier.offset_s and (earlier.apex_s or 0.0) < bound_s < (event.apex_s or 0.0):
                separated[earlier_index] = separated[earlier_index].update_expression(offset_s=bound_s)
                separated[index] = candidate.update_expression(onset_s=bound_s)
        previous[candidate.part] = index
    return separated


def _compute_rank(candidate: Candidate, threshold: float) -> float:
    score = candidate.expression.score or 0.0
    # A signal that was never seen at rest may be only the person's own offset.
    strength = candidate.strength / (1.5 if candidate.expression.cut == "both" else 1)
    is_faint = strength < _MIN_LEADING_STRENGTHS.get(candidate.source, 0)
    priority = 1 if is_faint else len(SOURCES) - SOURCES.index(candidate.source)
    return score + priority * (score >= threshold)


def _is_duplicate(kept: Intervals, others: Intervals) -> Bools:
    """The brows may move by themselves during a held smile, but not with its own onset or release."""
    shares_bound = (np.abs(others["onset"] - kept["onset"]) < SIMULTANEITY_S) | (
        np.abs(others["offset"] - kept["offset"]) < SIMULTANEITY_S
    )
    is_coupled = ~others["is_grouped"] & (shares_bound | (compute_interval_iou(kept, others) > 0.3))
    is_same_part = others["is_mouth"] == kept["is_mouth"]
    is_release = (
        others["is_proposal"] & (others["onset"] > kept["offset"] - _MAX_RELEASE_S) & ~kept["is_proposal"]
    )
    is_overlapping = is_same_movement(kept, others) & ~(kept["is_grouped"] & others["is_grouped"])
    is_duplicate: Bools = is_release | (is_overlapping & (is_same_part | is_coupled))
    return is_duplicate
