"""AUW-GCN (Yin et al., ICME 2023). Where the paper is silent or differs, this follows the authors' code."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from mienspot.core.arrays import Floats, Ints
from mienspot.core.errors import MienspotError
from mienspot.spotting.boundaries import APEX, INSIDE, NEITHER, OFFSET, ONSET
from mienspot.spotting.features import compute_step_features
from mienspot.spotting.recipes import Recipe
from mienspot.spotting.training.dataset import ConcatenatedDataset
from mienspot.spotting.training.network import (
    ConvBlock,
    Network,
    Temporal,
    build_graph_stages,
    initialize_weight,
)

_WINDOW, _CONTEXT, _BATCH = 256, 7, 128
_WIDENING = (3, 1)  # by kind: frames on each side of a point label
_SMOOTHING = 0.16
# For onset, offset, neither, apex and inside; the weights by kind.
_ALPHAS = (0.45, 0.45, 0.1, 0.9, 0.8)
_WEIGHTS = ((0.1, 0.1, 0.1, 1.0, 1.0), (0.1, 0.1, 0.1, 1.8, 1.0))


def build_paper_stages(recipe: Recipe, prior: Floats, random: np.random.Generator) -> list[ConvBlock]:
    """Return the untrained stages, with the adjacency matrix `prior`."""
    graph, width = build_graph_stages(recipe, prior, 2, random)
    temporal = [
        Temporal(initialize_weight(random, 64, width, 1), norm=True),
        Temporal(initialize_weight(random, 64, 64, 3), norm=True),
        Temporal(initialize_weight(random, 64, 64, 3), dilation=2, norm=True),
        Temporal(initialize_weight(random, 10, 64, 3), dilation=2),
    ]
    return [*graph, *temporal]


def train_paper(
    stages: Sequence[ConvBlock],
    dataset: ConcatenatedDataset,
    epochs: int,
    rate: float,
    random: np.random.Generator,
) -> Iterator[Network]:
    """Yield the network after each of `epochs` epochs, starting at learning rate `rate`."""
    network = Network(stages)
    frames = _select_event_windows(dataset)
    labelled = frames[:, _CONTEXT:-_CONTEXT]
    inputs = network.convert_features(
        compute_step_features(dataset.path.transpose(1, 2, 0)).take(frames, axis=1, mode="clip")
    )
    targets = torch.from_numpy(_build_targets(dataset).take(labelled, axis=2, mode="clip")).permute(
        2, 0, 1, 3
    )
    known = torch.from_numpy(dataset.coded.take(labelled, mode="clip"))[:, None, None]
    targets, known = targets.to(network.device), known.to(network.device)
    groups = [
        {
            "params": [parameter for parameter in network.parameters() if parameter.ndim > 1],
            "weight_decay": 0.1,
        },
        {
            "params": [parameter for parameter in network.parameters() if parameter.ndim == 1],
            "weight_decay": 0.0,
        },
    ]
    optimiser = torch.optim.AdamW(groups, rate, fused=True)
    schedule = torch.optim.lr_scheduler.ExponentialLR(optimiser, 0.96)
    for _ in range(epochs):
        for rows in torch.split(torch.from_numpy(random.permutation(len(frames))), _BATCH):
            logits = network(inputs[rows])[..., _CONTEXT:-_CONTEXT].contiguous().unflatten(1, (2, 5))
            optimiser.zero_grad()
            torch.autograd.backward(
                (compute_focal_loss(logits, targets[rows]) * known[rows]).mean((0, 3)).sum()
            )
            optimiser.step()
        schedule.step()
        yield network


def compute_focal_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """Return the weighted focal loss, with γ = 1, of each entry of `(windows, kinds, 5, frames)`.

    Label smoothing takes a negative's loss to zero at a probability of 0.16.
    """
    alphas = logits.new_tensor(_ALPHAS)[:, None]
    log_classes = logits[:, :, :APEX].log_softmax(dim=2)
    smoothed_targets = logits.new_tensor((1, 1, 1 - _SMOOTHING))[:, None]
    classes = (
        -alphas[:APEX]
        * (smoothed_targets - log_classes.exp()).clamp(min=0)
        * targets[:, :, :APEX]
        * log_classes
    )
    binary, binary_targets = logits[:, :, APEX:], targets[:, :, APEX:]
    probability, log_probability = binary.sigmoid(), torch.nn.functional.logsigmoid(binary)
    positive = alphas[APEX:] * (1 - probability) * binary_targets * log_probability
    negative = (
        (1 - alphas[APEX:])
        * (probability - _SMOOTHING).abs()
        * (1 - binary_targets)
        * (log_probability - binary)
    )
    return torch.cat([classes, -positive - negative], dim=2) * logits.new_tensor(_WEIGHTS)[..., None]


def _select_event_windows(dataset: ConcatenatedDataset) -> Ints:
    """Return the frame indices of each window that holds an event, with their context."""
    frames = np.arange(0, len(dataset.path), _WINDOW)[:, None] + np.arange(-_CONTEXT, _WINDOW + _CONTEXT)
    has_event = dataset.event_mask.take(frames[:, _CONTEXT:-_CONTEXT], mode="clip").any(axis=1)
    if not has_event.any():
        raise MienspotError(
            "The paper's recipe learns from events alone, and there are none. Use the default recipe."
        )
    windows: Ints = frames[has_event]
    return windows


def _build_targets(dataset: ConcatenatedDataset) -> Floats:
    """Return `(kinds, 5, frames)` binary targets."""
    targets = np.zeros((2, 5, len(dataset.path)), np.float32)
    for onset, apex, offset, kind, _ in dataset.events.tolist():
        apex = apex if onset <= apex <= offset else (onset + offset) / 2
        targets[kind, INSIDE, round(onset) : round(offset) + 1] = 1
        for output, frame in ((ONSET, onset), (APEX, apex), (OFFSET, offset)):
            targets[kind, output, round(frame) - _WIDENING[kind] : round(frame) + _WIDENING[kind] + 1] = 1
    targets[:, ONSET] *= 1 - targets[:, OFFSET]
    targets[:, NEITHER] = 1 - targets[:, ONSET] - targets[:, OFFSET]
    return targets
