"""The default recipe: a deep residual stack behind the graph, trained on real and simulated events."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from mienspot.core.arrays import Floats
from mienspot.spotting.anchors import OUTPUTS
from mienspot.spotting.features import SCALE_FEATURES
from mienspot.spotting.recipes import Recipe
from mienspot.spotting.training.batches import STRIDE, BatchSampler
from mienspot.spotting.training.dataset import ConcatenatedDataset
from mienspot.spotting.training.muon import Muon
from mienspot.spotting.training.network import (
    ConvBlock,
    Network,
    Temporal,
    build_graph_stages,
    initialize_weight,
)

_CHANNELS = 64
_DILATIONS = (1, 2, 4, 8, 16, 1)
_DROPOUT, _DECAY = 0.25, 0.1
_MUON_RATE_FACTOR = 4  # times Adam's
_EVENT_WEIGHT = 2.0


def build_default_stages(recipe: Recipe, prior: Floats, random: np.random.Generator) -> list[ConvBlock]:
    """Return the untrained stages, with the adjacency matrix `prior`."""
    graph, width = build_graph_stages(recipe, prior, SCALE_FEATURES, random)
    # Residual branches start small, so that the stack starts near the identity.
    blocks = [
        Temporal(initialize_weight(random, _CHANNELS, _CHANNELS, 3, gain=0.5), dilation, residual=True)
        for dilation in _DILATIONS
    ]
    head = Temporal(initialize_weight(random, OUTPUTS, _CHANNELS, 1, gain=0.2))
    head.bias.data -= 4  # events are rare
    return [*graph, Temporal(initialize_weight(random, _CHANNELS, width, 1)), *blocks, head]


def train_default(
    stages: Sequence[ConvBlock],
    dataset: ConcatenatedDataset,
    steps: int,
    rate: float,
    random: np.random.Generator,
) -> Iterator[Network]:
    """Yield the network after each of `steps` steps. Muon trains the hidden weights, and Adam the rest."""
    network = Network(stages, STRIDE)
    batches = BatchSampler(dataset, steps, random)
    hidden = [stage.weight for stage in stages[-len(_DILATIONS) - 2 : -1]]
    muons = [
        Muon(list(same_shape), _DECAY, network.compute_dtype)
        for _, same_shape in groupby(hidden, lambda weight: weight.shape)
    ]
    other_parameters = [
        parameter for parameter in network.parameters() if all(parameter is not weight for weight in hidden)
    ]
    adam = torch.optim.Adam(other_parameters, fused=True)
    event_weight = torch.tensor(_EVENT_WEIGHT, device=network.device)
    for step in range(steps):
        batch = batches.draw_batch()
        targets, weights = (
            torch.from_numpy(array).to(network.device) for array in (batch.targets, batch.weights)
        )
        logits = network(
            network.convert_features(batch.features),
            network.draw_dropout_masks(len(targets), _DROPOUT, random),
        )
        network.zero_grad()
        torch.autograd.backward(
            binary_cross_entropy_with_logits(logits, targets, weights, pos_weight=event_weight)
        )
        current_rate = rate * min(10 * (step + 1) / steps, 0.5 + 0.5 * math.cos(math.pi * step / steps))
        adam.param_groups[0]["lr"] = current_rate
        adam.step()
        for muon in muons:
            muon.step(_MUON_RATE_FACTOR * current_rate)
        yield network
