"""Score the per-frame AU model on held-out people.

    python -m mienspot.recognition.au_training DATA_DIRECTORY --folds FOLDS --cache WORK/features
    python benchmarks/au_intensities.py {contrasts,portraits,openface,frames} DATA_DIRECTORY FOLDS WORK

`contrasts` and `openface` score the signals that `measure` writes. `portraits` and `frames` score the
model's static estimates.
"""

import argparse
import os
from pathlib import Path

import numpy as np
import pandas as pd
from event_corpus import EXPECTED_ACTION_UNITS, Corpus, CorpusEntry
from sklearn.metrics import roc_auc_score

from mienspot.core.events import Coding
from mienspot.core.signals import format_channel_name
from mienspot.face.action_unit_model import read_action_unit_model
from mienspot.face.action_units import ACTION_UNITS, MODEL_VARIABLE, estimate_action_units
from mienspot.face.still_image import fit_faces
from mienspot.recognition.au_training.dataset import Dataset, build_dataset
from mienspot.recognition.au_training.folds import read_held_out_paths
from mienspot.recognition.au_training.recordings import LABEL_COLUMNS, list_recordings
from mienspot.signals.neutral import remove_neutral
from mienspot.video.still_image import read_still_image

# The raters' classes in which each AU should be higher, and those in which it should be lower.
CONTRASTS = {
    1: (["surprise"], ["happiness", "anger", "disgust"]),
    2: (["surprise"], ["happiness", "anger", "disgust"]),
    4: (["anger", "disgust", "sadness"], ["happiness", "surprise"]),
    5: (["surprise", "fear"], ["happiness", "disgust", "sadness"]),
    6: (["happiness"], ["surprise", "fear", "sadness"]),
    9: (["disgust"], ["happiness", "surprise", "sadness"]),
    12: (["happiness"], ["surprise", "anger", "disgust", "sadness", "fear"]),
    15: (["sadness"], ["happiness", "surprise"]),
    26: (["surprise"], ["sadness", "anger"]),
}
OPENFACE_CLIPS = ("eyes_and_brows", "many_expressions", "smiles_in_speech")
OPENFACE_UNITS = (1, 2, 6, 12, 25, 26)
MIN_OPENFACE_DEVIATION = 0.5


def read_clear_clips(corpus: Corpus) -> pd.DataFrame:
    """Return the rows of PEDFE's clips whose class most raters recognised, by recording."""
    clips = pd.read_csv(corpus.data_directory / "studies" / "pedfe" / "labels.csv", index_col="recording")
    return clips[(clips.rater_agreement >= 0.7) & (clips.clip_length_s >= 1)]


def measure_video(corpus: Corpus, path: Path, group: str, person: str) -> pd.DataFrame:
    """Return the AU intensities of `path` by time, with one column for each AU. Empty without a face."""
    face = corpus.load_face(CorpusEntry(path.stem, group, path, person, Coding("")))
    if face is None:
        return pd.DataFrame(columns=ACTION_UNITS, dtype=float)
    signals = remove_neutral(face)
    return pd.DataFrame(signals.stack_channels(LABEL_COLUMNS), signals.times, ACTION_UNITS)


def print_contrasts(intensities: pd.DataFrame, classes: pd.Series) -> None:
    """Print the AUCs and the rates of named AUs. `intensities` has a row for each frame, indexed by clip."""
    by_clip = intensities.groupby(level=0)
    peaks, quartiles = (by_clip.quantile(level).reindex(classes.index).fillna(0) for level in (0.9, 0.75))
    aucs = {}
    for unit, (higher, lower) in CONTRASTS.items():
        rows = classes.isin(higher + lower)
        aucs[f"AU{unit}"] = roc_auc_score(classes[rows].isin(higher), peaks[unit][rows])
    print(pd.Series(aucs | {"mean": np.mean(list(aucs.values()))}, name="AUC").to_frame().T.round(3))
    is_named = quartiles >= 1
    is_expected = [
        is_named.loc[name].filter(EXPECTED_ACTION_UNITS[label]).any() for name, label in classes.items()
    ]
    print(f"At 1 or more in a quarter of the frames, of {len(classes)} clips:")
    print(f"  an expected AU: {np.mean(is_expected):.1%}")
    print(f"  AU12 in anger, disgust and sadness: {is_named[12][classes.isin(CONTRASTS[4][0])].mean():.1%}")
    print(f"  AU4 in happiness: {is_named[4][classes == 'happiness'].mean():.1%}")


