"""Writing our tiers, adding them to transcripts, and reading them back after edits."""

from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from counter_videos import write_counter_video
from elan_files import ElanEditor, read_tiers, write_coder_file
from example_codings import ACTIONS, FROWN, OBSERVED, RESULT, SMILE
from lxml import etree

from mienspot import Action, Coding, Expression, MienspotError, MienspotWarning, UsageError, convert
from mienspot.io.events import read_codings, write_codings

pytestmark = pytest.mark.filterwarnings("ignore:.*were left out")
BEHAVIORS = {"smile": "12", "polite": "12 without 6", "blink": "blink"}
CAMERAS = [
    Coding(name, (Expression(4.0, 5.0, "macro", action_units=units),), face=1, media=f"/videos/{name}.mp4")
    for name, units in (("left", "12"), ("right", "4"))
]


@pytest.fixture
def validate_schema(shared):
    schema = etree.XMLSchema(etree.parse(shared / "formats" / "EAFv3.0.xsd"))
    return lambda path: schema.assertValid(etree.parse(path))


def export(directory, codings, name="out.eaf", **options):
    write_codings(directory / "results.json", codings)
    convert(directory / "results.json", directory / name, **options)
    return directory / name


def list_spans(items):
    return [(item.onset_s, item.offset_s) for item in items]


def test_person_gets_a_readable_tier_per_behavior(tmp_path):
    assert read_tiers(export(tmp_path, [RESULT], people="P1", behaviors=BEHAVIORS)) == {
        "P1: expressions": [
            (1500, 3500, "AU 6+12: cheek raiser, lip corner puller; during speech; cut at start"),
            (4500, 4750, "micro-expression"),
        ],
        "P1: expressions (2)": [(3000, 4500, "AU 4: brow lowerer; left")],
        "P1: smile": [(1500, 3500, "smile; peak 2.5; during speech"), (8500, 9500, "smile; peak 1.2; right")],
        "P1: polite": [(8500, 9500, "polite; peak 1.2; right")],
        "P1: blink": [(5500, 5750, "blink")],
        "P1: unobserved": [(40500, 50500, "no face")],
    }


def test_behaviors_read_back_as_actions_with_their_observed_time(tmp_path):
    (coding,) = read_codings(export(tmp_path, [RESULT], people="P1", behaviors=BEHAVIORS))
    assert set(coding.actions) == {ACTIONS[0], ACTIONS[2], ACTIONS[3], replace(ACTIONS[3], action="polite")}
    assert coding.action_spans == {"AU12": ((0, 30),), "polite": ((0, 30),), "blink": OBSERVED}
    assert coding.events[:2] == (
        replace(SMILE, au_probabilities={}),
        replace(FROWN, au_probabilities={}, unassessed_action_units=(12,)),
    )
    assert (coding.recording, coding.face, coding.subject) == (RESULT.recording, 1, "P1")


def test_observed_time_reads_back_from_where_the_transcript_starts(tmp_path):
    path = export(tmp_path, [RESULT], behaviors="blink", origins={RESULT.recording: 1.25})
    (coding,) = read_codings(path)
    assert coding.observed_spans == coding.action_spans["blink"] == ((0.75, 40.0), (50.0, 70.0))


def test_all_behaviors_get_facs_names(tmp_path):
    assert list(read_tiers(export(tmp_path, [RESULT], behaviors="all")))[2:-1] == [
        "mienspot: AU6 cheek raiser",
        "mienspot: AU12 lip corner puller",
        "mienspot: blink",
    ]


def test_behavior_comes_from_events_without_actions_and_is_never_empty_when_unknown(tmp_path):
    with pytest.warns(MienspotWarning, match="'blink' has no tier"):
        tiers = read_tiers(export(tmp_path, CAMERAS[:1], people="P1", behaviors=["smile=12", "blink"]))
    assert (list(tiers), tiers["P1: smile"]) == (["P1: expressions", "P1: smile"], [(4000, 5000, "smile")])


def test_coders_edits_read_back(tmp_path):
    path = export(tmp_path, [RESULT], people="P1", behaviors={"smile": "12"})
    with ElanEditor(path) as editor:
        editor.set_value("P1: expressions", 0, "AU 12B: cheek raiser, lip corner puller; right; polite")
        editor.set_times("P1: expressions", 0, 1400, 3000)
        editor.set_value("P1: expressions (2)", 0, "AU 4: brow lowerer; left; rejected")
        editor.delete_annotation("P1: expressions", 1)
        editor.add_annotation("P1: expressions", 20500, 21500, "micro 1+2")
        editor.set_times("P1: smile", 0, 2800, 3600)
        editor.set_value("P1: smile", 1, "smile; peak 3")
        editor.add_annotation("P1: smile", 12500, 13000, "")
        editor.get_tier("P1: smile").set("TIER_ID", "Ann smiling")
        for name in ("P1: expressions", "P1: expressions (2)", "Ann smiling", "P1: unobserved"):
            editor.get_tier(name).set("PARTICIPANT", "Ann")
    (coding,) = read_codings(path)
    assert (coding.subject, coding.face) == ("Ann", 1)
    assert coding.expressions == (
        Expression(0.9, 2.5, "macro", 2.0, 0.75, "12B", label="polite", peak=2.5, side="right"),
        replace(FROWN, au_probabilities={}, status="rejected", unassessed_action_units=(12,)),
        Expression(20.0, 21.0, "micro", action_units="1+2"),
    )
    assert coding.actions == (
        replace(ACTIONS[0], onset_s=2.3, offset_s=3.1, apex_s=None),
        replace(ACTIONS[3], peak=3.0, side=""),
        Action("AU12", 12.0, 12.5),
    )


