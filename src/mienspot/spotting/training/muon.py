"""Muon: momentum whose update is made nearly orthogonal. PyTorch's takes one plain matrix at a time."""

from collections.abc import Sequence

import torch
from torch import Tensor

_MOMENTUM = 0.9
_QUINTIC = (3.4445, -4.775, 2.0315)  # repeated, it carries every singular value near 1


class Muon:
    """For weights of one shape, which are updated together."""

    def __init__(self, weights: Sequence[Tensor], decay: float, compute_dtype: torch.dtype) -> None:
        self._weights, self._decay, self._dtype = weights, decay, compute_dtype
        self._momentum = weights[0].new_zeros(len(weights), *weights[0].flatten(1).shape)

    def step(self, rate: float) -> None:
        """Update the weights from their gradients, with learning rate `rate`."""
        gradients = torch.stack(
            [weight.grad.flatten(1) for weight in self._weights if weight.grad is not None]
        )
        updates = gradients.lerp_(self._momentum.lerp_(gradients, 1 - _MOMENTUM), _MOMENTUM)
        updates = torch.nn.functional.normalize(updates.flatten(1)).view_as(updates).to(self._dtype)
        linear, cubic, quintic = _QUINTIC
        for _ in range(4):
            gram = updates @ updates.mT
            updates = updates.baddbmm(
                gram.baddbmm(gram, gram, beta=cubic, alpha=quintic), updates, beta=linear
            )
        for weight, update in zip(self._weights, updates.float(), strict=True):
            weight.data.mul_(1 - rate * self._decay).sub_(update.view_as(weight), alpha=rate)
