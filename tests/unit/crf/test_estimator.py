import tracemalloc

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Ridge
from sklearn.utils.estimator_checks import parametrize_with_checks

from mienspot.crf.estimator import SparseGCRF, SparseGCRFCV

PRECISION = np.array([[2.0, 0.9, 0.0], [0.9, 2.0, 0.0], [0.0, 0.0, 1.0]])


def draw_samples(rows, coupling=0.0, length=50, seed=0):
    """Exact draws from a CRF in which output j depends on input j alone."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows // length, length, 8))
    steps = np.diff(np.eye(length), axis=0)
    over_time, over_outputs = (
        np.linalg.inv(np.eye(length) + coupling * steps.T @ steps),
        np.linalg.inv(PRECISION),
    )
    noise = np.linalg.cholesky(over_time) @ random.normal(size=(len(x), length, 3))
    y = over_time @ x[..., :3] @ over_outputs + noise @ np.linalg.cholesky(over_outputs).T
    return x.reshape(rows, 8), y.reshape(rows, 3), np.arange(rows) // length


@parametrize_with_checks([SparseGCRF(), SparseGCRFCV(alphas=(0.1, 0.01), cv=2)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_fit_recovers_sparsity_pattern():
    x, y, _ = draw_samples(5000)
    crf = SparseGCRF(alpha=0.08).fit(x, y)
    np.testing.assert_array_equal(crf.precision_ != 0, PRECISION != 0)
    np.testing.assert_array_equal(crf.theta_[3:], 0)
    assert (crf.theta_.diagonal() < 0).all()


def test_mean_and_covariance_are_in_the_units_of_y():
    x, y, _ = draw_samples(5000)
    x, y = x * 7 + 3, y * [1, 10, 100] + 5
    crf = SparseGCRF(alpha=0).fit(x, y)
    mean, covariance = crf.predict(x, return_cov=True)
    standard = (x - x.mean(axis=0)) / x.std(axis=0)
    np.testing.assert_allclose(mean, Ridge(1e-4 * len(x)).fit(standard, y).predict(standard), atol=1e-2)
    np.testing.assert_allclose(mean, x @ crf.coef_.T + crf.intercept_)
    np.testing.assert_allclose(covariance, np.cov((y - mean).T), rtol=0.01, atol=0.01)


def test_the_chain_learns_its_coupling_and_its_uncertainty():
    x, y, sequences = draw_samples(5000, coupling=6.0)
    chain = SparseGCRF(alpha=1e-3, coupling="auto").fit(x, y, sequences=sequences)
    assert chain.coupling_ == pytest.approx(6.0, rel=0.15)
    new_x, new_y, _ = draw_samples(5000, coupling=6.0, seed=1)
    assert chain.score(new_x, new_y, sequences=sequences) > SparseGCRF().fit(x, y).score(new_x, new_y) + 0.1
    mean, covariance = chain.predict(new_x, return_cov=True, sequences=sequences)
    assert ((new_y - mean) ** 2 / covariance.diagonal(axis1=1, axis2=2)).mean() == pytest.approx(1, abs=0.1)


def test_a_path_equals_separate_fits():
    x, y, _ = draw_samples(300)
    for crf in SparseGCRF().path(x, y, [0.5, 0.1, 0.01]):
        np.testing.assert_allclose(crf.predict(x), SparseGCRF(crf.alpha).fit(x, y).predict(x), atol=1e-3)


@pytest.mark.parametrize("coupling", [0.0, 6.0])
def test_cross_validation_chooses_between_chain_and_frame_wise(coupling):
    x, y, sequences = draw_samples(2000, coupling)
    crf = SparseGCRFCV(couplings=(0, 6)).fit(x, y, groups=sequences // 4, sequences=sequences)
    assert crf.coupling_ == coupling
    assert crf.cv_scores_.shape == (2, 6)


def test_grouped_cross_validation_prevents_identity_leakage():
    random = np.random.default_rng(0)
    groups = np.tile(np.arange(20), 20)
    x = random.normal(size=(20, 30))[groups] + 0.01 * random.normal(size=(400, 30))
    y = random.normal(size=20)[groups] + 0.1 * random.normal(size=400)
    assert SparseGCRFCV().fit(x, y).cv_scores_.max() > 0.9
    assert SparseGCRFCV().fit(x, y, groups).cv_scores_.max() < 0.5


@pytest.mark.filterwarnings("error")
def test_constant_and_collinear_columns_with_fewer_rows_than_inputs():
    x = np.random.default_rng(0).normal(size=(12, 40))
    x[:, 1], x[:, 2] = 0.1, x[:, 0]
    y = np.column_stack([x[:, 0], x[:, 0], np.full(12, 0.3)])
    crf = SparseGCRF().fit(x, y)
    np.testing.assert_allclose(crf.predict(x), y, atol=0.1)
    assert not crf.theta_[1].any()


@pytest.mark.parametrize("solver", ["admm", "paper", "steepest"])
def test_stopping_early_warns_and_still_predicts(solver):
    x, y, _ = draw_samples(200)
    with pytest.warns(ConvergenceWarning, match=f"{solver} solver did not converge"):
        crf = SparseGCRF(solver=solver, max_iter=2).fit(x, y)
    assert not crf.converged_
    assert crf.history_.iteration[-1] == crf.n_iter_ == 2
    assert np.isfinite(crf.predict(x)).all()


@pytest.mark.parametrize("argument", ["X", "y"])
def test_fit_rejects_nan(argument):
    x, y, _ = draw_samples(50)
    (x if argument == "X" else y)[3, 1] = np.nan
    with pytest.raises(ValueError, match=f"Input {argument} contains NaN"):
        SparseGCRF().fit(x, y)


@pytest.mark.parametrize("coupling", [0, 9])
def test_fitting_holds_no_copy_of_the_rows(coupling):
    x = np.random.default_rng(0).standard_normal((200_000, 20), np.float32)
    y = x[:, :2] + x[::-1, :2]
    tracemalloc.start()
    SparseGCRF(coupling=coupling).fit(x, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 3
