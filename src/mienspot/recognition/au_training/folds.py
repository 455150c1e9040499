"""A directory of fold models, each trained without the subjects of one fold."""

import json
from pathlib import Path

from mienspot.core.splits import split_subjects
from mienspot.core.storage import write_text
from mienspot.recognition.au_training.recordings import TrainingRecording

FOLD_COUNT = 5
_TABLE_NAME = "folds.json"


def assign_folds(recordings: list[TrainingRecording]) -> dict[str, int]:
    """Return the fold in which each subject of `recordings` is held out."""
    splits = split_subjects(sorted({recording.subject for recording in recordings}), FOLD_COUNT)
    return {subject: fold for fold, split in enumerate(splits) for subject in split.held_out}


def get_fold_path(folds_directory: Path, fold: int) -> Path:
    """Return the path of the model that was trained without the subjects of `fold`."""
    return folds_directory / f"fold_{fold}.npz"


def write_fold_table(folds_directory: Path, folds: dict[str, int]) -> None:
    """Store `folds`, the fold of each subject, in `folds_directory`."""
    write_text(folds_directory / _TABLE_NAME, json.dumps(folds, indent=1, sort_keys=True))


def read_held_out_paths(folds_directory: Path) -> dict[str, Path]:
    """Return for each training subject, such as `pedfe/10`, the path of the model that did not see them."""
    folds = json.loads((folds_directory / _TABLE_NAME).read_text())
    return {subject: get_fold_path(folds_directory, fold) for subject, fold in folds.items()}
