"""The baselines of the sparse CRF. Each has the same features, folds, model selection and calibration."""

from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from mienspot.core.activations import compute_sigmoid
from mienspot.core.arrays import Floats
from mienspot.crf.cross_validation import Group, fit_groups
from mienspot.crf.model import CRFParameters, Hyperparameters
from mienspot.recognition.examples import Examples
from mienspot.recognition.recognizer import Recognizer
from mienspot.recognition.training import fit_recognizers, list_sparse_settings

SPARSE_CRF = "sparse_crf"
METHOD_NAMES = {SPARSE_CRF: "sparse CRF", "dense_crf": "dense CRF", "ridge": "ridge", "logistic": "logistic"}
RIDGES = {"landmarks": (0.03, 0.3, 1.5), "signals": (0.03, 0.3, 1.5), "motion": (4.0, 10.0, 25.0)}
LOGISTIC_RIDGES = {"landmarks": (0.003, 0.03, 0.15), "signals": (0.003, 0.03, 0.15), "motion": (0.2, 0.8)}
MAX_LOGISTIC_ROWS = 10_000  # adjacent frames are redundant, and this fit has no additive moments


class _LogisticParameters(CRFParameters):
    def predict_frame_wise(self, inputs: Floats) -> Floats:
        return compute_sigmoid(super().predict_frame_wise(inputs))


def fit_with_baselines(examples: Examples) -> dict[str, Recognizer]:
    """Return each method's recogniser for `examples`. Ridge is the dense CRF without its chain."""
    sparse = list_sparse_settings(examples)
    couplings = sorted({candidate.coupling for candidate in sparse})
    dense = [
        Hyperparameters(0.0, ridge, coupling) for coupling in couplings for ridge in RIDGES[examples.features]
    ]
    ridge = [candidate for candidate in dense if not candidate.coupling]
    logistic = [Hyperparameters(0.0, penalty) for penalty in LOGISTIC_RIDGES[examples.features]]
    recognizers = [
        *fit_recognizers(examples, [sparse, dense, ridge], fit_groups),
        *fit_recognizers(examples, [logistic], fit_logistic),
    ]
    return dict(zip(METHOD_NAMES, recognizers, strict=True))


def fit_logistic(groups: Sequence[Group], settings: Sequence[Hyperparameters]) -> Iterator[CRFParameters]:
    """Yield each label's L2-penalised logistic regression for each of `settings`, with a diagonal Λ."""
    stride = -(-sum(len(group.links) for group in groups) // MAX_LOGISTIC_ROWS)
    rows = Group.concatenate([group[np.arange(0, len(group.links), stride)] for group in groups])
    centre, scale = rows.inputs.mean(axis=0), rows.inputs.std(axis=0) + 1e-6
    inputs = (rows.inputs - centre) / scale
    for setting in settings:
        fits = [_fit_label(inputs, truth, setting.ridge * len(inputs)) for truth in rows.outputs.T]
        coefficients, intercepts = map(np.array, zip(*fits, strict=True))
        weights = coefficients.T / scale[:, None]
        yield _LogisticParameters(
            setting, np.eye(len(fits)), -coefficients.T, weights, intercepts - centre @ weights
        )


def _fit_label(inputs: Floats, truth: Floats, penalty: float) -> tuple[Floats, float]:
    """Return the coefficients and intercept for the rows where `truth` is known."""
    positive_count, negative_count = (truth == 1).sum(), (truth == 0).sum()
    if not positive_count or not negative_count:
        return np.zeros(inputs.shape[1]), float(np.log((positive_count + 1) / (negative_count + 1)))
    known = np.isfinite(truth)
    model = LogisticRegression(alpha=penalty, max_iter=1000).fit(inputs[known], truth[known])
    return model.coef_[0], float(model.intercept_[0])
