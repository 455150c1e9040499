"""The division of subjects into cross-validation folds."""

from collections.abc import Sequence
from typing import NamedTuple

from mienspot.core.errors import UsageError


class Split[Subject](NamedTuple):
    """The subjects of one fold, in their original order."""

    training: list[Subject]
    held_out: list[Subject]


def split_subjects[Subject](subjects: Sequence[Subject], folds: int | None = None) -> list[Split[Subject]]:
    """Assign `subjects` to folds round-robin, so that each is held out exactly once.

    Args:
        subjects: Distinct names or indices. Shuffle them to randomise, and sort them by a key to stratify.
        folds: The number of folds, capped at the number of subjects. None leaves one subject out.
    """
    if folds is not None and folds < 2:
        raise UsageError(f"`folds`={folds}: give 2 or more.")
    fold_count = min(folds or len(subjects), len(subjects))
    return [
        Split(
            [subject for index, subject in enumerate(subjects) if index % fold_count != fold],
            list(subjects[fold::fold_count]),
        )
        for fold in range(fold_count)
    ]
