import numpy as np
import pytest

from mienspot.crf.cross_validation import Group, fit_groups
from mienspot.crf.model import Hyperparameters


@pytest.mark.parametrize("coupling", [0.0, 5.0])
def test_label_unknown_for_whole_group_is_not_learnt_as_absent(coupling):
    random, links = np.random.default_rng(0), np.arange(400) > 0
    labels = (np.arange(400) % 10 < 8)[:, None] * 1.0
    groups = [Group(random.normal(size=(400, 2)), outputs, links) for outputs in (labels, labels * np.nan)]
    (parameters,) = fit_groups(groups, [Hyperparameters(0.1, coupling=coupling)])
    assert parameters.predict_mean(groups[1].inputs, links).mean() == pytest.approx(0.8, abs=0.01)
