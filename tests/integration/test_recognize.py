import json
import subprocess
import sys
import tarfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from recognition_cases import make_study, make_track, write_track

from mienspot.api.recognize import evaluate_recognizer, train_recognizer
from mienspot.api.recognizer import load_recognizer
from mienspot.cli.app import run_cli
from mienspot.core.errors import MienspotError, MienspotWarning, UsageError
from mienspot.core.recording import Face
from mienspot.crf.cross_validation import Group
from mienspot.evaluation.recognition import cross_validate
from mienspot.pipeline import recognition_job
from mienspot.pipeline.studies import load_study
from mienspot.recognition.dataset import Task, build_dataset
from mienspot.recognition.prediction import predict_frame_probabilities


@pytest.fixture(scope="module")
def intervals(tmp_path_factory):
    return make_study(tmp_path_factory.mktemp("study") / "intervals", "intervals")


@pytest.fixture(scope="module")
def model(intervals):
    train_recognizer(intervals, intervals.parent / "model.npz")
    return load_recognizer(intervals.parent / "model.npz")


@pytest.mark.slow
def test_commands_train_predict_and_evaluate_whole_clips(capsys, tmp_path):
    study, model, table = make_study(tmp_path / "study", "clips"), tmp_path / "m.npz", tmp_path / "out.csv"
    assert run_cli(["recognize", "train", str(study), "-o", str(model)]) == 0
    clip = write_track(tmp_path / "new.csv", make_track([("raise", 1, 2.5)], 99))
    capsys.readouterr()
    arguments = (model, clip, tmp_path / "absent.mp4", "-o", table, "--jobs", 1)
    assert run_cli(["recognize", "predict", *map(str, arguments)]) == 1
    printed = capsys.readouterr()
    assert "absent.mp4" in printed.err
    assert printed.out.splitlines()[1].split()[:3] == ["new", "1", "raise"]
    frames = pd.read_csv(table)
    assert list(frames) == ["recording", "time_s", "raise", "smile"]
    np.testing.assert_allclose(frames["raise"] + frames["smile"], 1, atol=1e-5)
    assert run_cli(["recognize", "evaluate", str(study), "--json", "--jobs", "1"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert (figures["accuracy"], figures["mean_auc"], figures["f1"]["smile"]) == (1, 1, 1)
    assert set(figures["baselines"]) == {"dense_crf", "ridge", "logistic"}


@pytest.mark.parametrize("fps", [15, 30, 120])
def test_intervals_are_found_in_a_new_person_at_any_rate(model, fps):
    track = make_track([("smile", 1, 2.2)], 77, fps=fps)
    smile = predict_frame_probabilities(model.recognizer, Face(1, track=track))[1][
        :, model.labels.index("smile")
    ]
    assert smile[(track.times > 1.2) & (track.times < 2)].min() > 0.8
    assert smile[(track.times < 0.7) | (track.times > 2.5)].max() < 0.2


def test_action_units_are_learnt_from_single_coded_frames(tmp_path):
    study = make_study(tmp_path / "study", "frames")
    examples = build_dataset([load_study(study)], Task())
    assert examples.targets.names == ("AU1", "AU2", "AU12")
    assert len(examples.truth) == 24
    assert evaluate_recognizer(study, baselines=False, jobs=1).as_dict()["mean_auc"] > 0.95


def test_frames_without_a_face_get_no_prediction_and_faces_stay_apart(model, tmp_path):
    first, second = make_track([("smile", 0.5, 1.7)], 1), make_track([], 2)
    first.points[60:90] = first.points[100] = np.nan
    table = model.predict(
        write_track(tmp_path / "=two%.csv", first, second), tmp_path / "out.csv"
    ).to_dataframe()
    np.testing.assert_array_equal(table[table.face == 1].smile.isna(), ~first.seen)
    assert table[table.face == 1].smile.max() > 0.8 > 0.2 > table[table.face == 2].smile.max()
    assert (tmp_path / "out.csv").read_text().splitlines()[61] == "'=two%,2.0,,,1"


def test_fold_recognizer_is_independent_of_held_out_subject(intervals):
    examples = build_dataset([load_study(intervals)], Task())
    first, *others = examples.subjects
    altered = replace(first, rows=Group(first.rows.inputs * 3 + 1, 1 - first.rows.outputs, first.rows.links))
    before, after = (
        cross_validate(dataset, baselines=False, jobs=1)["sparse_crf"].recognizers
        for dataset in (examples, replace(examples, subjects=(altered, *others)))
    )
    np.testing.assert_array_equal(before["p0"].parameters.weights, after["p0"].parameters.weights)
    assert before["p0"].calibration.slope == after["p0"].calibration.slope
    assert not np.allclose(before["p1"].parameters.weights, after["p1"].parameters.weights)


def test_one_person_can_train_but_not_evaluate(tmp_path):
    study = make_study(tmp_path / "study", "intervals", subjects=1)
    assert min(train_recognizer(study).tuning_auc.values()) > 0.9
    with pytest.raises(MienspotError, match="subject column"):
        evaluate_recognizer(study)


def test_invalid_arguments_name_the_remedy(intervals, model, tmp_path):
    with pytest.raises(MienspotError, match=r"action_units column of labels\.csv is missing"):
        train_recognizer(intervals, target="action_units")
    with pytest.raises(UsageError, match="Choose from raise, smile"):
        train_recognizer(intervals, labels=["frown"])
    with pytest.raises(MienspotError, match="holds no motion"):
        train_recognizer(intervals, features="motion")
    with pytest.raises(UsageError, match="would be overwritten"):
        train_recognizer(intervals, intervals / "labels.csv")
    with pytest.raises(UsageError, match="would be overwritten"):
        model.predict(intervals / "p0_0.csv", intervals / "p0_0.csv")
    with pytest.raises(MienspotError, match="not a mienspot recogniser file"):
        load_recognizer(intervals / "labels.csv")
    np.save(tmp_path / "bare.npy", np.zeros((50, 12, 2)))
    with pytest.warns(MienspotWarning, match="holds no landmarks"):
        assert list(
            model.predict([tmp_path / "bare.npy", intervals / "p0_0.csv"], fps=30, jobs=1).failures
        ) == ["bare"]


def test_figures_are_written_and_labels_stay_text(intervals, tmp_path, monkeypatch):
    study = tmp_path / "study"
    study.mkdir()
    for path in intervals.iterdir():
        (study / path.name).write_text(path.read_text().replace("smile", r"$\bad{$"))
    monkeypatch.setattr("mienspot.api.recognize.PLOTTED_ITERATIONS", 20)
    train_recognizer(study, folds=2, plots=tmp_path / "plots")
    evaluate_recognizer(study, folds=2, baselines=False, plots=tmp_path / "plots", jobs=1)
    assert {path.name for path in (tmp_path / "plots").iterdir()} == {
        "graph.png",
        "convergence.png",
        "roc.png",
    }


def test_predicting_needs_neither_scikit_learn_nor_torch(model, intervals):
    code = (
        "import sys; from mienspot.api.recognizer import load_recognizer\n"
        "load_recognizer(sys.argv[1]).predict(sys.argv[2]); print({'sklearn', 'torch'} & set(sys.modules))"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", code, model.source, intervals / "p0_0.csv"], text=True
    )
    assert output.strip() == "set()"


@pytest.mark.slow
def test_model_of_openface_tracks_detects_smiles_in_video(shared, tmp_path):
    with tarfile.open(shared / "studies" / "buhmap.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    videos = [shared / "video" / f"smile_{fps}fps.mp4" for fps in (25, 30)]
    table = train_recognizer(tmp_path / "buhmap").predict(videos, jobs=1).to_dataframe()
    assert table.recording.nunique() == 2
    for _, frames in table.groupby("recording"):
        assert frames.happiness[frames.time_s < 0.3].mean() < 0.3
        assert frames.happiness[frames.time_s.between(0.9, 2.2)].mean() > 0.8


def test_predict_keeps_other_results_when_one_recording_raises(model, intervals, tmp_path, monkeypatch):
    load_recording = recognition_job.load_recording

    def load_or_raise(path, **options):
        if path.stem == "p0_1":
            raise IndexError("a bug")
        return load_recording(path, **options)

    inputs = [intervals / f"p0_{take}.csv" for take in range(3)]
    with monkeypatch.context() as patch:
        patch.setattr(recognition_job, "load_recording", load_or_raise)
        with pytest.warns(MienspotWarning, match="p0_1.*a bug"):
            predictions = model.predict(inputs, tmp_path / "out.csv", jobs=1)
    assert list(predictions.failures) == ["p0_1"]
    assert list(pd.read_csv(tmp_path / "out.csv").recording.unique()) == ["p0_0", "p0_2"]
    resumed, fresh = (model.predict(inputs, jobs=1, fresh=fresh).to_dataframe() for fresh in (False, True))
    pd.testing.assert_frame_equal(resumed, fresh)


def test_predict_refuses_to_replace_edited_table(model, intervals, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    predictions = model.predict(intervals / "p0_0.csv", "~/out.csv")
    predictions.save("~/out.csv")
    (tmp_path / "out.csv").write_text("notes")
    with pytest.raises(UsageError, match="`overwrite=True`"):
        model.predict(intervals / "p0_0.csv", "~/out.csv")
    assert (tmp_path / "out.csv").read_text() == "notes"
    predictions.save("~/out.csv", overwrite=True)
    assert len(pd.read_csv(tmp_path / "out.csv")) == 120


def test_train_recognizer_takes_single_label_as_string(intervals):
    assert train_recognizer(intervals, labels="smile", folds=2).labels == ("smile",)
