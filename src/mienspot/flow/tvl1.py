"""TV-L1 optical flow (Zach, Pock and Bischof, 2007) on small patches alone.

Patches are interleaved, so that a pixel's neighbours are a fixed stride away and each pass is one flat loop.
"""

import math

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.jit import compile_kernel
from mienspot.flow.lucas_kanade import (
    AREA,
    GRADIENT_X,
    GRADIENT_Y,
    SIDE,
    SOURCE,
    TARGET,
    compute_dot_product,
    locate_patch,
    sample_source_patch,
    sample_target_patch,
)

_DATA_WEIGHT = 0.15  # λ, θ and τ as in OpenCV
_COUPLING = 0.3
_TIME_STEP = 0.25
_ITERATION_COUNT = 16  # few, because Lucas–Kanade initialises each patch


@compile_kernel
def compute_patch_flow(before: Floats, after: Floats, centers: Floats, shifts: Floats, gain: float) -> Floats:
    """Return the flow `(2, SIDE, SIDE, patches)` around `centers`, initialised with `shifts`.

    `gain` normalises the images to the contrast for which the data weight is set.
    """
    lane_count = len(centers)
    size, row = AREA * lane_count, SIDE * lane_count
    terms = np.empty((6, size), np.float32)
    gradient_x, gradient_y, difference, inverse_norm, has_right, has_below = (
        terms[0],
        terms[1],
        terms[2],
        terms[3],
        terms[4],
        terms[5],
    )
    patch = np.empty((4, AREA), np.float32)
    for lane in range(lane_count):
        dx, dy = shifts[lane, 0], shifts[lane, 1]
        left, top = locate_patch(before, centers[lane, 0], centers[lane, 1], dx, dy)
        sample_source_patch(before, left, top, dx, dy, patch)
        sample_target_patch(after, left + dx, top + dy, patch)
        energy_floor = AREA / gain**2
        brightness_ratio = math.sqrt(
            (compute_dot_product(patch[SOURCE], patch[SOURCE]) + energy_floor)
            / (compute_dot_product(patch[TARGET], patch[TARGET]) + energy_floor)
        )
        for pixel in range(AREA):
            index = np.uint64(pixel * lane_count + lane)
            gradient_x[index] = gain * patch[GRADIENT_X, pixel]
            gradient_y[index] = gain * patch[GRADIENT_Y, pixel]
            difference[index] = gain * (brightness_ratio * patch[TARGET, pixel] - patch[SOURCE, pixel])
            has_right[index] = pixel % SIDE < SIDE - 1
            has_below[index] = pixel < AREA - SIDE
    for i in range(size):
        inverse_norm[i] = np.float32(1) / (gradient_x[i] ** 2 + gradient_y[i] ** 2 + np.float32(1e-6))

    # One row of padding lets the loops read neighbours without a bounds check.
    flow, dual = np.zeros((2, size + row), np.float32), np.zeros((4, row + size), np.float32)
    data_step = np.empty(size, np.float32)
    for _ in range(_ITERATION_COUNT):
        _threshold_data_term(flow[0], flow[1], gradient_x, gradient_y, difference, inverse_norm, data_step)
        for axis in range(2):
            dual_x, dual_y = dual[2 * axis], dual[2 * axis + 1]
            _update_primal(
                flow[axis],
                data_step,
                terms[axis],
                dual_x[row:],
                dual_x[row - lane_count :],
                dual_y[row:],
                dual_y,
            )
            _update_dual(
                dual_x[row:],
                dual_y[row:],
                flow[axis],
                flow[axis, lane_count:],
                flow[axis, row:],
                has_right,
                has_below,
            )

    field = np.empty((2, size), np.float32)
    for axis in range(2):
        for pixel in range(AREA):
            for lane in range(lane_count):
                field[axis, pixel * lane_count + lane] = (
                    flow[axis, pixel * lane_count + lane] + shifts[lane, axis]
                )
    return field.reshape(2, SIDE, SIDE, lane_count)


@compile_kernel
def _threshold_data_term(
    u: Floats,
    v: Floats,
    gradient_x: Floats,
    gradient_y: Floats,
    difference: Floats,
    inverse_norm: Floats,
    data_step: Floats,
) -> None:
    """Write to `data_step` the thresholding step along the gradient, towards brightness constancy."""
    limit = np.float32(_DATA_WEIGHT * _COUPLING)
    for i in range(len(data_step)):
        data_step[i] = min(
            max(-(difference[i] + gradient_x[i] * u[i] + gradient_y[i] * v[i]) * inverse_norm[i], -limit),
            limit,
        )


@compile_kernel
def _update_primal(
    flow: Floats,
    data_step: Floats,
    gradient: Floats,
    dual_x: Floats,
    left: Floats,
    dual_y: Floats,
    up: Floats,
) -> None:
    for i in range(len(data_step)):
        flow[i] += data_step[i] * gradient[i] + np.float32(_COUPLING) * (
            dual_x[i] - left[i] + dual_y[i] - up[i]
        )


@compile_kernel
def _update_dual(
    dual_x: Floats,
    dual_y: Floats,
    flow: Floats,
    right: Floats,
    below: Floats,
    has_right: Floats,
    has_below: Floats,
) -> None:
    rate = np.float32(_TIME_STEP / _COUPLING)
    for i in range(len(has_right)):
        dx, dy = rate * (right[i] - flow[i]) * has_right[i], rate * (below[i] - flow[i]) * has_below[i]
        shrink = np.float32(1) / (np.float32(1) + np.sqrt(dx * dx + dy * dy))
        dual_x[i] = (dual_x[i] + dx) * shrink
        dual_y[i] = (dual_y[i] + dy) * shrink
