import numpy as np
import pytest

from mienspot.core.signals import FrameSignals
from mienspot.signals.head_gestures import detect_nods, detect_shakes


def build_oscillation(times, amplitude_deg, frequency_hz, cycle_count):
    """Raised-cosine cycles that start at 1 s."""
    return amplitude_deg * np.sin(np.pi * np.clip((times - 1) * frequency_hz, 0, cycle_count)) ** 2


def build_pose(times, pitch=0.0, yaw=0.0):
    noise = np.random.default_rng(0).normal(0, 0.1, (2, len(times)))
    return FrameSignals(times, {"head_pitch_deg": pitch + noise[0], "head_yaw_deg": yaw + noise[1]})


TIMES = np.arange(180) / 30


@pytest.mark.parametrize("fps", [12, 30, 60])
def test_a_repeated_nod_is_one_action_with_its_bounds_and_amplitude(fps):
    times = np.arange(6 * fps) / fps
    signals = build_pose(times, pitch=10 + build_oscillation(times, 8, 2, 3))
    (nod,) = detect_nods(signals)
    assert (nod.onset_s, nod.offset_s) == pytest.approx((1, 2.5), abs=0.18)
    assert nod.peak == pytest.approx(8, abs=0.5)
    assert detect_shakes(signals) == []


def test_a_shake_with_a_vertical_component_is_not_a_nod():
    oscillation = build_oscillation(TIMES, 20, 2, 2)
    signals = build_pose(TIMES, pitch=0.3 * oscillation, yaw=oscillation)
    assert [action.action for action in detect_shakes(signals) + detect_nods(signals)] == ["shake"]


@pytest.mark.parametrize(
    ("amplitude_deg", "frequency_hz", "expected_count"), [(8, 2, 1), (-8, 2, 0), (15, 0.4, 0)]
)
def test_a_single_nod_is_quick_and_starts_downward(amplitude_deg, frequency_hz, expected_count):
    signals = build_pose(TIMES, pitch=build_oscillation(TIMES, amplitude_deg, frequency_hz, 1))
    assert len(detect_nods(signals)) == expected_count


@pytest.mark.parametrize(("frequency_hz", "cycle_count"), [(1.5, 1), (0.4, 2)])
def test_a_glance_and_slow_turns_are_not_shakes(frequency_hz, cycle_count):
    assert detect_shakes(build_pose(TIMES, yaw=build_oscillation(TIMES, 40, frequency_hz, cycle_count))) == []
