import math

import numpy as np
import pandas as pd
import pytest
from analysis_cases import make_actions, make_coding
from counter_videos import write_counter_video
from hypothesis import given
from hypothesis import strategies as st

from mienspot import MienspotError, MienspotWarning, UsageError, summarize_actions
from mienspot.analysis.summary import iter_summary_rows
from mienspot.cli.app import run_cli
from mienspot.core.action_tracks import ActionTrack
from mienspot.core.events import Action, Expression, Gap
from mienspot.core.intervals import merge_spans
from mienspot.core.segments import Segment
from mienspot.io.events import write_codings

MEASURES = ["observed_s", "count", "per_minute", "total_s", "mean_s", "mean_peak"]
NAN = math.nan
SMILES = [*make_actions("AU12", (10, 12), (58, 64), peak=3.0), *make_actions("AU12", (100, 101), peak=1.5)]


@pytest.fixture
def summarize(tmp_path):
    def summarize_codings(codings, segments=None, **options):
        write_codings(tmp_path / "results.json", codings)
        if segments:
            (tmp_path / "segments.csv").write_text(segments)
        return summarize_actions(
            tmp_path / "results.json", segments=segments and tmp_path / "segments.csv", **options
        )

    return summarize_codings


def assert_row(table, expected, reason="", **key):
    (row,) = table[(table[list(key)] == pd.Series(key)).all(axis=1)].to_dict("records")
    assert [row[name] for name in MEASURES[: len(expected)]] == pytest.approx(expected, nan_ok=True)
    assert row["reason"] == reason


def test_rate_uses_observed_time_of_each_action(summarize):
    actions = [*SMILES, *make_actions("blink", (5, 5.2))]
    table = summarize([make_coding(actions, spans={"AU12": ((0, 70), (90, 110))})])
    assert list(table.columns) == [
        "recording",
        "face",
        "subject",
        "segment",
        "speaking",
        "action",
        *MEASURES,
        "reason",
    ]
    assert_row(table, [90, 3, 2, 9, 3, 2.5], action="AU12", segment="all", speaking="all")
    assert_row(table, [120, 1, 0.5, 0.2], action="blink")
    assert_row(table, [120, 0, 0, 0, NAN, NAN], action="AU6")


def test_action_counts_at_onset_and_its_time_is_split(summarize):
    table = summarize([make_coding(SMILES)], "segment,onset_s,offset_s\na,0,60\nb,60,100\nc,100,500\n")
    assert_row(table, [60, 2, 2, 4, 4, 3], segment="a", action="AU12")
    assert_row(table, [40, 0, 0, 4, NAN], segment="b", action="AU12")
    assert_row(table, [20, 1, 3, 1, 1, 1.5], segment="c", action="AU12")


def test_segments_of_one_name_are_pooled_without_double_counting(summarize):
    table = summarize([make_coding(SMILES)], "segment,onset_s,offset_s\na,0,15\na,5,20\na,95,105\n")
    assert_row(table, [30, 2, 4, 3], action="AU12")


def test_segment_names_that_differ_in_spelling_get_warning(summarize):
    with pytest.warns(MienspotWarning, match=r"'rest' and 'Rest\.' are kept apart"):
        summarize([make_coding()], "segment,onset_s,offset_s\nrest,0,15\nRest.,20,30\n")


def test_speaking_and_listening_divide_assessed_time(summarize):
    coding = make_coding([*SMILES, *make_actions("speech", (0, 30))], spans={"speech": ((0, 90),)})
    table = summarize([coding], by_speaking=True)
    assert_row(table, [30, 1, 2, 2], speaking="speaking", action="AU12")
    assert_row(table, [60, 1, 1, 6], speaking="listening", action="AU12")


def test_empty_rates_have_reasons(summarize):
    observed = ((0, 20), (40, 120))
    covered = make_coding(
        observed=observed, gaps=[Gap(20, 40, "covered")], spans={"AU12": ((0, 10),)}, micro_assessed=False
    )
    other = make_coding(recording="p2", spans={"AU6": None, "speech": None})
    segments = "segment,onset_s,offset_s\nhand,25,35\nlate,130,140\nrest,50,60\n"
    table, empty = summarize([covered, other], segments), [0, NAN, NAN, NAN, NAN, NAN]
    for recording, segment, action, reason in [
        ("p1", "hand", "blink", "not observed: covered"),
        ("p1", "late", "blink", "outside the recording"),
        ("p1", "rest", "AU12", "not observed: speech or occlusion hid this action"),
        ("p1", "rest", "micro_expression", "the frame rate is too low for micro-expressions"),
        ("p2", "rest", "AU6", "AU6 was not assessed"),
    ]:
        assert_row(table, empty, reason, recording=recording, segment=segment, action=action)
    table = summarize([covered, other], segments, by_speaking=True)
    assert (table.per_minute.isna() == (table.reason != "")).all()
    key = {"speaking": "speaking", "action": "blink"}
    assert_row(table, empty, "no speaking time", recording="p1", segment="rest", **key)
    assert_row(table, empty, "not observed: covered", recording="p1", segment="hand", **key)
    assert_row(table, empty, "speech was not assessed", recording="p2", segment="rest", **key)


