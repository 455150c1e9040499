"""Signals and actions from pixels."""

import numpy as np
import pytest
from clips import remake

from mienspot.core.signals import PUBLIC_CHANNELS
from mienspot.pipeline.inputs import load_recording
from mienspot.signals.actions import detect_movement_actions
from mienspot.signals.neutral import remove_neutral

# The largest mean absolute difference, in each channel's unit. The mesh network is not exactly symmetric.
MIRROR_TOLERANCES = {
    "au": 0.25,
    "eye": 0.05,
    "brow": 0.5,
    "mouth": 1.5,
    "head": 2.0,
    "gaze": 3.0,
    "speaking": 0.05,
}


_UNSTABLE_NEUTRAL = pytest.mark.xfail(
    reason="the excerpt never rests, so each copy gets another neutral face",
    raises=AssertionError,
    strict=True,
)


def measure(path, neutral_span=None, **options):
    return remove_neutral(load_recording(path, **options).faces[0], neutral_span)


@pytest.mark.slow
@pytest.mark.parametrize("neutral_span", [(0, 4), pytest.param(None, marks=_UNSTABLE_NEUTRAL)])
def test_mirroring_swaps_left_and_right_and_changes_nothing_else(shared, tmp_path, neutral_span):
    source, excerpt = shared / "video" / "many_expressions.mp4", ("trim=4:8", "setpts=PTS-STARTPTS")
    original = measure(remake(source, tmp_path / "original.mp4", *excerpt), neutral_span)
    mirrored = measure(remake(source, tmp_path / "mirrored.mp4", *excerpt, "hflip"), neutral_span)
    for channel in (channel for channel in PUBLIC_CHANNELS if channel.name in original):
        expected = channel.mirror_sign * original[channel.mirror_partner or channel.name]
        tolerance = next(
            value for prefix, value in MIRROR_TOLERANCES.items() if channel.name.startswith(prefix)
        )
        if channel.name.startswith("au"):  # the error of an AU grows with its intensity
            tolerance += 0.1 * np.nanmean(expected)
        assert np.nanmean(np.abs(mirrored[channel.name] - expected)) < tolerance, channel.name
    # The excerpt moves the mouth to one side, so the sides differ by much more than the tolerance.
    assert np.mean(np.abs(original["mouth_corner_left"] - original["mouth_corner_right"])) > 3
    names = [
        [action.action for action in detect_movement_actions(signals)] for signals in (original, mirrored)
    ]
    assert sorted(names[0]) == sorted(names[1])


def test_the_labelled_blinks_are_found(shared):
    actions = detect_movement_actions(measure(shared / "video" / "talking_face.mp4", start_s=4))
    apexes = [action.apex_s for action in actions if action.action == "blink"]
    assert apexes == pytest.approx([5.7, 7.65, 9.2], abs=0.15)


@pytest.mark.parametrize(("has_sound", "tolerance_s"), [(True, 0.08), (False, 0.2)])
def test_an_utterance_has_the_bounds_of_its_word_alignment(shared, tmp_path, has_sound, tolerance_s):
    path = shared / "speech" / "bgaa8p.mp4"
    signals = measure(path if has_sound else remake(path, tmp_path / "silent.mp4", "null"))
    (utterance,) = (action for action in detect_movement_actions(signals) if action.action == "speech")
    assert (utterance.onset_s, utterance.offset_s) == pytest.approx((0.64, 1.86), abs=tolerance_s)
