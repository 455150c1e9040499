"""Reading coders' ELAN files."""

import pytest
from elan_files import write_coder_file

from mienspot import convert, score
from mienspot.core.errors import MienspotError, MienspotWarning
from mienspot.core.recording import Recording
from mienspot.io.events import read_codings
from mienspot.io.study import align_coding, read_study
from mienspot.metrics.counts import Counts

pytestmark = pytest.mark.filterwarnings("error::mienspot.core.errors.MienspotWarning")
TWO_CAMERAS = (("room.mp4", 0), ("face.mp4", 3000))


def list_events(path, **options):
    events = read_codings(path, **options)[0].events
    return [(event.onset_s, event.offset_s, event.action_units or event.label) for event in events]


def test_real_file_with_repeated_ids_is_read_whole(shared):
    path = shared / "formats" / "elan_annotations.eaf"
    annotations = list_events(path, merge=False)
    assert len(annotations) == 105
    for onset_s, offset_s, units in list_events(path):
        overlapping = {int(unit) for start, end, unit in annotations if start < offset_s and onset_s < end}
        assert set(map(int, units.split("+"))) == overlapping - {45}


def test_overlapping_units_merge_and_blinks_are_left_out(tmp_path):
    tiers = {
        "AU06": [(1200, 2500, "")],
        "AU 12 smile": [(1000, 2000, "C"), (2500, 2800, "L12B")],
        "AU45": [(2400, 5000, "AU45")],
        "speech": [(0, 9000, "hello")],
    }
    path = write_coder_file(tmp_path / "x.eaf", tiers)
    with pytest.warns(MienspotWarning, match="'speech' were left out"):
        assert list_events(path) == [(1, 2.5, "6+12C"), (2.5, 2.8, "L12B")]
    assert list_events(path, tiers=["speech"]) == [(0, 9, "hello")]
    assert list_events(path, tiers=["AU45"]) == [(2.4, 5, "45")]
    with pytest.raises(MienspotError, match="Choose among 'AU06'"):
        list_events(path, tiers=["AU99"])


def test_units_merge_across_tiers_named_for_face_parts(tmp_path):
    tiers = {"upper": [(0, 1000, "1+2"), (3000, 3200, "45")], "lower": [(500, 1500, "26B")]}
    with pytest.warns(MienspotWarning, match="were read as expressions"):
        assert list_events(write_coder_file(tmp_path / "x.eaf", tiers)) == [(0, 1.5, "1+2+26B")]


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("AU6+12", "", "6+12"),
        ("P1 AU06 + AU12 smile", "B", "6B+12B"),
        ("AU1, AU2", "", "1+2"),
        ("AU1&2&5", "1+2+5C", "1+2+5C"),
        ("AU12 without AU6", "", "12"),
        ("AU12, 2nd pass", "", "12"),
    ],
)
def test_tier_name_gives_every_unit_that_it_joins(tmp_path, name, value, expected):
    assert list_events(write_coder_file(tmp_path / "x.eaf", {name: [(0, 900, value)]})) == [
        (0, 0.9, expected)
    ]


def test_value_gives_kind_units_or_label(tmp_path):
    values = [(0, 900, "micro 4+7"), (1000, 1200, "macro"), (2000, 3000, "question 2"), (4000, 5000, "")]
    events = read_codings(write_coder_file(tmp_path / "x.eaf", {"brows": values}))[0].events
    assert [(event.kind, event.action_units, event.label) for event in events] == [
        ("micro", "4+7", ""),
        ("macro", "", ""),
        ("macro", "", "question 2"),
        ("macro", "", "brows"),
    ]


@pytest.mark.parametrize("patterns", [None, ["*"]])
def test_phase_tier_gives_the_apex_and_no_events(tmp_path, patterns):
    tiers = {
        "expression": [(1000, 3000, "smile")],
        "phase": [(1000, 1400, "onset"), (1400, 2000, "apex"), (2000, 3000, "offset")],
    }
    path = write_coder_file(tmp_path / "x.eaf", tiers, PARENT_REF={"phase": "expression"})
    (event,) = read_codings(path, tiers=patterns)[0].events
    assert (event.onset_s, event.apex_s, event.offset_s, event.label) == (1.0, 1.7, 3.0, "smile")


def test_unaligned_subdivision_is_no_error(tmp_path):
    tiers = {"AU12": [(1000, 3000, "B")], "AU12 phase": [(1000, None, "onset"), (None, 3000, "offset")]}
    path = write_coder_file(tmp_path / "x.eaf", tiers, PARENT_REF={"AU12 phase": "AU12"})
    assert list_events(path, tiers=["AU*"]) == [(1, 3, "12B")]


def test_child_tiers_give_intensity_and_side(tmp_path):
    tiers = {
        "AU12": [(1000, 2000, ""), (3000, 4000, ""), (5000, 6000, "")],
        "AU12 intensity": [(0, "C"), (1, "2")],
        "AU12 side": [(0, "left"), (2, "B")],
    }
    path = write_coder_file(
        tmp_path / "x.eaf", tiers, PARENT_REF={"AU12 intensity": "AU12", "AU12 side": "AU12"}
    )
    assert [(event.action_units, event.side) for event in read_codings(path)[0].events] == [
        ("L12C", "left"),
        ("12B", ""),
        ("12", ""),
    ]


def test_child_tier_gives_the_units_of_a_labelled_event(tmp_path):
    tiers = {"face": [(1000, 2000, "smile")], "FACS": [(0, "6+12")]}
    path = write_coder_file(tmp_path / "x.eaf", tiers, PARENT_REF={"FACS": "face"})
    (event,) = read_codings(path)[0].events
    assert (event.label, event.action_units) == ("smile", "6+12")


