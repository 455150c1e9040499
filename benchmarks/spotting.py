"""The spotters' accuracy on CAS(ME)² and SAMM Long Videos, as Markdown tables. Finished folds are reused."""

import argparse
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from mienspot.core.errors import MienspotWarning
from mienspot.core.events import THRESHOLD
from mienspot.core.facs import parse_action_units
from mienspot.core.intervals import merge_spans
from mienspot.core.recording import MODEL_FPS
from mienspot.evaluation.folds import Fold, FoldConfig, TrainedFold, split_by_subject, train_folds
from mienspot.evaluation.selection import STEPS, compute_selection_scores, count_epochs
from mienspot.evaluation.spotting import ROWS, StudyResult, score_folds
from mienspot.metrics.counts import Scores
from mienspot.metrics.matching import count_matches, match_events
from mienspot.pipeline.studies import load_study
from mienspot.spotting.recipes import RECIPES, Settings
from mienspot.spotting.samples import TrainingSample, collect_training_samples
from mienspot.spotting.spotter import Spotter, load_spotter

STUDIES = ("casme2", "samm")
MAX_MACRO_COUNTS = {"casme2": 5, "samm": 6}  # proposals a recording, in the authors' code
PUBLISHED = {"casme2": ".4235 / .1538 / .3834", "samm": ".4293 / .1984 / .3728"}
ABLATIONS = (
    ("no graph", Settings("paper", "none"), ".3174"),
    ("learned adjacency", Settings("paper", "learned"), ".3318"),
    ("prior, the authors' map", Settings("paper", "published-prior"), ".3653"),
    ("prior, anatomical map", Settings("paper"), "-"),
    ("the authors' map, 1×32", Settings("paper", "published-prior", 1, 32), ".1257"),
    ("the authors' map, 2×16", Settings("paper", "published-prior", 2, 16), ".3360"),
    ("the authors' map, 2×32", Settings("paper", "published-prior", 2, 32), ".0956"),
)
DEFAULT = RECIPES["default"]
FOLDS = 5
UNSEEN_UNITS = {5, 7, 31, *range(41, 47), *range(61, 70)}
WATCH_MARGIN_S = 0.5  # a reviewer sees a little before and after each candidate

Rows = Iterator[Sequence[str]]


@cache
def load_samples(*names: str) -> tuple[TrainingSample, ...]:
    with warnings.catch_warnings(action="ignore", category=MienspotWarning):
        return tuple(collect_training_samples(load_study(options.data / "studies" / name) for name in names))


def cross_validate(names: Sequence[str], config: FoldConfig, folds: int | None) -> dict[str, StudyResult]:
    return score_folds(train_folds(split_by_subject(load_samples(*names), config, folds), jobs=options.jobs))


def train_on(training: Sequence[TrainingSample], config: FoldConfig) -> Spotter:
    return train_folds([Fold(config, tuple(training), ())])[0].spotter


def score_study(spotter: Spotter, name: str, without: Sequence[TrainingSample] = ()) -> StudyResult:
    return score_folds(
        [TrainedFold(tuple(sample for sample in load_samples(name) if sample not in without), spotter)]
    )[name]


def format_f1s(*runs: Scores) -> str:
    """Macro, micro and overall, as means over the runs."""
    means = (np.mean([getattr(scores, row).f1 for scores in runs]) for row in ROWS)
    return " / ".join(f"{mean:.3f}".lstrip("0") for mean in means)


def format_with_interval(result: StudyResult) -> str:
    low, high = (f"{end:.2f}".lstrip("0") for end in result.f1_interval("overall"))
    return f"{format_f1s(result.scores)} ({low}–{high})"


def tabulate_paper() -> Rows:
    """The paper's recipe, on each study alone, leaving one subject out."""
    results = [
        cross_validate([name], FoldConfig(RECIPES["paper"], max_macro_count=MAX_MACRO_COUNTS[name]), None)[
            name
        ]
        for name in STUDIES
    ]
    yield "Protocol", *STUDIES
    yield (
        "last epoch, every proposal with an apex of 0.4",
        *(format_f1s(_score_all_candidates(result)) for result in results),
    )
    yield "last epoch, as `spot` runs it", *map(format_with_interval, results)
    for step, title in STEPS.items():
        yield title, *(format_f1s(result.paper_selection[step]) for result in results)
    yield "published", *PUBLISHED.values()


