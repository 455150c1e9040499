"""Train and evaluate recognisers of expressions and action units."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from mienspot.api.recognizer import RecognitionModel
from mienspot.api.study_inputs import list_study_files
from mienspot.core.arguments import Location, convert_to_path, convert_to_paths, convert_to_strings
from mienspot.core.outputs import check_output_directory, check_outputs
from mienspot.core.progress import Progress, ignore_progress
from mienspot.crf.cross_validation import Group
from mienspot.crf.estimator import SparseGCRF
from mienspot.crf.fitting import SOLVERS, TOLERANCE
from mienspot.evaluation.recognition import OutOfFoldPredictions, cross_validate
from mienspot.evaluation.recognition_baselines import METHOD_NAMES, SPARSE_CRF
from mienspot.pipeline.studies import load_study
from mienspot.recognition.dataset import Task, build_dataset
from mienspot.recognition.recognizer import Features
from mienspot.recognition.targets import Target
from mienspot.recognition.training import FOLDS, fit_recognizer

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PLOTTED_ITERATIONS = 2000


@dataclass(frozen=True, slots=True, eq=False)
class RecognitionEvaluation:
    """The result of `evaluate_recognizer`.

    Attributes:
        methods: The held-out predictions of `sparse_crf` and of each baseline.
    """

    methods: Mapping[str, OutOfFoldPredictions]

    def as_dict(self) -> dict[str, Any]:
        """Return the sparse CRF's figures, with the same for each baseline under `baselines`."""
        figures = {method: held_out.as_dict() for method, held_out in self.methods.items()}
        return figures.pop(SPARSE_CRF) | {"baselines": figures}

    def plot(self) -> "Figure":
        """Return a figure of each label's ROC curves."""
        from mienspot.plotting.recognition import plot_roc_curves

        crf = self.methods[SPARSE_CRF]
        curves = {METHOD_NAMES[method]: held_out.probabilities for method, held_out in self.methods.items()}
        return plot_roc_curves(crf.targets.names, crf.truth, curves)


def train_recognizer(
    studies: Location | Sequence[Location],
    output: Location | None = None,
    *,
    target: Target | None = None,
    features: Features | None = None,
    labels: str | Sequence[str] = (),
    folds: int = FOLDS,
    plots: Location | None = None,
    fps: float | None = None,
    tiers: str | Sequence[str] | None = None,
    jobs: int | None = None,
    overwrite: bool = False,
    progress: Progress = ignore_progress,
) -> RecognitionModel:
    """Train a sparse Gaussian CRF on the labels of studies.

    Args:
        studies: Directories, each with a `labels.csv`.
        output: The model file to write, if any.
        target: The column to learn. By default `label`, or `action_units` if that is empty.
        features: `landmarks` or `signals` for each frame, or `motion` for each event. By default `landmarks`,
            if the studies have any.
        labels: The labels to learn. By default, all.
        folds: The number of groups of subjects that choose the penalties and the calibration.
        plots: A directory for `graph.png` and `convergence.png`.
        fps: The frame rate of recordings that have no timestamps.
        tiers: The ELAN tiers to read.
        jobs: How many cores extract the videos. By default, all.
        overwrite: Whether to replace files that were edited, or not written by mienspot.
        progress: Receives the completed and the total amount of work.

    Returns:
        The model.
    """
    directories, tiers = convert_to_paths(studies), convert_to_strings(tiers)
    output, plots = convert_to_path(output), convert_to_path(plots)
    task = Task(target, features, convert_to_strings(labels))
    figure_paths = _list_figure_paths(plots, "graph", "convergence")
    check_outputs([output, *figure_paths], list_study_files(directories, tiers), overwrite=overwrite)
    load = partial(load_study, fps=fps, tiers=tiers, jobs=jobs, progress=progress)
    examples = build_dataset(list(map(load, directories)), task)
    model = RecognitionModel(fit_recognizer(examples, folds))
    if output is not None:
        model.save(output, overwrite=overwrite)
    if plots is not None:
        rows, setting = Group.concatenate(examples.groups), model.recognizer.parameters.setting
        convergence = plot_convergence(
            rows.inputs, rows.impute_outputs(), setting.alpha, max_iter=PLOTTED_ITERATIONS
        )
        _save_figure(model.plot_graph(), figure_paths[0])
        _save_figure(convergence, figure_paths[1])
    return model


def evaluate_recognizer(
    studies: Location | Sequence[Location],
    *,
    target: Target | None = None,
    features: Features | None = None,
    labels: str | Sequence[str] = (),
    folds: int | None = None,
    baselines: bool = True,
    plots: Location | None = None,
    fps: float | None = None,
    tiers: str | Sequence[str] | None = None,
    jobs: int | None = None,
    overwrite: bool = False,
    progress: Progress = ignore_progress,
) -> RecognitionEvaluation:
    """Train without each subject in turn, and score the predictions for them.

    Args:
        studies: Directories, each with a `labels.csv` that names the subjects.
        target: The column to learn, as for `train_recognizer`.
        features: The input, as for `train_recognizer`.
        labels: The labels to learn. By default, all.
        folds: The number of held-out groups of subjects. By default, each subject is one.
        baselines: Whether to run the dense CRF, ridge and logistic regression too.
        plots: A directory for `roc.png`.
        fps: The frame rate of recordings that have no timestamps.
        tiers: The ELAN tiers to read.
        jobs: How many cores to use. By default, all.
        overwrite: Whether to replace a figure that was edited, or not written by mienspot.
        progress: Receives the completed and the total amount of work.

    Returns:
        Each method's held-out predictions and figures.
    """
    task = Task(target, features, convert_to_strings(labels))
    figure_paths = _list_figure_paths(convert_to_path(plots), "roc")
    check_outputs(figure_paths, overwrite=overwrite)
    load = partial(load_study, fps=fps, tiers=convert_to_strings(tiers), jobs=jobs, progress=progress)
    examples = build_dataset(list(map(load, convert_to_paths(studies))), task)
    methods = cross_validate(examples, folds=folds, baselines=baselines, jobs=jobs, progress=progress)
    evaluation = RecognitionEvaluation(methods)
    for path in figure_paths:
        _save_figure(evaluation.plot(), path)
    return evaluation


def plot_convergence(
    X: ArrayLike, y: ArrayLike, alpha: float = 0.01, *, tol: float = TOLERANCE, max_iter: int = 10_000
) -> "Figure":
    """Fit `SparseGCRF` with each of its solvers, and plot their progress by iteration and by time.

    Args:
        X: `(rows, inputs)`.
        y: `(rows, outputs)`.
        alpha: The L1 penalty.
        tol: A solver stops when no entry of the smallest subgradient reaches this.
        max_iter: The most iterations of each solver.

    Returns:
        A Matplotlib figure.
    """
    from mienspot.plotting.recognition import plot_solver_histories

    crf = SparseGCRF(alpha, tol=tol, max_iter=max_iter)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the figure shows it
        histories = {solver: crf.set_params(solver=solver).fit(X, y).history_ for solver in SOLVERS}
    return plot_solver_histories(histories, tol)


def _list_figure_paths(directory: Path | None, *stems: str) -> list[Path]:
    if directory is None:
        return []
    check_output_directory(directory)
    return [directory / f"{stem}.png" for stem in stems]


def _save_figure(figure: "Figure", path: Path) -> None:
    from mienspot.plotting.figures import save_figure

    save_figure(figure, path)
