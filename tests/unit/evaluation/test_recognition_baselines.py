import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from mienspot.crf.cross_validation import Group
from mienspot.crf.model import Hyperparameters
from mienspot.evaluation.recognition_baselines import fit_logistic
from mienspot.recognition.examples import compute_label_aucs


def test_auc_and_the_logistic_baseline_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    x = random.normal(size=(300, 4))
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    y = (x[:, :2] + random.normal(size=(300, 2)) > 0.5) * 1.0
    y[:40, 1] = np.nan
    predicted = next(
        fit_logistic([Group(x, y, np.zeros(300, bool))], [Hyperparameters(0, 0.02)])
    ).predict_frame_wise(x)
    reference = LogisticRegression(alpha=0.02 * 300).fit(x[40:], y[40:, 1]).predict_proba(x)[:, 1]
    np.testing.assert_allclose(predicted[:, 1], reference, atol=0.01)
    tied = predicted.round(1)
    assert compute_label_aucs(tied, y)[1] == pytest.approx(roc_auc_score(y[40:, 1], tied[40:, 1]))
