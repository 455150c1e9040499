"""A trained network as plain convolutions over time, which NumPy can run.

A graph layer `A X W` is one of them: on flattened regions its weight is a Kronecker product of W and A.
Batch normalisation is folded into the weights.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mienspot.core.arrays import Floats


@dataclass(frozen=True, slots=True, eq=False)
class Layer:
    """One convolution over time, with one or three taps."""

    weight: Floats  # (taps, outputs, inputs)
    bias: Floats
    dilation: int = 1
    residual: bool = False

    @property
    def radius(self) -> int:
        """The number of frames that it reads on each side."""
        return len(self.weight) // 2 * self.dilation


def run_layers(layers: Sequence[Layer], values: Floats) -> Floats:
    """Return logits for `(channels, frames)` `values`. ReLU follows all but the last layer; padding is 0."""
    for layer in layers:
        result = layer.weight[len(layer.weight) // 2] @ values
        if layer.radius:
            result[:, layer.radius :] += layer.weight[0] @ values[:, : -layer.radius]
            result[:, : -layer.radius] += layer.weight[2] @ values[:, layer.radius :]
        result += layer.bias[:, None]
        if layer is not layers[-1]:
            np.maximum(result, 0, out=result)
        if layer.residual:
            result += values
        values = result
    return values
