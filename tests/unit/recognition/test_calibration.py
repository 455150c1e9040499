import numpy as np

from mienspot.evaluation.recognition import compute_calibration_error
from mienspot.recognition.calibration import Calibration


def test_calibration_corrects_underconfident_scores():
    random = np.random.default_rng(0)
    probability = random.beta(1, 3, (20_000, 2))
    truth, underconfident = (random.random(probability.shape) < probability) * 1.0, 0.2 + 0.4 * probability
    calibrated = Calibration.fit(underconfident, truth, exclusive=False).compute_probabilities(underconfident)
    assert (
        compute_calibration_error(calibrated, truth)
        < 0.04
        < 0.1
        < compute_calibration_error(underconfident, truth)
    )
