"""The whole path on real people. The labels are model-labelled, to about 0.15 s."""

import pytest
from clips import assert_same_events, hit_of, remake

import mienspot
from mienspot.io.events import read_codings
from mienspot.synthetic.footage import load_footage
from mienspot.synthetic.movements import PlantedMovement
from mienspot.synthetic.planting import CaptureConditions, write_planted


def known_fault(reason):
    return pytest.mark.xfail(reason=reason, raises=AssertionError, strict=True)


@pytest.fixture(scope="module")
def videos(shared):
    return shared / "video"


@pytest.fixture(scope="module")
def truth(videos):
    return {coding.recording: coding.events for coding in read_codings(videos / "labels.csv")}


@pytest.fixture(scope="module")
def posed(videos):
    return mienspot.spot(videos / "posed_mouth.mp4").events


@pytest.mark.parametrize("name", ["smile_25fps", "smile_30fps"])
def test_a_smile_is_one_macro_expression(videos, truth, name):
    events = mienspot.spot(videos / f"{name}.mp4")
    assert_same_events(events, truth[name], within_s=0.2)
    assert "12" in events[0].action_units.split("+")


def test_back_to_back_expressions_are_told_apart(posed, truth):
    assert len({hit_of(event, posed) for event in truth["posed_mouth"]}) == 4
    assert len(posed) == 4


@pytest.mark.parametrize("start_s", [0.9, 2.6, 4.3])
def test_an_expression_under_way_at_the_start_is_kept_and_marked(videos, truth, start_s):
    events = mienspot.spot(videos / "posed_mouth.mp4", start=start_s)
    under_way, *later = (event for event in truth["posed_mouth"] if event.offset_s > start_s)
    assert (events[0].cut, events[0].offset_s) == ("start", pytest.approx(under_way.offset_s, abs=0.2))
    assert all(hit_of(event, events) for event in later)


def test_neutral_says_which_face_is_rest(videos):
    events = mienspot.spot(videos / "smile_25fps.mp4", neutral=(1.2, 2.2))
    assert [event.cut for event in events] == ["start", "end"]
    with pytest.raises(mienspot.MienspotError, match="no face was measured in the `neutral` span"):
        mienspot.spot(videos / "smile_30fps.mp4", neutral=(5, 6))


@pytest.mark.parametrize(
    "name",
    [
        "still.mp4",
        "hd_portrait.mp4",
        "speech_1.mpg",
        "speech_2.mpg",
        "speech_3.mpg",
        "unordered_timestamps.avi",
    ],
)
def test_stillness_blinks_and_speech_give_nothing(videos, name):
    (coding,) = mienspot.spot(videos / name).codings
    assert (coding.events, coding.observation.unobserved) == ((), ())


@pytest.mark.parametrize(
    ("movement", "size"),
    [
        ("brow raise", 0.05),
        ("smile", 0.09),
        pytest.param("smile", 0.05, marks=known_fault("scored below the threshold")),
    ],
)
def test_an_expression_during_speech_is_found_and_marked(videos, tmp_path, movement, size):
    planted = PlantedMovement(movement, 0.8, 2.0, size, hold=0.3)
    write_planted(
        tmp_path / "talk.mp4", load_footage(videos / "speech_1.mpg"), [planted], 3, CaptureConditions(fps=25)
    )
    events = mienspot.spot(tmp_path / "talk.mp4").events
    assert len(events) == 1
    assert hit_of(planted.expression, events).during_speech


def test_drawn_and_printed_faces_are_not_people(videos):
    with pytest.raises(mienspot.MienspotError, match="no face"):
        mienspot.spot(videos / "cartoon.mp4")
    assert len(mienspot.spot(videos / "small_face_printed_shirt.mkv").codings) == 1
    (leaving,) = mienspot.spot(videos / "face_then_cartoon_vfr.mov").codings

    assert leaving.observation.observed == (pytest.approx((0, 2.37), abs=0.1),)


@known_fault("the mouth of this 42 px face reads as AU18")
def test_a_very_small_neutral_face_gives_nothing(videos):
    assert not mienspot.spot(videos / "small_face_printed_shirt.mkv").events


@pytest.mark.parametrize("change", ["hflip", "scale=240:-2", "fps=60"])
def test_a_changed_copy_gives_the_same_events(videos, posed, tmp_path, change):
    assert_same_events(
        mienspot.spot(remake(videos / "posed_mouth.mp4", tmp_path / "copy.mp4", change)), posed, within_s=0.15
    )


@pytest.fixture(scope="module")
def calm(videos, tmp_path_factory):
    path = tmp_path_factory.mktemp("calm") / "calm.mp4"
    return remake(videos / "still.mp4", path, "trim=0:7.2", "scale=-2:480", "pad=480:480", "setsar=1")


def test_two_people_side_by_side_keep_their_own_events(videos, calm, posed, tmp_path):
    pair = remake([videos / "posed_mouth.mp4", calm], tmp_path / "pair.mp4", "hstack")
    stored = mienspot.extract(pair, tmp_path / "motion").files["pair"]
    left, right = mienspot.spot(stored).codings
    assert_same_events(left.events, posed)
    assert (left.face, right.face, right.events) == (1, 2, ())
    chosen = [mienspot.spot(stored, face=choice).codings[0].face for choice in ("left", "right", "largest")]
    assert chosen == [1, 2, 2]


def test_a_person_keeps_their_number_across_cuts(videos, calm, tmp_path):
    brief = remake(calm, tmp_path / "brief.mp4", "trim=0:2")
    other = remake(videos / "posed_mouth.mp4", tmp_path / "other.mp4", "trim=0:1.9", "setsar=1")
    first, second = mienspot.spot(remake([brief, other, brief], tmp_path / "cuts.mp4", "concat=3")).codings
    assert (len(first.observation.observed), len(first.events)) == (2, 0)
    assert len(second.observation.observed) == 1
    assert "18" in max(second.events, key=lambda event: event.score).action_units.split("+")


@pytest.mark.parametrize(
    ("filters", "reason"),
    [
        (["drawbox=100:290:230:130:0xC09070:fill:enable='between(t,2,3.5)'"], "covered"),
        (["select=not(between(t,2,3.5))", "fps=30"], "frozen"),
    ],
)
def test_a_covered_or_frozen_face_is_unobserved(calm, tmp_path, filters, reason):
    (coding,) = mienspot.spot(remake(calm, tmp_path / "damaged.mp4", *filters)).codings
    (gap,) = coding.observation.unobserved
    assert (gap.reason, coding.events) == (reason, ())
    assert (gap.start_s, gap.end_s) == pytest.approx((2, 3.5), abs=0.5)
