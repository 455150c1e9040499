"""Select the clips that fit in a page of limited size."""

from collections.abc import Sequence

import numpy as np

from mienspot.core.events import Expression
from mienspot.review.clip_encoder import Clip

LOOP_MARGIN_S = 0.3  # the loop shows this much on each side of an event


def select_clips(
    faces: Sequence[tuple[Sequence[Clip], Sequence[Expression]]], budget_bytes: int
) -> list[list[Clip]]:
    """Return the clips to keep for each of `faces`, given as its clips and its events and candidates.

    Events keep theirs even beyond `budget_bytes`. The budget then goes to the candidates, by score, and
    last to the rest of the recording, by distance from an event or a candidate.
    """
    priorities = {
        clip: priority
        for clips, proposals in faces
        for clip, priority in zip(clips, _compute_priorities(clips, proposals), strict=True)
    }
    selected, total_bytes = set(), 0
    for clip in sorted(priorities, key=priorities.__getitem__, reverse=True):
        total_bytes += len(clip.data)
        if total_bytes > budget_bytes and priorities[clip] < np.inf:
            break
        selected.add(clip)
    return [[clip for clip in clips if clip in selected] for clips, _ in faces]


def _compute_priorities(clips: Sequence[Clip], proposals: Sequence[Expression]) -> list[float]:
    """Return infinity for an event's clip, a candidate's score, or else minus the distance to either."""
    starts, ends = (np.array([clip.times[index] for clip in clips]) for index in (0, -1))
    priorities = np.full(len(clips), -np.inf)
    for proposal in proposals:
        first = np.searchsorted(ends, proposal.onset_s - LOOP_MARGIN_S)
        covered = priorities[first : np.searchsorted(starts, proposal.offset_s + LOOP_MARGIN_S, "right")]
        np.maximum(covered, np.inf if proposal.status == "accepted" else proposal.score or 0.0, out=covered)
    indices = np.arange(len(clips))
    covered_indices = np.concatenate([[-np.inf], indices[priorities >= 0], [np.inf]])
    following = np.searchsorted(covered_indices, indices)
    distances = np.minimum(covered_indices[following] - indices, indices - covered_indices[following - 1])
    return list(np.maximum(priorities, np.where(distances > 0, -distances, -np.inf)))
