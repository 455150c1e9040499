"""The candidate event, and those from displacements of the landmarks and from the network."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from mienspot.core.events import Action, Expression, classify_duration
from mienspot.core.recording import Motion
from mienspot.core.signals import FacePart
from mienspot.signals.action_builder import build_action
from mienspot.signals.action_unit_actions import make_hysteresis_config
from mienspot.signals.activations import find_activations
from mienspot.signals.laterality import compute_slope_displacements
from mienspot.spotting.detection.evidence import PART_REGIONS, Evidence
from mienspot.spotting.spotter import Spotter

Source = Literal["action", "displacement", "network"]
SOURCES: tuple[Source, ...] = ("action", "displacement", "network")  # the more exact bounds first
SIMULTANEITY_S = 0.4  # bounds this close belong to one movement
_BLOCK_S = 1200.0  # the network reads this much at a time, which bounds its memory
_BLOCK_MARGIN_S = 20.0  # longer than its receptive field and its longest proposal together
_MIN_DISPLACEMENTS: dict[FacePart, float] = {"brows": 1.2, "mouth": 2.5}  # % of the eye span


@dataclass(frozen=True, slots=True)
class Candidate:
    """A possible event.

    Attributes:
        expression: Its bounds and kind, and its score once the scorer has run.
        source: What proposed it.
        part: `brows` or `mouth`, whichever moved most.
        strength: The peak of its signal over that signal's threshold. 0 for a network proposal.
        units: The AUs whose signals it consists of, the strongest first. Empty for the other sources.
    """

    expression: Expression
    source: Source
    part: FacePart
    strength: float = 0.0
    units: tuple[int, ...] = ()

    def update_expression(self, **changes: object) -> Candidate:
        """Return a copy in which these fields of `expression` are replaced."""
        return replace(self, expression=replace(self.expression, **changes))  # type: ignore[arg-type]


def propose_displacements(evidence: Evidence) -> list[Candidate]:
    """Return a candidate for each activation of a landmark displacement, which needs no AU model."""
    return [
        Candidate(
            _convert_to_expression(action),
            "displacement",
            part,
            (action.peak or 0.0) / _MIN_DISPLACEMENTS[part],
        )
        for name, (part, curve) in evidence.displacements.items()
        for index_range in find_activations(
            evidence.times, curve, make_hysteresis_config(_MIN_DISPLACEMENTS[part])
        )
        for action in [build_action(name, evidence.signals, curve, index_range)]
    ]


def propose_from_network(evidence: Evidence, spotter: Spotter) -> list[Candidate]:
    """Return the network's proposals in time order. It learnt on silent faces, so it is not shown speech."""

    proposals = []
    for start_s in np.arange(evidence.times[0], evidence.times[-1], _BLOCK_S).tolist():
        motion = evidence.slice_silent_motion(start_s - _BLOCK_MARGIN_S, start_s + _BLOCK_S + _BLOCK_MARGIN_S)
        proposals += [
            Candidate(expression, "network", find_moving_part(motion, expression))
            for expression in spotter.propose_expressions(motion)
            if start_s <= expression.onset_s < start_s + _BLOCK_S
        ]
    return proposals


def find_network_support(proposals: Sequence[Candidate], candidate: Candidate) -> float:
    """Return the best score among the time-ordered `proposals` that start with `candidate` in its part."""
    first, last = (
        bisect_left(
            proposals, candidate.expression.onset_s + shift_s, key=lambda item: item.expression.onset_s
        )
        for shift_s in (-SIMULTANEITY_S, SIMULTANEITY_S)
    )
    scores = (
        other.expression.score or 0.0 for other in proposals[first:last] if other.part == candidate.part
    )
    return max(scores, default=0.0)


def _convert_to_expression(action: Action) -> Expression:
    kind = "macro" if action.cut else classify_duration(action.offset_s - action.onset_s)
    return Expression(action.onset_s, action.offset_s, kind, action.apex_s, cut=action.cut)


def find_moving_part(motion: Motion, expression: Expression) -> FacePart:
    """Return whether the brows or the mouth moved farther during `expression`."""
    distances = np.linalg.norm(np.concatenate(compute_slope_displacements(motion, expression)), axis=2)
    return max(PART_REGIONS, key=lambda part: distances[:, PART_REGIONS[part]].max())