def test_details_survive_renumbered_annotations(tmp_path):
    path = export(tmp_path, [RESULT], behaviors="all")
    expected = read_codings(path)
    with ElanEditor(path) as editor:
        editor.reverse_annotation_ids()
    assert read_codings(path) == expected


def test_selecting_a_behavior_tier_leaves_events_unknown(tmp_path):
    path = export(tmp_path, [RESULT], people="P1", behaviors=BEHAVIORS)
    (coding,) = read_codings(path, tiers=["P1: blink"])
    assert (coding.actions, coding.expressions, coding.coded) == ((ACTIONS[2],), (), ())
    assert len(read_codings(path, tiers=["P1: expressions"])[0].events) == 3


@pytest.mark.parametrize("people", [["P1", "P2"], {2: "P2", 1: "P1"}, ["left:2=P2", "1=P1"]])
def test_faces_are_named_in_order_or_by_number(tmp_path, people):
    faces = [CAMERAS[0], replace(CAMERAS[1], recording="left", face=2)]
    codings = read_codings(export(tmp_path, faces, people=people))
    assert [(coding.subject, coding.face, coding.events[0].action_units) for coding in codings] == [
        ("P1", 1, "12"),
        ("P2", 2, "4"),
    ]


def test_two_recordings_join_a_transcript_by_their_own_origins(tmp_path, validate_schema):
    videos = (("sound.wav", 0), ("left.mp4", 1000), ("right.mp4", 3500))
    base = write_coder_file(tmp_path / "talk.eaf", {"words": [(0, 900, "hello")]}, videos)
    with pytest.warns(MienspotWarning, match="does not link other"):
        path = export(
            tmp_path, [*CAMERAS, Coding("other")], add_to=base, people={"right": "P2", "left": "P1"}
        )
    validate_schema(path)
    assert read_tiers(path) == {
        "words": [(0, 900, "hello")],
        "P1: expressions": [(3000, 4000, "AU 12: lip corner puller")],
        "P2: expressions": [(500, 1500, "AU 4: brow lowerer")],
    }
    assert [(coding.recording, coding.events) for coding in read_codings(path)] == [
        (coding.recording, coding.events) for coding in CAMERAS
    ]


def test_recordings_are_added_one_after_the_other_but_only_once(tmp_path):
    first = export(tmp_path, CAMERAS[:1], "first.eaf")
    with pytest.raises(MienspotError, match=r"links 'left\.mp4', and not 'right'.*`origins`"):
        export(tmp_path, CAMERAS[1:], add_to=first)
    both = export(tmp_path, CAMERAS[1:], add_to=first, origins={"right": 2.5})
    assert {name: tier[0][:2] for name, tier in read_tiers(both).items()} == {
        "mienspot": (4000, 5000),
        "mienspot right": (1500, 2500),
    }
    assert read_codings(both) == CAMERAS
    with pytest.raises(MienspotError, match="already has our tiers for face 1 of 'right'"):
        export(tmp_path, CAMERAS[1:], "again.eaf", add_to=both)


@pytest.mark.filterwarnings("ignore:No video is linked")
@pytest.mark.parametrize("has_media", [True, False])
def test_origins_put_recordings_in_one_new_transcript(tmp_path, has_media):
    codings = CAMERAS if has_media else [replace(coding, media="") for coding in CAMERAS]
    path = export(tmp_path, codings, origins="right=2.5", people=["P1", "P2"])
    assert read_tiers(path)["P2: expressions"][0][:2] == (1500, 2500)
    assert [list_spans(coding.events) for coding in read_codings(path)] == [[(4, 5)], [(4, 5)]]


def test_only_recording_follows_the_only_video_whatever_its_name(tmp_path):
    base = write_coder_file(tmp_path / "talk.eaf", {"AU4": [(0, 1000, "")]}, [("renamed.mp4", 1000)])
    path = export(tmp_path, CAMERAS[:1], add_to=base)
    assert read_tiers(path)["mienspot"][0][:2] == (3000, 4000)
    assert list_spans(read_codings(path, tiers=["mienspot", "AU4"])[0].events) == [(1, 2), (4, 5)]


