"""Fit CRF parameters to moments, along a warm-started path of penalties."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from typing import Literal

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from mienspot.crf.admm import solve_admm
from mienspot.crf.model import CRFParameters, Hyperparameters
from mienspot.crf.moments import Moments
from mienspot.crf.problem import Solution, compute_mean_weights
from mienspot.crf.proximal_gradient import solve_paper, solve_steepest

SolverName = Literal["admm", "paper", "steepest"]

SOLVERS = {"admm": solve_admm, "paper": solve_paper, "steepest": solve_steepest}
MAX_ITERATIONS = {"admm": 5_000, "paper": 200_000, "steepest": 200_000}
TOLERANCE = 1e-5

_LIBRARIES = ThreadpoolController()


def limit_blas_threads() -> AbstractContextManager[object]:
    """Limit BLAS to one thread: NumPy's and SciPy's pools contend, at up to ten times the cost."""
    limit: AbstractContextManager[object] = _LIBRARIES.limit(limits=1, user_api="blas")
    return limit


def fit_path(
    moments: Moments,
    settings: Iterable[Hyperparameters],
    solver: SolverName | None = None,
    tol: float = TOLERANCE,
    max_iter: int | None = None,
) -> Iterator[tuple[CRFParameters, Solution]]:
    """Yield a fit for each of `settings`, warm-started from the last. They share `moments`' coupling.

    With `solver` None it is ADMM, which then starts from the closed form if there is no penalty.
    """
    use_closed_form, solver = solver is None, solver or "admm"
    n, scale = moments.inputs, moments.scale
    ridge = None
    for setting in settings:
        if setting.ridge != ridge:
            ridge, problem = setting.ridge, moments.build_problem(setting.ridge)
            point = problem.solve_independent()
        penalties = problem.build_penalties(setting.alpha, setting.alpha_precision)
        with limit_blas_threads():
            if use_closed_form and not penalties.any():
                point = problem.solve_dense()
            solution = SOLVERS[solver](problem, penalties, point, tol, max_iter or MAX_ITERATIONS[solver])
        if not solution.residual < tol:
            remedy = "Raise max_iter, tol or alpha" + ("." if solver == "admm" else ", or use solver='admm'.")
            warnings.warn(
                f"The {solver} solver did not converge at alpha={setting.alpha:g}: its residual is "
                f"{solution.residual:.1e} after {solution.history.iteration[-1]:.0f} iterations, "
                f"and tol is {tol:g}. {remedy}",
                ConvergenceWarning,
                stacklevel=2,
            )
        point = solution.point
        weights = compute_mean_weights(point) * scale[n:] / scale[:n, None]
        precision, theta = np.split(point, [problem.outputs])
        yield (
            CRFParameters(setting, precision, theta, weights, moments.mean[n:] - moments.mean[:n] @ weights),
            solution,
        )
