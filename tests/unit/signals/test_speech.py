import numpy as np
import pytest

from mienspot.core.signals import FrameSignals
from mienspot.signals.lip_activity import estimate_lip_probability
from mienspot.signals.speech import VoiceActivity, detect_speaking

TIMES = np.arange(300) / 30


def build_window(start_s, end_s, ramp_s=0.01):
    return np.interp(TIMES, [start_s, start_s + ramp_s, end_s - ramp_s, end_s], [0, 1, 1, 0])


def build_syllables(start_s, end_s):
    return build_window(start_s, end_s) * 10 * np.sin(3.5 * np.pi * (TIMES - start_s)) ** 2


def detect(gap, voice_probability=None, corners=None):
    corners = -0.3 * gap if corners is None else corners
    signals = FrameSignals(
        TIMES, {"lip_gap": gap, "mouth_corner_left": corners, "mouth_corner_right": corners}
    )
    voice = (
        None
        if voice_probability is None
        else VoiceActivity(TIMES[: len(voice_probability)], voice_probability)
    )
    return detect_speaking(signals, estimate_lip_probability(signals), voice)


def get_bounds(speaking):
    return tuple(TIMES[speaking == 1][[0, -1]])


@pytest.mark.parametrize(
    "voice", [None, np.zeros(300), build_window(0.2, 1)[:60]], ids=["none", "muted", "ended"]
)
def test_the_lips_decide_without_usable_sound(voice):
    assert get_bounds(detect(build_syllables(3, 7), voice)) == pytest.approx((3, 7), abs=0.11)


def test_the_sound_gives_the_bounds_of_an_utterance():
    assert get_bounds(detect(build_syllables(2, 8), build_window(4, 6))) == pytest.approx((4, 6), abs=0.04)


def test_a_continuous_voice_is_attributed_to_the_face_whose_lips_move():
    first, second = (detect(build_syllables(*span), build_window(1, 9)) for span in ((1, 5), (5, 9)))
    assert get_bounds(first) == pytest.approx((1, 5), abs=0.8)
    assert get_bounds(second) == pytest.approx((5, 9), abs=0.8)


def test_a_single_word_needs_the_lips_to_open_with_the_voice():
    voice = build_window(4, 4.4)
    assert get_bounds(detect(5 * build_window(3.9, 4.5, 0.3), voice)) == pytest.approx((4, 4.4), abs=0.04)
    assert not detect(np.zeros(300), voice).any()


@pytest.mark.parametrize("voice", [None, np.ones(300)], ids=["silence", "voice-over"])
@pytest.mark.parametrize(
    ("gap", "corners"),
    [
        (12 * build_window(2, 7, 0.4), 15 * build_window(2, 7, 0.4)),
        (35 * np.sin(0.6 * np.pi * TIMES) ** 2, None),
        (1.5 * np.sin(3 * np.pi * TIMES), None),
    ],
    ids=["smile", "gapes", "chewing"],
)
def test_other_mouth_movements_are_not_speech(gap, corners, voice):
    assert not detect(gap, voice, corners).any()


def test_speaking_is_unknown_where_the_mouth_is_hidden():
    gap = build_syllables(1, 9)
    gap[120:150] = np.nan
    np.testing.assert_array_equal(np.isnan(detect(gap, build_window(1, 9))), np.isnan(gap))
