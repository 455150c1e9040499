"""Train a spotter by either recipe, from scratch or from an existing model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import torch

from mienspot.core.errors import MienspotError
from mienspot.core.progress import Progress, ignore_progress
from mienspot.spotting.detection.adaptation import adapt_detector
from mienspot.spotting.prior import build_prior_adjacency
from mienspot.spotting.recipes import Recipe
from mienspot.spotting.samples import TrainingRecord, TrainingSample, record_samples
from mienspot.spotting.spotter import Spotter
from mienspot.spotting.training.batches import STRIDE
from mienspot.spotting.training.dataset import concatenate_samples
from mienspot.spotting.training.default import build_default_stages, train_default
from mienspot.spotting.training.network import ConvBlock, Network, Temporal
from mienspot.spotting.training.paper import build_paper_stages, train_paper

_RATES = {"default": 0.005, "paper": 0.01}
_ADAPTING_RATE = 0.001


def train_spotter(
    samples: Sequence[TrainingSample],
    recipe: Recipe,
    *,
    seed: int = 0,
    start: Spotter | None = None,
    progress: Progress = ignore_progress,
) -> Spotter:
    """Return a spotter trained on `samples`, or adapted to them from `start`.

    Adaptation fine-tunes the network, then fits the detector's scorer and thresholds to its proposals.
    With no samples, the default recipe is trained on simulation alone.
    """
    rounds = recipe.rounds or _count_adaptation_rounds(samples, recipe)
    recipe, seen = replace(recipe, rounds=rounds), record_samples(samples)
    for done, network in enumerate(_run_rounds(samples, recipe, rounds, seed, start), 1):  # noqa: B007
        progress(done, rounds)
    if start is None:
        return _export_spotter(network, recipe, seen)
    seen = tuple(dict.fromkeys(start.seen + seen))
    adapted = replace(start, recipe=recipe, layers=network.export_layers(), seen=seen, name="")
    return adapt_detector(adapted, samples)


def train_checkpoints(samples: Sequence[TrainingSample], recipe: Recipe, seed: int) -> list[Spotter]:
    """Train from scratch as `train_spotter` does, and return the spotter after each step or epoch."""
    assert recipe.rounds
    seen = record_samples(samples)
    return [
        _export_spotter(network, recipe, seen)
        for network in _run_rounds(samples, recipe, recipe.rounds, seed, None)
    ]


def _export_spotter(network: Network, recipe: Recipe, seen: tuple[TrainingRecord, ...]) -> Spotter:
    return Spotter(recipe, network.export_layers(), network.export_adjacency(), seen)


def _count_adaptation_rounds(samples: Sequence[TrainingSample], recipe: Recipe) -> int:
    judged = sum(
        expression.status != "unreviewed" for sample in samples for expression in sample.coding.expressions
    )
    return 20 if recipe.method == "paper" else min(40 + 2 * judged, 600)


def _run_rounds(
    samples: Sequence[TrainingSample], recipe: Recipe, rounds: int, seed: int, start: Spotter | None
) -> Iterator[Network]:
    dataset, random, paper = (
        concatenate_samples(samples),
        np.random.default_rng(seed),
        recipe.method == "paper",
    )
    if samples and not dataset.coded.any():
        raise MienspotError(
            "Nothing in the studies is both observed and reviewed, so there is nothing to learn from. "
            "Accept or reject some candidates, or mark a span as coded."
        )
    if start is None:
        prior = build_prior_adjacency(dataset.action_units, published=recipe.graph == "published-prior")
        stages = (build_paper_stages if paper else build_default_stages)(recipe, prior, random)
    else:
        stages = _restore_stages(start)
    rate = _ADAPTING_RATE if start else _RATES[recipe.method]
    with _make_deterministic():
        yield from (train_paper if paper else train_default)(stages, dataset, rounds, rate, random)


def _restore_stages(start: Spotter) -> list[ConvBlock]:
    recipe = start.recipe
    stride = 1 if recipe.method == "paper" else STRIDE
    stages: list[ConvBlock] = [Temporal.restore(layer, stride) for layer in start.layers]
    # As a plain convolution, a graph layer would lose its structure if it went on learning.
    for stage in stages[: 0 if recipe.graph == "none" else recipe.graph_layers]:
        stage.requires_grad_(False)
    return stages


@contextmanager
def _make_deterministic() -> Iterator[None]:
    """Use one thread, since sums depend on the thread count and these networks gain little from more."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.backends.cudnn.flags(enabled=True, deterministic=True):
            yield
    finally:
        torch.set_num_threads(threads)
