from dataclasses import replace

import numpy as np
import pytest
from constructed_faces import make_face, make_pulse

from mienspot.core.events import Coding, Expression
from mienspot.core.recording import Face, Motion
from mienspot.core.regions import LEFT_REGIONS, MOUTH
from mienspot.core.signals import FrameSignals
from mienspot.pipeline.spotting import spot_face
from mienspot.spotting.detection.adaptation import adapt_detector
from mienspot.spotting.samples import TrainingSample
from mienspot.spotting.spotter import load_spotter, save_spotter


@pytest.fixture(scope="module")
def spotter():
    return load_spotter()


def assert_events(coding, expected):
    """Each of `expected` is (action units, onset, offset)."""
    assert [event.action_units for event in coding.events] == [units for units, _, _ in expected]
    for event, (_, *bounds) in zip(coding.events, expected, strict=True):
        assert [event.onset_s, event.offset_s] == pytest.approx(bounds, abs=0.15)


def test_actions_that_rise_together_are_one_event(spotter):
    coding = spot_face(make_face(6, [(12, 2, 4, 3), (6, 2.1, 3.9, 2.5), (25, 2.2, 3.8, 2.5)]), spotter)
    assert_events(coding, [("6+12+25", 2, 4)])
    assert [action.action for action in coding.actions] == ["AU12", "AU6", "AU25"]
    assert (coding.events[0].peak, coding.events[0].side) == (pytest.approx(3, abs=0.15), "both")


def test_a_brow_flash_during_a_held_smile_is_its_own_event(spotter):
    coding = spot_face(make_face(12, [(12, 2, 10, 3), (1, 5, 5.8, 2), (2, 5, 5.8, 2)]), spotter)
    assert_events(coding, [("12", 2, 10), ("1+2", 5, 5.8)])


def test_overlapping_actions_of_both_halves_are_one_event(spotter):
    coding = spot_face(make_face(8, [(10, 2, 3.2, 2), (4, 2.1, 6, 3), (17, 4, 6, 2)]), spotter)
    assert_events(coding, [("4+10+17", 2.1, 6)])


def test_a_change_of_action_units_without_rest_divides_an_event(spotter):
    coding = spot_face(make_face(8, [(12, 2, 4.15, 3), (15, 3.85, 6, 3)]), spotter)
    assert_events(coding, [("12", 2, 4), ("15", 4, 6)])


def test_lip_rounding_before_speech_is_rejected_and_does_not_hide_a_brow_raise(spotter):
    face = make_face(8, [(18, 2.4, 3.3, 4), (2, 2.4, 4, 2)], speaking=lambda times: (times > 3) & (times < 6))
    assert_events(spot_face(face, spotter), [("2", 2.4, 4)])


def test_a_signal_that_rises_without_movement_is_rejected(spotter):
    face = make_face(8, [(4, 2, 4, 1.2)])
    assert_events(spot_face(face, spotter), [("4", 2, 4)])
    face.motion.flow[:] = 0
    still = spot_face(face, spotter)
    assert still.events == ()
    assert "no movement" in {candidate.rejection_reason for candidate in still.observation.candidates}


def test_a_bowed_head_is_not_a_frown(spotter):
    face = make_face(12, [(4, 2, 5, 1.5)], head_pitch_deg=lambda times: 18 * make_pulse(times, 2, 5))
    coding = spot_face(face, spotter)
    assert [action.action for action in coding.actions if action.action == "AU4"] == []


def test_proposals_do_not_depend_on_the_blocks_that_the_network_reads(spotter, monkeypatch):
    face = Face(1, make_face(90, [(12, onset, onset + 1.5, 1) for onset in range(4, 86, 5)]).motion)
    whole = spot_face(face, spotter).events
    monkeypatch.setattr("mienspot.spotting.detection.candidates._BLOCK_S", 29.5)
    in_blocks = spot_face(face, spotter).events
    assert len(whole) == 17
    np.testing.assert_allclose(
        *([(event.onset_s, event.offset_s) for event in side] for side in (in_blocks, whole)), atol=1 / 30
    )


def test_an_event_does_not_reach_into_an_absence(spotter):
    face = make_face(8, [(12, 2.5, 6, 3)])
    is_row = (face.motion.times < 3.01) | (face.motion.times > 3.6)
    absence = int(np.flatnonzero(~is_row)[0]) - 1
    times, flow = face.motion.times[is_row], face.motion.flow[is_row[:-1]]
    channels = {name: values[is_row] for name, values in face.signals.channels.items()}
    for values in (*channels.values(), flow):
        values[absence] = np.nan
    flow[absence - 1] = np.nan
    face = replace(face, motion=Motion(times, flow), signals=FrameSignals(times, channels))
    event = spot_face(face, spotter).events[-1]
    assert (event.onset_s, event.cut) == (times[absence + 1], "start")


