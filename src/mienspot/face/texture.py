"""Histograms of edges and lines over warped patches of a gray image, as numba kernels."""

import numpy as np

from mienspot.core.arrays import Floats, Pixels
from mienspot.core.jit import compile_kernel

PATCH_MARGIN = 2  # pixels that the filters need around the cells
CELL_SIDE = 7
CELL_ROWS, CELL_COLUMNS = 8, 6
PATCH_HEIGHT, PATCH_WIDTH = (count * CELL_SIDE + 2 * PATCH_MARGIN for count in (CELL_ROWS, CELL_COLUMNS))
GRID_SHAPE = (14, 11)  # rows and columns of the nodes of a patch's warp, which include its corners
CHANNEL_COUNT = 13  # 8 signed directions of edges, 4 directions of dark lines, and brightness
TEXTURE_FEATURE_COUNT = CHANNEL_COUNT * CELL_ROWS * CELL_COLUMNS

_LOG_GRAY = np.log(np.arange(256, dtype=np.float32) + 8)
_CONTRAST_FLOOR = 0.01  # log gray levels per pixel; weaker texture is not amplified
# For each direction: the offsets of a pixel's two opposite neighbours in a flat 3×3 window, and the gains
# that allow for the longer diagonals.
_NEIGHBOUR_OFFSETS = (
    (PATCH_WIDTH, PATCH_WIDTH + 2),
    (0, 2 * PATCH_WIDTH + 2),
    (1, 2 * PATCH_WIDTH + 1),
    (2, 2 * PATCH_WIDTH),
)
_EDGE_GAINS = np.array([0.5, 0.35, 0.5, 0.35], np.float32)
_LINE_GAINS = np.array([1.3, 0.7, 1.3, 0.7], np.float32)


def _build_pooling_matrix(cell_count: int) -> Floats:
    """Return the `(cell_count, pixels)` triangular weights that average pixels into cells."""
    centers = (np.arange(cell_count) + 0.5) * CELL_SIDE - 0.5
    weights = np.maximum(CELL_SIDE - np.abs(np.arange(cell_count * CELL_SIDE) - centers[:, None]), 0)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


def _build_interpolation_matrix(pixel_count: int, node_count: int) -> Floats:
    """Return the `(pixel_count, node_count)` weights of linear interpolation between evenly spaced nodes."""
    positions = np.linspace(0, node_count - 1, pixel_count)[:, None]
    return np.asarray(np.maximum(1 - np.abs(positions - np.arange(node_count)), 0), np.float32)


_ROW_POOLING, _COLUMN_POOLING = _build_pooling_matrix(CELL_ROWS), _build_pooling_matrix(CELL_COLUMNS)
_ROW_INTERPOLATION = _build_interpolation_matrix(PATCH_HEIGHT, GRID_SHAPE[0])
_COLUMN_INTERPOLATION = np.ascontiguousarray(_build_interpolation_matrix(PATCH_WIDTH, GRID_SHAPE[1]).T)


@compile_kernel
def _sample_log_gray(gray: Pixels, xs: Floats, ys: Floats, patch: Floats) -> None:
    """Fill the flat `patch` with the log of `gray`, sampled bilinearly at `xs` and `ys`."""
    height, width = gray.shape
    pixels, stride, one = gray.ravel(), np.uint32(width), np.uint32(1)
    max_x, max_y, zero = np.float32(width - 1.001), np.float32(height - 1.001), np.float32(0)
    for index in range(len(patch)):
        x, y = min(max(xs[index], zero), max_x), min(max(ys[index], zero), max_y)
        column, row = np.int32(x), np.int32(y)
        x_weight, y_weight = x - np.float32(column), y - np.float32(row)
        start = np.uint32(row * width + column)
        top, bottom = _LOG_GRAY[pixels[start]], _LOG_GRAY[pixels[start + stride]]
        top += x_weight * (_LOG_GRAY[pixels[start + one]] - top)
        bottom += x_weight * (_LOG_GRAY[pixels[start + stride + one]] - bottom)
        patch[index] = top + y_weight * (bottom - top)