def tabulate_paper_gap() -> Rows:
    """The paper's recipe with the authors' map and their features as they are, leaving one subject out."""
    recipe, results = Settings("paper", "published-prior").build_recipe(), []
    for name in STUDIES:
        config = FoldConfig(recipe, max_macro_count=MAX_MACRO_COUNTS[name])
        folds = split_by_subject([_rescale_to_model_fps(sample) for sample in load_samples(name)], config)
        results.append(score_folds(train_folds(folds, jobs=options.jobs))[name])
    yield "Protocol", *STUDIES
    for step, title in STEPS.items():
        yield title, *(format_f1s(result.paper_selection[step]) for result in results)


def _rescale_to_model_fps(sample: TrainingSample) -> TrainingSample:
    """Return `sample` with its times scaled to `MODEL_FPS`, so that nothing is resampled."""
    scale = sample.coding.fps / MODEL_FPS
    events = tuple(
        replace(
            event,
            onset_s=event.onset_s * scale,
            offset_s=event.offset_s * scale,
            apex_s=event.apex_s and event.apex_s * scale,
        )
        for event in sample.coding.expressions
    )
    motion = replace(sample.motion, times=sample.motion.times * scale)
    return replace(sample, motion=motion, face=None, coding=replace(sample.coding, expressions=events))


def _score_all_candidates(result: StudyResult) -> Scores:
    counts = (
        count_matches(prediction.coding.expressions, prediction.sample.coding.events)
        for prediction in result.predictions
    )
    return sum(counts, Scores())


def tabulate_ablations() -> Rows:
    """The paper's ablations, on casme2, at the last epoch."""
    yield "Graph", "As `spot` runs it", "With the authors' filters and cap", "Published overall"
    for title, settings, published in ABLATIONS:
        folds = train_folds(
            split_by_subject(load_samples("casme2"), FoldConfig(settings.build_recipe()), options.folds),
            jobs=options.jobs,
        )
        counts = [
            (fold.held_out, count_epochs([fold.spotter], fold.held_out, MAX_MACRO_COUNTS["casme2"]))
            for fold in folds
        ]
        capped = compute_selection_scores(counts, "casme2")["capped"]
        yield title, format_f1s(score_folds(folds)["casme2"].scores), format_f1s(capped), published


def tabulate_default() -> Rows:
    """The default recipe, on both studies together, leaving one subject out."""
    yield "Study", "Kind", "Hits", "False alarms", "Misses", "Precision", "Recall", "F1", "95% interval"
    for name, result in cross_validate(STUDIES, FoldConfig(DEFAULT), None).items():
        for row in ROWS:
            cells = (
                f"{value:.3f}".lstrip("0") if isinstance(value, float) else str(value)
                for value in getattr(result.scores, row).as_dict().values()
            )
            yield name, row, *cells, "–".join(f"{end:.2f}".lstrip("0") for end in result.f1_interval(row))


def tabulate_grouped() -> Rows:
    """The default recipe on both studies together, in five folds."""
    yield "Seed", *STUDIES
    seeds = [cross_validate(STUDIES, FoldConfig(DEFAULT, seed), FOLDS) for seed in range(3)]
    yield "mean of three", *(format_f1s(*(run[name].scores for run in seeds)) for name in STUDIES)
    for seed, run in enumerate(seeds):
        yield str(seed), *(format_with_interval(run[name]) for name in STUDIES)


def tabulate_sources() -> Rows:
    """The default recipe by what it learns from."""
    yield "Trained on", *STUDIES
    alone = (cross_validate([name], FoldConfig(DEFAULT), FOLDS)[name] for name in STUDIES)
    yield "the same study alone, five folds", *map(format_with_interval, alone)
    across = (
        score_study(train_on(load_samples(other), FoldConfig(DEFAULT)), name)
        for name, other in (STUDIES, STUDIES[::-1])
    )
    yield "the other study alone", *map(format_with_interval, across)
    yield (
        "simulation alone (`--model simulated`)",
        *(format_with_interval(score_study(load_spotter("simulated"), name)) for name in STUDIES),
    )


