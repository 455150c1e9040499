import numpy as np
import pytest

from mienspot.core.signals import FrameSignals
from mienspot.signals.action_builder import build_action, find_valid_spans

TIMES = np.arange(8) / 10


def test_build_action_measures_apex_peak_velocity_and_speech():
    signals = FrameSignals(TIMES, {"speaking": np.array([0, 0, 0, 1, 1, 1, 0, 0.0])})
    action = build_action("AU12", signals, np.array([0, 0, 1, 3, 4, 1, 0, 0.0]), (2, 6), "left")
    assert (action.onset_s, action.apex_s, action.offset_s, action.peak) == (0.2, 0.4, 0.6, 4)
    assert action.onset_velocity == pytest.approx(20)
    assert (action.side, action.cut, action.during_speech) == ("left", "", True)


def test_an_action_that_touches_invalid_frames_is_cut_and_has_no_velocity():
    values = np.array([0, np.nan, 3, 3, 2, np.nan, 0, 0])
    action = build_action("AU12", FrameSignals(TIMES, {}), values, (2, 5))
    assert (action.cut, action.onset_velocity, action.offset_s) == ("both", None, 0.4)


@pytest.mark.parametrize("fps", [25, 30, 60])
def test_onset_velocity_does_not_depend_on_the_frame_rate(fps):
    times = np.arange(2 * fps) / fps
    values = np.interp(times, [0.5, 0.9, 1.5], [0, 2, 0])
    rows = np.flatnonzero(values > 0.1)
    action = build_action("AU1", FrameSignals(times, {}), values, (rows[0], rows[-1] + 1))
    assert action.onset_velocity == pytest.approx(5)


def test_find_valid_spans_skips_single_frames():
    assert find_valid_spans(TIMES, np.array([1, 1, 1, 0, 1, 0, 1, 1], bool)) == ((0, 0.2), (0.6, 0.7))
