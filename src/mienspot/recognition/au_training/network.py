"""An ensemble of small networks from a region's features to its AUs, trained with PyTorch."""

import numpy as np
import torch
from torch.nn import functional

from mienspot.core.arrays import Floats, Ints

MEMBER_COUNT = 4
NEGATIVE_SLOPE = 0.1  # of the output: an action's opposite is little different from its absence

_MEMBER_WIDTH = 64
_BATCH_SIZE = 256
_LEARNING_RATE = 4e-3
_WEIGHT_DECAY = 0.05
_DROPOUT = 0.15
_INPUT_NOISE = 0.3
_IDENTITY_NOISE = 0.5  # times the difference of a random subject's neutral face from the mean
_NOISE_ROWS = 8192  # drawn once, because drawing noise costs as much as a training step


class Ensemble(torch.nn.Module):
    """`MEMBER_COUNT` networks with one hidden layer, which share no parameter."""

    def __init__(self, input_count: int, output_count: int) -> None:
        super().__init__()
        self.hidden = torch.nn.Linear(input_count, MEMBER_COUNT * _MEMBER_WIDTH)
        self.output_weights = torch.nn.Parameter(
            0.05 * torch.randn(MEMBER_COUNT, _MEMBER_WIDTH, output_count)
        )
        self.output_biases = torch.nn.Parameter(torch.zeros(MEMBER_COUNT, 1, output_count))

    def forward(self, inputs: torch.Tensor, dropout_mask: torch.Tensor | float = 1.0) -> torch.Tensor:
        """Return each member's `(members, samples, outputs)` intensities."""
        hidden = (self.hidden(inputs).relu() * dropout_mask).unflatten(1, (MEMBER_COUNT, -1)).transpose(0, 1)
        return functional.leaky_relu(self.output_biases.baddbmm(hidden, self.output_weights), NEGATIVE_SLOPE)

    def predict_members(self, inputs: Floats) -> Floats:
        """Return `forward` of an array, as an array."""
        return np.asarray(self(torch.from_numpy(inputs)).detach().numpy())

    def export_layers(self) -> list[tuple[Floats, Floats]]:
        """Return the layers of one ReLU network that averages the members before the output's slope."""
        weights = (
            self.output_weights.detach().numpy().reshape(MEMBER_COUNT * _MEMBER_WIDTH, -1) / MEMBER_COUNT
        )
        biases = self.output_biases.detach().numpy().mean(axis=(0, 1))
        identity = np.eye(len(biases), dtype=np.float32)
        return [
            (self.hidden.weight.detach().numpy().T, self.hidden.bias.detach().numpy()),
            (np.hstack([weights, -weights]), np.concatenate([biases, -biases])),
            (np.vstack([identity, -NEGATIVE_SLOPE * identity]), np.zeros_like(biases)),
        ]


def train_ensemble(
    inputs: Floats,
    targets: Floats,
    sample_weights: Floats,
    held_out_members: Ints,
    neutral_inputs: Floats,
    step_count: int,
) -> Ensemble:
    """Fit the members by a Huber loss that gives more weight to the presence of a rare AU.

    Args:
        inputs: `(samples, components)` float32.
        targets: `(samples, outputs)` float32 intensities.
        sample_weights: How often each sample is drawn, relatively.
        held_out_members: For each sample, the member that does not learn from it.
        neutral_inputs: `(subjects, components)`, each subject's neutral face.
        step_count: The number of optimizer steps.
    """
    torch.manual_seed(0)
    ensemble = Ensemble(inputs.shape[1], targets.shape[1])
    optimizer = torch.optim.AdamW(ensemble.parameters(), weight_decay=_WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, _LEARNING_RATE, step_count, cycle_momentum=False
    )
    presence_weights = np.sqrt(0.2 / np.maximum((targets >= 1).mean(axis=0), 0.005), dtype=np.float32)
    loss_weights = torch.from_numpy(1 + presence_weights * np.minimum(targets, 1))
    is_trained = torch.from_numpy(held_out_members != np.arange(MEMBER_COUNT)[:, None])[..., None].float()
    identities = torch.from_numpy(neutral_inputs - neutral_inputs.mean(axis=0))
    noise = _INPUT_NOISE * torch.randn(_NOISE_ROWS, inputs.shape[1])
    noise += (
        _IDENTITY_NOISE
        * torch.randn(_NOISE_ROWS, 1)
        * identities[torch.randint(len(identities), (_NOISE_ROWS,))]
    )
    dropout_masks = functional.dropout(torch.ones(_NOISE_ROWS, ensemble.hidden.out_features), _DROPOUT)
    batches = torch.multinomial(torch.from_numpy(sample_weights), step_count * _BATCH_SIZE, replacement=True)
    input_tensor, target_tensor = torch.from_numpy(inputs), torch.from_numpy(targets)
    for rows in batches.view(step_count, _BATCH_SIZE):
        start = int(torch.randint(_NOISE_ROWS - _BATCH_SIZE, ()))
        window = slice(start, start + _BATCH_SIZE)
        outputs = ensemble(input_tensor[rows] + noise[window], dropout_masks[window])
        losses = functional.huber_loss(outputs, target_tensor[rows].expand_as(outputs), reduction="none")
        optimizer.zero_grad()
        torch.autograd.backward((losses * loss_weights[rows] * is_trained[:, rows]).mean())
        optimizer.step()
        schedule.step()
    return ensemble
