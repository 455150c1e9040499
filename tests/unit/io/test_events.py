"""Writing codings in each format."""

import csv
import json
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import pytest
from counter_videos import write_counter_video
from elan_files import read_tiers, write_coder_file
from example_codings import ACTIONS, MARKUP_NAME, OBSERVATION, RESULT, SMILE
from hypothesis import given
from hypothesis import strategies as st
from praatio.textgrid import openTextgrid

from mienspot import convert
from mienspot.cli.app import run_cli
from mienspot.core.errors import MienspotError, UsageError
from mienspot.core.events import Action, Coding, Expression, sort_by_time
from mienspot.io.events import read_codings, write_codings
from mienspot.io.transcript_options import parse_transcript_options

NAMED = parse_transcript_options("P1", ["smile=12", "blink"])

texts = st.text("=+-@'\"<>&,; é漢a1\n", min_size=1, max_size=6).filter(lambda text: text == text.strip())
statuses = st.sampled_from(["accepted", "rejected", "unreviewed"])


@st.composite
def draw_shared_fields(draw):
    start, length = draw(st.integers(0, 40)), draw(st.integers(1, 9))
    span = (start / 8, (start + length) / 8)
    return {
        "onset_s": span[0],
        "offset_s": span[1],
        "apex_s": draw(st.sampled_from([None, *span])),
        "status": draw(statuses),
        "cut": draw(st.sampled_from(["", "both"])),
        "during_speech": draw(st.booleans()),
        "peak": draw(st.sampled_from([None, 0.0, 2.25])),
        "side": draw(st.sampled_from(["", "left", "both"])),
    }


def build_items(item_type, **strategies):
    items = st.builds(lambda shared, **own: item_type(**shared, **own), draw_shared_fields(), **strategies)
    return st.lists(items, max_size=4, unique_by=lambda item: item.onset_s).map(sort_by_time)


codings = st.builds(
    Coding,
    texts,
    build_items(
        Expression,
        kind=st.sampled_from(["macro", "micro"]),
        score=st.sampled_from([None, 0.0, 0.625]),
        action_units=st.sampled_from(["", "4(B/C)+ref(7)", "+12", "Chewing"]),
        label=st.just("") | texts,
        unassessed_action_units=st.sampled_from([(), (25, 26)]),
    ),
    face=st.sampled_from([None, 1, 2]),
    subject=st.just("") | texts,
    fps=st.sampled_from([None, 29.97]),
    label=st.just("") | texts,
    coded=st.sampled_from([None, (), ((0.0, 2.0), (3.0, 4.0))]),
    assessed_action_units=st.sampled_from([(), (12,), (1, 2)]),
    actions=build_items(
        Action,
        action=st.sampled_from(["AU12", "blink", "wry smile"]),
        onset_velocity=st.sampled_from([None, -1.5]),
    ),
    coder=st.just("") | texts,
    coded_action_spans=st.sampled_from([{}, {"blink": ((0.0, 1.0), (2.0, 6.0)), "nod": ((0.0, 6.0),)}]),
    micro_coded=st.booleans(),
)


def read_rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


@pytest.mark.parametrize("name", ["x.csv", "x.tsv", "x.json", "x.eaf"])
@given(coding=codings)
def test_coding_round_trips(tmp_path_factory, name, coding):
    path = tmp_path_factory.getbasetemp() / name
    write_codings(path, [coding])
    assert read_codings(path) == [coding]


def test_result_without_events_is_a_bare_header(tmp_path):
    write_codings(tmp_path / "x.csv", [replace(RESULT, expressions=())])
    header = "recording,onset_s,apex_s,offset_s,kind,score,action_units,face,cut,during_speech,peak,side\n"
    assert (tmp_path / "x.csv").read_text() == header


def test_event_table_says_what_the_model_did_not_assess(tmp_path):
    write_codings(
        tmp_path / "x.csv", [replace(RESULT, observation=replace(OBSERVATION, micro_assessed=False))]
    )
    rows = read_rows(tmp_path / "x.csv")
    assert [row["unassessed_action_units"] for row in rows] == ["", "12", ""]
    assert not read_codings(tmp_path / "x.csv")[0].micro_assessed