def test_combinations_partition_whole_occurrences(summarize):
    actions = [*SMILES, *make_actions("AU6", (11, 11.5), (63, 66), (80, 81))]
    rules = ["duchenne=AU12+AU6", "social=12 without 6", "AU6 or AU12", "hidden=AU12 with AU9"]
    table = summarize([make_coding(actions, spans={"AU6": ((0, 110),)})], combinations=rules)
    assert_row(table, [110, 2, 120 / 110, 8, 4, 3], action="duchenne")
    assert_row(table, [110, 1, 60 / 110, 1, 1, 1.5], action="social")
    assert_row(table, [110, 4, 240 / 110, 12], action="AU6 or AU12")
    assert_row(table, [0, NAN], "AU9 was not assessed", action="hidden")


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("x=AU12 sans AU6", "not an action"),
        ("x=AU99", "not an action"),
        ("blink=12", "already"),
        ("x=12 without 6+7", "ambiguous"),
    ],
)
def test_invalid_combination_is_rejected(summarize, rule, message):
    with pytest.raises(UsageError, match=message):
        summarize([make_coding()], combinations=rule)


def test_expressivity_counts_overlapping_events_time_once(summarize):
    events = (
        Expression(0, 10, "macro", peak=3),
        Expression(5, 5.4, "micro", peak=1),
        Expression(20, 30, "macro", status="rejected"),
    )
    table = summarize([make_coding(expressions=events)])
    assert_row(table, [120, 2, 1, 10, 5.2, 2], action="expressivity")
    assert_row(table, [120, 1, 0.5, 0.4], action="micro_expression")


def test_reviewed_labels_use_coded_spans(tmp_path):
    (tmp_path / "labels.csv").write_text(
        "recording,subject,status,onset_s,offset_s,action_units\n"
        "a,ann,coded,0,60,\na,ann,accepted,10,12,6+12\na,ann,accepted,20,30,4+12?\n"
        "a,ann,rejected,40,41,12\na,ann,unreviewed,70,71,12\nb,bo,accepted,1,2,12\n"
    )
    table = summarize_actions(tmp_path / "labels.csv")
    assert_row(table, [50, 1, 1.2, 2, 2, NAN], subject="ann", action="AU12")
    assert_row(table, [60, 1, 1, 10], subject="ann", action="AU4")
    assert_row(table, [NAN, 1, NAN, 1], "no span was marked as coded", subject="bo", action="AU12")
    assert_row(table, [NAN, NAN, NAN], "no span was marked as coded", subject="bo", action="AU4")


def test_reviewed_actions_use_their_own_coded_spans(tmp_path):
    (tmp_path / "labels.csv").write_text(
        "recording,action,status,onset_s,offset_s,coder\n"
        "a,blink,coded,0,30,x\na,blink,accepted,1,1.2,x\na,blink,rejected,5,5.2,x\na,blink,coded,0,9,y\n"
    )
    table = summarize_actions(tmp_path / "labels.csv", coder="x")
    assert_row(table, [30, 1, 2], action="blink")
    assert_row(table, [0, NAN, NAN], "expressivity was not assessed", action="expressivity")


def test_fully_coded_labels_take_duration_from_video(tmp_path):
    (tmp_path / "labels.csv").write_text("recording,onset_s,offset_s,label\na,0.5,1,nod yes\nb,1,2,frown\n")
    write_counter_video(tmp_path / "a.mp4")
    table = summarize_actions(tmp_path / "labels.csv")
    assert_row(table, [2, 1, 30], recording="a", action="nod yes")
    assert_row(table, [2, 0, 0], recording="a", action="frown")
    assert_row(
        table,
        [NAN, 1, NAN],
        "the recording's duration is unknown: give its video",
        recording="b",
        action="frown",
    )


def test_model_event_table_does_not_pass_for_fully_observed(tmp_path):
    events = (Expression(0.2, 1, "macro", score=0.9, action_units="12"),)
    write_codings(tmp_path / "events.csv", [make_coding(expressions=events, assessed_action_units=(12,))])
    write_counter_video(tmp_path / "p1.mp4")
    reason = "the table has no observed time: give the results as JSON"
    assert_row(summarize_actions(tmp_path / "events.csv"), [NAN, 1, NAN], reason, action="AU12")


def test_transcript_keeps_observed_time(tmp_path):
    events = (Expression(10, 12, "macro", score=0.9, action_units="12"),)
    fields = {"observed": ((0, 30),), "gaps": [Gap(30, 120, "no face")], "assessed_action_units": (12,)}
    write_codings(tmp_path / "p1.eaf", [make_coding(SMILES[:1], expressions=events, **fields)])
    table = summarize_actions(tmp_path / "p1.eaf")
    assert_row(table, [30, 1, 2], action="AU12")
    assert_row(table, [30, 1, 2], action="expressivity")


