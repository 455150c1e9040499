import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mienspot.crf import admm, moments
from mienspot.crf.chain import compute_log_determinant, compute_variance_factors, link_sequences, smooth_chain
from mienspot.crf.fitting import SOLVERS
from mienspot.crf.moments import Moments


def make_problem(seed, rows=120, inputs=6, outputs=3, noise=1.0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, inputs)).cumsum(axis=1)
    weights = random.normal(size=(inputs, outputs)) * (random.random((inputs, outputs)) < 0.4)
    y = x @ weights + noise * random.normal(size=(rows, outputs)).cumsum(axis=1)
    return Moments.compute(x, y, np.zeros(rows, bool), 0).build_problem(1e-4)


def solve(problem, alpha, solver="admm", alpha_precision=None, tol=1e-7):
    penalties = problem.build_penalties(alpha, alpha_precision)
    return SOLVERS[solver](problem, penalties, problem.solve_independent(), tol, 100_000)


def solve_with_cvxpy(problem, alpha, alpha_precision):
    n, p = problem.xy.shape
    precision, bound = cp.Variable((p, p), symmetric=True), cp.Variable((n, n), symmetric=True)
    theta = cp.Variable((n, p))
    objective = (
        -cp.log_det(precision)
        + cp.trace(problem.yy @ precision)
        + 2 * cp.sum(cp.multiply(problem.xy, theta))
        + cp.trace(problem.xx @ bound)
        + alpha_precision * cp.sum(cp.abs(cp.multiply(1 - np.eye(p), precision)))
        + alpha * cp.sum(cp.abs(theta))
    )
    lifted = cp.bmat([[precision, theta.T], [theta, bound]]) >> 0
    value = cp.Problem(cp.Minimize(objective), [lifted]).solve(cp.CLARABEL)
    return value, np.vstack([precision.value, theta.value])


@pytest.fixture(params=["polished", "plain"])
def _either_admm(request, monkeypatch):
    """The polish must not hide a fault in the iteration itself."""
    if request.param == "plain":
        monkeypatch.setattr(admm, "is_polish_affordable", lambda *_: False)


@pytest.mark.usefixtures("_either_admm")
def test_admm_reaches_the_closed_form_without_a_penalty():
    problem = make_problem(0)
    solution = solve(problem, 0.0)
    assert solution.history.iteration[-1] > 0
    np.testing.assert_allclose(solution.point, problem.solve_dense(), atol=1e-4)


@pytest.mark.usefixtures("_either_admm")
@pytest.mark.parametrize(("alpha", "alpha_precision"), [(0.2, 0.2), (0.01, 0.01), (0.05, 0.4)])
def test_admm_agrees_with_cvxpy(alpha, alpha_precision):
    problem = make_problem(1)
    value, point = solve_with_cvxpy(problem, alpha, alpha_precision)
    solution = solve(problem, alpha, alpha_precision=alpha_precision)
    assert solution.history.objective[-1] == pytest.approx(value, abs=1e-5)
    np.testing.assert_allclose(solution.point, point, atol=5e-3)
    np.testing.assert_array_equal(solution.point == 0, np.abs(point) < 1e-4)


@pytest.mark.parametrize("solver", ["paper", "steepest"])
def test_baseline_solvers_reach_admm_solution(solver):
    problem = make_problem(2)
    solution = solve(problem, 0.1, solver)
    np.testing.assert_allclose(solution.point, solve(problem, 0.1).point, atol=1e-4)
    assert (np.diff(solution.history.objective) < 1e-9).all()


def test_the_gradient_matches_finite_differences():
    problem = make_problem(3)
    point = solve(problem, 0.2).point
    direction = np.random.default_rng(0).normal(size=point.shape)
    direction[:3] += direction[:3].T
    rise = (
        problem.evaluate_smooth(point + 1e-6 * direction)[0]
        - problem.evaluate_smooth(point - 1e-6 * direction)[0]
    )
    assert rise / 2e-6 == pytest.approx(np.vdot(problem.evaluate_smooth(point)[1], direction), rel=1e-5)


@given(
    seed=st.integers(0, 10**6),
    rows=st.sampled_from([2, 8, 200]),
    inputs=st.sampled_from([1, 7, 60]),
    outputs=st.sampled_from([1, 2, 9]),
    noise=st.sampled_from([0.0, 0.05, 1.0]),
    alpha=st.sampled_from([0.0, 1e-3, 0.03, 0.5, 3.0]),
)
def test_admm_meets_optimality_conditions_on_degenerate_problems(seed, rows, inputs, outputs, noise, alpha):
    problem = make_problem(seed, rows, inputs, outputs, noise)
    point = solve(problem, alpha, tol=1e-5).point
    gradient, penalties = problem.evaluate_smooth(point)[1], problem.build_penalties(alpha)
    assert (np.abs(gradient) < penalties + 1e-5).all()
    assert (np.abs(gradient + penalties * np.sign(point))[point != 0] < 1e-5).all()
    np.testing.assert_array_equal(point[:outputs], point[:outputs].T)


def build_chain_matrix(links, coupling):
    steps = np.diff(np.eye(len(links)), axis=0)[links[1:]]
    return np.eye(len(links)) + coupling * steps.T @ steps


@given(st.lists(st.integers(0, 1), min_size=1, max_size=30), st.sampled_from([0.5, 40.0]))
def test_banded_inference_equals_dense_algebra(names, coupling):
    links = link_sequences(np.array(names))
    matrix, values = (
        build_chain_matrix(links, coupling),
        np.random.default_rng(0).normal(size=(len(links), 2)),
    )
    np.testing.assert_allclose(
        smooth_chain(values, links, coupling), np.linalg.solve(matrix, values), atol=1e-10
    )
    np.testing.assert_allclose(compute_variance_factors(links, coupling), np.linalg.inv(matrix).diagonal())
    assert compute_log_determinant(links, coupling) == pytest.approx(np.linalg.slogdet(matrix)[1])


@pytest.mark.parametrize("coupling", [0.0, 3.0])
def test_moments_are_the_same_in_chunks_and_in_parts(monkeypatch, coupling):
    random = np.random.default_rng(4)
    x, y = random.normal(size=(400, 3)) + 1e6, random.normal(size=(400, 2))
    links = link_sequences(np.arange(400) >= 310)
    monkeypatch.setattr(moments, "CHUNK_ROWS", 64)
    whole = Moments.compute(x, y, links, coupling)
    first, second = (
        Moments.compute(x[rows], y[rows], links[rows], coupling) for rows in np.split(np.arange(400), [310])
    )
    x, y, matrix = x - x.mean(axis=0), y - y.mean(axis=0), build_chain_matrix(links, coupling)
    expected = np.block([[x.T @ np.linalg.solve(matrix, x), x.T @ y], [y.T @ x, y.T @ matrix @ y]])
    for result in (whole, first + second):
        np.testing.assert_allclose(result.products, expected, atol=1e-6)
        np.testing.assert_allclose(result.scale, np.hstack([x, y]).std(axis=0))
