"""The two ways to train a spotter, and the settings that their ablations vary."""

from dataclasses import asdict, dataclass, replace
from typing import Literal, get_args

from mienspot.core.errors import UsageError

Method = Literal["default", "paper"]
Graph = Literal["prior", "published-prior", "learned", "none"]


@dataclass(frozen=True, slots=True)
class Recipe:
    """`method` picks the features, temporal layers, outputs and loss. The graph is common to both."""

    method: Method
    graph: Graph
    graph_layers: int
    graph_width: int
    rounds: int | None  # steps for `default`, epochs for `paper`; None: in proportion to the labels


RECIPES: dict[Method, Recipe] = {
    "default": Recipe("default", "prior", graph_layers=1, graph_width=8, rounds=1000),
    "paper": Recipe("paper", "prior", graph_layers=1, graph_width=16, rounds=100),
}


@dataclass(frozen=True, slots=True)
class Settings:
    """Overrides of a training recipe. None keeps the recipe's own value.

    Attributes:
        method: `default`, or `paper` for AUW-GCN.
        graph: The adjacency of the regions: `prior`, `published-prior`, `learned` or `none`.
        graph_layers: The number of graph layers.
        graph_width: Features per region in each graph layer.
        rounds: Training steps for `default`, or epochs for `paper`.
    """

    method: Method | None = None
    graph: Graph | None = None
    graph_layers: int | None = None
    graph_width: int | None = None
    rounds: int | None = None

    def build_recipe(self, start: Recipe | None = None) -> Recipe:
        """Return the recipe for a new model, or for adapting one that was trained by `start`."""
        chosen = {name: value for name, value in asdict(self).items() if value is not None}
        for name, value in chosen.items():
            options = get_args(Method if name == "method" else Graph)
            if name in ("method", "graph") and value not in options:
                raise UsageError(f"`{name}`={value!r}: choose one of {', '.join(options)}.")
            if name not in ("method", "graph") and value < 1:
                raise UsageError(f"`{name}`={value}: give 1 or more.")
        if start is None:
            return replace(RECIPES[self.method or "default"], **chosen)
        if replace(start, **chosen) != replace(start, rounds=self.rounds or start.rounds):
            raise UsageError("`start` keeps that model's recipe and graph. Only `rounds` can change.")
        return replace(start, rounds=self.rounds)
