"""Newton's method on the entries that ADMM has left non-zero.

ADMM finds nearly the right zeros early, then gains digits at a fixed rate. With the signs fixed F is smooth,
and a few exact Newton steps gain all the digits.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import lapack

from mienspot.core.arrays import Doubles, Floats, Ints
from mienspot.crf.problem import Problem

MAX_STEPS = 8
MAX_PIVOTS = 10


def is_polish_affordable(problem: Problem, nonzero_count: int) -> bool:
    """Return whether polishing `nonzero_count` entries costs at most a few dozen ADMM iterations."""
    return nonzero_count <= 300 or nonzero_count**3 <= 60 * problem.xx.size * problem.outputs


def polish_solution(
    problem: Problem, penalties: Floats, point: Floats, value: float, gradient: Floats
) -> Iterator[tuple[Floats, float, Floats]]:
    """Yield Newton iterates from `point`, with their smooth value and gradient, while F decreases."""
    objective = value + np.vdot(penalties, np.abs(point))
    for _ in range(MAX_STEPS):
        point = _take_newton_step(problem, penalties, point, gradient)
        value, gradient = problem.evaluate_smooth(point)
        previous, objective = objective, value + np.vdot(penalties, np.abs(point))
        if not objective < previous:
            return
        yield point, value, gradient


def _take_newton_step(problem: Problem, penalties: Floats, point: Floats, gradient: Floats) -> Floats:
    """Activate entries whose gradient exceeds their penalty, and zero those that would change sign."""
    p = problem.outputs
    signs = np.where(point == 0, -np.sign(gradient) * (np.abs(gradient) > penalties), np.sign(point))
    signs[:p] = np.triu(signs[:p])
    rows, columns = np.nonzero(signs)
    pairs = np.flatnonzero((rows < p) & (rows != columns))  # each stands for two entries of Λ
    hessian = _compute_hessian(problem, point, rows, columns, pairs)
    slope = (gradient + penalties * signs)[rows, columns]
    slope[pairs] *= 2
    bound = signs[rows, columns] * (penalties[rows, columns] > 0)
    values = _minimise_within_signs(hessian, slope, point[rows, columns], bound)
    new_point = np.zeros_like(point)
    new_point[rows, columns] = values
    new_point[columns[pairs], rows[pairs]] = values[pairs]
    return new_point


def _minimise_within_signs(hessian: Doubles, slope: Floats, start: Floats, signs: Floats) -> Floats:
    """Return the minimiser of a quadratic subject to `signs`, by block pivoting."""
    right_side = hessian @ start - slope
    at_bound = (start == 0) & (signs != 0)
    for _ in range(MAX_PIVOTS):
        free = np.flatnonzero(~at_bound)
        values = np.zeros_like(start)
        values[free] = lapack.dposv(hessian[free][:, free].T, right_side[free], overwrite_a=True)[1]
        violated = np.where(at_bound, right_side - hessian @ values, -values) * signs > 0
        if not violated.any():
            break
        at_bound ^= violated
    return np.where(values * signs < 0, 0.0, values)


def _compute_hessian(problem: Problem, point: Floats, rows: Ints, columns: Ints, pairs: Ints) -> Doubles:
    """Return the Hessian of the active entries. In full it is the Kronecker product of `joint` and Λ⁻¹."""
    p = problem.outputs
    covariance = np.linalg.inv(point[:p])
    weights = point[p:] @ covariance
    xx_weights = problem.xx @ weights
    joint = 2 * np.block(
        [[covariance / 2 + weights.T @ xx_weights, -xx_weights.T], [-xx_weights, problem.xx]]
    )
    size = len(rows)
    rows, columns = np.concatenate([rows, columns[pairs]]), np.concatenate([columns, rows[pairs]])
    hessian: Doubles = joint[:, rows][rows] * covariance[:, columns][columns]
    hessian[pairs] += hessian[size:]
    hessian[:, pairs] += hessian[:, size:]
    return hessian[:size, :size]
