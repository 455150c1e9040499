"""Rebuild the per-frame AU model: `python -m mienspot.recognition.au_training DATA_DIRECTORY`."""

import argparse
from pathlib import Path

from mienspot.face.action_unit_model import write_action_unit_model
from mienspot.face.action_units import SHIPPED_MODEL_PATH
from mienspot.recognition.au_training.dataset import build_dataset
from mienspot.recognition.au_training.folds import assign_folds, get_fold_path, write_fold_table
from mienspot.recognition.au_training.recordings import list_recordings
from mienspot.recognition.au_training.training import train_crf, train_model, train_network

_TRAINERS = {"network": train_network, "crf": train_crf}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m mienspot.recognition.au_training", description=__doc__)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument(
        "-o", "--output", type=Path, default=SHIPPED_MODEL_PATH, help="default: the shipped model"
    )
    parser.add_argument(
        "--folds", type=Path, help="also write one model for each held-out fold to this directory"
    )
    parser.add_argument("--cache", type=Path, help="keep the extracted features in this directory")
    parser.add_argument("--regressor", choices=_TRAINERS, default="network")
    arguments = parser.parse_args()

    recordings = list_recordings(arguments.data_directory)
    print(f"Extracting the features of {len(recordings)} recordings", flush=True)
    dataset = build_dataset(arguments.data_directory, recordings, arguments.cache)
    folds = assign_folds(recordings)
    training_subjects = {arguments.output: list(folds)}
    if arguments.folds:
        arguments.folds.mkdir(parents=True, exist_ok=True)
        write_fold_table(arguments.folds, folds)
        for fold in sorted(set(folds.values())):
            subjects = [subject for subject, subject_fold in folds.items() if subject_fold != fold]
            training_subjects[get_fold_path(arguments.folds, fold)] = subjects
    for path, subjects in training_subjects.items():
        print(f"Training {path} on {len(subjects)} subjects", flush=True)
        model = train_model(dataset.select_subjects(subjects), _TRAINERS[arguments.regressor])
        write_action_unit_model(path, model)


if __name__ == "__main__":
    main()
