import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mienspot.core.recording import Motion, find_runs
from mienspot.core.regions import MOUTH


@given(st.sampled_from([24, 25, 50, 60, 200]), st.integers(0, 1000))
def test_resample_keeps_total_displacement(rate, seed):
    flow = np.random.default_rng(seed).normal(size=(2 * rate, 12, 2)).astype(np.float32)
    resampled = Motion(np.arange(2 * rate + 1) / rate, flow).resample()
    assert len(resampled.flow) == 60
    assert resampled.flow.sum(axis=0) == pytest.approx(flow.sum(axis=0), abs=1e-3)


def test_step_is_observed_only_if_every_region_was_measured():
    flow = np.ones((4, 12, 2), np.float32)
    flow[1, MOUTH] = np.nan
    motion = Motion(np.arange(5.0), flow)
    assert motion.observed_spans == ((0, 1), (2, 4))
    assert motion.compute_displacement()[-1, [0, -1], 0].tolist() == [4, 3]


@given(st.lists(st.booleans()))
def test_find_runs_returns_maximal_ranges(values):
    runs = find_runs(np.array(values, bool))
    assert [index for run in runs for index in range(*run)] == np.flatnonzero(values).tolist()
    assert not {start for start, _ in runs} & {end for _, end in runs}
