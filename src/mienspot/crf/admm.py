"""Consensus ADMM: the smooth part of F and its L1 terms each get a copy of the unknowns.

It runs in Douglas-Rachford form on one array, `state`, which is the sparse copy plus the scaled multiplier.
That makes an iteration a fixed-point map, which Anderson acceleration can extrapolate.
"""

import numpy as np
from scipy.linalg import lapack

from mienspot.core.arrays import Floats
from mienspot.crf.newton import is_polish_affordable, polish_solution
from mienspot.crf.problem import Monitor, Problem, Solution, apply_soft_threshold

RELAXATION = 1.6
ANDERSON_MEMORY = 10
CHECK_INTERVAL = 5
BALANCE_INTERVAL = 10
MAX_SIGN_CHANGE_FRACTION = 0.03  # between two checks; at or below it, a Newton polish is tried
MAX_NEWTON_STEPS = 5
MAX_HALVINGS = 40


def solve_admm(problem: Problem, penalties: Floats, point: Floats, tol: float, max_iter: int) -> Solution:
    """Minimise F from `point`. The result is the sparse copy, so its zeros are exact."""
    monitor = Monitor(penalties, tol)
    value, gradient = problem.evaluate_smooth(point)
    if monitor.check_convergence(0, point, value, gradient):
        return monitor.get_solution()
    splitting = _Splitting(problem, penalties, point, gradient)
    signs, next_polish = np.sign(point), 0
    for iteration in range(1, max_iter + 1):
        point = splitting.advance(balance=iteration % BALANCE_INTERVAL == 0)
        if iteration % CHECK_INTERVAL and iteration < max_iter:
            continue
        value, gradient = problem.evaluate_smooth(point)
        if monitor.check_convergence(iteration, point, value, gradient):
            break
        previous_signs, signs = signs, np.sign(point)
        nonzero_count = int(np.count_nonzero(signs))
        is_stable = np.count_nonzero(
            signs != previous_signs
        ) <= MAX_SIGN_CHANGE_FRACTION * nonzero_count and np.isfinite(value)
        if is_stable and iteration >= next_polish and is_polish_affordable(problem, nonzero_count):
            steps = polish_solution(problem, penalties, point, value, gradient)
            if any(monitor.check_convergence(iteration, *step) for step in steps):
                break
            next_polish = 2 * iteration
    return monitor.get_solution()


class _Splitting:
    """The two copies, and the weights that tie them: a on the rows of Λ and b on those of Θ."""

    def __init__(self, problem: Problem, penalties: Floats, point: Floats, gradient: Floats) -> None:
        p = problem.outputs
        self._penalties = penalties
        self._blocks = (slice(0, p), slice(p, None))
        self._weights: Floats = np.full(point.shape, max(3 * penalties.max(), 1e-4))
        self._limits = penalties / self._weights
        self._state: Floats = point - np.clip(gradient, -penalties, penalties) / self._weights
        self._sparse = apply_soft_threshold(self._state, self._limits)
        self._smooth_step = _SmoothStep(problem, point[:p])
        self._anderson = _Anderson(point.size)

    def advance(self, *, balance: bool) -> Floats:
        """Run one iteration, and return the sparse copy."""
        previous, weights = self._sparse, self._weights
        smooth = self._smooth_step(2 * previous - self._state, weights[0, 0], weights[-1, 0])
        gap = smooth - previous
        state = self._state + RELAXATION * gap
        # Balancing reads the residuals of a plain step.
        self._state = state if balance else self._anderson(state, gap * np.sqrt(weights))
        top = self._state[self._blocks[0]]
        top[:] = (top + top.T) / 2  # extrapolation would magnify a rounding error's asymmetry
        self._sparse = apply_soft_threshold(self._state, self._limits)
        if balance:
            self._balance(smooth, previous)
        return self._sparse

    def _balance(self, smooth: Floats, previous: Floats) -> None:
        """Move each weight towards equal relative primal and dual residuals."""
        for block in self._blocks:
            sparse = self._sparse[block]
            multiplier = self._state[block] - sparse
            primal = _compute_norm(smooth[block] - sparse) / max(
                _compute_norm(smooth[block]), _compute_norm(sparse)
            )
            dual = _compute_norm(sparse - previous[block]) / _compute_norm(multiplier)
            weight = self._weights[block][0, 0]
            factor = min(max((primal / dual) ** 0.5, 0.2, 1e-12 / weight), 5.0, 1e6 / weight)
            if not 0.5 < factor < 2:
                self._state[block] = sparse + multiplier / factor
                self._weights[block] *= factor
                self._limits[block] /= factor
                self._anderson.reset()


def _compute_norm(values: Floats) -> float:
    """Return the Euclidean norm of `values`, kept above zero for use as a divisor."""
    return float(np.linalg.norm(values)) + 1e-100


