"""The rows that a recogniser is trained on, by subject."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import rankdata

from mienspot.core.arrays import Floats, Ints
from mienspot.crf.cross_validation import Group
from mienspot.recognition.recognizer import Features
from mienspot.recognition.targets import Targets


@dataclass(frozen=True, slots=True, eq=False)
class SubjectData:
    """One subject's rows."""

    name: str
    rows: Group
    recordings: Ints  # a number for each row, which changes where the recording does


@dataclass(frozen=True, slots=True, eq=False)
class Examples:
    """Labelled rows. The unit that is scored is a row, or a recording where classes cover whole clips."""

    features: Features
    targets: Targets
    subjects: tuple[SubjectData, ...]

    def select_subjects(self, indices: Sequence[int]) -> Examples:
        """Return the examples of the subjects at `indices`."""
        return replace(self, subjects=tuple(self.subjects[index] for index in indices))

    @property
    def groups(self) -> list[Group]:
        return [subject.rows for subject in self.subjects]

    @property
    def truth(self) -> Floats:
        return np.concatenate([group.outputs for group in self.groups])

    def pool_rows(self, values: Floats) -> Floats:
        """Return `values` for each scored unit: a clip's is the mean over its rows."""
        if not self.targets.whole_clip:
            return values
        changes = np.concatenate([np.diff(subject.recordings, prepend=-1) for subject in self.subjects])
        starts = np.flatnonzero(changes)
        means: Floats = np.add.reduceat(values, starts) / np.diff(starts, append=len(values))[:, None]
        return means

    def compute_aucs(self, scores: Floats) -> Floats:
        """Return each label's area under the ROC curve, from `scores` for each row."""
        return compute_label_aucs(self.pool_rows(scores), self.pool_rows(self.truth))

    def split_single_subject(self, part_count: int) -> Examples:
        """Divide a lone subject's clips, or blocks of time, into `part_count` groups for cross-validation."""
        if len(self.subjects) > 1:
            return self
        subject, count = self.subjects[0], len(self.subjects[0].recordings)
        blocks = subject.recordings if self.targets.whole_clip else np.arange(count) * 4 * part_count // count
        assignments = np.unique(blocks, return_inverse=True)[1] % part_count
        partitions = (np.flatnonzero(assignments == part) for part in np.unique(assignments))
        return replace(
            self,
            subjects=tuple(
                SubjectData("", subject.rows[indices], subject.recordings[indices]) for indices in partitions
            ),
        )


def compute_label_aucs(scores: Floats, truth: Floats) -> Floats:
    """Return each column's AUC over the rows where `truth` is known. NaN where it is constant."""
    ranks = rankdata(np.where(np.isnan(truth), np.inf, scores), axis=0)
    ones, zeros = (truth == 1).sum(axis=0), (truth == 0).sum(axis=0)
    wins = (ranks * (truth == 1)).sum(axis=0) - ones * (ones + 1) / 2
    return np.where(ones * zeros > 0, wins / np.maximum(ones * zeros, 1), np.nan)
