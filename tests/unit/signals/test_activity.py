import numpy as np

from mienspot.core.recording import Motion
from mienspot.core.regions import BROWS, MOUTH, UNITS_PER_EYE_SPAN
from mienspot.signals.activity import compute_activity


def test_each_part_has_its_own_speed_and_validity():
    flow = np.zeros((9, 12, 2), np.float32)
    flow[:, BROWS, 1] = UNITS_PER_EYE_SPAN / 100
    flow[3:6, MOUTH] = np.nan
    brows, mouth = compute_activity(Motion(np.arange(10) / 30, flow)).T
    np.testing.assert_allclose(brows, 30, rtol=1e-5)
    np.testing.assert_array_equal(mouth, [0, 0, 0, 0, np.nan, np.nan, 0, 0, 0, 0])
