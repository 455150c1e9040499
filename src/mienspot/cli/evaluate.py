"""`mienspot evaluate`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mienspot.cli import training_options as options
from mienspot.cli.batch_options import Overwrite
from mienspot.cli.console import print_note, print_table, show_progress
from mienspot.core.events import THRESHOLD
from mienspot.metrics.rules import Rule
from mienspot.spotting.recipes import Settings

if TYPE_CHECKING:
    from mienspot.evaluation.spotting import StudyResult
    from mienspot.metrics.counts import Counts


def run_evaluate(
    studies: options.Studies,
    recipe: options.RecipeOption = None,
    model: Annotated[
        str | None, typer.Option("--model", metavar="MODEL", help="Score this model, and train nothing.")
    ] = None,
    folds: options.HeldOutFolds = None,
    threshold: Annotated[
        float, typer.Option(metavar="T", help="The score from which a candidate is an event.")
    ] = THRESHOLD,
    as_json: options.AsJson = False,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="DIRECTORY", help="For the results.  [default: the cache]"),
    ] = None,
    plots: Annotated[
        list[str] | None,
        typer.Option(
            "--plot", metavar="RECORDING", help="Draw its probability curves and its model's graph."
        ),
    ] = None,
    rule: Annotated[
        Rule, typer.Option(help="Under megc2020, a prediction may hit several events.")
    ] = "one-to-one",
    paper_selection: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help="Also select on the test subject as the paper does, with N macro proposals a recording.",
        ),
    ] = None,
    start: options.Start = None,
    graph: options.GraphOption = None,
    graph_layers: options.GraphLayers = None,
    graph_width: options.GraphWidth = None,
    rounds: options.Rounds = None,
    seed: options.Seed = 0,
    fps: options.Fps = None,
    tiers: options.Tiers = None,
    jobs: options.Jobs = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run the folds on Dask.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Score spotted events on held-out subjects."""
    from mienspot.api.spotters import evaluate_spotter
    from mienspot.core.storage import get_cache_directory

    overwrite = overwrite or output is None
    output = output or get_cache_directory("last-evaluation")
    with show_progress("Evaluating") as progress:
        evaluation = evaluate_spotter(
            studies,
            Settings(recipe, graph, graph_layers, graph_width, rounds),
            model=model,
            start=start,
            folds=folds,
            seed=seed,
            rule=rule,
            paper_selection=paper_selection,
            output=output,
            plots=plots or (),
            fps=fps,
            tiers=tiers,
            jobs=jobs,
            scheduler=scheduler,
            threshold=threshold,
            overwrite=overwrite,
            progress=progress,
        )
    if as_json:
        print(json.dumps(evaluation.as_dict(), indent=2))
    else:
        for name, result in evaluation.studies.items():
            _print_study(name, result, evaluation.seen.get(name, 0))
    print_note(f"The predictions are in {output}.")


def _print_study(name: str, result: StudyResult, seen: int) -> None:
    from mienspot.evaluation.selection import STEPS
    from mienspot.evaluation.spotting import ROWS

    print(f"{name} (NOT A FAIR TEST: {seen} recordings were seen in training)" if seen else name)
    columns = ("tp", "fp", "fn", "precision", "recall", "f1")
    print_table(
        ("subject", *columns, "macro f1", "micro f1"),
        (
            (subject, *_format_counts(scores.overall), f"{scores.macro.f1:.3f}", f"{scores.micro.f1:.3f}")
            for subject, scores in result.subjects.items()
        ),
    )
    print()
    print_table(
        ("kind", *columns, "95% interval of f1"),
        (
            (row, *_format_counts(getattr(result.scores, row)), _format_interval(result.f1_interval(row)))
            for row in ROWS
        ),
    )
    print()
    if result.paper_selection:
        print_table(
            ("f1 by the paper's protocol, for comparison only", *ROWS),
            (
                (STEPS[step], *(f"{getattr(scores, row).f1:.3f}" for row in ROWS))
                for step, scores in result.paper_selection.items()
            ),
        )
        print()


def _format_counts(counts: Counts) -> tuple[object, ...]:
    return (
        counts.tp,
        counts.fp,
        counts.fn,
        *(f"{value:.3f}" for value in (counts.precision, counts.recall, counts.f1)),
    )


def _format_interval(interval: tuple[float, float] | None) -> str:
    return "-" if interval is None else f"{interval[0]:.3f} to {interval[1]:.3f}"
