from itertools import pairwise

import numpy as np
import pytest
from constructed_faces import make_pulse
from hypothesis import given
from hypothesis import strategies as st

from mienspot.signals.activations import compute_magnitudes, find_activations, locate_bounds
from mienspot.signals.hysteresis import HysteresisConfig, find_active_ranges

CONFIG = HysteresisConfig(1.0, 0.5)
TIMES = np.arange(240) / 30


def find_spans(values):
    return [(TIMES[start], TIMES[end - 1]) for start, end in find_activations(TIMES, values, CONFIG)]


@pytest.mark.parametrize(
    ("values", "config", "expected"),
    [
        ([0, 0.6, 1, 0.6, 0, 0.9, 0], CONFIG, [(1, 4)]),
        ([1, 0, 1, 0], HysteresisConfig(1, 0.5, min_gap_s=1.5), [(0, 3)]),
        ([1, np.nan, 1, 0], HysteresisConfig(1, 0.5, min_gap_s=1.5), [(0, 1), (2, 3)]),
        ([1, 0, 1, 1, 0], HysteresisConfig(1, 0.5, min_duration_s=2), [(2, 4)]),
    ],
)
def test_find_active_ranges_applies_each_threshold(values, config, expected):
    assert (
        find_active_ranges(np.arange(len(values), dtype=float), np.array(values, float), config) == expected
    )


@pytest.mark.parametrize("height", [1.2, 4])
@pytest.mark.parametrize("ramp_s", [0.15, 0.6])
def test_bounds_do_not_depend_on_height(height, ramp_s):
    assert find_spans(height * make_pulse(TIMES, 2, 5, ramp_s)) == [pytest.approx((2, 5), abs=0.05)]


@pytest.mark.parametrize(("dip", "expected_count"), [(1.0, 1), (2.2, 2)])
def test_only_a_deep_valley_divides_an_activation(dip, expected_count):
    values = 3 * make_pulse(TIMES, 1, 6) - dip * make_pulse(TIMES, 3, 3.5)
    assert len(find_spans(values)) == expected_count


def test_an_activation_ends_at_the_last_valid_sample():
    values = 2 * make_pulse(TIMES, 1, 6)
    values[120:] = np.nan
    assert find_spans(values) == [pytest.approx((1, 119 / 30), abs=0.05)]


def test_locate_bounds_is_finer_than_one_frame():
    values = make_pulse(TIMES, 2.01, 2.61, 0.3)
    assert locate_bounds(TIMES, values, int(values.argmax())) == pytest.approx((2.01, 2.61), abs=0.01)


@given(st.lists(st.tuples(*[st.floats(0, 5)] * 3), min_size=1, max_size=60))
def test_activations_of_several_channels_are_disjoint_and_reach_the_threshold(samples):
    values = np.array(samples)
    heights = compute_magnitudes(values)
    ranges = find_activations(TIMES[: len(values)], values, CONFIG)
    assert bool(ranges) == bool((heights >= 1).any())
    assert all(heights[start:end].max() >= 1 for start, end in ranges)
    assert all(first[1] <= second[0] for first, second in pairwise(ranges))


@given(st.lists(st.floats(-1, 5) | st.just(np.nan), min_size=1, max_size=60))
def test_activations_are_disjoint_valid_and_reach_the_threshold(samples):
    values = np.array(samples)
    ranges = find_activations(TIMES[: len(values)], values, CONFIG)
    assert bool(ranges) == bool((values >= 1).any())
    assert all(values[start:end].max() >= 1 for start, end in ranges)  # NaN would fail this too
    assert all(first[1] <= second[0] for first, second in pairwise(ranges))
