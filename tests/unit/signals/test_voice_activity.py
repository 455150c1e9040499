import numpy as np
import pytest

from mienspot.signals.voice_activity import detect_voice, estimate_voice_probabilities


def test_noise_is_no_voice_and_the_result_does_not_depend_on_the_chunks():
    samples = np.random.default_rng(0).normal(0, 0.05, 600 * 512 + 100).astype(np.float32)
    whole = estimate_voice_probabilities([samples])
    assert len(whole) == 600
    assert whole.max() < 0.3
    np.testing.assert_allclose(estimate_voice_probabilities(np.array_split(samples, 41)), whole, rtol=1e-3)


@pytest.mark.parametrize("start_s", [0, 1.2])
def test_the_voice_has_the_bounds_of_the_word_alignment(shared, start_s):
    voice = detect_voice(shared / "speech" / "bbas3a.mp4", None, start_s, 3)
    assert tuple(voice.times[voice.probabilities > 0.5][[0, -1]]) == pytest.approx((0.98, 2.26), abs=0.08)


def test_a_video_without_sound_has_no_voice_activity(shared):
    assert detect_voice(shared / "video" / "talking_face.mp4", None, 0, 3) is None