def test_the_release_of_a_frown_is_not_an_event(spotter):
    coding = spot_face(make_face(6, [(4, -1, 3, 3)]), spotter)
    assert_events(coding, [("4", 0, 3)])
    assert coding.events[0].cut == "start"


def test_pressed_lips_are_never_named_with_parted_lips(spotter):
    assert_events(spot_face(make_face(6, [(25, 2, 4, 3), (24, 2, 4, 2.5)]), spotter), [("25", 2, 4)])


def test_the_side_is_the_persons_own(spotter):
    face = make_face(6, [(12, 2, 4, 3)])
    face.motion.flow[:, LEFT_REGIONS] = 0  # only the image's right moves
    coding = spot_face(face, spotter)
    assert [coding.events[0].side, coding.actions[0].side] == ["left", "left"]


def test_speech_hides_its_own_action_units_but_not_a_smile(spotter):
    face = make_face(8, [(12, 2, 5, 3), (25, 2, 5, 3)], speaking=lambda times: (times > 1) & (times < 6))
    coding = spot_face(face, spotter)
    assert_events(coding, [("12", 2, 5)])
    assert coding.events[0].during_speech
    assert 25 not in coding.events[0].au_probabilities
    assert coding.action_spans["AU25"] == ((0, 1), (6, 8))


def test_the_brows_are_read_while_the_mouth_is_hidden(spotter):
    face = make_face(6, [(4, 2, 4, 3)], au12=lambda times: times * np.nan)
    face.motion.flow[:, MOUTH] = np.nan
    coding = spot_face(face, spotter)
    assert_events(coding, [("4", 2, 4)])
    assert 12 not in coding.events[0].au_probabilities
    assert coding.action_spans["AU12"] == ()


def test_no_event_overlaps_the_neutral_span(spotter):
    face = make_face(10, [(12, 1, 2, 3), (4, 5, 8, 3)])
    assert_events(spot_face(face, spotter, neutral_span=(0, 5.5)), [("4", 5.5, 8)])


def test_a_rejected_candidate_keeps_its_reason_and_a_lower_threshold_accepts_it(spotter):
    face = make_face(6, [(4, 2, 3, 1.5)], head_pitch_deg=lambda times: 25 * make_pulse(times, 2, 3))
    still_score = spot_face(make_face(6, [(4, 2, 3, 1.5)]), spotter).events[0].score
    lenient = spot_face(face, spotter, threshold=1e-4).events
    moving_score = max(event.score for event in lenient if 2 < event.apex_s < 3)
    assert moving_score < still_score
    strict = spot_face(face, spotter, threshold=(moving_score + still_score) / 2)
    assert strict.events == ()
    assert {
        candidate.rejection_reason for candidate in strict.observation.candidates if 2 < candidate.apex_s < 3
    } <= {
        "head movement",
        "head turned",
    }


def test_a_model_that_is_not_research_only_gets_no_action_units(spotter):
    coding = spot_face(make_face(6, [(12, 2, 3.5, 2)]), replace(spotter, research_only=False))
    assert_events(coding, [("", 2, 3.5)])
    assert (coding.assessed_action_units, coding.actions, coding.events[0].peak) == ((), (), None)


def test_bare_motion_keeps_the_scores_and_bounds_of_the_network(spotter):
    motion = make_face(8, [(12, 2, 3.5, 1), (4, 5, 5.5, 1)]).motion
    expected = [event for event in spotter.propose_expressions(motion) if event.score >= 0.5]
    events = spot_face(Face(1, motion), spotter).events
    assert len(expected) == 2
    np.testing.assert_allclose(
        *([(event.onset_s, event.offset_s, event.score) for event in side] for side in (events, expected)),
        atol=1e-5,
    )


def test_adapting_raises_a_threshold_that_the_coder_contradicts(spotter, tmp_path):
    onsets = range(2, 58, 4)
    face = make_face(
        60, [(unit, onset, onset + 2, size) for onset in onsets for unit, size in ((12, 3), (6, 1.3))]
    )
    coding = Coding("a", tuple(Expression(onset, onset + 2, "macro", action_units="12") for onset in onsets))
    assert {event.action_units for event in spot_face(face, spotter).events} == {"6+12"}
    save_spotter(
        tmp_path / "adapted.npz",
        adapt_detector(spotter, [TrainingSample("study", face.motion, coding, face)]),
    )
    assert_events(
        spot_face(face, load_spotter(tmp_path / "adapted.npz")),
        [("12", onset, onset + 2) for onset in onsets],
    )