@pytest.mark.parametrize("name", ["=1+1", "+a", "-a", "@a", "'=a"])
def test_text_is_guarded_against_spreadsheet_formulas(tmp_path, name):
    write_codings(tmp_path / "x.csv", [replace(RESULT, recording=name)])
    assert {row["recording"] for row in read_rows(tmp_path / "x.csv")} == {f"'{name}"}
    assert read_codings(tmp_path / "x.csv")[0].recording == name


def test_csv_and_json_import_nothing_heavy(tmp_path):
    script = (
        "import sys, pathlib; from mienspot.io.events import Coding, write_codings\n"
        "for name in ('x.csv', 'x.json'): write_codings(pathlib.Path(name), [Coding('a')])\n"
        "assert not {'pandas', 'scipy', 'praatio'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=False).returncode == 0


def test_megc_counts_inclusive_frames_from_one(tmp_path):
    coding = Coding("a", (Expression(0.0, 0.5, "micro"), Expression(1.0, 2.0, "macro")))
    write_codings(tmp_path / "x.megc.csv", [coding], fps=30)
    assert (tmp_path / "x.megc.csv").read_text() == "vid,onset,offset,type\na,1,15,me\na,31,60,mae\n"
    assert read_codings(tmp_path / "x.megc.csv", fps=30) == [coding]
    with pytest.raises(UsageError, match="`fps`"):
        write_codings(tmp_path / "x.megc.csv", [coding])


def test_megc_defaults_to_the_observed_frame_rate(tmp_path):
    write_codings(tmp_path / "x.megc.csv", [RESULT])
    row = read_rows(tmp_path / "x.megc.csv")[0]
    assert (row["onset"], row["offset"]) == ("26", "75")


def test_real_megc_table_round_trips_through_seconds(shared, tmp_path):
    source = shared / "scoring" / "casme2_truth.csv"
    convert(source, tmp_path / "x.csv", fps=30)
    convert(tmp_path / "x.csv", tmp_path / "x.megc.csv", fps=30)
    assert Counter((tmp_path / "x.megc.csv").read_text().split()) == Counter(source.read_text().split())


def test_webvtt_is_escaped_and_on_the_players_clock(tmp_path):
    coding = replace(RESULT, expressions=(replace(SMILE, label="a --> <i>\n\nb"),), time_scale=4.0)
    write_codings(tmp_path / "x.vtt", [coding])
    blocks = (tmp_path / "x.vtt").read_text(encoding="utf-8").split("\n\n")
    assert blocks[:3] == ["WEBVTT", 'NOTE &lt;b&gt;&amp;"é=1', "NOTE AUs assessed: 4+6+12"]
    assert blocks[-1].startswith("00:00:04.500 --> 00:00:12.500\na --&gt; &lt;i&gt; b; AU 6+12: cheek raiser")


def test_textgrid_has_a_tier_per_behavior_and_moves_overlaps(tmp_path):
    write_codings(tmp_path / "x.TextGrid", [RESULT], transcript=NAMED)
    grid = openTextgrid(str(tmp_path / "x.TextGrid"), includeEmptyIntervals=False)
    assert grid.maxTimestamp == 70.5
    assert {tier.name: [tuple(entry)[:-1] for entry in tier.entries] for tier in grid.tiers} == {
        "P1: expressions [AUs assessed: 4+6+12]": [(1.5, 3.5), (4.5, 4.75)],
        "P1: expressions (2)": [(3.0, 4.5)],
        "P1: smile": [(1.5, 3.5), (8.5, 9.5)],
        "P1: blink": [(5.5, 5.75)],
        "P1: unobserved": [(40.5, 50.5)],
        "P1: apex": [(2.5,)],
    }


def test_boris_states_pair_up_and_use_only_declared_names(tmp_path):
    live = Coding("no video", RESULT.expressions, actions=ACTIONS)
    write_codings(tmp_path / "x.boris", [RESULT, live], transcript=NAMED)
    project = json.loads((tmp_path / "x.boris").read_text(encoding="ascii"))
    observation, live_observation = project["observations"][MARKUP_NAME], project["observations"]["no video"]
    assert (project["project_format_version"], observation["type"], live_observation["type"]) == (
        "7.0",
        "MEDIA",
        "LIVE",
    )
    assert observation["file"]["1"] == list(observation["media_info"]["length"]) == [RESULT.media]
    assert [subject["name"] for subject in project["subjects_conf"].values()] == ["P1"]
    assert {len(event) for event in live_observation["events"]} == {5}
    behaviors = {behavior["code"]: behavior for behavior in project["behaviors_conf"].values()}
    starts, states = {}, []
    for time_s, subject, code, modifiers, _, frame_index in observation["events"]:
        assert (subject, frame_index, len(behaviors[code]["modifiers"])) == ("P1", "NA", bool(modifiers))
        if (code, modifiers) in starts:
            states.append((starts.pop((code, modifiers)), time_s, code, modifiers))
        else:
            starts[code, modifiers] = time_s
    assert sorted(states) == [
        (1.5, 3.5, "macro", "AU6,AU12"),
        (1.5, 3.5, "smile", ""),
        (3, 4.5, "macro (2)", "AU4"),
        (4.5, 4.75, "micro", "None"),
        (5.5, 5.75, "blink", ""),
        (8.5, 9.5, "smile", ""),
        (40.5, 50.5, "unobserved", ""),
    ]


@pytest.mark.parametrize(("name", "player_start_ms"), [("clip.ts", 0), ("clip.mkv", 0), ("clip.mp4", 2000)])
def test_transcripts_follow_the_players_clock_in_both_directions(tmp_path, name, player_start_ms):
    write_counter_video(tmp_path / name, 25, start_s=2.0)
    (tmp_path / "x.csv").write_text("recording,onset_s,offset_s\nclip,0.1,0.3\n")
    convert(tmp_path / "x.csv", tmp_path / "ours.eaf")
    span_ms = (player_start_ms + 100, player_start_ms + 300)
    assert read_tiers(tmp_path / "ours.eaf")["mienspot"][0][:2] == span_ms
    coder_file = write_coder_file(tmp_path / "coder.eaf", {"AU4": [(*span_ms, "")]}, [(name, 0)])
    for source in (coder_file, tmp_path / "ours.eaf"):
        convert(source, tmp_path / "back.csv")
        (event,) = read_codings(tmp_path / "back.csv")[0].events
        assert (event.onset_s, event.offset_s) == (0.1, 0.3)


def test_attaching_a_video_never_shifts_a_models_times(tmp_path):
    write_counter_video(tmp_path / "clip.ts", 25, start_s=2.0)
    write_codings(tmp_path / "x.json", [replace(RESULT, media=str(tmp_path / "clip.ts"), media_start_s=2.0)])
    convert(tmp_path / "x.json", tmp_path / "x.vtt")
    assert "00:00:01.000 --> 00:00:03.000" in (tmp_path / "x.vtt").read_text(encoding="utf-8")


def test_several_recordings_become_a_directory_that_they_cannot_leave(tmp_path):
    write_codings(tmp_path / "all.vtt", [Coding("a/x"), Coding("b/x.1")])
    assert (tmp_path / "all.vtt" / "b" / "x.1.vtt").read_text().startswith("WEBVTT")
    with pytest.raises(MienspotError, match="outside"):
        write_codings(tmp_path / "all.vtt", [Coding("a"), Coding("../x")])


def test_convert_never_replaces_its_input(tmp_path):
    table = tmp_path / "labels.csv"
    write_codings(table, [RESULT])
    before = table.read_bytes()
    assert run_cli(["convert", str(table), str(table), "--overwrite"]) == 2
    with pytest.raises(UsageError, match="input"):
        convert(tmp_path, table, summary=True, overwrite=True)
    assert table.read_bytes() == before


@pytest.mark.parametrize(("output", "edited"), [("x.csv", "x.csv"), ("all.vtt", "all.vtt/b.vtt")])
def test_convert_replaces_an_edited_output_only_with_overwrite(tmp_path, output, edited):
    write_codings(tmp_path / "x.json", [replace(RESULT, recording=name) for name in "ab"])
    for _ in range(2):
        convert(tmp_path / "x.json", tmp_path / output)
    (tmp_path / edited).write_text("a coder's work")
    with pytest.raises(UsageError, match="`overwrite=True`"):
        convert(tmp_path / "x.json", tmp_path / output)
    assert (tmp_path / edited).read_text() == "a coder's work"
    convert(tmp_path / "x.json", tmp_path / output, overwrite=True)
    assert "6+12" in (tmp_path / edited).read_text()
