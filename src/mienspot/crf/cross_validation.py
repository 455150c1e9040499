"""Cross-validation over groups of rows. Each group's moments are found once, and folds add them up."""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import groupby

import numpy as np

from mienspot.core.arrays import Bools, Floats, Ints
from mienspot.core.splits import split_subjects
from mienspot.crf.fitting import TOLERANCE, SolverName, fit_path
from mienspot.crf.model import CRFParameters, Hyperparameters
from mienspot.crf.moments import Moments


@dataclass(frozen=True, slots=True, eq=False)
class Group:
    """Rows that cross-validation never divides, such as one subject's."""

    inputs: Floats
    outputs: Floats  # NaN where a label is unknown
    links: Bools
    _moments: dict[float, Moments] = field(default_factory=dict)

    @classmethod
    def concatenate(cls, groups: Sequence[Group]) -> Group:
        """Return the rows of all `groups` as one group."""
        inputs, outputs, links = zip(
            *((group.inputs, group.outputs, group.links) for group in groups), strict=True
        )
        return cls(np.concatenate(inputs), np.concatenate(outputs), np.concatenate(links))

    def __getitem__(self, rows: Ints) -> Group:
        """Return the increasing `rows`. The chain breaks where rows are left out."""
        return Group(
            self.inputs[rows], self.outputs[rows], self.links[rows] & (np.diff(rows, prepend=-2) == 1)
        )

    def impute_outputs(self) -> Floats:
        """Return the outputs with each unknown label replaced by this group's mean of that label."""
        known = np.isfinite(self.outputs)
        return np.where(
            known, self.outputs, np.nansum(self.outputs, axis=0) / np.maximum(known.sum(axis=0), 1)
        )

    def get_moments(self, coupling: float) -> Moments:
        """Return the moments for `coupling`, which are computed once."""
        if coupling not in self._moments:
            self._moments[coupling] = Moments.compute(
                self.inputs, self.impute_outputs(), self.links, coupling
            )
        return self._moments[coupling]


Fitter = Callable[[Sequence[Group], Sequence[Hyperparameters]], Iterator[CRFParameters]]


def sum_moments(groups: Sequence[Group], coupling: float) -> Moments:
    """Return the moments of all `groups` together.

    A label that is unknown throughout a group takes its mean over the other groups, so it is not absent.
    """
    parts = [group.get_moments(coupling) for group in groups]
    means = np.array([part.mean for part in parts])
    output_means = means[:, parts[0].inputs :]
    known = np.array([np.isfinite(group.outputs).any(axis=0) for group in groups])
    weights = known * np.array([[part.count] for part in parts])
    pooled_mean = (weights * output_means).sum(axis=0) / np.maximum(weights.sum(axis=0), 1)
    np.copyto(output_means, pooled_mean, where=~known)  # such a column is constant, so only its mean changes
    return reduce(operator.add, (replace(part, mean=mean) for part, mean in zip(parts, means, strict=True)))


def fit_groups(
    groups: Sequence[Group],
    settings: Sequence[Hyperparameters],
    solver: SolverName | None = None,
    tol: float = TOLERANCE,
    max_iter: int | None = None,
) -> Iterator[CRFParameters]:
    """Yield a fit to all `groups` for each of `settings`. List equal couplings and ridges together."""
    for coupling, same_coupling in groupby(settings, operator.attrgetter("coupling")):
        for parameters, _ in fit_path(sum_moments(groups, coupling), same_coupling, solver, tol, max_iter):
            yield parameters


def predict_out_of_fold(
    groups: Sequence[Group], settings: Sequence[Hyperparameters], folds: int, fitter: Fitter
) -> dict[Hyperparameters, Floats]:
    """Return, for each setting, every row's mean under a fit without its group, in the groups' order."""
    means: dict[tuple[Hyperparameters, int], Floats] = {}
    for training, held_out in split_subjects(range(len(groups)), folds):
        for parameters in fitter([groups[index] for index in training], settings):
            for index in held_out:
                means[parameters.setting, index] = parameters.predict_mean(
                    groups[index].inputs, groups[index].links
                )
    return {
        setting: np.concatenate([means[setting, index] for index in range(len(groups))])
        for setting in settings
    }
