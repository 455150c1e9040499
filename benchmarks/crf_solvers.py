"""Time the CRF's solvers, and FISTA as a peer, on one core. All stop by the same rule and tolerance."""

import argparse
import time
from pathlib import Path

import numpy as np
from recognition_data import unpack_study
from scipy.stats import gmean
from threadpoolctl import threadpool_limits

from mienspot.api.recognize import plot_convergence
from mienspot.crf.fitting import SOLVERS, TOLERANCE
from mienspot.crf.moments import Moments
from mienspot.crf.problem import Monitor
from mienspot.crf.proximal_gradient import STEP_GROWTH, take_proximal_step
from mienspot.face.registration import register_landmarks
from mienspot.io.landmarks import read_landmarks
from mienspot.io.study import read_study

ALPHAS = (0.1, 0.02, 0.005, 0.001)
MAX_ITERATIONS = {"admm": 5_000, "fista": 100_000, "steepest": 400_000, "paper": 20_000}


def solve_fista(problem, penalties, point, tol, max_iter):
    """Steepest descent's backtracking step, with momentum that restarts when it opposes the gradient."""
    monitor = Monitor(penalties, tol)
    value, gradient = problem.evaluate_smooth(point)
    lookahead, momentum, step = (point, value, gradient), 1.0, 1.0
    for iteration in range(max_iter + 1):
        if monitor.check_convergence(iteration, point, value, gradient):
            break
        last = point
        point, value, gradient, step = take_proximal_step(
            problem.evaluate_smooth, *lookahead, penalties, step * STEP_GROWTH
        )
        before = 1.0 if np.vdot(lookahead[0] - point, point - last) > 0 else momentum
        momentum = (1 + (1 + 4 * before**2) ** 0.5) / 2
        extrapolated = point + (before - 1) / momentum * (point - last)
        lookahead = (extrapolated, *problem.evaluate_smooth(extrapolated))
        if not np.isfinite(lookahead[1]):
            lookahead, momentum = (point, value, gradient), 1.0
    return monitor.get_solution()


def time_solver(solve, moments, alpha, max_iter):
    """A cold start, with ADMM's eigendecomposition of Sxx. The median of as many runs as fit in 0.3 s."""
    seconds = []
    while sum(seconds) < 0.3:
        problem = moments.build_problem(1e-4)
        start = time.perf_counter()
        solution = solve(
            problem, problem.build_penalties(alpha), problem.solve_independent(), TOLERANCE, max_iter
        )
        seconds.append(time.perf_counter() - start)
    return float(np.median(seconds)), solution


def load_buhmap_rows(data):
    """The registered coordinates of repetitions 1 and 2, and the seven classes other than neutral."""
    with unpack_study(data, "buhmap") as study:
        clips = [clip for clip in read_study(study) if clip[1].recording.endswith(("_1", "_2"))]
        shapes = [register_landmarks(read_landmarks(path).faces[0].track.points)[0] for path, _ in clips]
    labels = np.repeat([coding.label for _, coding in clips], list(map(len, shapes)))
    classes = sorted(set(labels) - {"neutral"})
    return np.concatenate(shapes).reshape(len(labels), -1), (labels[:, None] == classes).astype(float)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--figure", type=Path, help="also draw the three solvers' convergence, at alpha 0.02")
    arguments = parser.parse_args()
    inputs, outputs = load_buhmap_rows(arguments.data)
    moments = Moments.compute(inputs, outputs, np.zeros(len(inputs), bool), 0)
    print(f"{len(inputs):,} frames, {inputs.shape[1]} inputs, {outputs.shape[1]} outputs; ms (iterations)\n")
    print("| Solver |", *(f"α = {alpha} |" for alpha in ALPHAS), "Times ADMM's, geometric mean |")
    print("|---" * (len(ALPHAS) + 2) + "|")
    reference = None
    for name, max_iter in MAX_ITERATIONS.items():
        runs = [time_solver(SOLVERS.get(name, solve_fista), moments, alpha, max_iter) for alpha in ALPHAS]
        mean = gmean([seconds for seconds, _ in runs])
        reference = reference or mean
        prefixes = ["" if solution.residual < TOLERANCE else "over " for _, solution in runs]
        cells = [
            f"{prefix}{seconds * 1e3:,.1f} ({solution.history.iteration[-1]:,.0f}) |"
            for prefix, (seconds, solution) in zip(prefixes, runs, strict=True)
        ]
        print(f"| {name} |", *cells, f"{max(prefixes)}{mean / reference:.1f} |", flush=True)
    if arguments.figure:
        plot_convergence(inputs, outputs, 0.02, max_iter=25_000).savefig(arguments.figure, dpi=90)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