def tabulate_unseen() -> Rows:
    """How much of each study is coded only as eyelid, gaze or jaw-clenching, where there is no region."""
    yield "Study", "Events", "Outside the regions", "Their recall", "Recall of the rest"
    for name, result in cross_validate(STUDIES, FoldConfig(DEFAULT), FOLDS).items():
        outcomes = []
        for prediction in result.predictions:
            hit = [
                true for _, true in match_events(prediction.coding.events, prediction.sample.coding.events)
            ]
            for event in prediction.sample.coding.events:
                units = parse_action_units(event.action_units).present
                outcomes.append((bool(units) and units <= UNSEEN_UNITS, event in hit))
        outside, found = np.transpose(outcomes)
        yield (
            name,
            str(len(found)),
            str(outside.sum()),
            f"{found[outside].mean():.0%}",
            f"{found[~outside].mean():.0%}",
        )


def tabulate_graph() -> Rows:
    """The default recipe with and without the graph, in five folds."""
    yield "Graph", *STUDIES
    for kind in ("prior", "none"):
        run = cross_validate(STUDIES, FoldConfig(replace(DEFAULT, graph=kind)), FOLDS)
        yield kind, *(format_f1s(run[name].scores) for name in STUDIES)


def tabulate_adaptation() -> Rows:
    """A model of casme2, adapted to five subjects of samm and scored on the other 25."""
    start = train_on(load_samples("casme2"), FoldConfig(DEFAULT))
    runs = []
    yield "Five subjects", "Their events", "Before", "After"
    for number, fold in enumerate(split_by_subject(load_samples("samm"), FoldConfig(DEFAULT), 6), 1):
        adapted = train_on(fold.held_out, FoldConfig(Settings().build_recipe(start.recipe), start=start))
        runs.append(
            [score_study(spotter, "samm", without=fold.held_out).scores for spotter in (start, adapted)]
        )
        yield (
            f"group {number}",
            str(sum(len(sample.coding.events) for sample in fold.held_out)),
            *map(format_f1s, runs[-1]),
        )
    yield "mean", "", *(format_f1s(*column) for column in zip(*runs, strict=True))


def tabulate_watching() -> Rows:
    """True events found against video watched, as the threshold falls. Five folds, seed 0."""
    results = cross_validate(STUDIES, FoldConfig(DEFAULT), FOLDS)
    yield "Study", "Threshold", "Candidates a minute", "Video watched", "Events in view", "Events hit", "F1"
    for name, result in results.items():
        for threshold in (0.7, 0.6, THRESHOLD, 0.4, 0.25, 0.15):
            totals = np.sum(
                [
                    _count_watched(prediction.sample, prediction.coding.expressions, threshold)
                    for prediction in result.predictions
                ],
                axis=0,
            )
            candidates, watched_s, duration_s, in_view, hits, events = totals
            fractions = (
                f"{share:.0%}" for share in (watched_s / duration_s, in_view / events, hits / events)
            )
            yield (
                name,
                str(threshold),
                f"{60 * candidates / duration_s:.1f}",
                *fractions,
                f"{2 * hits / (candidates + events):.3f}".lstrip("0"),
            )


def _count_watched(sample: TrainingSample, candidates: Sequence, threshold: float) -> tuple[float, ...]:
    """An event is in view where at least half of it lies in what is watched."""
    shown = [candidate for candidate in candidates if candidate.score >= threshold]
    duration_s, true = sample.motion.times[-1], sample.coding.events
    spans = merge_spans(
        (max(0, candidate.onset_s - WATCH_MARGIN_S), min(duration_s, candidate.offset_s + WATCH_MARGIN_S))
        for candidate in shown
    )
    in_view = sum(
        sum(max(0, min(end, event.offset_s) - max(start, event.onset_s)) for start, end in spans)
        >= event.duration_s / 2
        for event in true
    )
    watched_s = sum(end - start for start, end in spans)
    return len(shown), watched_s, duration_s, in_view, count_matches(shown, true).overall.tp, len(true)


TABLES = {
    name.removeprefix("tabulate_"): function
    for name, function in globals().items()
    if name.startswith("tabulate_")
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=TABLES)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--folds", type=int, default=FOLDS, help="for the ablations")
    options = parser.parse_args()
    for line, cells in enumerate(TABLES[options.table]()):
        print(f"| {' | '.join(cells)} |", flush=True)
        if line == 0:
            print("|---" * len(cells) + "|")
