"""The custom operators of the attention mesh.

A window is the `(3, 2)` map from a head's pixels, as rows `(x, y, 1)`, to the input image's pixels.
"""

import math

import numpy as np

from mienspot.core.arrays import Floats, Ints
from mienspot.core.jit import compile_kernel

_WINDOW_SIDE = 16
_WINDOW_SCALE = 1.5
_FEATURE_STRIDE = 4  # image pixels per feature-map pixel, and a head's output units per window pixel


@compile_kernel
def compute_window(vertices: Floats, indices: Ints, left_vertex: int, right_vertex: int) -> Floats:
    """Return the enlarged box of `vertices[indices]`, along the line `left_vertex`-`right_vertex`."""
    angle = math.atan2(
        vertices[right_vertex, 1] - vertices[left_vertex, 1],
        vertices[right_vertex, 0] - vertices[left_vertex, 0],
    )
    cosine, sine = math.cos(angle), math.sin(angle)
    window = np.zeros((3, 2))
    for axis, (axis_x, axis_y) in enumerate(((cosine, sine), (-sine, cosine))):
        low, high = 1e9, -1e9
        for index in indices:
            position = axis_x * vertices[index, 0] + axis_y * vertices[index, 1]
            low, high = min(low, position), max(high, position)
        extent = _WINDOW_SCALE * (high - low)
        window[axis, 0], window[axis, 1] = axis_x * extent / _WINDOW_SIDE, axis_y * extent / _WINDOW_SIDE
        window[2, 0] += axis_x * (low + high - extent) / 2
        window[2, 1] += axis_y * (low + high - extent) / 2
    return window


@compile_kernel
def sample_window(features: Floats, window: Floats) -> Floats:
    """Return `(16, 16, channels)` bilinear samples of `features` at `window`'s pixel centers, 0 outside."""
    height, width, channel_count = features.shape
    samples = np.zeros((_WINDOW_SIDE, _WINDOW_SIDE, channel_count), np.float32)
    for row in range(_WINDOW_SIDE):
        for column in range(_WINDOW_SIDE):
            x, y = _apply_window(window, column + 0.5, row + 0.5)
            x, y = x / _FEATURE_STRIDE - 0.5, y / _FEATURE_STRIDE - 0.5
            if 0 <= x < width - 1 and 0 <= y < height - 1:
                left, top = int(x), int(y)
                x_weight, y_weight = np.float32(x - left), np.float32(y - top)
                for channel in range(channel_count):
                    upper, lower = features[top, left, channel], features[top + 1, left, channel]
                    upper += x_weight * (features[top, left + 1, channel] - upper)
                    lower += x_weight * (features[top + 1, left + 1, channel] - lower)
                    samples[row, column, channel] = upper + y_weight * (lower - upper)
    return samples


@compile_kernel
def write_vertices(head_output: Floats, window: Floats, indices: Ints, vertices: Floats) -> None:
    """Map the `(n, 2)` `head_output` through `window`, into x and y of `vertices[indices]`."""
    for i in range(len(indices)):
        x, y = _apply_window(window, head_output[i, 0] / _FEATURE_STRIDE, head_output[i, 1] / _FEATURE_STRIDE)
        vertices[indices[i], 0], vertices[indices[i], 1] = x, y


@compile_kernel
def _apply_window(window: Floats, x: float, y: float) -> tuple[float, float]:
    return (
        x * window[0, 0] + y * window[1, 0] + window[2, 0],
        x * window[0, 1] + y * window[1, 1] + window[2, 1],
    )
