"""The files that training and evaluation read, which their outputs must not replace."""

import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path

from mienspot.io.study import find_labels_table, read_study


def list_study_files(directories: Iterable[Path], tiers: Sequence[str] | None) -> list[Path]:
    """Return the labels table and the recordings of each study in `directories`."""
    files = []
    with warnings.catch_warnings(action="ignore"):  # loading the studies repeats them
        for directory in directories:
            files += [find_labels_table(directory) or directory]
            files += [path for path, _ in read_study(directory, tiers)]
    return files