def test_child_tier_named_for_another_unit_keeps_its_own_times(tmp_path):
    tiers = {"AU12": [(1000, 3000, "")], "AU6": [(1500, 2000, "")], "AU6 intensity": [(0, "D")]}
    path = write_coder_file(tmp_path / "x.eaf", tiers, PARENT_REF={"AU6": "AU12", "AU6 intensity": "AU6"})
    assert list_events(path, merge=False) == [(1, 3, "12"), (1.5, 2, "6D")]


def test_selected_video_gives_the_time_origin(tmp_path):
    path = write_coder_file(tmp_path / "talk.eaf", {"AU12": [(1000, 2000, "")]}, TWO_CAMERAS)
    (coding,) = read_codings(path, videos=["face"])
    assert (coding.recording, coding.events[0].onset_s) == ("face", 4.0)
    with pytest.warns(MienspotWarning, match=r"read for 'room\.mp4'\. For 'face\.mp4'"):
        assert list_events(path) == [(1, 2, "12")]
    with pytest.warns(MienspotWarning, match="its videos start at different times"):
        read_codings(path, videos=["face", "room"])
    (tmp_path / "found.csv").write_text("recording,onset_s,offset_s\nface,4,5\n")
    assert score(tmp_path / "found.csv", path).scores.overall == Counts(1, 0, 0)
    assert score(path, tmp_path / "found.csv").scores.overall == Counts(1, 0, 0)


def test_study_reads_an_elan_file_for_the_video_that_it_holds(tmp_path):
    write_coder_file(tmp_path / "talk.eaf", {"AU12": [(1000, 2000, "")]}, TWO_CAMERAS)
    (tmp_path / "face.mp4").touch()
    ((path, coding),) = read_study(tmp_path)
    assert (path.name, coding.events[0].onset_s) == ("face.mp4", 4.0)


def test_cameras_with_one_file_name_are_told_apart_by_directory(tmp_path):
    videos = (("left/00001.MTS", 0), ("right/00001.MTS", 2000))
    path = write_coder_file(tmp_path / "x.eaf", {"AU4": [(0, 1000, "")]}, videos)
    assert list_events(path, videos=["right/00001"]) == [(2, 3, "4")]


def test_two_participants_or_reversed_times_are_refused(tmp_path):
    tiers = {"A AU4": [(0, 500, "")], "B AU4": [(900, 700, "")]}
    path = write_coder_file(tmp_path / "x.eaf", tiers, PARTICIPANT={"A AU4": "Ann", "B AU4": "Bo"})
    with pytest.raises(MienspotError, match="'Ann' and 'Bo'"):
        list_events(path)
    assert read_codings(path, tiers=["A *"])[0].subject == "Ann"
    with pytest.raises(MienspotError, match=r"tier 'B AU4'.* 900 ms and ends at 700"):
        list_events(path, tiers=["B *"])


def test_two_annotators_are_not_pooled_silently(tmp_path):
    tiers = {"AU4 first": [(0, 500, "")], "AU4 second": [(100, 700, "")]}
    path = write_coder_file(tmp_path / "x.eaf", tiers, ANNOTATOR={"AU4 first": "Ann", "AU4 second": "Bo"})
    with pytest.warns(MienspotWarning, match="by 'Ann' and 'Bo'"):
        list_events(path)


def test_tiers_given_as_one_string_are_one_pattern(tmp_path):
    path = write_coder_file(tmp_path / "x.eaf", {"AU4": [(0, 900, "")], "speech": [(2000, 3000, "hello")]})
    convert(path, tmp_path / "x.csv", tiers="AU*")
    assert list_events(tmp_path / "x.csv") == [(0, 0.9, "4")]
    assert score(path, path, tiers="AU*", true_tiers="sp*").scores.overall == Counts(0, 1, 1)


def test_two_coders_files_pair_up_without_a_video(tmp_path):
    first = write_coder_file(tmp_path / "ann.eaf", {"AU4": [(0, 450, "")]}, ())
    second = write_coder_file(tmp_path / "bo.eaf", {"AU4": [(0, 600, "")], "AU7": [(100, 500, "")]}, ())
    result = score(first, second, any_kind=True)
    assert (result.scores.overall, result.agreement.ratio) == (Counts(1, 0, 0), pytest.approx(2 / 3))


def test_elan_files_label_a_study_on_the_players_clock(tmp_path):
    for name in ("a", "b"):
        (tmp_path / f"{name}.mp4").touch()
    write_coder_file(tmp_path / "a.eaf", {"AU4": [(1500, 2500, "")]}, ())
    write_coder_file(tmp_path / "second session.eaf", {"AU12": [(0, 900, "")]}, [("b.mp4", 0)])
    assert [(path.name, len(coding.events)) for path, coding in read_study(tmp_path)] == [
        ("a.mp4", 1),
        ("b.mp4", 1),
    ]

    (tmp_path / "labels.csv").write_text("recording,subject\na,Ann\nb,Bo\n")
    slow_motion = Recording("a", (), 9.0, 120.0, media_start_s=0.5, time_scale=4.0)
    coding = align_coding(tmp_path, read_study(tmp_path)[0][1], slow_motion)
    assert (coding.subject, coding.events[0].onset_s, coding.events[0].offset_s) == ("Ann", 0.25, 0.5)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("<TIME_ORDER", "<a>" * 5000 + "</a>" * 5000 + "<TIME_ORDER", "nest over 50 deep"),
        ('"900"', f'"{10**400}"', "whole milliseconds"),
    ],
    ids=["deep", "huge time"],
)
def test_absurd_file_gets_one_line(tmp_path, old, new, message):
    path = write_coder_file(tmp_path / "x.eaf", {"AU4": [(0, 900, "")]})
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(MienspotError, match=rf"x\.eaf: .*{message}"):
        read_codings(path)
