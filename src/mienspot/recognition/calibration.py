"""From a CRF's means to probabilities and decisions, fitted on held-out subjects.

The mean of a binary label is already near a probability, so one curve corrects all labels. A curve for each
label would overfit the few subjects who show a rare one.
"""

from dataclasses import dataclass, replace

import numpy as np

from mienspot.core.activations import compute_sigmoid, compute_softmax
from mienspot.core.arrays import Bools, Floats

SOFTNESS = 0.04  # the width over which a mean is softly clipped into the range from 0 to 1


@dataclass(frozen=True, slots=True, eq=False)
class Calibration:
    """Platt scaling of the means' log odds or, where exactly one label holds, a softmax of the means."""

    slope: float
    offset: float
    thresholds: Floats  # the probability from which each label is named, unless `exclusive`
    exclusive: bool

    @classmethod
    def fit(cls, means: Floats, truth: Floats, exclusive: bool) -> Calibration:
        """Return the calibration of `(rows, labels)` `means` against `truth`: 1, 0, or NaN for unknown."""
        known = np.isfinite(truth)
        coefficients = (
            (_fit_temperature(means, truth), 0.0)
            if exclusive
            else _fit_platt(_compute_log_odds(means[known]), truth[known] == 1)
        )
        curve = cls(*coefficients, np.zeros(0), exclusive)
        columns = zip(curve.compute_probabilities(means).T, truth.T, known.T, strict=True)
        return replace(
            curve, thresholds=np.array([_select_threshold(p[k], true[k] == 1) for p, true, k in columns])
        )

    def compute_probabilities(self, means: Floats) -> Floats:
        """Return the probabilities for `(rows, labels)` `means`."""
        if self.exclusive:
            return compute_softmax(self.slope * means)
        return compute_sigmoid(self.slope * _compute_log_odds(means) + self.offset)

    def decide_labels(self, probabilities: Floats) -> Bools:
        """Return which labels are predicted in each row of `probabilities`."""
        if self.exclusive:
            return np.asarray(probabilities.argmax(axis=1)[:, None] == np.arange(len(self.thresholds)))
        return probabilities >= self.thresholds


def _compute_log_odds(means: Floats) -> Floats:
    positive, negative = (
        np.logaddexp(0, np.maximum(values / SOFTNESS, -25.0), dtype=float) for values in (means, 1 - means)
    )
    odds: Floats = np.log(positive / negative)
    return odds


def _fit_temperature(means: Floats, truth: Floats) -> float:
    from scipy.optimize import minimize_scalar

    def compute_loss(slope: float) -> float:
        return -float(np.log((compute_softmax(slope * means) * truth).sum(axis=1) + 1e-12).mean())

    return float(minimize_scalar(compute_loss, bounds=(0.1, 30), options={"xatol": 0.01}).x)


def _fit_platt(scores: Floats, present: Bools) -> tuple[float, float]:
    """Platt's softened targets keep the fit finite. The slope stays positive, which keeps the ranking."""
    from scipy.optimize import minimize

    targets = np.where(present, 1 - 1 / (present.sum() + 2), 1 / ((~present).sum() + 2))

    def compute_loss(coefficients: Floats) -> tuple[float, Floats]:
        logits = coefficients[0] * scores + coefficients[1]
        error = (compute_sigmoid(logits) - targets) / len(scores)
        return float((np.logaddexp(0, logits) - targets * logits).mean()), np.array(
            [error @ scores, error.sum()]
        )

    slope, offset = minimize(
        compute_loss, np.array([1.0, 0.0]), jac=True, bounds=[(0.01, None), (None, None)]
    ).x
    return float(slope), float(offset)


def _select_threshold(probabilities: Floats, present: Bools) -> float:
    """Return the threshold with the best F1, midway between the last row that it accepts and the next."""
    if not present.any():
        return 0.5
    order = np.argsort(-probabilities)
    last = (present[order].cumsum() / (np.arange(1, len(order) + 1) + present.sum())).argmax()
    return float(probabilities[order[last : last + 2]].mean())
