"""The network of both recipes: graph layers over the regions, then convolutions over time.

Tensors are `(windows, frames, channels)`, which oneDNN runs fastest. Random numbers come from the caller's
generator: PyTorch's own is shared by all threads, and a Dask worker trains several folds at once.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from mienspot.core.arrays import Floats
from mienspot.core.regions import REGION_COUNT
from mienspot.spotting.layers import Layer
from mienspot.spotting.recipes import Recipe


def select_device() -> torch.device:
    """Return the GPU if there is one, or else the CPU."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def _select_dtype(device: torch.device) -> torch.dtype:
    """Return bfloat16 where `device` has it natively, which doubles the speed, or else float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def initialize_weight(
    random: np.random.Generator, outputs: int, *inputs: int, gain: float = 1.0
) -> nn.Parameter:
    """Return a random weight whose outputs have `gain` times the standard deviation of its inputs."""
    values = random.normal(0, gain / np.sqrt(np.prod(inputs)), (outputs, *inputs))
    return nn.Parameter(torch.from_numpy(values).float())


class ConvBlock(nn.Module):
    """A convolution, with optional batch normalisation. Subclasses say where its weights come from."""

    weight: nn.Parameter

    def __init__(self, norm_width: int = 0, dilation: int = 1, residual: bool = False) -> None:
        super().__init__()
        self.norm = nn.BatchNorm1d(norm_width) if norm_width else None
        self.dilation, self.residual = dilation, residual

    def get_kernel(self) -> tuple[Tensor, Tensor]:
        """Return the weight, `(outputs, inputs, taps)`, and the bias."""
        raise NotImplementedError

    def forward(self, values: Tensor) -> Tensor:
        weight, bias = (tensor.to(values.dtype) for tensor in self.get_kernel())
        if weight.shape[2] == 1:
            values = functional.linear(values, weight[..., 0], bias)
        else:
            image, padding = values[:, None].permute(0, 3, 1, 2), (0, self.dilation)
            image = functional.conv2d(image, weight[:, :, None], bias, 1, padding, (1, self.dilation))
            values = image.permute(0, 2, 3, 1).flatten(1, 2)
        if self.norm is None:
            return values
        # Regions share a graph layer's statistics.
        normalised: Tensor = self.norm(values.reshape(-1, self.norm.num_features))
        return normalised.view(values.shape)

    def export_layer(self, stride: int) -> Layer:
        """Return the NumPy layer that runs on every frame, after training on one frame in `stride`."""
        if self.norm is None:
            weight, bias = self.get_kernel()
        else:
            mean, variance, _ = self.norm.buffers()
            weight, bias = self._fold_normalisation(self.norm, mean, variance)
        arrays = (tensor.detach().cpu().numpy().copy() for tensor in (weight.permute(2, 0, 1), bias))
        return Layer(next(arrays), next(arrays), self.dilation * stride, self.residual)

    def _fold_normalisation(
        self, norm: nn.BatchNorm1d, mean: Tensor, variance: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return the kernel with the batch normalisation folded into it."""
        weight, bias = self.get_kernel()
        scale = norm.weight / (variance + norm.eps).sqrt()
        scale, shift = (
            tensor.repeat(len(bias) // len(scale)) for tensor in (scale, norm.bias - mean * scale)
        )
        return weight * scale[:, None, None], bias * scale + shift


class Temporal(ConvBlock):
    """A convolution over time."""

    def __init__(
        self, weight: nn.Parameter, dilation: int = 1, *, norm: bool = False, residual: bool = False
    ) -> None:
        super().__init__(len(weight) if norm else 0, dilation, residual)
        self.weight, self.bias = weight, nn.Parameter(torch.zeros(len(weight)))

    @classmethod
    def restore(cls, layer: Layer, stride: int) -> Temporal:
        """Return a trainable copy of `layer`, to run on one frame in `stride`."""
        weight = nn.Parameter(torch.tensor(layer.weight).permute(1, 2, 0).contiguous())
        stage = cls(weight, max(1, layer.dilation // stride), residual=layer.residual)
        stage.bias.data.copy_(torch.tensor(layer.bias))
        return stage

    def get_kernel(self) -> tuple[Tensor, Tensor]:
        return self.weight, self.bias


class GraphLayer(ConvBlock):
    """`A X W` over the regions. The default recipe adds `X W₀`, which keeps each region's own features."""

    adjacency: Tensor

    def __init__(self, adjacency: Tensor, weight: nn.Parameter) -> None:
        """`weight` is `(outputs, 1, inputs)` for W, which is then normalised, or has W₀ as a second part."""
        super().__init__(len(weight) if weight.shape[1] == 1 else 0)
        if isinstance(adjacency, nn.Parameter):
            self.adjacency = adjacency
        else:
            self.register_buffer("adjacency", adjacency)
        self.weight, self.bias = weight, nn.Parameter(torch.zeros(len(weight)))

    def get_kernel(self) -> tuple[Tensor, Tensor]:
        graphs = torch.stack([self.adjacency, torch.eye(REGION_COUNT, device=self.weight.device)])
        blocks = torch.einsum("gab,ogi->aobi", graphs[: self.weight.shape[1]], self.weight)
        weight = blocks.reshape(REGION_COUNT * len(self.weight), -1)
        return weight[..., None], self.bias.repeat(REGION_COUNT)

    def forward(self, values: Tensor) -> Tensor:
        """A first layer takes its batch statistics from its narrow input, which is exact and quicker."""
        if self.norm is None or values.requires_grad or not self.training:
            return super().forward(values)
        weight, rows = self.get_kernel()[0][..., 0], values.flatten(0, 1).float()
        means = (weight @ rows.mean(0)).view(REGION_COUNT, -1).mean(0)
        squares = (weight @ (rows.T @ rows / len(rows)) * weight).sum(1).view(REGION_COUNT, -1).mean(0)
        mean, variance = means + self.bias, squares - means**2
        for running, current in zip(self.norm.buffers(), (mean, variance), strict=False):
            running.lerp_(current.detach(), 0.1)
        weight, bias = self._fold_normalisation(self.norm, mean, variance)
        return functional.linear(values, weight[..., 0].to(values.dtype), bias.to(values.dtype))


def build_graph_stages(
    recipe: Recipe, prior: Floats, features: int, random: np.random.Generator
) -> tuple[list[ConvBlock], int]:
    """Return the graph layers of `recipe` for `features` inputs per region, and their output channels."""
    adjacency = torch.tensor(prior)
    if recipe.graph == "learned":
        adjacency = initialize_weight(random, REGION_COUNT, REGION_COUNT)
    widths = [features] + [recipe.graph_width] * (recipe.graph_layers if recipe.graph != "none" else 0)
    parts = 2 if recipe.method == "default" else 1
    stages: list[ConvBlock] = [
        GraphLayer(adjacency, initialize_weight(random, outputs, parts, inputs))
        for inputs, outputs in pairwise(widths)
    ]
    return stages, widths[-1] * REGION_COUNT


class Network(nn.Module):
    """The `stages` in sequence, on the selected device. It is trained on one frame in `stride`."""

    def __init__(self, stages: Sequence[ConvBlock], stride: int = 1) -> None:
        super().__init__()
        self.stages, self.stride = list(stages), stride
        self._registered = nn.ModuleList(stages)
        self.device = select_device()
        self.compute_dtype = _select_dtype(self.device)
        self.to(self.device)

    def convert_features(self, features: Floats) -> Tensor:
        """Return the input tensor for `(channels, windows, frames)` `features`."""
        values = torch.from_numpy(np.ascontiguousarray(features)).to(self.device, self.compute_dtype)
        return values.flatten(1).T.contiguous().view(*features.shape[1:], -1)

    def draw_dropout_masks(self, windows: int, rate: float, random: np.random.Generator) -> Sequence[Tensor]:
        """Return, for each hidden stage, a mask that drops a fraction `rate` of each window's channels."""
        widths = [
            len(stage.weight) * (REGION_COUNT if isinstance(stage, GraphLayer) else 1)
            for stage in self.stages[:-1]
        ]
        kept = (random.random((windows, 1, sum(widths))) >= rate) / (1 - rate)
        return torch.split(torch.from_numpy(kept).to(self.device, self.compute_dtype), widths, dim=2)

    def forward(self, values: Tensor, masks: Sequence[Tensor] = ()) -> Tensor:
        """Return `(windows, outputs, frames)` logits."""
        for index, stage in enumerate(self.stages[:-1]):
            result = stage(values).relu()
            if masks:
                result = result * masks[index]
            values = values + result if stage.residual else result
        logits: Tensor = self.stages[-1](values)
        return logits.transpose(1, 2).to(torch.float32, memory_format=torch.contiguous_format)

    def export_layers(self) -> tuple[Layer, ...]:
        return tuple(stage.export_layer(self.stride) for stage in self.stages)

    def export_adjacency(self) -> Floats:
        first = self.stages[0]
        graph = first.adjacency if isinstance(first, GraphLayer) else torch.eye(REGION_COUNT)
        return graph.detach().cpu().numpy().copy()
