"""Time `SparseGCRF.fit` on large simulated problems, with the memory that it takes beyond its input."""

import time
import tracemalloc

import numpy as np
from threadpoolctl import threadpool_limits

from mienspot.crf.estimator import SparseGCRF

CASES = (  # rows, inputs, outputs, alpha, coupling
    (5_000, 1_000, 200, 0.1, 0),
    (5_000, 1_000, 200, 0.02, 0),
    (500, 1_000, 200, 0.2, 0),
    (100_000, 136, 7, 0.01, 0),
    (1_000_000, 136, 7, 0.01, 0),
    (100_000, 136, 7, 0.01, 30),
    (1_000_000, 136, 7, 0.01, 30),
)


def simulate_problem(rows, inputs, outputs):
    """Neighbouring inputs correlate at 0.8. Each output has five inputs, and Λ links it to the next."""
    random = np.random.default_rng(0)
    x = random.standard_normal((inputs, rows), np.float32)
    for column in range(1, inputs):
        x[column] = 0.8 * x[column - 1] + 0.6 * x[column]
    theta = np.zeros((inputs, outputs), np.float32)
    theta[random.integers(inputs, size=(5, outputs)), np.arange(outputs)] = random.normal(
        0, 0.5, (5, outputs)
    )
    covariance = np.linalg.inv(np.eye(outputs) + 0.4 * (np.eye(outputs, k=1) + np.eye(outputs, k=-1)))
    noise = random.standard_normal((rows, outputs)) @ np.linalg.cholesky(covariance).T
    return np.ascontiguousarray(x.T), noise - x.T @ theta @ covariance


def main():
    print(
        "| Rows | Inputs × outputs | α | γ | Seconds | Iterations | Non-zero in Θ | Peak MB |\n"
        + "|---" * 8
        + "|"
    )
    for rows, inputs, outputs, alpha, coupling in CASES:
        x, y = simulate_problem(rows, inputs, outputs)
        tracemalloc.start()
        start = time.perf_counter()
        crf = SparseGCRF(alpha, coupling=coupling).fit(x, y)
        seconds, peak = time.perf_counter() - start, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(
            f"| {rows:,} | {inputs:,} × {outputs} | {alpha} | {coupling} | {seconds:.2f} | {crf.n_iter_} "
            f"| {np.mean(crf.theta_ != 0):.1%} | {peak / 1e6:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
