"""The options that `train`, `evaluate` and `recognize` share."""

from pathlib import Path
from typing import Annotated

import typer

from mienspot.spotting.recipes import Graph, Method

STUDY_ARGUMENT = typer.Argument(metavar="STUDY...", help="Directories, each with a labels.csv.")

Studies = Annotated[list[Path], STUDY_ARGUMENT]
ModelOutput = Annotated[Path, typer.Option("--output", "-o", metavar="MODEL.npz", help="The model to write.")]
HeldOutFolds = Annotated[
    int | None, typer.Option(min=2, metavar="N", help="Held-out groups of subjects.  [default: one each]")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
RecipeOption = Annotated[Method | None, typer.Option("--recipe", help="default, or paper for AUW-GCN.")]
Start = Annotated[
    str | None, typer.Option("--from", metavar="MODEL", help="Adapt this model: a shipped name or a file.")
]
GraphOption = Annotated[
    Graph | None, typer.Option("--graph", help="The adjacency of the regions.  [default: prior]")
]
GraphLayers = Annotated[
    int | None, typer.Option(min=1, max=4, metavar="N", help="Graph layers.  [default: 1]")
]
GraphWidth = Annotated[
    int | None, typer.Option(min=1, max=64, metavar="N", help="Features per region in each graph layer.")
]
Rounds = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Steps of the default recipe, or epochs of the paper's."),
]
Seed = Annotated[
    int, typer.Option(min=0, metavar="N", help="The same seed gives the same result on the same machine.")
]
Fps = Annotated[float | None, typer.Option(metavar="RATE", help="Frame rate of inputs without timestamps.")]
Tiers = Annotated[
    list[str] | None, typer.Option("--tier", metavar="NAME", help="An ELAN tier to read. Repeat it for more.")
]
Jobs = Annotated[int | None, typer.Option(min=1, metavar="N", help="Cores to use.  [default: all]")]