def test_segments_name_recordings_and_subjects(summarize):
    codings = [make_coding(SMILES, "day1/P1"), make_coding(SMILES, "day1/P2"), make_coding(SMILES, "p3")]
    segments = (
        "recording,subject,segment,onset_s,duration_s\np1.MP4,ann,a,0,30\nday1\\P2,bo,a,0,60\np9,,a,0,1\n"
    )
    with pytest.warns(MienspotWarning) as caught:
        table = summarize(codings, segments)
    assert [str(warning.message).rpartition(": ")[2] for warning in caught] == ["p9.", "p3."]
    assert_row(table, [30, 1], subject="ann", action="AU12")
    assert_row(table, [60, 2], subject="bo", action="AU12")
    with pytest.raises(MienspotError, match="could be"):
        summarize([make_coding(recording="x/p1"), make_coding(recording="y/p1")], segments)


def test_segments_come_from_elan_tier_on_player_clock(tmp_path):
    (tmp_path / "p1.eaf").write_text(
        '<ANNOTATION_DOCUMENT><HEADER><MEDIA_DESCRIPTOR MEDIA_URL="file:///p1.mp4" MIME_TYPE="video/mp4" '
        'TIME_ORIGIN="5000"/><MEDIA_DESCRIPTOR MEDIA_URL="file:///p2.mp4" MIME_TYPE="video/mp4"/>'
        '</HEADER><TIME_ORDER><TIME_SLOT TIME_SLOT_ID="a" TIME_VALUE="6000"/>'
        '<TIME_SLOT TIME_SLOT_ID="b" TIME_VALUE="55000"/></TIME_ORDER>'
        + "".join(
            f'<TIER TIER_ID="{tier}"><ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="{tier}" '
            f'TIME_SLOT_REF1="a" TIME_SLOT_REF2="b"><ANNOTATION_VALUE>{value}</ANNOTATION_VALUE>'
            "</ALIGNABLE_ANNOTATION></ANNOTATION></TIER>"
            for tier, value in [("Task", "story"), ("Words", "hello")]
        )
        + "</ANNOTATION_DOCUMENT>"
    )
    write_codings(
        tmp_path / "results.json", [make_coding(SMILES, media_start_s=1.0), make_coding(SMILES, "p2")]
    )
    table = summarize_actions(tmp_path / "results.json", segments=tmp_path / "p1.eaf", segment_tier="task")
    assert_row(table, [49, 2, 120 / 49, 3], recording="p1", segment="story", action="AU12")  # 10 to 59 s
    assert_row(table, [49, 1, 60 / 49, 2], recording="p2", segment="story", action="AU12")  # 6 to 55 s
    with pytest.raises(UsageError, match="'Task', 'Words'"):
        summarize_actions(tmp_path / "results.json", segments=tmp_path / "p1.eaf")


def test_command_writes_table_and_keeps_edited_output(tmp_path):
    write_codings(tmp_path / "results.json", [make_coding(SMILES)])
    output = tmp_path / "summary.csv"
    arguments = [
        "summarize",
        str(tmp_path / "results.json"),
        "--combination",
        "smile=AU12",
        "-o",
        str(output),
    ]
    assert run_cli(arguments) == 0
    assert output.read_text().splitlines()[-1] == "p1,1,,all,all,smile,120.0,3,1.5,9.0,3.0,2.5,"
    output.write_text("edited")
    assert (run_cli(arguments), output.read_text()) == (2, "edited")


SPANS = st.lists(
    st.tuples(st.integers(0, 40), st.integers(1, 9)).map(lambda pair: (pair[0], sum(pair))), max_size=5
)


@given(st.lists(st.tuples(SPANS, SPANS), min_size=1, max_size=3), SPANS.filter(len))
def test_summary_equals_brute_force_count(track_spans, segment_spans):
    def rasterize(spans):
        return np.array([any(start <= second < end for start, end in spans) for second in range(50)])

    tracks = {
        str(index): ActionTrack([Action("x", *span) for span in sorted(active)], merge_spans(observed))
        for index, (active, observed) in enumerate(track_spans)
    }
    segments = [Segment("s", *span) for span in segment_spans]
    rows = iter_summary_rows(make_coding(), tracks, list(tracks), segments, by_speaking=False)
    for (*_, observed_s, count, _, total_s, _, _, _), (active, observed) in zip(
        rows, track_spans, strict=True
    ):
        window = rasterize(observed) & rasterize(segment_spans)
        expected = sum(window[start] for start, _ in active), (window & rasterize(active)).sum()
        assert (observed_s, (count, total_s)) == (window.sum(), expected if window.any() else (None, None))
