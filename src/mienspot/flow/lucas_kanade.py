"""Lucas–Kanade tracking of small square patches."""

import math

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.jit import compile_kernel

SIDE = 16
AREA = SIDE * SIDE
# Rows of the scratch array that describes one patch.
SOURCE, TARGET, GRADIENT_X, GRADIENT_Y = range(4)
_MAX_ITERATION_COUNT = 5
_TOLERANCE_PX = 0.03
_BORDER_PX = 3.0


@compile_kernel
def locate_patch(image: Floats, x: float, y: float, dx: float, dy: float) -> tuple[int, int]:
    """Return the top left of the patch at (`x`, `y`), kept in `image` before and after (`dx`, `dy`)."""
    return _clamp_patch_start(x, dx, image.shape[1]), _clamp_patch_start(y, dy, image.shape[0])


@compile_kernel
def _clamp_patch_start(center: float, shift: float, length: int) -> int:
    last = length - SIDE - 1
    start = min(
        max(center + 1 - SIDE // 2, _BORDER_PX - min(shift, 0.0)), last - _BORDER_PX - max(shift, 0.0)
    )
    return min(max(int(start), 1), last)


@compile_kernel
def _subtract_mean(values: Floats) -> None:
    total = np.float32(0)
    for i in range(AREA):
        total += values[i]
    for i in range(AREA):
        values[i] -= total * np.float32(1 / AREA)


@compile_kernel
def compute_dot_product(first: Floats, second: Floats) -> float:
    total = np.float32(0)
    for i in range(AREA):
        total += first[i] * second[i]
    return float(total)


@compile_kernel
def _add_scaled(values: Floats, factor: float, other: Floats) -> None:
    for i in range(AREA):
        values[i] += np.float32(factor) * other[i]


@compile_kernel
def sample_source_patch(image: Floats, left: int, top: int, dx: float, dy: float, patch: Floats) -> None:
    """Write the zero-mean source patch and its gradients to `patch`.

    It is blurred as much as interpolation at (`dx`, `dy`) blurs the target, which would otherwise be a bias.
    """
    blur_x, blur_y = np.float32(dx % 1 * (1 - dx % 1) / 2), np.float32(dy % 1 * (1 - dy % 1) / 2)
    pixels, width = image.ravel(), np.uint64(image.shape[1])
    values, gradient_x, gradient_y = patch[SOURCE], patch[GRADIENT_X], patch[GRADIENT_Y]
    one, half = np.uint64(1), np.float32(0.5)
    for row in range(SIDE):
        source, target = np.uint64(top + row) * width + np.uint64(left), np.uint64(row * SIDE)
        for column in range(SIDE):
            source_index, target_index = source + np.uint64(column), target + np.uint64(column)
            value = pixels[source_index]
            west, east = value - pixels[source_index - one], pixels[source_index + one] - value
            north, south = value - pixels[source_index - width], pixels[source_index + width] - value
            values[target_index] = value + blur_x * (east - west) + blur_y * (south - north)
            gradient_x[target_index], gradient_y[target_index] = half * (east + west), half * (south + north)
    _subtract_mean(values)


@compile_kernel
def sample_target_patch(image: Floats, left: float, top: float, patch: Floats) -> None:
    """Write the zero-mean target patch to `patch`, interpolated bilinearly at (`left`, `top`)."""
    left = min(max(left, 0.0), image.shape[1] - SIDE - 1.001)
    top = min(max(top, 0.0), image.shape[0] - SIDE - 1.001)
    fraction_x, fraction_y = np.float32(left - int(left)), np.float32(top - int(top))
    pixels, width, values, one = image.ravel(), np.uint64(image.shape[1]), patch[TARGET], np.uint64(1)
    for row in range(SIDE):
        source, target = np.uint64(int(top) + row) * width + np.uint64(left), np.uint64(row * SIDE)
        for column in range(SIDE):
            source_index = source + np.uint64(column)
            upper = pixels[source_index] + fraction_x * (pixels[source_index + one] - pixels[source_index])
            lower = pixels[source_index + width] + fraction_x * (
                pixels[source_index + width + one] - pixels[source_index + width]
            )
            values[target + np.uint64(column)] = upper + fraction_y * (lower - upper)
    _subtract_mean(values)


@compile_kernel
def track_patch(
    before: Floats, after: Floats, x: float, y: float, dx: float, dy: float, damping: float, patch: Floats
) -> tuple[float, float, float, float, float, float]:
    """Refine the shift (`dx`, `dy`) of the patch at (`x`, `y`), invariantly to brightness and gain.

    `damping` keeps the initial shift where the patch has too little texture, and `patch` is scratch space.

    Returns:
        The shift; xx, xy and yy of the structure tensor; and the residual, 1 - the patches' correlation.
    """
    left, top = locate_patch(before, x, y, dx, dy)
    sample_source_patch(before, left, top, dx, dy, patch)
    values, target_values, gradient_x, gradient_y = (
        patch[SOURCE],
        patch[TARGET],
        patch[GRADIENT_X],
        patch[GRADIENT_Y],
    )
    energy = compute_dot_product(values, values) + damping
    # Projecting the mean and the patch out of the gradients makes the step invariant to brightness and gain.
    for gradient in (gradient_x, gradient_y):
        _subtract_mean(gradient)
        _add_scaled(gradient, -compute_dot_product(gradient, values) / energy, values)
    xx, xy, yy = (
        compute_dot_product(gradient_x, gradient_x),
        compute_dot_product(gradient_x, gradient_y),
        compute_dot_product(gradient_y, gradient_y),
    )
    base_x, base_y = compute_dot_product(gradient_x, values), compute_dot_product(gradient_y, values)
    determinant = (xx + damping) * (yy + damping) - xy * xy
    initial_x, initial_y = dx, dy
    for _ in range(_MAX_ITERATION_COUNT):
        sample_target_patch(after, left + dx, top + dy, patch)
        error_x = compute_dot_product(gradient_x, target_values) - base_x + damping * (dx - initial_x)
        error_y = compute_dot_product(gradient_y, target_values) - base_y + damping * (dy - initial_y)
        step_x = ((yy + damping) * error_x - xy * error_y) / determinant
        step_y = ((xx + damping) * error_y - xy * error_x) / determinant
        dx, dy = dx - min(max(step_x, -2.0), 2.0), dy - min(max(step_y, -2.0), 2.0)
        if abs(step_x) + abs(step_y) < _TOLERANCE_PX:
            break
    residual = 1 - (compute_dot_product(values, target_values) + damping) / math.sqrt(
        energy * (compute_dot_product(target_values, target_values) + damping)
    )
    return dx, dy, xx, xy, yy, residual
