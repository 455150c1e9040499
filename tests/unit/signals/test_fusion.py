import numpy as np

from mienspot.signals.fusion import fuse_measurements

VARIANCES = np.full(300, 0.075)
TIMES = np.arange(301) / 30


def sample_at_5_hz(values):
    return np.where(np.arange(len(values)) % 6 == 0, values, np.nan)


def test_flow_restores_a_pulse_between_two_measurements():
    expected = np.full(len(TIMES), 20.0)
    expected[62:65] += 3
    fused = fuse_measurements(sample_at_5_hz(expected), np.ones(301), np.diff(expected), VARIANCES)
    np.testing.assert_allclose(fused, expected, atol=1e-4)


def test_fusion_removes_drift_and_reduces_jitter():
    jitter = np.random.default_rng(0).normal(0, 1, len(TIMES))
    drifting_steps = np.full(300, 0.02)  # their sum is 6
    fused = fuse_measurements(sample_at_5_hz(jitter), np.ones(301), drifting_steps, VARIANCES)
    assert np.sqrt(np.mean(fused**2)) < 0.65


def test_a_break_separates_chains_and_leaves_unmeasured_ones_unknown():
    values = np.array([1.0, np.nan, np.nan, np.nan, np.nan, 7.0])
    steps = np.array([1.0, np.nan, 0.0, np.nan, 2.0])
    fused = fuse_measurements(values, np.ones(6), steps, VARIANCES[:5])
    np.testing.assert_allclose(fused, [1, 2, np.nan, np.nan, 5, 7], atol=1e-5)
