from dataclasses import replace

from example_codings import FROWN, OBSERVATION, RESULT, SMILE

from mienspot.core.events import Coding, Expression
from mienspot.io.events import read_codings, write_codings
from mienspot.io.summary import build_summary_rows


def summarize(*codings):
    names, rows = build_summary_rows(codings)
    return [dict(zip(names, row, strict=True)) for row in rows]


def test_rates_use_the_time_in_which_a_unit_was_assessed():
    (row,) = summarize(RESULT)
    assert (row["observed_s"], row["unobserved_s"], row["all_per_minute"], row["micro_count"]) == (
        60,
        10,
        3,
        1,
    )
    assert row["au6_per_minute"] == 1
    assert row["au12_per_minute"] == round(60 / 29, 6)  # visible for 30 s, and hidden from 3 to 4 s


def test_overlapping_events_count_once_in_the_total():
    (row,) = summarize(RESULT)
    assert (row["macro_total_s"], row["macro_mean_s"], row["all_total_s"]) == (3.0, 1.75, 3.25)


def test_unit_that_was_not_assessed_is_empty():
    coder = Coding("b", (Expression(0, 1, "macro", action_units="9"),))
    model, unmeasured, partly = summarize(RESULT, coder, replace(coder, recording="c", coded=((0, 30),)))
    assert (model["au9_count"], unmeasured["au12_count"], unmeasured["all_per_minute"]) == (None, 0, None)
    assert partly["all_per_minute"] == 2


def test_unit_that_speech_or_occlusion_hid_is_empty(tmp_path):
    hidden_by_speech = replace(RESULT, expressions=(FROWN,))
    write_codings(tmp_path / "x.csv", [hidden_by_speech])
    covered = replace(RESULT, expressions=(), observation=replace(OBSERVATION, action_spans={"AU12": ()}))
    for row in summarize(hidden_by_speech, *read_codings(tmp_path / "x.csv"), covered):
        assert (row["au6_count"], row["au12_count"], row["au12_total_s"]) == (0, None, None)


def test_micro_expressions_below_20_fps_are_empty():
    observation = replace(OBSERVATION, micro_assessed=False)
    (row,) = summarize(replace(RESULT, expressions=(SMILE,), observation=observation))
    assert (row["macro_count"], row["micro_count"], row["micro_per_minute"]) == (1, None, None)


def test_recording_in_which_nothing_was_judged_is_empty():
    (row,) = summarize(Coding("a", coded=(), assessed_action_units=(12,)))
    assert (row["all_count"], row["macro_count"], row["au12_count"]) == (None, None, None)
