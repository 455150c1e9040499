import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import cohen_kappa_score

from mienspot import convert, score
from mienspot.cli.app import run_cli
from mienspot.core.errors import MienspotError, MienspotWarning, UsageError
from mienspot.core.events import Coding, Expression
from mienspot.metrics.comparison import compare_codings, score_codings
from mienspot.metrics.counts import Counts
from mienspot.metrics.matching import count_matches, match_events


def make_event(onset, offset, kind="macro", **fields):
    return Expression(onset, offset, kind, **fields)


def write_table(path, *rows, header="recording,onset_s,offset_s"):
    path.write_text("\n".join([header, *rows]))
    return path


def make_codings(*texts, name="a", **fields):
    events = tuple(make_event(index, index + 1, action_units=text) for index, text in enumerate(texts))
    return [Coding(name, events, **fields)]


event_lists = st.lists(
    st.builds(lambda a, n: make_event(a, a + n), st.integers(0, 12), st.integers(2, 9)), max_size=14
)


@settings(max_examples=300)
@given(event_lists, event_lists)
def test_both_rules_agree_with_brute_force(predicted, true):
    frames = [[set(range(e.onset_s, e.offset_s)) for e in side] for side in (predicted, true)]
    hits = np.array([[2 * len(p & t) >= len(p | t) for t in frames[1]] for p in frames[0]], int)
    hits = hits.reshape(len(predicted), len(true))
    pairs = match_events(predicted, true)
    assert len(pairs) == hits[linear_sum_assignment(hits, maximize=True)].sum()
    assert len({id(p) for p, _ in pairs}) == len({id(t) for _, t in pairs}) == len(pairs)
    assert count_matches(predicted, true, "megc2020").macro.tp == hits.any(axis=0).sum()


def test_half_an_overlap_is_a_hit_even_when_rounded():
    assert count_matches([make_event(0, 0.333333)], [make_event(0, 0.666667)]).overall == Counts(1, 0, 0)
    assert count_matches([make_event(0, 0.499)], [make_event(0, 1)]).overall == Counts(0, 1, 1)


def test_kinds_match_only_on_request():
    predicted, true = [Coding("a", (make_event(0, 0.5, "micro"),))], [Coding("a", (make_event(0, 0.6),))]
    strict, loose = score_codings(predicted, true), score_codings(predicted, true, any_kind=True)
    assert (strict.macro, strict.micro) == (Counts(0, 0, 1), Counts(0, 1, 0))
    assert (loose.macro, loose.micro) == (Counts(1, 0, 0), Counts())


def test_false_alarms_never_total_below_zero():
    true = [Coding("a", (make_event(0, 1), make_event(0.1, 1)))]
    assert score_codings([Coding("a", (make_event(0, 1),))], true, "megc2020").overall == Counts(2, 0, 0)


def test_only_judged_time_is_scored():
    labels = (make_event(1, 2), make_event(3, 4, status="rejected"), make_event(5, 6, status="unreviewed"))
    predicted = (
        make_event(1, 2),
        make_event(3, 4),
        make_event(5, 6),
        make_event(7, 8),
        make_event(11, 12),
        make_event(19.8, 21),
    )
    result = compare_codings([Coding("a", predicted)], [Coding("a", labels, coded=((10, 20),))])
    assert (result.scores.overall, result.uncoded) == (Counts(1, 2, 0), 3)


def test_faces_are_scored_apart():
    found = [Coding("a", (make_event(1, 2),), face=1), Coding("a", (make_event(5, 6),), face=2)]
    swapped = [Coding("a", (make_event(5, 6),), face=1), Coding("a", (make_event(1, 2),), face=2)]
    assert score_codings(found, swapped).overall == Counts(0, 2, 2)
    one = compare_codings(found, found[:1])
    assert (one.scores.overall, one.unlabelled) == (Counts(1, 0, 0), ("a (face 2)",))
    assert score_codings(found[:1], [Coding("a", (make_event(1, 2),))]).overall == Counts(1, 0, 0)


def test_agreement_on_action_units_matches_reference_values():
    first, second = (
        make_codings("1+2", "4", "12", "4+ref(7)", "4", ""),
        make_codings("1+2+4", "4", "12", "4+7", "9", "6"),
    )
    agreement = compare_codings(first, second).agreement
    assert agreement.events == 5
    assert agreement.ratio == pytest.approx((0.8 + 1 + 1 + 1 + 0) / 5)
    assert agreement.units[4].kappa == pytest.approx(cohen_kappa_score([0, 1, 0, 1, 1], [1, 1, 0, 1, 0]))
    assert 7 not in agreement.units

    model = compare_codings(
        make_codings("12", "", assessed_action_units=(4, 12)), make_codings("6+12", "4")
    ).agreement
    assert {unit: row.counts for unit, row in model.units.items()} == {4: Counts(0, 0, 1), 12: Counts(1)}


@pytest.mark.filterwarnings("ignore::mienspot.core.errors.MienspotWarning")
@pytest.mark.parametrize(
    ("name", "kind", "predicted", "true", "hits"),
    [
        ("casme2", "macro", 1523, 300, (104, 109)),
        ("casme2", "micro", 5035, 57, (21, 21)),
        ("samm", "macro", 356, 343, (22, 22)),
        ("samm", "micro", 1436, 159, (29, 29)),
    ],
)
def test_megc_baseline_gets_its_published_hits(shared, name, kind, predicted, true, hits):
    files = (shared / "scoring" / f"{name}_mdmd.csv", shared / "scoring" / f"{name}_truth.csv")
    for rule, tp in zip(("one-to-one", "megc2020"), hits, strict=True):
        assert getattr(score(*files, rule=rule).scores, kind) == Counts(tp, predicted - tp, true - tp)


