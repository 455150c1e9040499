"""Evaluate recognition on held-out subjects. All figures pool the held-out predictions."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from mienspot.core.arrays import Bools, Floats
from mienspot.core.errors import MienspotError
from mienspot.core.progress import Progress, ignore_progress
from mienspot.core.splits import split_subjects
from mienspot.crf.fitting import limit_blas_threads
from mienspot.evaluation.recognition_baselines import SPARSE_CRF, fit_with_baselines
from mienspot.parallel.mapping import map_parallel
from mienspot.recognition.examples import Examples, compute_label_aucs
from mienspot.recognition.recognizer import Recognizer
from mienspot.recognition.targets import Targets
from mienspot.recognition.training import fit_recognizer, list_sparse_settings

CALIBRATION_BINS = 10


@dataclass(frozen=True, slots=True, eq=False)
class OutOfFoldPredictions:
    """One method's held-out predictions, with a row for every frame, event or clip.

    Attributes:
        targets: The labels, which are the columns.
        truth: 1 for present, 0 for absent and NaN for unknown.
        probabilities: The calibrated probabilities.
        decisions: Whether each label is predicted.
        calibration_error: The mean gap between probability and observed frequency. For clips, of their
            frames.
        recognizers: For each subject, the model that was trained without them.
    """

    targets: Targets
    truth: Floats
    probabilities: Floats
    decisions: Bools
    calibration_error: float

    recognizers: Mapping[str, Recognizer]

    @property
    def auc(self) -> Floats:
        """Each label's area under the ROC curve."""
        return compute_label_aucs(self.probabilities, self.truth)

    @property
    def f1(self) -> Floats:
        """Each label's F1."""
        present, predicted = self.truth == 1, self.decisions & np.isfinite(self.truth)
        f1: Floats = (
            2 * (present & predicted).sum(axis=0) / np.maximum(present.sum(axis=0) + predicted.sum(axis=0), 1)
        )
        return f1

    def as_dict(self) -> dict[str, Any]:
        """Return AUC and F1 by label, their means, the calibration error and, for clips, the accuracy."""
        auc = self.auc
        figures = {
            "auc": self.targets.map_names(auc),
            "f1": self.targets.map_names(self.f1),
            "mean_auc": float(np.nanmean(auc)),
            "mean_f1": float(self.f1.mean()),
            "calibration_error": self.calibration_error,
        }
        if self.targets.whole_clip:
            figures["accuracy"] = float(self.truth[self.decisions].mean())
        return figures


def cross_validate(
    examples: Examples,
    *,
    folds: int | None = None,
    baselines: bool = True,
    jobs: int | None = None,
    progress: Progress = ignore_progress,
) -> dict[str, OutOfFoldPredictions]:
    """Return each method's predictions, leaving out one subject or one of `folds` groups at a time.

    Hyperparameters and calibration are chosen within each fold.
    """
    names = [subject.name for subject in examples.subjects]
    if "" in names or len(names) < 2:
        raise MienspotError(
            "Evaluation needs two subjects or more. Fill the subject column of labels.csv in every row."
        )
    if examples.features != "motion":
        for group in examples.groups:  # once here, not once in each worker
            for setting in list_sparse_settings(examples):
                group.get_moments(setting.coupling)
    splits = split_subjects(range(len(names)), folds)
    fitted: dict[str, dict[str, Recognizer]] = {}
    work = map_parallel(
        partial(_fit_fold, examples, baselines), [training for training, _ in splits], jobs=jobs
    )
    for done, (fold, recognizers) in enumerate(work, 1):
        for method, recognizer in recognizers.items():
            fitted.setdefault(method, {}).update({names[index]: recognizer for index in splits[fold][1]})
        progress(done, len(splits))
    return {method: _predict_held_out(examples, recognizers) for method, recognizers in fitted.items()}


def _fit_fold(examples: Examples, baselines: bool, training: list[int]) -> dict[str, Recognizer]:
    known = examples.select_subjects(training)
    with limit_blas_threads():
        return fit_with_baselines(known) if baselines else {SPARSE_CRF: fit_recognizer(known)}


def _predict_held_out(examples: Examples, recognizers: Mapping[str, Recognizer]) -> OutOfFoldPredictions:
    rows, decisions = [], []
    for index, subject in enumerate(examples.subjects):
        parameters, calibration = recognizers[subject.name].parameters, recognizers[subject.name].calibration
        rows.append(
            calibration.compute_probabilities(
                parameters.predict_mean(subject.rows.inputs, subject.rows.links)
            )
        )
        decisions.append(calibration.decide_labels(examples.select_subjects([index]).pool_rows(rows[-1])))
    probabilities, truth = np.concatenate(rows), examples.truth
    return OutOfFoldPredictions(
        examples.targets,
        examples.pool_rows(truth),
        examples.pool_rows(probabilities),
        np.concatenate(decisions),
        compute_calibration_error(probabilities, truth),
        recognizers,
    )


def compute_calibration_error(probabilities: Floats, truth: Floats) -> float:
    """Return the mean gap between `probabilities` and observed frequency, over ten bins a label."""
    known = np.isfinite(truth)
    bins = np.minimum(probabilities * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    bins += CALIBRATION_BINS * np.arange(truth.shape[1])
    return float(np.abs(np.bincount(bins[known], (probabilities - truth)[known])).sum() / known.sum())
