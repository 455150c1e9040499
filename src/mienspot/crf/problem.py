"""The convex problem that learns a sparse Gaussian CRF, and what a solver returns.

For inputs x and outputs y, `p(y|x) ∝ exp(-½ yᵀΛy - xᵀΘy)`. From second moments, minimise

    F = -logdet Λ + <Syy, Λ> + 2<Sxy, Θ> + tr(Λ⁻¹ΘᵀSxxΘ) + α_Λ |Λ|₁ off the diagonal + α |Θ|₁

Solvers hold both unknowns in one `(p + n, p)` array, a *point*, with Λ on top of Θ.
"""

import time
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from mienspot.core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Problem:
    """Second moments of standardised columns, with a ridge already on the diagonals of `xx` and `yy`."""

    xx: Floats
    xy: Floats
    yy: Floats

    @property
    def outputs(self) -> int:
        return len(self.yy)

    @cached_property
    def spectrum(self) -> tuple[Floats, Floats]:
        """Eigenvalues and eigenvectors of `xx`, computed once for a whole path of penalties."""
        values, vectors = np.linalg.eigh(self.xx)
        return np.maximum(values, 0.0), vectors

    def build_penalties(self, alpha: float, alpha_precision: float | None = None) -> Floats:
        """Return the L1 weight of each entry of a point: `alpha` on Θ and `alpha_precision` on Λ."""
        p = self.outputs
        weights = np.full((p + len(self.xx), p), float(alpha))
        weights[:p] = (alpha if alpha_precision is None else alpha_precision) * (1 - np.eye(p))
        return weights

    def solve_independent(self) -> Floats:
        """Return the optimum under an infinite penalty: a diagonal Λ and a zero Θ."""
        return np.vstack([np.diag(1 / np.diag(self.yy)), np.zeros_like(self.xy)])

    def solve_dense(self) -> Floats:
        """Return the optimum under no penalty, whose mean is ridge regression."""
        weights = np.linalg.solve(self.xx, self.xy)
        precision = np.linalg.inv(self.yy - self.xy.T @ weights)
        precision = (precision + precision.T) / 2
        return np.vstack([precision, -weights @ precision])

    def evaluate_smooth(self, point: Floats) -> tuple[float, Floats]:
        """Return F without its L1 terms, and its gradient. Both are infinite unless Λ is positive
        definite.
        """
        p = self.outputs
        precision, theta = point[:p], point[p:]
        factor, failed = lapack.dpotrf(np.asarray(precision, np.float64))
        if failed:
            return np.inf, np.full_like(point, np.inf)
        root = lapack.dtrtri(factor)[0]
        covariance = root @ root.T
        weights = theta @ covariance
        xx_weights = self.xx @ weights
        explained = weights.T @ xx_weights
        gradient = np.concatenate(
            [self.yy - covariance - (explained + explained.T) / 2, 2 * (self.xy + xx_weights)]
        )
        value = np.vdot(self.yy, precision) + np.vdot(2 * self.xy + xx_weights, theta)
        return float(value - 2 * np.log(factor.diagonal()).sum()), gradient


def apply_soft_threshold(values: Floats, limits: Floats) -> Floats:
    """Return `values` moved towards zero by `limits`: the proximal operator of the L1 norm."""
    shrunk: Floats = values - np.minimum(np.maximum(values, -limits), limits)
    return shrunk


def compute_mean_weights(point: Floats) -> Floats:
    """Return `-ΘΛ⁻¹`, which maps standardised inputs to the mean of the standardised outputs."""
    p = point.shape[1]
    return -np.linalg.solve(point[:p], point[p:].T).T


@dataclass(frozen=True, slots=True, eq=False)
class History:
    """A solver's progress, with one entry each time that it checked for convergence."""

    iteration: Floats
    seconds: Floats
    objective: Floats
    residual: Floats  # the largest entry of the smallest subgradient


@dataclass(frozen=True, slots=True, eq=False)
class Solution:
    """The best point that a solver reached."""

    point: Floats
    residual: float
    history: History


class Monitor:
    """The stopping rule that every solver shares. It keeps the history and the best point."""

    def __init__(self, penalties: Floats, tol: float) -> None:
        self._penalties, self._tol = penalties, tol
        self._rows: list[tuple[float, float, float, float]] = []
        self._started = time.perf_counter()
        self._best = (np.inf, np.inf, penalties)

    def check_convergence(self, iteration: int, point: Floats, value: float, gradient: Floats) -> bool:
        """Record `point`, with the smooth part's `value` and `gradient`, and return whether it is optimal."""
        l1_gradient = self._penalties * np.sign(point)
        residual = float((np.abs(gradient + l1_gradient) - self._penalties * (point == 0)).max())
        objective = value + float(np.vdot(l1_gradient, point))
        self._rows.append((iteration, time.perf_counter() - self._started, objective, residual))
        if residual < self._tol or objective < self._best[0]:
            self._best = (objective, residual, point)
        return residual < self._tol

    def get_solution(self) -> Solution:
        """Return the best point recorded, with the history."""
        _, residual, point = self._best
        return Solution(point, residual, History(*np.array(self._rows).T))
