"""Fit the scorer and the AU thresholds to labelled recordings."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from mienspot.core.activations import compute_sigmoid, compute_softmax
from mienspot.core.arrays import Floats
from mienspot.core.events import Coding, Expression, Span
from mienspot.core.facs import parse_action_units
from mienspot.core.intervals import (
    compute_intersection,
    compute_iou,
    get_judged_spans,
    intersect_spans,
    sum_durations,
)
from mienspot.spotting.detection.candidates import Source
from mienspot.spotting.detection.detector import choose_variant, generate_candidates
from mienspot.spotting.detection.evidence import Evidence, collect_evidence
from mienspot.spotting.detection.features import FEATURE_NAMES, NUISANCE_FEATURES, SUPPORTING_FEATURES
from mienspot.spotting.detection.parameters import DetectorParameters, Variant, load_parameters
from mienspot.spotting.detection.scorer import compute_prior_logit
from mienspot.spotting.samples import TrainingSample
from mienspot.spotting.spotter import Spotter

_WEIGHT_BOUNDS = [
    (0 if name in SUPPORTING_FEATURES else None, 0 if name in NUISANCE_FEATURES else None)
    for name in FEATURE_NAMES
]
_MIN_POSITIVE_IOU = 0.5
_MAX_NEGATIVE_IOU = 0.42
_MIN_PART_SHARE = 0.7  # of the candidate, within one event
_MAX_UNREVIEWED_SHARE = 0.2
_LABEL = np.dtype([("onset", "f8"), ("offset", "f8"), ("is_accepted", "?")])
_PRIOR_PRECISION = 1.0
# The range is narrow below the prior, because a low threshold also starts false events.
_THRESHOLD_FACTORS = 2 ** (np.arange(-4, 11) / 10)
_MAX_MISS_COST = 3.0  # in false alarms, for an AU that few events have
_THRESHOLD_PRIOR_ERRORS = 4.0  # doubling a threshold must correct this many events
_THRESHOLD_TEMPERATURE = 2.0  # in events


@dataclass(frozen=True, slots=True, eq=False)
class ScorerExample:
    """One labelled candidate. `weight` is its share of the loss."""

    source: Source
    features: Floats
    prior_logit: float
    is_event: bool
    weight: float = 1.0


def adapt_detector(spotter: Spotter, samples: Iterable[TrainingSample]) -> Spotter:
    """Return `spotter` with detector parameters that are moved from its own towards the labels of `samples`.

    Bare motion has none of the scorer's features, so it changes nothing.
    """
    labelled: dict[Variant, list[tuple[Evidence, Coding]]] = defaultdict(list)
    for sample in samples:
        if sample.face and sample.face.signals and sample.face.track:
            variant = choose_variant(spotter, sample.face)
            labelled[variant].append(
                (collect_evidence(sample.face, None, variant == "appearance"), sample.coding)
            )
    arrays = dict(spotter.scorer or {})
    for variant, faces in labelled.items():
        parameters = load_parameters(spotter, variant)
        parameters = replace(parameters, thresholds=fit_thresholds(faces, parameters.thresholds))
        examples = [
            example
            for evidence, coding in faces
            for example in label_candidates(spotter, evidence, coding, parameters)
        ]
        parameters = replace(parameters, weights=fit_weights(examples, parameters.weights))
        arrays |= parameters.encode_arrays()
    return replace(spotter, scorer=arrays or None)


def label_candidates(
    spotter: Spotter, evidence: Evidence, coding: Coding, parameters: DetectorParameters
) -> list[ScorerExample]:
    """Return the candidates of one face that `coding` confirms or rules out."""
    judged = None if coding.coded is None else get_judged_spans(coding)
    labels = np.array(
        [
            (event.onset_s, event.offset_s, event.status == "accepted")
            for event in coding.expressions
            if event.status != "rejected"
        ],
        _LABEL,
    )
    return [
        ScorerExample(candidate.source, features, compute_prior_logit(candidate), is_event)
        for candidate, features in generate_candidates(spotter, evidence, parameters)
        if (is_event := _judge_candidate(candidate.expression, labels, judged)) is not None
    ]


def _judge_candidate(
    candidate: Expression, labels: NDArray[np.void], judged: Sequence[Span] | None
) -> bool | None:
    """Return whether the accepted and unreviewed `labels` confirm `candidate`, or None if unclear."""
    span = (candidate.onset_s, candidate.offset_s)
    shares = compute_intersection(*span, labels["onset"], labels["offset"]) / candidate.duration_s
    is_accepted = labels["is_accepted"]
    iou = compute_iou(*span, labels["onset"], labels["offset"])[is_accepted].max(initial=0)
    if iou >= _MIN_POSITIVE_IOU:
        return True
    # A near miss and a part of an event are neither right nor wrong.
    is_part = (shares > np.where(is_accepted, _MIN_PART_SHARE, _MAX_UNREVIEWED_SHARE)).any()
    is_coded = judged is None or sum_durations(intersect_spans([span], judged)) >= candidate.duration_s / 2
    return False if is_coded and not is_part and iou < _MAX_NEGATIVE_IOU else None


def fit_weights(
    examples: Sequence[ScorerExample], prior: Mapping[Source, Floats], precision: float = _PRIOR_PRECISION
) -> dict[Source, Floats]:
    """Return each source's weights: the logistic fit to `examples` under a Gaussian prior around `prior`."""
    return {
        source: _fit_source([example for example in examples if example.source == source], mean, precision)
        for source, mean in prior.items()
    }