def test_command_prints_json_and_names_what_is_unmatched(tmp_path, capsys):
    header = "recording,onset_s,offset_s,action_units"
    predicted = write_table(tmp_path / "p.csv", "a,1,2,4", "extra,1,2,", header=header)
    true = write_table(tmp_path / "t.csv", "a,1,2,4", "missed,1,2,", header=header)

    def run_score(*flags):
        assert run_cli(["score", str(predicted), str(true), *flags]) == 0
        return capsys.readouterr()

    output = run_score("--json")
    figures = json.loads(output.out)
    assert list(figures) == ["macro", "micro", "overall"]
    assert figures["overall"] == {"tp": 1, "fp": 0, "fn": 1, "precision": 1, "recall": 0.5, "f1": 2 / 3}
    assert "does not list them: extra" in output.err
    assert "all events are misses: missed" in output.err
    assert json.loads(run_score("--json", "--action-units").out)["action_units"]["events"] == 1
    assert "4 brow lowerer  1" in run_score().out


def test_no_shared_recording_fails_but_no_predictions_are_misses(tmp_path):
    true = write_table(tmp_path / "t.csv", "a,1,2")
    with pytest.raises(MienspotError, match="same names"):
        score(write_table(tmp_path / "p.csv", "b,1,2"), true)
    with pytest.warns(MienspotWarning, match="misses: a"):
        assert score(write_table(tmp_path / "p.csv"), true).scores.overall == Counts(0, 0, 1)


def test_megc_against_seconds_needs_a_rate_and_counts_every_prediction(tmp_path):
    true = write_table(tmp_path / "t.csv", "a,31,60,mae", header="vid,onset,offset,type")
    predicted = write_table(tmp_path / "p.csv", "a,1,2", "calm,1,2")
    with pytest.raises(UsageError, match="`fps`"):
        score(predicted, true)
    assert score(predicted, true, fps=30).scores.overall == Counts(1, 1, 0)
    stated = write_table(tmp_path / "p.csv", "a,1,2,30", header="recording,onset_s,offset_s,fps")
    assert score(stated, true).scores.overall == Counts(1, 0, 0)


@pytest.mark.filterwarnings("ignore:No video is linked")
@pytest.mark.parametrize("name", ["x.json", "x.eaf", "x.tsv", "x.megc.csv"])
def test_real_study_keeps_every_event_through_export(shared, tmp_path, name):
    study = shared / "studies" / "samm"
    convert(study, tmp_path / name)
    result = score(tmp_path / name, study)
    assert result.scores.overall == Counts(502, 0, 0)
    assert name == "x.megc.csv" or result.agreement.ratio == 1


@pytest.mark.parametrize("coded", [None, ((0, 20),)])
def test_unreviewed_event_in_coded_time_is_no_false_alarm(coded):
    labels = (
        make_event(1, 3),
        make_event(1.5, 4, status="unreviewed"),
        make_event(6, 9, status="unreviewed"),
    )
    predicted = (make_event(1, 3), make_event(1.5, 4), make_event(7, 8), make_event(11, 12))
    result = compare_codings([Coding("a", predicted)], [Coding("a", labels, coded=coded)])
    assert (result.scores.overall, result.uncoded) == (Counts(1, 1, 0), 2)


def test_micro_expressions_that_were_not_assessed_are_not_misses():
    true = [Coding("a", (make_event(1, 2), make_event(3, 3.2, "micro"), make_event(5, 6)))]
    result = compare_codings([Coding("a", (make_event(1, 2),), micro_coded=False)], true)
    assert (result.scores.overall, result.unassessed_micro) == (Counts(1, 0, 1), 1)
    assert set(result.as_dict()["micro"].values()) == {None}


def test_assessed_units_are_not_pooled_across_recordings():
    predicted = [
        *make_codings("12", assessed_action_units=(12,)),
        *make_codings("4", name="b", assessed_action_units=(4, 6)),
    ]
    agreement = compare_codings(predicted, [*make_codings("6+12"), *make_codings("4+6", name="b")]).agreement
    assert {unit: (row.counts, row.tn) for unit, row in agreement.units.items()} == {
        4: (Counts(1), 0),
        6: (Counts(0, 0, 1), 0),
        12: (Counts(1), 0),
    }
    assert agreement.unassessed == {6: 1}


def test_unit_that_a_coder_typed_counts_although_the_model_did_not_assess_it():
    review = {"assessed_action_units": (12,), "coder": "Ann"}
    for first, expected in (
        (make_codings("12+14", "12", assessed_action_units=(12,)), Counts(1, 0, 1)),
        (make_codings("12", "12", **review), Counts(0, 0, 2)),
    ):
        agreement = compare_codings(first, make_codings("12+14", "12+14", **review)).agreement
        assert agreement.units[14].counts == expected


def test_unit_that_speech_hid_is_no_miss():
    event = make_event(0, 1, action_units="4", au_probabilities={4: 0.9, 6: 0.1}, during_speech=True)
    predicted = [Coding("a", (event,), assessed_action_units=(4, 6, 25))]
    agreement = compare_codings(predicted, make_codings("4+6+25")).agreement
    assert (list(agreement.units), agreement.unassessed) == ([4, 6], {25: 1})


def test_two_coders_of_one_table_are_compared_by_name(tmp_path):
    table = write_table(
        tmp_path / "t.csv", "a,1,2,Ann", "a,1,2,Bo", "a,5,6,Bo", header="recording,onset_s,offset_s,coder"
    )
    with pytest.raises(MienspotError, match="Choose one with `true_coder`"):
        score(table, table, coder="Ann")
    assert score(table, table, coder="Ann", true_coder="Bo").scores.overall == Counts(1, 0, 1)
