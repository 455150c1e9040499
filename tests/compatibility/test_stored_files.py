"""Files that mienspot 0.1.0 wrote open whole. The expected values are those that 0.1.0 read or computed."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import mienspot
from mienspot import Coding, Expression, MienspotWarning
from mienspot.io.events import read_codings
from mienspot.io.motion import read_motion
from mienspot.recognition.event_path import EventPath
from mienspot.spotting.recipes import Recipe
from mienspot.spotting.samples import hash_name
from mienspot.spotting.spotter import load_spotter

RELEASE = Path(__file__).parent / "release_0_1_0"
ASSESSED_UNITS = (1, 2, 4, 5, 6, 7, 9, 10, 12, 15, 17, 18, 24, 25, 26)
SMILE = Expression(1.004056, 2.798318, "macro", 2.033333, 0.989501, "12")
BROW_RAISE = Expression(3.990732, 4.408081, "micro", 4.2, 0.978905, "1+2")
REVIEW = [
    Coding(
        "portrait",
        (
            replace(SMILE, label="=smile", during_speech=True),
            Expression(2.0, 2.25, "micro", action_units="L14B", status="unreviewed"),
            replace(BROW_RAISE, status="rejected", cut="end"),
        ),
        face=1,
        subject="Zoë",
        fps=30.0,
        label="session 1",
        coded=((0.0, 4.5),),
        assessed_action_units=ASSESSED_UNITS,
    ),
    Coding("portrait", (Expression(0.5, 1.5, "macro", action_units="4+ref(7)"),), face=2),
]


def round_events(events, time_digits):
    return tuple(
        replace(
            event,
            onset_s=round(event.onset_s, time_digits),
            offset_s=round(event.offset_s, time_digits),
            apex_s=event.apex_s and round(event.apex_s, time_digits),
            score=event.score and round(event.score, 6),
            au_probabilities={},
        )
        for event in events
    )


def test_motion_opens_with_every_array():
    recording = read_motion(RELEASE / "motion.npz")
    assert (recording.name, recording.duration_s, recording.fps) == ("portrait", 5.0, 30.0)
    assert (recording.media, recording.media_start_s, recording.damage) == ("/videos/portrait.mp4", 0.0, "")
    (face,) = recording.faces
    assert (face.number, face.gaps, face.signals) == (1, (), None)
    for array, shape, dtype, absolute_sum in (
        (face.motion.times, (150,), "float64", 372.5),
        (face.motion.flow, (149, 12, 2), "float32", 10.892188415678618),
        (face.track.times, (150,), "float64", 372.5),
        (face.track.points, (150, 68, 2), "float32", 5115270.472045898),
        (face.track.alignment, (150, 2, 3), "float32", 108813.85381317139),
        (face.track.depth, (150, 68), "float16", 262274.2365074158),
    ):
        assert (array.shape, array.dtype) == (shape, dtype)
        assert np.abs(array.astype(float)).sum() == pytest.approx(absolute_sum, rel=1e-12)


def test_motion_still_gives_the_planted_events():
    events = mienspot.spot(RELEASE / "motion.npz", jobs=1)
    assert [event.kind for event in events] == ["macro", "micro"]
    times = [time_s for event in events for time_s in (event.onset_s, event.offset_s)]
    assert times == pytest.approx([1.0, 2.8, 4.0, 4.4], abs=0.2)


def test_results_json_opens_with_its_observation():
    (coding,) = read_codings(RELEASE / "results.json")
    assert replace(coding, expressions=(), observation=None) == Coding(
        "portrait", face=1, assessed_action_units=ASSESSED_UNITS, media="/videos/portrait.mp4"
    )
    assert round_events(coding.expressions, 6) == (SMILE, BROW_RAISE)
    probabilities = coding.events[0].au_probabilities
    assert (tuple(probabilities), probabilities[12]) == (ASSESSED_UNITS, 0.9756901565190835)
    assert coding.observation == mienspot.Observation(
        duration_s=5.0,
        fps=30.0,
        observed=((0.0, 4.966666666666667),),
        unobserved=(),
        eye_span_px=130.24142456054688,
        noise_percent=0.027693113061919142,
        model="default (11e51f12cd64b502)",
        settings={"face": "all", "start_s": 0.0, "end_s": None, "neutral": None, "fps": None},
    )


def test_event_tables_open_with_every_column():
    assert read_codings(RELEASE / "labels.csv") == REVIEW
    assert read_codings(RELEASE / "events.csv") == [
        Coding("portrait", (SMILE, BROW_RAISE), face=1, assessed_action_units=ASSESSED_UNITS)
    ]


def test_elan_file_opens_with_its_child_tiers():
    codings = [replace(coding, media="") for coding in read_codings(RELEASE / "reviewed.eaf")]
    assert codings == [replace(coding, expressions=round_events(coding.expressions, 3)) for coding in REVIEW]


def test_raw_container_timestamp_is_not_added_to_exports(tmp_path):
    assert read_motion(RELEASE / "motion_mts.npz").media_start_s == 0.0
    mienspot.convert(RELEASE / "results_mts.json", tmp_path / "events.vtt")
    assert "00:00:01.004 --> 00:00:02.798" in (tmp_path / "events.vtt").read_text(encoding="utf-8")


def test_late_elan_export_reads_back_on_time_and_keeps_a_coders_correction(tmp_path):
    with pytest.warns(MienspotWarning, match=r"1\.5 s late.* except in 0 "):
        (coding,) = read_codings(RELEASE / "events_mts.eaf")
    assert coding.expressions == round_events((SMILE, BROW_RAISE), 3)
    assert (Path(coding.media).name, coding.media_start_s) == ("P01 séance.MTS", 0.0)

    text = (RELEASE / "events_mts.eaf").read_text(encoding="utf-8")
    dragged = text.replace('"5491"', '"4000"').replace('"5908"', '"4400"')
    (tmp_path / "dragged.eaf").write_text(dragged, encoding="utf-8")
    with pytest.warns(MienspotWarning, match="except in 1 "):
        (coding,) = read_codings(tmp_path / "dragged.eaf")
    assert [(event.onset_s, event.offset_s) for event in coding.events] == [(1.004, 2.798), (4.0, 4.4)]


def test_spotter_opens_and_proposes_the_same_event():
    spotter = load_spotter(RELEASE / "spotter.npz")
    assert (spotter.recipe, spotter.research_only) == (Recipe("paper", "prior", 1, 2, 30), False)
    assert (spotter.digest, len(spotter.layers)) == ("9f4ce626ca85cf46", 5)
    for record, name in zip(spotter.seen, "abcd", strict=True):
        assert record.recording_hash == hash_name(name, record.salt)
        assert record.subject_hash == hash_name(f"subject_{name}", record.salt)
    (event,) = spotter.propose_expressions(read_motion(RELEASE / "motion.npz").faces[0].motion)
    assert (event.onset_s, event.apex_s, event.offset_s, event.score) == pytest.approx(
        (1.133333, 1.933333, 2.7, 0.294180), abs=1e-4
    )


def test_landmark_recognizer_opens_and_gives_the_same_probabilities():
    model = mienspot.load_recognizer(RELEASE / "recognizer_landmarks.npz")
    assert model.labels == ("AU1", "AU2", "AU4", "AU12")
    table = model.predict(RELEASE / "motion.npz").to_dataframe()
    expected = [
        [6.196666e-07, 6.196666e-07, 5.988166e-11, 3.653522e-12],
        [4.561076e-06, 4.561076e-06, 1.739831e-12, 1.0],
        [9.999989e-01, 9.999989e-01, 1.218931e-05, 3.569313e-06],
    ]
    np.testing.assert_allclose(table.loc[[0, 57, 126], list(model.labels)], expected, rtol=1e-2)


def test_motion_recognizer_opens_and_gives_the_same_probabilities():
    recognizer = mienspot.load_recognizer(RELEASE / "recognizer_motion.npz").recognizer
    motion = read_motion(RELEASE / "motion.npz").faces[0].motion
    paths = [EventPath(motion, event) for event in read_codings(RELEASE / "results.json")[0].events]
    expected = [[0.020052, 0.020052, 0.018439, 0.955093], [0.965198, 0.965198, 0.016433, 0.019558]]
    np.testing.assert_allclose(recognizer.predict_events(paths), expected, atol=1e-4)
