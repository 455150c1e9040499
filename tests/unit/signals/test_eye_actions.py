import numpy as np
import pytest

from mienspot.core.signals import FrameSignals
from mienspot.signals.eye_actions import detect_eye_actions

TIMES = np.arange(150) / 30


def build_dip(apex_s, depth=0.9, times=TIMES):
    """A factor on openness that closes in 0.1 s and reopens in 0.15 s."""
    return 1 - np.interp(times, [apex_s - 0.1, apex_s, apex_s + 0.15], [0, depth, 0])


def build_hold(start_s, end_s, level):
    return np.interp(TIMES, [start_s - 0.1, start_s, end_s, end_s + 0.1], [1, level, level, 1])


def detect(left, right=None, times=TIMES):
    channels = {"eye_openness_left": left, "eye_openness_right": left if right is None else right}
    return detect_eye_actions(FrameSignals(times, channels))


@pytest.mark.parametrize("fps", [12, 30, 60])
def test_a_blink_has_its_apex_and_peak(fps):
    times = np.arange(5 * fps) / fps
    (blink,) = detect(build_dip(2, times=times), times=times)
    assert (blink.action, blink.side, blink.apex_s, blink.peak) == ("blink", "both", 2, pytest.approx(0.9))
    assert (blink.onset_s, blink.offset_s) == pytest.approx((1.92, 2.15), abs=0.03)


def test_a_blink_of_narrowed_eyes_is_found_and_the_narrowing_is_no_action():
    actions = detect(build_hold(1, 4, 0.55) * build_dip(2.5, depth=0.5))
    assert [(action.action, action.apex_s) for action in actions] == [("blink", 2.5)]


def test_a_double_blink_is_two_actions():
    assert [action.apex_s for action in detect(build_dip(2) * build_dip(2.2))] == [2, 2.2]


def test_a_noisy_closure_is_one_action():
    noise = np.random.default_rng(0).normal(0, 0.015, len(TIMES))
    (closure,) = detect(build_hold(1, 3, 0.1) + noise)
    assert closure.action == "eye_closure"
    assert (closure.onset_s, closure.offset_s) == pytest.approx((1, 3), abs=0.07)


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_wink_has_its_side_and_is_no_blink(side):
    eyes = {"left": build_hold(2, 2.2, 0.8), "right": build_hold(2, 2.2, 0.8), side: build_hold(2, 2.2, 0.1)}
    assert [(action.action, action.side) for action in detect(**eyes)] == [("wink", side)]


@pytest.mark.parametrize(("right_lid_travel", "expected"), [(1, "wink"), (7, "blink")])
def test_lid_flow_tells_a_wink_from_a_blink_that_the_mesh_saw_in_one_eye(right_lid_travel, expected):
    left = build_dip(2)
    closing = -np.diff(left, prepend=1)
    channels = {"eye_openness_left": left, "eye_openness_right": np.ones(150)}
    channels |= {"lid_flow_left": 8 * closing, "lid_flow_right": right_lid_travel * closing}
    assert [action.action for action in detect_eye_actions(FrameSignals(TIMES, channels))] == [expected]


def test_lids_that_lower_as_the_face_is_lost_are_no_blink():
    openness = build_dip(2)
    openness[61] = np.nan
    openness[62:] = 1
    assert detect(openness) == []
