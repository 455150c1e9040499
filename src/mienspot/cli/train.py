"""`mienspot train`."""

from pathlib import Path
from typing import Annotated

import typer

from mienspot.cli import training_options as options
from mienspot.cli.batch_options import Overwrite
from mienspot.cli.console import print_note, show_progress
from mienspot.spotting.recipes import Settings


def run_train(
    output: options.ModelOutput,
    studies: Annotated[list[Path] | None, options.STUDY_ARGUMENT] = None,
    recipe: options.RecipeOption = None,
    start: options.Start = None,
    simulated: Annotated[
        bool, typer.Option("--simulated", help="Learn from simulation alone, without a study.")
    ] = False,
    research_only: Annotated[
        bool, typer.Option("--research-only", help="Mark the model as made from research-only data.")
    ] = False,
    graph: options.GraphOption = None,
    graph_layers: options.GraphLayers = None,
    graph_width: options.GraphWidth = None,
    rounds: options.Rounds = None,
    seed: options.Seed = 0,
    fps: options.Fps = None,
    tiers: options.Tiers = None,
    jobs: options.Jobs = None,
    overwrite: Overwrite = False,
) -> None:
    """Train a spotter on labelled studies, or adapt one."""
    from mienspot.api.spotters import train_spotter

    with show_progress("Training") as progress:
        train_spotter(
            studies or [],
            output,
            Settings(recipe, graph, graph_layers, graph_width, rounds),
            start=start,
            simulated=simulated,
            research_only=research_only,
            seed=seed,
            fps=fps,
            tiers=tiers,
            jobs=jobs,
            overwrite=overwrite,
            progress=progress,
        )
    print_note(f"Wrote {output}. Use it with: mienspot spot VIDEO --model {output}")
