from dataclasses import replace

import numpy as np
import pytest

from mienspot.core.errors import MienspotError
from mienspot.core.events import Coding
from mienspot.core.recording import Face, Sample, Study
from mienspot.core.signals import FrameSignals
from mienspot.recognition.dataset import Task, build_dataset
from mienspot.recognition.prediction import predict_frame_probabilities
from mienspot.recognition.recognizer import Recognizer
from mienspot.recognition.training import fit_recognizer

TIMES = np.arange(60) / 30
ACTIVE_CHANNELS = {"wrinkle": "au09", "smile": "au12"}


def make_face(label, seed):
    random = np.random.default_rng(seed)
    channels = {name: random.normal(0, 0.05, 60) for name in ("au04", "au09", "au12", "gaze_yaw_deg")}
    channels[ACTIVE_CHANNELS[label]] += 3 * np.clip(2 * TIMES - 0.8, 0, 1)
    return Face(1, signals=FrameSignals(TIMES, channels))


@pytest.fixture(scope="module")
def study():
    labels = list(ACTIVE_CHANNELS) * 4
    return Study(
        "study",
        tuple(
            Sample(make_face(label, seed), Coding(f"clip{seed}", subject=f"s{seed // 4}", label=label))
            for seed, label in enumerate(labels)
        ),
    )


@pytest.fixture(scope="module")
def recognizer(study, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.npz"
    fit_recognizer(build_dataset([study], Task(features="signals"))).save(path)
    return Recognizer.load(path)


@pytest.mark.parametrize("label", ACTIVE_CHANNELS)
def test_saved_recognizer_classifies_new_face_from_signals(recognizer, label):
    _, probabilities = predict_frame_probabilities(recognizer, make_face(label, 99))
    assert probabilities[30:, recognizer.targets.names.index(label)].min() > 0.9


def test_hidden_action_unit_gives_no_prediction_but_missing_gaze_does(recognizer):
    face = make_face("smile", 99)
    face.signals["au12"][20:40] = face.signals["gaze_yaw_deg"][45:55] = np.nan
    _, probabilities = predict_frame_probabilities(recognizer, face)
    np.testing.assert_array_equal(np.flatnonzero(np.isnan(probabilities[:, 0])), np.arange(20, 40))


def test_build_dataset_weighs_clips_equally_whatever_their_length(study):
    first = study.samples[0]
    short = replace(first, face=Face(1, signals=first.face.signals.select_frames(slice(5))))
    examples = build_dataset([Study("study", (short, *study.samples[1:]))], Task(features="signals"))
    assert np.bincount(examples.subjects[0].recordings).tolist() == [16] * 4


def test_build_dataset_rejects_face_without_action_unit_signals(study):
    face = Face(1, signals=FrameSignals(TIMES, {"head_yaw_deg": np.zeros(60)}))
    with pytest.raises(MienspotError, match="'clip0' holds no signals"):
        build_dataset([Study("study", (replace(study.samples[0], face=face),))], Task(features="signals"))
