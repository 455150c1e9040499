import json
from dataclasses import replace

import pytest
from spotting_cases import make_sample, write_study

import mienspot
from mienspot.cli.app import run_cli
from mienspot.core.errors import MienspotWarning, UsageError
from mienspot.pipeline.inputs import get_motion_cache_path
from mienspot.spotting.recipes import Settings
from mienspot.spotting.spotter import load_spotter
from mienspot.synthetic.footage import load_portrait
from mienspot.synthetic.movements import PlantedMovement
from mienspot.synthetic.planting import CaptureConditions, write_planted

SAMPLES = [make_sample(subject, seed) for seed, subject in enumerate("abc")]
QUICK = Settings(rounds=2)


def test_evaluate_spotter_reports_paper_selection(tmp_path):
    study = write_study(tmp_path / "study", SAMPLES)
    evaluation = mienspot.evaluate_spotter(study, Settings("paper", rounds=20), paper_selection=5, jobs=1)
    steps = evaluation.as_dict()["study"]["overall"]["paper_selection"]
    assert steps["as_published"]["f1"] >= steps["selected"]["f1"] >= steps["capped"]["f1"]
    assert steps["selected"]["tp"] + steps["selected"]["fn"] == 9


def test_evaluate_warns_about_renamed_training_recordings(tmp_path, capsys):
    model = tmp_path / "mine.npz"
    mienspot.train_spotter(write_study(tmp_path / "study", SAMPLES[:2]), model, QUICK)
    renamed = replace(SAMPLES[0], coding=replace(SAMPLES[0].coding, recording="copy", subject="z"))
    copies = write_study(tmp_path / "copies", [renamed, SAMPLES[2]])
    assert run_cli(["evaluate", str(copies), "--model", str(model)]) == 0
    printed = capsys.readouterr()
    assert "NOT A FAIR TEST: 1 recordings" in printed.out
    assert "has SEEN 1 of the 2 recordings" in " ".join(printed.err.split())
    same_person = replace(make_sample("a", 8), coding=replace(SAMPLES[0].coding, recording="later"))
    with pytest.warns(MienspotWarning, match="other recordings of subjects"):
        mienspot.evaluate_spotter(write_study(tmp_path / "later", [same_person]), model=model)


def test_evaluate_command_writes_scores_predictions_and_figures(tmp_path, capsys):
    study, output = write_study(tmp_path / "study", SAMPLES), tmp_path / "results"
    assert (
        run_cli(
            ["evaluate", str(study), "--model", "default", "--json", "-o", str(output), "--plot", "a_clip"]
        )
        == 0
    )
    printed = capsys.readouterr()
    assert "SEEN" not in printed.err
    figures = json.loads(printed.out)["study"]
    assert [figures[row]["tp"] for row in ("macro", "micro", "overall")] == [6, 3, 9]
    assert list(figures["overall"]["subjects"]) == ["a", "b", "c"]
    assert figures["overall"]["f1_interval"] == [1, 1]
    assert mienspot.score(output / "study.predictions.csv", study / "labels.csv").scores.overall.tp == 9
    assert {path.name for path in (output / "study").iterdir()} == {
        "a_clip.curves.png",
        "a_clip.adjacency.png",
    }


def test_evaluate_spotter_guards_edited_predictions(tmp_path):
    study, table = write_study(tmp_path / "study", SAMPLES), tmp_path / "out" / "study.predictions.csv"
    evaluation = mienspot.evaluate_spotter(study, model="default", output=table.parent)
    table.write_text("reviewed")
    with pytest.raises(UsageError, match=r"study\.predictions\.csv.*`overwrite=True`"):
        mienspot.evaluate_spotter(study, model="default", output=table.parent)
    assert table.read_text() == "reviewed"
    evaluation.save(table.parent, "a_clip", overwrite=True)
    assert (table.parent / "study" / "a_clip.curves.png").exists()


def test_threshold_decides_which_candidates_count(tmp_path, capsys):
    study = write_study(tmp_path / "study", SAMPLES)
    arguments = ["evaluate", str(study), "--model", "default", "--json", "--threshold"]
    assert run_cli([*arguments, "0.9999"]) == 0
    assert json.loads(capsys.readouterr().out)["study"]["overall"]["fn"] == 9
    assert run_cli([*arguments, "1.5"]) == 2
    assert "--threshold 1.5" in capsys.readouterr().err


@pytest.fixture(scope="module")
def video_study(tmp_path_factory):
    study = tmp_path_factory.mktemp("videos") / "study"
    study.mkdir()
    rows = ["recording,subject,onset_s,offset_s"]
    for name, movement in (("one", "smile"), ("two", "brow raise")):
        planted = [PlantedMovement(movement, 0.5, 1.7, 0.04, hold=0.3)]
        write_planted(study / f"{name}.mp4", load_portrait(), planted, 2.4, CaptureConditions(noise=2.0))
        rows.append(f"{name},{name},0.5,1.7")
    (study / "labels.csv").write_text("\n".join(rows))
    return study


@pytest.mark.slow
def test_evaluate_scores_the_events_that_spot_reports(video_study):
    result = mienspot.evaluate_spotter(video_study, model="default", jobs=1).studies["study"]
    spotted = mienspot.spot(sorted(video_study.glob("*.mp4")), jobs=1).codings
    assert [prediction.coding.events for prediction in result.predictions] == [
        coding.events for coding in spotted
    ]
    assert result.scores.macro.tp == 2


@pytest.mark.slow
def test_adaptation_fits_scorer_on_training_subjects_only(video_study, tmp_path):
    def evaluate_adaptation():
        result = mienspot.evaluate_spotter(video_study, QUICK, start="default", jobs=1).studies["study"]
        return {prediction.coding.subject: prediction.spotter.scorer for prediction in result.predictions}

    mienspot.train_spotter(video_study, tmp_path / "mine.npz", QUICK, start="default", jobs=1)
    assert load_spotter(tmp_path / "mine.npz").scorer
    entries = [get_motion_cache_path(path, None) for path in video_study.glob("*.mp4")]
    inodes = [entry.stat().st_ino for entry in entries]
    before, labels = evaluate_adaptation(), video_study / "labels.csv"
    original = labels.read_text()
    labels.write_text(original.replace("one,one,0.5,1.7", "one,one,,"))
    after = evaluate_adaptation()
    labels.write_text(original)
    assert after["one"] == before["one"]
    assert after["two"] != before["two"]
    assert [entry.stat().st_ino for entry in entries] == inodes  # each video was extracted once
