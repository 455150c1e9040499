"""The two first-order solvers: the paper's splitting and steepest descent. Both are baselines for ADMM."""

from collections.abc import Callable
from functools import partial

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.crf.problem import Monitor, Problem, Solution, apply_soft_threshold, compute_mean_weights

Smooth = Callable[[Floats], tuple[float, Floats]]

STEP_GROWTH = 1.05


def take_proximal_step(
    smooth: Smooth, point: Floats, value: float, gradient: Floats, penalties: Floats, step: float
) -> tuple[Floats, float, Floats, float]:
    """Take a proximal gradient step from `point`, halving `step` until the quadratic bound holds.

    Returns the new point, its value and gradient, and the step that was taken.
    """
    rounding = 1e-13 * (1 + abs(value))
    while True:
        new_point = apply_soft_threshold(point - step * gradient, step * penalties)
        change = new_point - point
        new_value, new_gradient = smooth(new_point)
        if new_value <= value + np.vdot(gradient, change) + np.vdot(change, change) / (2 * step) + rounding:
            return new_point, new_value, new_gradient, step
        step /= 2


def solve_steepest(problem: Problem, penalties: Floats, point: Floats, tol: float, max_iter: int) -> Solution:
    """Minimise F from `point` by proximal gradient descent with backtracking."""
    monitor = Monitor(penalties, tol)
    value, gradient = problem.evaluate_smooth(point)
    step = 1.0
    for iteration in range(max_iter + 1):
        if monitor.check_convergence(iteration, point, value, gradient):
            break
        point, value, gradient, step = take_proximal_step(
            problem.evaluate_smooth, point, value, gradient, penalties, step * STEP_GROWTH
        )
    return monitor.get_solution()


def solve_paper(problem: Problem, penalties: Floats, point: Floats, tol: float, max_iter: int) -> Solution:
    """Minimise F by the paper's ADMM: Φ is tied to `ΘΛ⁻¹Θᵀ` by a multiplier q and a growing penalty μ.

    Each iteration minimises the augmented Lagrangian over Φ exactly, then takes a proximal gradient step on
    Λ and Θ. The dual step makes `q = -Sxx` at once, so the gradient is that of F and μ only shortens steps.
    """
    monitor = Monitor(penalties, tol)
    multiplier, mu, step = np.zeros_like(problem.xx), 0.01, 1.0
    for iteration in range(max_iter + 1):
        if monitor.check_convergence(iteration, point, *problem.evaluate_smooth(point)):
            break
        product = _compute_product(point)
        phi = product - (problem.xx + multiplier) / mu
        multiplier = multiplier + mu * (phi - product)
        phi = product - (problem.xx + multiplier) / mu
        lagrangian = partial(_evaluate_lagrangian, problem, phi, multiplier, mu)
        point, _, _, step = take_proximal_step(
            lagrangian, point, *lagrangian(point), penalties, step * STEP_GROWTH
        )
        mu = min(20.0, 1.1 * mu)
    return monitor.get_solution()


def _compute_product(point: Floats) -> Floats:
    return -compute_mean_weights(point) @ point[point.shape[1] :].T


def _evaluate_lagrangian(
    problem: Problem, phi: Floats, multiplier: Floats, mu: float, point: Floats
) -> tuple[float, Floats]:
    """Return the augmented Lagrangian at `point`, less the terms in Φ alone, and its gradient."""
    gap = phi - _compute_product(point)
    # Its gradient is F's with `-q - μ·gap` substituted for Sxx.
    value, gradient = Problem(-multiplier - mu * gap, problem.xy, problem.yy).evaluate_smooth(point)
    return value + mu * float(np.vdot(gap, phi - gap / 2)), gradient
