"""From one face's motion and signals to its AU actions, its events and its weaker candidates."""

from dataclasses import dataclass, replace

from mienspot.core.arrays import Floats
from mienspot.core.events import THRESHOLD, Action, Span
from mienspot.core.intervals import subtract_spans
from mienspot.core.recording import Face
from mienspot.core.signals import ACTION_UNIT_PARTS, format_channel_name
from mienspot.signals.action_unit_actions import detect_action_units
from mienspot.spotting.detection.bounds import refine_bounds
from mienspot.spotting.detection.candidates import (
    Candidate,
    find_network_support,
    propose_displacements,
    propose_from_network,
)
from mienspot.spotting.detection.coding import describe_candidate
from mienspot.spotting.detection.evidence import Evidence, collect_evidence
from mienspot.spotting.detection.features import compute_features
from mienspot.spotting.detection.grouping import propose_from_action_units
from mienspot.spotting.detection.parameters import DetectorParameters, Variant, load_parameters
from mienspot.spotting.detection.scorer import score_candidate
from mienspot.spotting.detection.selection import select_candidates, separate_neighbours
from mienspot.spotting.spotter import Spotter

_MIN_CANDIDATE_SCORE = 0.12


@dataclass(frozen=True, slots=True, eq=False)
class Detection:
    """What the detector found in one face.

    Attributes:
        evidence: What it read.
        actions: The actions of each measured AU.
        candidates: Events and weaker candidates in time order. Only those that consist of AU actions
            have action units.
    """

    evidence: Evidence
    actions: dict[int, list[Action]]
    candidates: list[Candidate]


def choose_variant(spotter: Spotter, face: Face) -> Variant:
    """Return `appearance` if `face` has AU channels and `spotter` may use research-only output."""
    signals = face.signals
    has_units = signals is not None and any(
        format_channel_name(unit) in signals for unit in ACTION_UNIT_PARTS
    )
    return "appearance" if has_units and spotter.research_only else "geometry"


def detect_expressions(
    spotter: Spotter, face: Face, neutral_span: Span | None = None, threshold: float = THRESHOLD
) -> Detection:
    """Run the detector on one face.

    Args:
        spotter: The network, with any adapted detector parameters.
        face: A face with motion. Without signals, the result is the network's proposals.
        neutral_span: Seconds in which the face is at rest. No expression overlaps them.
        threshold: The score from which a candidate is an event.
    """
    parameters = load_parameters(spotter, choose_variant(spotter, face))
    evidence = collect_evidence(face, neutral_span, parameters.variant == "appearance")
    actions = detect_action_units(evidence.signals, evidence.motion, evidence.curves, parameters.thresholds)
    scored = [
        score_candidate(candidate, features, parameters.weights[candidate.source], threshold)
        for candidate, features in generate_candidates(spotter, evidence, parameters)
    ]
    floor = min(_MIN_CANDIDATE_SCORE, threshold)
    scored = [candidate for candidate in scored if (candidate.expression.score or 0.0) >= floor]
    if evidence.signals.channels:  # on bare motion the network has already kept each movement once
        scored = [refine_bounds(evidence, candidate) for candidate in select_candidates(scored, threshold)]
        scored = separate_neighbours(scored, threshold)
    trimmed = filter(None, (_trim_to_neutral(candidate, neutral_span) for candidate in scored))
    described = [
        replace(candidate, expression=describe_candidate(evidence, candidate, parameters.thresholds))
        for candidate in trimmed
    ]
    return Detection(evidence, actions, sorted(described, key=lambda item: item.expression.onset_s))


def generate_candidates(
    spotter: Spotter, evidence: Evidence, parameters: DetectorParameters
) -> list[tuple[Candidate, Floats]]:
    """Return the unscored candidates of all three sources, each with its features."""
    proposals = propose_from_network(evidence, spotter)
    others = [*propose_from_action_units(evidence, parameters.thresholds), *propose_displacements(evidence)]
    return [
        *((proposal, compute_features(evidence, proposal, 0.0)) for proposal in proposals),
        *(
            (other, compute_features(evidence, other, find_network_support(proposals, other)))
            for other in others
        ),
    ]


def _trim_to_neutral(candidate: Candidate, neutral_span: Span | None) -> Candidate | None:
    """Return the part of `candidate` outside `neutral_span` that holds its apex, if there is one."""
    if neutral_span is None:
        return candidate
    event = candidate.expression
    for onset_s, offset_s in subtract_spans([(event.onset_s, event.offset_s)], [neutral_span]):
        if onset_s <= (event.apex_s or event.onset_s) <= offset_s:
            return candidate.update_expression(onset_s=onset_s, offset_s=offset_s)
    return None
