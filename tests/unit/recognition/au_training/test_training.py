from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from mienspot.core.errors import MienspotError
from mienspot.face.action_unit_model import Regressor
from mienspot.face.texture import TEXTURE_FEATURE_COUNT
from mienspot.recognition.au_training import __main__ as command
from mienspot.recognition.au_training.action_synthesis import LID_CLOSURE, PRESS, PUCKER
from mienspot.recognition.au_training.dataset import build_dataset
from mienspot.recognition.au_training.folds import assign_folds, read_held_out_paths, write_fold_table
from mienspot.recognition.au_training.label_propagation import propagate_labels
from mienspot.recognition.au_training.network import Ensemble
from mienspot.recognition.au_training.recordings import LABEL_COLUMNS, list_recordings, read_frame_labels
from mienspot.recognition.au_training.training import compute_gains, train_crf, train_network

UNITS = (1, 2)
SUBJECT_COUNT, FRAME_COUNT = 12, 100


@pytest.fixture(scope="module")
def simulated():
    """Return samples, features and true intensities. A quarter of the frames are labelled."""
    generator = np.random.default_rng(0)
    subjects, frames = np.indices((SUBJECT_COUNT, FRAME_COUNT)).reshape(2, -1)
    intensities = np.maximum(generator.normal(0, 1.5, (len(frames), len(UNITS))), 0)
    feature_count = TEXTURE_FEATURE_COUNT + 33
    features = intensities @ generator.normal(size=(len(UNITS), feature_count))
    features += generator.normal(0, 0.3, (SUBJECT_COUNT, feature_count))[subjects]
    features += generator.normal(0, 0.3, features.shape)
    samples = pd.DataFrame({"subject": subjects, "recording": subjects, "frame": frames, "augmented": False})
    samples = samples.assign(synthetic_unit=0, synthetic_intensity=0.0, rater_class="", rater_agreement=0.0)
    samples["a_au01"] = generator.random(len(frames))
    samples[["au01", "au02"]] = np.where(frames[:, None] % 4, np.nan, intensities)
    return samples, features.astype(np.float32), intensities


def test_propagate_labels_recovers_unlabelled_frames(simulated):
    samples, features, expected = simulated
    assert np.abs(propagate_labels(samples, features, UNITS) - expected).mean() < 0.1


def test_augmented_samples_get_the_targets_of_their_frames(simulated):
    samples, features, _ = simulated
    copies = samples.iloc[[7, 5]].assign(augmented=True, synthetic_unit=[0, 2], synthetic_intensity=[0, 3.5])
    targets = propagate_labels(pd.concat([samples, copies]), np.vstack([features, 0 * features[:2]]), UNITS)
    np.testing.assert_array_equal(targets[-2:], [targets[7], [targets[5, 0], 3.5]])


@pytest.mark.parametrize(
    "trainer",
    [train_crf, lambda *arguments: train_network(*arguments, step_count=150)],
    ids=["crf", "network"],
)
def test_trainer_predicts_a_held_out_subject_from_raw_features(simulated, trainer):
    samples, features, expected = simulated
    regressor = trainer(samples[:-FRAME_COUNT], features[:-FRAME_COUNT], UNITS)
    errors = regressor.predict_intensities(features[-FRAME_COUNT:]) - expected[-FRAME_COUNT:]
    assert np.abs(errors).mean() < 0.25


def test_exported_layers_reproduce_an_ensemble_of_equal_members():
    ensemble = Ensemble(5, 2)
    for parameter in ensemble.parameters():
        members = parameter.data.view(len(ensemble.output_weights), -1)
        members[1:] = members[0]
    inputs = np.random.default_rng(0).normal(size=(200, 5)).astype(np.float32)
    exported = Regressor(UNITS, tuple(ensemble.export_layers())).predict_intensities(inputs)
    np.testing.assert_allclose(exported, ensemble.predict_members(inputs)[0], atol=1e-5)


def test_compute_gains_undoes_shrinkage():
    labels = np.tile(np.linspace(0, 4, 401)[:, None], 2)
    np.testing.assert_allclose(compute_gains(labels * [0.5, 2], labels), [2, 0.5], rtol=0.02)


def test_compute_gains_does_not_raise_noise_above_presence():
    labels = np.repeat([[0.0], [4.0]], [90, 10], axis=0)
    predictions = np.linspace(0, 1, 100)[:, None]
    assert (predictions * compute_gains(predictions, labels) >= 1).sum() == 10


def test_list_recordings_names_the_missing_file(tmp_path):
    with pytest.raises(MienspotError, match=r"studies/pedfe/labels\.csv is missing"):
        list_recordings(tmp_path)


def test_labels_name_sampled_frames_of_training_recordings(shared):
    recordings = list_recordings(shared)
    steps = {recording.path.stem: recording.frame_step for recording in recordings}
    labels = read_frame_labels(recordings)
    assert labels.index.is_unique
    assert all(frame % steps[name] == 0 for name, frame in labels.index)
    assert not ((labels.au24 >= 1) & (labels.au25 >= 1)).any()


def test_videos_with_event_labels_are_not_training_data(shared):
    tables = [pd.read_csv(shared / "video" / name) for name in ("labels.csv", "conversation_labels.csv")]
    test_names = {*pd.concat(tables).recording, "long_address"}
    assert not test_names & {recording.path.stem for recording in list_recordings(shared)}


def test_every_subject_has_one_held_out_model(shared, tmp_path):
    write_fold_table(tmp_path, assign_folds(list_recordings(shared)))
    paths = read_held_out_paths(tmp_path)
    assert len(paths) == 43 + 77 + 6
    assert sorted(pd.Series(paths).filter(like="pedfe/").value_counts()) == [8, 8, 9, 9, 9]


def test_build_dataset_extracts_labelled_augmented_and_synthetic_samples(shared):
    names = ("001_neutral", "002_neutral", "003_neutral", "10_dg_1")
    dataset = build_dataset(shared, [item for item in list_recordings(shared) if item.path.stem in names])
    samples = dataset.samples
    clip = samples[(samples.recording == "10_dg_1") & ~samples.augmented]
    assert clip.frame.tolist() == list(range(0, 96, 8))
    assert clip.a_au12.iloc[0] == pytest.approx(2.48)
    portrait = dataset.select_subjects(["portrait/001"])
    assert (portrait.samples[LABEL_COLUMNS] == 0).all(axis=None)
    assert set(portrait.samples.synthetic_unit) == {0, LID_CLOSURE, PUCKER, PRESS}
    assert all(
        len(region) == len(portrait.samples) and np.isfinite(region).all() for region in portrait.features
    )


def test_command_trains_each_fold_model_without_its_subjects(shared, tmp_path, monkeypatch):
    training_subjects = {}
    monkeypatch.setattr(command, "build_dataset", lambda *_: SimpleNamespace(select_subjects=set))
    monkeypatch.setattr(command, "train_model", lambda subjects, _: subjects)
    monkeypatch.setattr(command, "write_action_unit_model", training_subjects.__setitem__)
    monkeypatch.setattr(
        "sys.argv", ["", str(shared), "-o", str(tmp_path / "all.npz"), "--folds", str(tmp_path)]
    )
    command.main()
    held_out_paths = read_held_out_paths(tmp_path)
    assert len(held_out_paths) == 43 + 77 + 6
    for subject, held_out_path in held_out_paths.items():
        assert [path for path, subjects in training_subjects.items() if subject not in subjects] == [
            held_out_path
        ]