@compile_kernel
def _compute_responses(patch: Floats, responses: Floats) -> None:
    """Fill the `(CHANNEL_COUNT, pixels)` `responses` from the flat `patch`, from its first inner pixel on."""
    count, width = len(patch) - 2 * PATCH_WIDTH - 2, PATCH_WIDTH
    smooth = np.zeros(len(patch) + 2 * width, np.float32)
    for i in range(count):
        top = patch[i] + patch[i + 1] + patch[i + 1] + patch[i + 2]
        middle = patch[i + width] + patch[i + width + 1] + patch[i + width + 1] + patch[i + width + 2]
        bottom = patch[i + 2 * width] + np.float32(2) * patch[i + 2 * width + 1] + patch[i + 2 * width + 2]
        smooth[i] = (top + middle + middle + bottom) * np.float32(1 / 16)
    for direction, (first, second) in enumerate(_NEIGHBOUR_OFFSETS):
        edge_gain, line_gain = _EDGE_GAINS[direction], _LINE_GAINS[direction]
        before, center, after = smooth[first:], smooth[width + 1 :], smooth[second:]
        rising, falling, lines = responses[direction], responses[4 + direction], responses[8 + direction]
        for i in range(len(rising)):
            edge = (after[i] - before[i]) * edge_gain
            rising[i], falling[i] = max(edge, np.float32(0)), max(-edge, np.float32(0))
            lines[i] = max((after[i] + before[i] - center[i] - center[i]) * line_gain, np.float32(0))
    center, brightness = smooth[width + 1 :], responses[-1]
    for i in range(len(brightness)):
        brightness[i] = center[i]


@compile_kernel
def _normalize_cells(cells: Floats, descriptor: Floats) -> None:
    """Add `cells`, `(CHANNEL_COUNT, cells)`, to `descriptor`, relative to local and overall contrast."""
    patch_contrast, mean_brightness = cells[:-1].mean() + _CONTRAST_FLOOR, cells[-1].mean()
    for cell in range(cells.shape[1]):
        gain = np.float32(1 / (cells[:-1, cell].mean() + patch_contrast))
        for channel in range(CHANNEL_COUNT - 1):
            descriptor[channel, cell] += np.sqrt(cells[channel, cell] * gain)
        descriptor[-1, cell] += (cells[-1, cell] - mean_brightness) / (40 * patch_contrast)


def describe_patches(gray: Pixels, nodes: Floats) -> Floats:
    """Describe the texture of warped patches of an image.

    Args:
        gray: The image.
        nodes: `(patches, 2, *GRID_SHAPE)` float32: the x and the y in `gray` of each patch's nodes.

    Returns:
        The mean over the patches of their `TEXTURE_FEATURE_COUNT` features.
    """
    patch = np.empty(PATCH_HEIGHT * PATCH_WIDTH, np.float32)
    responses = np.empty((CHANNEL_COUNT, CELL_ROWS * CELL_SIDE, PATCH_WIDTH), np.float32)
    descriptor = np.zeros((CHANNEL_COUNT, CELL_ROWS * CELL_COLUMNS), np.float32)
    for xs, ys in _ROW_INTERPOLATION @ nodes @ _COLUMN_INTERPOLATION:
        _sample_log_gray(gray, xs.ravel(), ys.ravel(), patch)
        _compute_responses(patch, responses.reshape(CHANNEL_COUNT, -1))
        rows = (_ROW_POOLING @ responses).reshape(-1, PATCH_WIDTH)
        cells = rows[:, : CELL_COLUMNS * CELL_SIDE] @ _COLUMN_POOLING.T
        _normalize_cells(cells.reshape(CHANNEL_COUNT, -1), descriptor)
    return descriptor.ravel() / len(nodes)