def score_contrasts(corpus: Corpus) -> None:
    clips, directory = read_clear_clips(corpus), corpus.data_directory / "studies" / "pedfe"
    tables = {
        name: measure_video(corpus, directory / f"{name}.mp4", "pedfe", f"pedfe/{subject}")
        for name, subject in clips.subject.items()
    }
    print_contrasts(pd.concat(tables), clips.label)


def score_portraits(corpus: Corpus) -> None:
    directory = corpus.data_directory / "portraits"
    people = pd.read_csv(directory / "subjects.csv", dtype=str, index_col="subject").fillna("not given")
    model_paths = read_held_out_paths(corpus.folds_directory)
    for path in sorted(directory.glob("*.jpg")):
        subject, pose = path.stem.split("_")
        os.environ[MODEL_VARIABLE] = str(model_paths[f"portrait/{subject}"])
        intensities = estimate_action_units(fit_faces(read_still_image(path))[0])
        people.loc[subject, pose] = intensities[ACTION_UNITS.index(12)]
        people.loc[subject, f"{pose}_max"] = intensities.max()
    results = pd.DataFrame(
        {
            "AU12 higher when smiling": people.smile > people.neutral,
            "neutral AU12 < 1": people.neutral < 1,
            "neutral, all AUs < 1": people.neutral_max < 1,
            "mean neutral AU12": people.neutral,
            "mean smiling AU12": people.smile,
        }
    )
    groups = [results.groupby(key) for key in (lambda _: "all", people.gender, people.ethnicity)]
    print(pd.concat([group.mean().assign(people=group.size()) for group in groups]).round(2).to_string())


def score_openface(corpus: Corpus) -> None:
    correlations = {}
    for name in OPENFACE_CLIPS:
        reference = pd.read_csv(corpus.data_directory / "openface" / f"{name}.csv", index_col="timestamp")
        measured = measure_video(
            corpus, corpus.data_directory / "video" / f"{name}.mp4", "openface", f"video/{name}"
        )
        measured = measured.reindex(reference.index, method="nearest", tolerance=0.02)
        for unit in OPENFACE_UNITS:
            if (expected := reference[f"AU{unit:02}_r"]).std() >= MIN_OPENFACE_DEVIATION:
                correlations[name, f"AU{unit}"] = expected.corr(measured[unit])
    print(pd.Series(correlations).unstack().round(2), f"\nmean {pd.Series(correlations).mean():.3f}")


def predict_held_out(dataset: Dataset, folds_directory: Path) -> pd.DataFrame:
    """Return the intensities of each sample of `dataset` from the model that did not see its subject."""
    predictions = pd.DataFrame(np.nan, dataset.samples.index, ACTION_UNITS)
    model_paths = dataset.samples.subject.map(read_held_out_paths(folds_directory))
    for path in model_paths.unique():
        rows = (model_paths == path).to_numpy()
        features = [region[rows] for region in dataset.features]
        predictions[rows] = read_action_unit_model(path).predict_intensities(features)
    return predictions


def score_frames(corpus: Corpus) -> None:
    recordings = list_recordings(corpus.data_directory)
    dataset = build_dataset(corpus.data_directory, recordings, corpus.work_directory / "features")
    samples, predictions = dataset.samples, predict_held_out(dataset, corpus.folds_directory)
    is_labelled = samples[LABEL_COLUMNS[0]].notna() & (samples.synthetic_unit == 0)
    original, augmented = is_labelled & ~samples.augmented, is_labelled & samples.augmented
    rows = {}
    for unit in ACTION_UNITS:
        labels, predicted = samples[format_channel_name(unit)], predictions[unit]
        rows[f"AU{unit}"] = {
            "frames with it": (labels[original] >= 1).sum(),
            "AUC": roc_auc_score(labels[original] >= 1, predicted[original]),
            "r": labels[original].corr(predicted[original]),
            "r, augmented": labels[augmented].corr(predicted[augmented]),
            "found at 2 or more": (predicted[original & (labels >= 2)] >= 1).mean(),
            "false at 0": (predicted[original & (labels == 0)] >= 1).mean(),
        }
    table = pd.DataFrame(rows).T
    table.loc["mean"] = table.mean()
    print(table.round(2).to_string())
    print_contrasts(
        predictions.set_index(samples.recording)[~samples.augmented.to_numpy()],
        read_clear_clips(corpus).label,
    )


def main() -> None:
    tables = {
        "contrasts": score_contrasts,
        "portraits": score_portraits,
        "openface": score_openface,
        "frames": score_frames,
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", choices=tables)
    for name in ("data_directory", "folds_directory", "work_directory"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    tables[arguments.table](
        Corpus(arguments.data_directory, arguments.folds_directory, arguments.work_directory)
    )


if __name__ == "__main__":
    main()
