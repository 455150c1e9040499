"""The logistic scorer, which turns a candidate's features into its score."""

import numpy as np

from mienspot.core.activations import compute_sigmoid
from mienspot.core.arrays import Floats
from mienspot.spotting.detection.candidates import Candidate
from mienspot.spotting.detection.features import FEATURE_NAMES, NUISANCE_FEATURES

_NUISANCE_COLUMNS = [FEATURE_NAMES.index(name) for name in NUISANCE_FEATURES]
_REASONS = tuple(NUISANCE_FEATURES.values())


def compute_prior_logit(candidate: Candidate) -> float:
    """Return the network's own logit for its proposals, which the scorer corrects, and 0 for the others."""
    if candidate.source != "network":
        return 0.0
    score = min(max(candidate.expression.score or 0.0, 1e-6), 1 - 1e-6)
    return float(np.log(score / (1 - score)))


def score_candidate(candidate: Candidate, features: Floats, weights: Floats, threshold: float) -> Candidate:
    """Return `candidate` with its score and, if that is below `threshold`, the main reason.

    The reason is the nuisance that lowered the score most, if the candidate would pass without any.
    """
    terms = features * weights
    logit, penalties = compute_prior_logit(candidate) + terms.sum(), terms[_NUISANCE_COLUMNS]
    score, unpenalized = compute_sigmoid(np.array([logit, logit - penalties.sum()])).tolist()
    reason = _REASONS[penalties.argmin()] if unpenalized >= threshold else "too slight"
    return candidate.update_expression(score=score, rejection_reason=reason if score < threshold else "")
