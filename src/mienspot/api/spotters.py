"""Train and evaluate spotters on labelled studies."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mienspot.api.study_inputs import list_study_files
from mienspot.core.arguments import Location, convert_to_path, convert_to_paths, convert_to_strings
from mienspot.core.errors import UsageError
from mienspot.core.events import THRESHOLD, Coding
from mienspot.core.extras import require_extra
from mienspot.core.messages import format_names
from mienspot.core.outputs import check_output_directory, check_outputs
from mienspot.core.progress import Progress, ignore_progress
from mienspot.core.storage import write_text
from mienspot.evaluation.folds import FoldConfig, TrainedFold, split_by_subject, train_folds
from mienspot.evaluation.spotting import Prediction, StudyResult, score_folds, warn_if_seen
from mienspot.io.events import write_codings
from mienspot.io.input_types import get_recording_name
from mienspot.metrics.rules import Rule
from mienspot.pipeline.spotting import SpotSettings
from mienspot.pipeline.studies import load_study
from mienspot.spotting.recipes import Settings
from mienspot.spotting.samples import TrainingSample, collect_training_samples
from mienspot.spotting.spotter import Spotter, load_spotter, resolve_spotter_path, save_spotter

_DEFAULT_SETTINGS = Settings()


@dataclass(frozen=True, slots=True, eq=False)
class SpottingEvaluation:
    """The result of `evaluate_spotter`.

    Attributes:
        studies: Each study's result, by the name of its directory.
        seen: For each study, how many of its recordings the given model had been trained on.
    """

    studies: Mapping[str, StudyResult]
    seen: Mapping[str, int]

    def as_dict(self) -> dict[str, Any]:
        """Return the figures of every study, as `scores.json` holds them."""
        figures = {name: result.as_dict() for name, result in self.studies.items()}
        for name, count in self.seen.items():
            figures[name]["overall"]["recordings_seen_in_training"] = count
        return figures

    def save(self, folder: Location, plots: str | Sequence[str] = (), *, overwrite: bool = False) -> None:
        """Write `scores.json` and each study's predictions.

        Args:
            folder: The output directory.
            plots: The recordings whose probability curves and adjacency matrix are drawn too.
            overwrite: Whether to replace files that were edited, or not written by mienspot.
        """
        directory, plots = convert_to_path(folder), convert_to_strings(plots)
        plotted = [
            prediction
            for result in self.studies.values()
            for prediction in result.predictions
            if prediction.coding.recording in plots
        ]
        samples = [prediction.sample for prediction in plotted]
        _check_result_paths(directory, self.studies, samples, overwrite=overwrite)
        scores_path, *table_paths = _list_table_paths(directory, self.studies)
        write_text(scores_path, json.dumps(self.as_dict(), indent=2) + "\n")
        for path, result in zip(table_paths, self.studies.values(), strict=True):
            write_codings(path, [prediction.coding for prediction in result.predictions])
        for prediction in plotted:
            _save_figures(directory, prediction)


def train_spotter(
    studies: Location | Sequence[Location],
    output: Location,
    settings: Settings = _DEFAULT_SETTINGS,
    *,
    start: Location | None = None,
    simulated: bool = False,
    research_only: bool = False,
    seed: int = 0,
    fps: float | None = None,
    tiers: str | Sequence[str] | None = None,
    jobs: int | None = None,
    overwrite: bool = False,
    progress: Progress = ignore_progress,
) -> Spotter:
    """Train a spotter on the events of labelled studies, or adapt one to them.

    Args:
        studies: Directories, each with a `labels.csv`.
        output: The model file to write.
        settings: The recipe and its graph. With `start`, only `rounds` may be set.
        start: A shipped model's name or a model file to adapt. Its network is fine-tuned, and where the
            studies are videos, the event detector's scorer and AU thresholds are fitted too.
        simulated: Whether to train on simulation alone. `studies` must then be empty.
        research_only: Whether to mark the model as made from research-only data. It inherits the mark
            of `start`.
        seed: The same seed gives the same model on the same machine.
        fps: The frame rate of recordings that have no timestamps.
        tiers: The ELAN tiers to read.
        jobs: How many cores extract the videos. By default, all.
        overwrite: Whether to replace an `output` that mienspot did not write.
        progress: Receives the completed and the total amount of work.

    Returns:
        The model, as saved at `output`.
    """
    require_extra("train")
    from mienspot.spotting.training import trainer

    directories, tiers = convert_to_paths(studies), convert_to_strings(tiers)
    output, start = convert_to_path(output), convert_to_path(start)
    if simulated == bool(directories) or (simulated and (start or settings.method == "paper")):
        raise UsageError("Give one or more studies, or `simulated=True` alone to train on simulation.")
    initial = None if start is None else load_spotter(start)
    recipe = settings.build_recipe(initial.recipe if initial else None)
    inputs = [start and resolve_spotter_path(start), *list_study_files(directories, tiers)]
    check_outputs([output], inputs, overwrite=overwrite)
    samples = _load_samples(directories, fps, tiers, jobs, progress)
    spotter = trainer.train_spotter(samples, recipe, seed=seed, start=initial, progress=progress)
    spotter = replace(spotter, research_only=research_only or spotter.research_only, name=output.name)
    save_spotter(output, spotter)
    return spotter


def evaluate_spotter(
    studies: Location | Sequence[Location],
    settings: Settings = _DEFAULT_SETTINGS,
    *,
    model: Location | None = None,
    start: Location | None = None,
    folds: int | None = None,
    seed: int = 0,
    rule: Rule = "one-to-one",
    paper_selection: int | None = None,
    output: Location | None = None,
    plots: str | Sequence[str] = (),
    fps: float | None = None,
    tiers: str | Sequence[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    threshold: float = THRESHOLD,
    overwrite: bool = False,
    progress: Progress = ignore_progress,
) -> SpottingEvaluation:
    """Score the events that `spot` would report for held-out subjects.

    Args:
        studies: Directories, each with a `labels.csv`. They are trained on together and scored separately.
        settings: The recipe to train in each fold.
        model: A shipped model's name or a model file to score as it is, without training.
        start: A model to adapt in each fold, as `train_spotter` does.
        folds: The number of groups of subjects. By default, each subject is one.
        seed: Decides the folds and the training.
        rule: How hits are counted: `one-to-one` or `megc2020`.
        paper_selection: If given, also report the protocol of AUW-GCN's authors, with this many macro
            proposals for each recording.
        output: A directory for `SpottingEvaluation.save`.
        plots: The recordings to draw in `output`.
        fps: The frame rate of recordings that have no timestamps.
        tiers: The ELAN tiers to read.
        jobs: How many cores to use. By default, all.
        scheduler: The address of a Dask scheduler that trains the folds.
        threshold: The score, between 0 and 1, from which a candidate is an event.
        overwrite: Whether to replace files in `output` that were edited, or not written by mienspot.
        progress: Receives the completed and the total amount of work.

    Returns:
        Each study's scores and predictions.
    """
    directories, output = convert_to_paths(studies), convert_to_path(output)
    plots, tiers = convert_to_strings(plots), convert_to_strings(tiers)
    threshold = SpotSettings(threshold=threshold).threshold  # validates it
    if model is not None and (
        settings != _DEFAULT_SETTINGS or start or folds or paper_selection or scheduler
    ):
        raise UsageError("`model` scores a finished model, so it takes no options for training or folds.")
    given = load_spotter(path) if (path := convert_to_path(model or start)) else None
    config = None
    if model is None:
        require_extra("train")
        config = FoldConfig(
            settings.build_recipe(given.recipe if given else None), seed, given, paper_selection
        )
        if paper_selection and (config.recipe.method != "paper" or given):
            raise UsageError("`paper_selection` needs the recipe 'paper', trained from scratch.")
    if output is not None:
        _check_result_paths(output, map(get_recording_name, directories), (), overwrite=overwrite)
    samples = _load_samples(directories, fps, tiers, jobs, progress)
    if unknown := set(plots) - {sample.coding.recording for sample in samples}:
        raise UsageError(
            f"`plots`={format_names(sorted(unknown))}: no such recording. Name one from labels.csv."
        )
    if output is not None:
        plotted = [sample for sample in samples if sample.coding.recording in plots]
        _check_result_paths(output, (), plotted, overwrite=overwrite)
    seen = warn_if_seen(given, samples) if given else {}
    if config is not None:
        trained = train_folds(
            split_by_subject(samples, config, folds), jobs=jobs, scheduler=scheduler, progress=progress
        )
    elif given is not None:
        trained = [TrainedFold(tuple(samples), given)]
    evaluation = SpottingEvaluation(score_folds(trained, rule, threshold), seen)
    if output is not None:
        evaluation.save(output, plots, overwrite=overwrite)
    return evaluation


def _load_samples(
    directories: Sequence[Path],
    fps: float | None,
    tiers: Sequence[str] | None,
    jobs: int | None,
    progress: Progress,
) -> list[TrainingSample]:
    if repeated := [
        name for name, count in Counter(map(get_recording_name, directories)).items() if count > 1
    ]:
        raise UsageError(f"Two studies are named {repeated[0]!r}. Give each once, or rename a directory.")
    return collect_training_samples(
        load_study(directory, fps=fps, tiers=tiers, jobs=jobs, progress=progress) for directory in directories
    )


def _list_table_paths(directory: Path, study_names: Iterable[str]) -> list[Path]:
    tables = (directory / f"{name}.predictions.csv" for name in dict.fromkeys(study_names))
    return [directory / "scores.json", *tables]


def _list_figure_paths(directory: Path, study_name: str, coding: Coding) -> list[Path]:
    stem = coding.recording + (f".face{coding.face}" if coding.face else "")
    return [directory / study_name / f"{stem}.{title}.png" for title in ("curves", "adjacency")]


def _check_result_paths(
    directory: Path, study_names: Iterable[str], plotted: Iterable[TrainingSample], *, overwrite: bool
) -> None:
    check_output_directory(directory)
    figures = (
        path for sample in plotted for path in _list_figure_paths(directory, sample.study, sample.coding)
    )
    check_outputs([*_list_table_paths(directory, study_names), *figures], overwrite=overwrite)


def _save_figures(directory: Path, prediction: Prediction) -> None:
    from mienspot.plotting.figures import save_figure
    from mienspot.plotting.spotting import plot_adjacency, plot_spotter_curves

    spotter, sample = prediction.spotter, prediction.sample
    figures = (
        plot_spotter_curves(spotter, sample.motion, sample.coding, prediction.coding),
        plot_adjacency(spotter),
    )
    for path, figure in zip(_list_figure_paths(directory, sample.study, sample.coding), figures, strict=True):
        save_figure(figure, path)