def test_real_transcript_keeps_its_annotations_and_becomes_valid(shared, tmp_path, validate_schema):
    base = shared / "formats" / "elan_annotations.eaf"
    path = export(tmp_path, [replace(RESULT, coded=((0.0, 9.0),))], add_to=base, behaviors="all")
    validate_schema(path)
    assert read_tiers(base).items() <= read_tiers(path).items()


@pytest.mark.parametrize("name", ["P01 séance.mp4", "100%25.MTS"])
def test_media_link_is_not_percent_encoded(tmp_path, name):
    write_counter_video(tmp_path / name, 5)
    path = export(tmp_path, [replace(CAMERAS[0], media=str(tmp_path / name))])
    link = ElementTree.parse(path).find("HEADER/MEDIA_DESCRIPTOR")
    assert (link.get("MEDIA_URL"), link.get("RELATIVE_MEDIA_URL")) == (
        f"file://{tmp_path}/{name}",
        f"./{name}",
    )
    assert link.get("MIME_TYPE").startswith("video/")
    assert read_codings(path)[0].media == str(tmp_path / name)


def write_signals_table(path):
    rows = [
        f"{name},1,{frame},{frame},1,{'' if frame == 4 else frame / 2},0.9"
        for name in ("left", "right")
        for frame in range(6)
    ]
    path.write_text("\n".join(["recording,face,frame,time_s,observed,au12,eye_openness_left", *rows]))
    return path


def test_signals_become_time_series_on_the_transcripts_clock(tmp_path, validate_schema):
    signals = write_signals_table(tmp_path / "signals.csv")
    path = export(
        tmp_path, CAMERAS, origins={"right": 2.5}, people=["P1", "P2"], behaviors="smile=12", signals=signals
    )
    validate_schema(path)
    urls = [
        link.get("LINK_URL") for link in ElementTree.parse(path).iterfind("HEADER/LINKED_FILE_DESCRIPTOR")
    ]
    sources = ElementTree.parse(tmp_path / "out_tsconf.xml").findall("tracksource")
    assert urls == [*(source.get("source-url") for source in sources), f"file://{tmp_path}/out_tsconf.xml"]
    assert (tmp_path / "out_signals_2.csv").read_text().splitlines()[:3] == [
        "#time_s,au12,eye_openness_left",
        "0.500,1.500,0.900",
        "1.500,NaN,0.900",
    ]
    columns = {
        track.get("name"): int(track.find("sample-position/pos").get("col"))
        for track in sources[0].iter("track")
    }
    values = np.loadtxt(sources[0].get("source-url").removeprefix("file://"), delimiter=",")
    np.testing.assert_array_equal(values[:, columns["P1: au12"]], [0, 0.5, 1, 1.5, np.nan, 2.5])
    assert [name.text for name in ElementTree.parse(tmp_path / "out.pfsx").iter("String")] == [
        "P1: au12",
        "P2: au12",
    ]


def test_time_series_of_a_transcript_are_kept_when_more_are_added(tmp_path):
    signals = write_signals_table(tmp_path / "signals.csv")
    first = export(tmp_path, CAMERAS[:1], "first.eaf", signals=signals)
    path = export(tmp_path, CAMERAS[1:], add_to=first, origins="right=0", signals=signals)
    names = [link.get("RELATIVE_LINK_URL") for link in ElementTree.parse(path).iter("LINKED_FILE_DESCRIPTOR")]
    assert names == ["./first_signals_1.csv", "./out_signals_1.csv", "./out_tsconf.xml"]
    tracks = [track.get("name") for track in ElementTree.parse(tmp_path / "out_tsconf.xml").iter("track")]
    assert tracks[::2] == ["au12", "right: au12"]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("x.csv", {"people": "P1"}, "`people` has no effect"),
        ("x.boris", {"origins": "left=1"}, "`origins` has no effect"),
        ("x.eaf", {"origins": "left=soon"}, "'soon' for recording 'left'"),
        ("x.eaf", {"origins": "third=1"}, "no recording 'third'"),
        ("x.eaf", {"origins": "left=1", "people": "P1"}, "1 name.* left:1, right:1"),
        ("x.eaf", {"origins": "left=1", "people": "1=P1"}, "'P1' names two faces"),
        ("x.eaf", {"behaviors": "smile"}, "`behaviors`: 'smile' .* is not an action"),
        ("x.eaf", {"behaviors": ["a=12", "b=AU12"]}, "AU12 is named twice"),
        ("x.eaf", {"behaviors": "blink=6+12"}, "'blink' has another meaning"),
    ],
)
def test_bad_option_gets_its_cause_and_no_output(tmp_path, name, options, message):
    with pytest.raises(UsageError, match=message):
        export(tmp_path, CAMERAS, name, **options)
    assert not (tmp_path / name).exists()
