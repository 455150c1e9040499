"""Head motion between two frames, as a linearised similarity transform in three dimensions.

Its six parameters are translation in x and y, scale, roll, yaw and pitch, in pixels at a distance of one
inter-ocular distance. Positions are in inter-ocular distances.
"""

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.jit import compile_kernel

_ITERATION_COUNT = 4
_NOISE_FLOOR_PX = 0.015  # the lower bound of the robust scale estimate


@compile_kernel
def compute_head_shift(head: Floats, x: float, y: float, z: float) -> tuple[float, float]:
    """Return the displacement in pixels of the point (`x`, `y`, `z`) under the head motion `head`."""
    return (
        head[0] + head[2] * x - head[3] * y + head[4] * z,
        head[1] + head[3] * x + head[2] * y + head[5] * z,
    )


@compile_kernel
def compute_quantile(values: Floats, fraction: float) -> float:
    """Return the `fraction` quantile of a few `values`. `np.quantile` takes seconds to compile."""
    for value in values:
        lower_count, equal_count = 0, 0
        for other in values:
            lower_count, equal_count = lower_count + (other < value), equal_count + (other == value)
        if lower_count <= int(len(values) * fraction) < lower_count + equal_count:
            return float(value)
    return 0.0


@compile_kernel
def fit_head_motion(positions: Floats, shifts: Floats, precisions: Floats) -> Floats:
    """Return the head motion that explains `shifts` at `positions`, by iteratively reweighted least squares.

    `precisions` holds xx, xy and yy of each point's weight matrix: an edge constrains only its normal.
    """
    count = len(positions)
    weights, errors, head = np.ones(count), np.empty(count), np.zeros(6)
    for _ in range(_ITERATION_COUNT):
        system = np.zeros((6, 7))
        for i in range(count):
            x, y, z = positions[i, 0], positions[i, 1], positions[i, 2]
            row_x, row_y = (1.0, 0.0, x, -y, z, 0.0, shifts[i, 0]), (0.0, 1.0, y, x, 0.0, z, shifts[i, 1])
            for j in range(6):
                weighted_x = weights[i] * (precisions[i, 0] * row_x[j] + precisions[i, 1] * row_y[j])
                weighted_y = weights[i] * (precisions[i, 1] * row_x[j] + precisions[i, 2] * row_y[j])
                for k in range(7):
                    system[j, k] += weighted_x * row_x[k] + weighted_y * row_y[k]
        _solve_linear_system(system, head)
        for i in range(count):
            dx, dy = compute_head_shift(head, positions[i, 0], positions[i, 1], positions[i, 2])
            dx, dy = dx - shifts[i, 0], dy - shifts[i, 1]
            errors[i] = (
                precisions[i, 0] * dx * dx + 2 * precisions[i, 1] * dx * dy + precisions[i, 2] * dy * dy
            )
        scale = 4 * compute_quantile(errors, 0.5) + _NOISE_FLOOR_PX**2
        for i in range(count):
            weights[i] = 1 / (1 + errors[i] / scale) ** 2
    return head


@compile_kernel
def _solve_linear_system(system: Floats, solution: Floats) -> None:
    """Solve the augmented 6×6 `system` into `solution` by Gauss–Jordan, which avoids loading LAPACK."""
    for j in range(6):
        system[j, j] += 1e-4
    for j in range(6):
        for other in range(6):
            if other != j:
                factor = system[other, j] / system[j, j]
                for k in range(7):
                    system[other, k] -= factor * system[j, k]
    for j in range(6):
        solution[j] = system[j, 6] / system[j, j]