def _fit_source(examples: Sequence[ScorerExample], mean: Floats, precision: float) -> Floats:
    if not examples:
        return mean
    features = np.array([example.features for example in examples])
    offsets, targets, shares = np.array(
        [(example.prior_logit, example.is_event, example.weight) for example in examples]
    ).T

    def compute_loss(weights: Floats) -> tuple[float, Floats]:
        logits, deviation = offsets + features @ weights, weights - mean
        loss = shares @ (np.logaddexp(0, logits) - targets * logits) + precision / 2 * deviation @ deviation
        return float(loss), (shares * (compute_sigmoid(logits) - targets)) @ features + precision * deviation

    return np.asarray(minimize(compute_loss, mean, jac=True, method="L-BFGS-B", bounds=_WEIGHT_BOUNDS).x)


def fit_thresholds(faces: Sequence[tuple[Evidence, Coding]], prior: Mapping[int, float]) -> dict[int, float]:
    """Return the AU thresholds that best separate the coded events with each AU from those without it."""
    peaks: dict[int, list[tuple[float, bool]]] = defaultdict(list)
    for evidence, coding in faces:
        for event in coding.events:
            units, frames = (
                parse_action_units(event.action_units),
                evidence.find_frames(event.onset_s, event.offset_s),
            )
            assessed = set(coding.assessed_action_units or evidence.curves) - units.unknown
            for unit in assessed & set(evidence.curves) if units.coded else ():
                if np.isfinite(peak := np.fmax.reduce(evidence.curves[unit][frames])):
                    peaks[unit].append((peak, unit in units.present))
    thresholds = dict(prior)
    for unit, pairs in peaks.items():
        values, is_present = np.array(pairs).T
        options = prior[unit] * _THRESHOLD_FACTORS
        miss_cost = np.clip((1 - is_present).sum() / max(is_present.sum(), 1), 1, _MAX_MISS_COST)
        errors = ((values >= options[:, None]) != is_present) @ np.where(is_present, miss_cost, 1)
        costs = errors + _THRESHOLD_PRIOR_ERRORS * np.abs(np.log2(_THRESHOLD_FACTORS))
        # The posterior mean, since the minimum jumps between distant options when one event changes.
        thresholds[unit] = float(options @ compute_softmax(-costs / _THRESHOLD_TEMPERATURE))
    return thresholds