class _SmoothStep:
    """Minimises `smooth + a/2 |Λ - V_Λ|² + b/2 |Θ - V_Θ|²`, starting from its last answer.

    With `Sxx = U diag(d) Uᵀ`, `Λ = Q diag(l) Qᵀ` and `R = Uᵀ(b V_Θ - 2 Sxy)`, the best Θ is `U B diag(l) Qᵀ`
    where `B_ij = (RQ)_ij / (2 d_i + b l_j)`. That leaves Λ, whose Hessian is nearly diagonal in Q's basis.
    """

    def __init__(self, problem: Problem, precision: Floats) -> None:
        spectrum, self._basis = problem.spectrum
        self._spectrum = spectrum[:, None]
        self._yy, self._twice_xy = problem.yy, 2 * problem.xy
        self._precision = precision
        self._eigenvalues, self._eigenvectors = np.linalg.eigh(np.asarray(precision, np.float64))

    def __call__(self, target: Floats, a: float, b: float) -> Floats:
        p = len(self._yy)
        right_side = self._basis.T @ (b * target[p:] - self._twice_xy)
        linear = self._yy - a * target[:p]

        def eliminate_theta(
            precision: Floats, eigenvalues: Floats, eigenvectors: Floats
        ) -> tuple[float, Floats, Floats]:
            """Return the value at the optimal Θ, then B and its denominators."""
            rotated, scale = right_side @ eigenvectors, 2 * self._spectrum + b * eigenvalues
            ratio = rotated / scale
            value = np.vdot(linear + a / 2 * precision, precision) - np.vdot(rotated * eigenvalues, ratio) / 2
            return float(value - np.log(eigenvalues).sum()), ratio, scale

        value, ratio, scale = eliminate_theta(self._precision, self._eigenvalues, self._eigenvectors)
        for _ in range(MAX_NEWTON_STEPS):
            direction, decrement = self._compute_newton_direction(linear, ratio, scale, a, b)
            for _ in range(MAX_HALVINGS):
                trial = self._precision - direction
                eigenvalues, eigenvectors, _ = lapack.dsyevd(trial)
                if eigenvalues[0] > 0:
                    candidate = eliminate_theta(trial, eigenvalues, eigenvectors)
                    if candidate[0] <= value + 1e-12 * abs(value):
                        self._precision, self._eigenvalues, self._eigenvectors = (
                            trial,
                            eigenvalues,
                            eigenvectors,
                        )
                        value, ratio, scale = candidate
                        break
                direction /= 2
            if decrement < 0.01:
                break
        return np.concatenate(
            [self._precision, self._basis @ ((ratio * self._eigenvalues) @ self._eigenvectors.T)]
        )

    def _compute_newton_direction(
        self, linear: Floats, ratio: Floats, scale: Floats, a: float, b: float
    ) -> tuple[Floats, float]:
        """Return the step to subtract from Λ, and the Newton decrement."""
        eigenvalues, eigenvectors = self._eigenvalues, self._eigenvectors
        weighted = self._spectrum * ratio
        gradient = eigenvectors.T @ linear @ eigenvectors - ratio.T @ weighted
        gradient.flat[:: len(eigenvalues) + 1] += a * eigenvalues - 1 / eigenvalues
        through_theta = (weighted * ratio).T @ (b / scale)
        newton = gradient / (1 / (eigenvalues[:, None] * eigenvalues) + a + through_theta + through_theta.T)
        direction = eigenvectors @ newton @ eigenvectors.T
        return (direction + direction.T) / 2, float(np.vdot(newton, gradient))


class _Anderson:
    """Extrapolates a fixed-point iteration from its last steps, and reverts if the residual grows."""

    def __init__(self, size: int) -> None:
        self._images = np.zeros((ANDERSON_MEMORY, size))
        self._residuals = np.zeros((ANDERSON_MEMORY, size))
        self._gram = np.zeros((ANDERSON_MEMORY, ANDERSON_MEMORY))
        self.reset()

    def reset(self) -> None:
        self._count, self._error = 0, np.inf

    def __call__(self, image: Floats, residual: Floats) -> Floats:
        """Return the next state, given the plain iteration's `image` of this one and its `residual`."""
        flat = residual.ravel()
        error = float(flat @ flat)
        if error > self._error and self._count > 1:
            plain: Floats = self._images[(self._count - 1) % ANDERSON_MEMORY].reshape(image.shape).copy()
            self.reset()
            return plain
        slot = self._count % ANDERSON_MEMORY
        self._count, self._error = self._count + 1, error
        count = min(self._count, ANDERSON_MEMORY)
        self._images[slot], self._residuals[slot] = image.ravel(), flat
        self._gram[slot, :count] = self._gram[:count, slot] = self._residuals[:count] @ flat
        self._gram[slot, slot] *= 1 + 1e-8
        _, mix, failed = lapack.dposv(self._gram[:count, :count], np.ones((count, 1)))
        if failed:
            self.reset()
            return image
        mixed: Floats = mix[:, 0] / mix.sum() @ self._images[:count]
        return mixed.reshape(image.shape)
