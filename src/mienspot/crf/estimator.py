"""The sparse Gaussian CRF as a scikit-learn regressor. Arguments carry scikit-learn's names."""

from collections.abc import Iterator, Sequence
from functools import partial
from numbers import Integral, Real
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize_scalar
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin, clone
from sklearn.metrics import r2_score
from sklearn.model_selection import GroupKFold
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from mienspot.core.arrays import Bools, Floats
from mienspot.crf.chain import compute_log_determinant, compute_variance_factors, link_sequences
from mienspot.crf.cross_validation import Group, fit_groups, predict_out_of_fold
from mienspot.crf.fitting import SOLVERS, TOLERANCE, SolverName, fit_path
from mienspot.crf.model import RIDGE, CRFParameters, Hyperparameters
from mienspot.crf.moments import Moments
from mienspot.crf.problem import Solution

_FLOATS = [np.float64, np.float32]
_NOT_NEGATIVE = Interval(Real, 0, None, closed="left")
_POSITIVE = Interval(Real, 0, None, closed="neither")
_COUPLING_RANGE = (1e-3, 1e4)


class _FittedCRF(MultiOutputMixin, RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """The prediction and validation that both estimators share."""

    solver: SolverName
    tol: float
    max_iter: int | None

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "alpha_precision": [_NOT_NEGATIVE, None],
        "solver": [StrOptions(set(SOLVERS))],
        "tol": [_POSITIVE],
        "max_iter": [Interval(Integral, 1, None, closed="left"), None],
        "ridge": [_POSITIVE],
    }

    def predict(
        self, X: ArrayLike, return_cov: bool = False, *, sequences: ArrayLike | None = None
    ) -> Floats | tuple[Floats, Floats]:
        """Return the mean of y given each row of `X`, and with `return_cov` its covariance, in y's own units.

        Frame-wise, all rows share one `(outputs, outputs)` covariance. On a chain each row has its own
        marginal, `(rows, outputs, outputs)`, which is larger near a sequence's ends.
        """
        check_is_fitted(self)
        inputs = validate_data(self, X, dtype=_FLOATS, reset=False)
        links = _build_links(inputs, sequences)
        mean = self._parameters.predict_mean(inputs, links).reshape(len(inputs), *self._row_shape)
        if not return_cov:
            return mean
        if not self.coupling_:
            return mean, self.covariance_.copy()
        return mean, compute_variance_factors(links, self.coupling_)[:, None, None] * self.covariance_

    def score(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        sequences: ArrayLike | None = None,
    ) -> float:
        """Return R² of the predictions for `X` against `y`, averaged over the outputs."""
        return float(r2_score(y, self.predict(X, sequences=sequences), sample_weight=sample_weight))

    def _validate_rows(
        self, X: ArrayLike, y: ArrayLike, sequences: ArrayLike | None
    ) -> tuple[Floats, Floats, Bools]:
        self._validate_params()
        inputs, outputs = validate_data(self, X, y, dtype=_FLOATS, multi_output=True)
        outputs = check_array(outputs, dtype=_FLOATS, ensure_2d=False, input_name="y")
        self._row_shape = outputs.shape[1:]
        return inputs, outputs.reshape(len(inputs), -1), _build_links(inputs, sequences)

    def _solve(
        self, moments: Moments, settings: Sequence[Hyperparameters]
    ) -> Iterator[tuple[CRFParameters, Solution]]:
        return fit_path(moments, settings, self.solver, self.tol, self.max_iter)

    def _store_fit(self, moments: Moments, parameters: CRFParameters, solution: Solution) -> Self:
        scale = moments.scale[moments.inputs :]
        self._parameters = parameters
        self.precision_, self.theta_ = parameters.precision, parameters.theta
        self.coef_ = parameters.weights.T.reshape(*self._row_shape, -1)
        self.intercept_ = parameters.intercept.reshape(self._row_shape)
        self.covariance_: Floats = np.linalg.inv(parameters.precision) * np.outer(scale, scale)
        self.coupling_ = parameters.setting.coupling
        self.history_ = solution.history
        self.n_iter_ = int(solution.history.iteration[-1])
        self.converged_ = solution.residual < self.tol
        return self


class SparseGCRF(_FittedCRF):
    """Multi-output regression with a sparse graph between the outputs, and sparse links to the inputs.

    Given x, y is normal with mean `-Λ⁻¹Θᵀx` and precision Λ. On standardised columns, `fit` minimises

        -logdet Λ + <Syy, Λ> + 2<Sxy, Θ> + tr(Λ⁻¹ΘᵀSxxΘ) + alpha_precision |Λ|₁ off the diagonal + alpha |Θ|₁

    Parameters
    ----------
    alpha : The L1 penalty. At 0 the mean is ridge regression; from 2 on, Θ is zero.
    solver : "admm" (consensus ADMM), "paper" (the paper's splitting) or "steepest" (steepest descent).
    tol : The solver stops when no entry of the smallest subgradient reaches this.
    alpha_precision : A separate penalty for Λ. By default, `alpha`.
    max_iter : By default 5,000 for ADMM and 200,000 for the others. Reaching it warns.
    ridge : Added to the diagonal of Sxx, which makes it an L2 penalty on the mean. Syy always gets 1e-4.
    coupling : γ of the temporal chain, which ties consecutive rows by `Γ = γΛ`. It smooths over about √γ
        rows. 0 is frame-wise, and "auto" learns γ by maximum likelihood.

    Attributes
    ----------
    precision_, theta_ : Λ `(outputs, outputs)` and Θ `(inputs, outputs)`, standardised, with exact zeros.
    coef_, intercept_, covariance_ : The frame-wise mean and covariance, in the data's own units.
    coupling_ : γ.
    history_ : Arrays `iteration`, `seconds`, `objective` and `residual`.
    n_iter_, converged_ : How the solver ended.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **_FittedCRF._parameter_constraints,
        "alpha": [_NOT_NEGATIVE],
        "coupling": [_NOT_NEGATIVE, StrOptions({"auto"})],
    }

    def __init__(
        self,
        alpha: float = 0.01,
        solver: SolverName = "admm",
        tol: float = TOLERANCE,
        *,
        alpha_precision: float | None = None,
        max_iter: int | None = None,
        ridge: float = RIDGE,
        coupling: float | Literal["auto"] = 0.0,
    ) -> None:
        self.alpha = alpha
        self.solver = solver
        self.tol = tol
        self.alpha_precision = alpha_precision
        self.max_iter = max_iter
        self.ridge = ridge
        self.coupling: float | Literal["auto"] = coupling

    def fit(self, X: ArrayLike, y: ArrayLike, *, sequences: ArrayLike | None = None) -> Self:
        """Fit to `X` and `y`. `sequences` names each row's recording; without it a chain links all rows."""
        moments, coupling = self._compute_moments(*self._validate_rows(X, y, sequences))
        return self._store_fit(
            moments, *next(self._solve(moments, [self._build_setting(self.alpha, coupling)]))
        )

    def path(
        self, X: ArrayLike, y: ArrayLike, alphas: ArrayLike, *, sequences: ArrayLike | None = None
    ) -> list[Self]:
        """Return a fitted copy for each of `alphas`, from one pass. Decreasing order is fastest."""
        copies: list[Self] = [
            clone(self).set_params(alpha=alpha) for alpha in _validate_grid(alphas, "alphas")
        ]
        for copy in copies:
            rows = copy._validate_rows(X, y, sequences)
        moments, coupling = self._compute_moments(*rows)
        solved = self._solve(moments, [self._build_setting(copy.alpha, coupling) for copy in copies])
        return [copy._store_fit(moments, *result) for copy, result in zip(copies, solved, strict=True)]

    def _build_setting(self, alpha: float, coupling: float) -> Hyperparameters:
        return Hyperparameters(alpha, self.ridge, coupling, self.alpha_precision)

    def _compute_moments(self, inputs: Floats, outputs: Floats, links: Bools) -> tuple[Moments, float]:
        compute_moments = partial(Moments.compute, inputs, outputs, links)
        if self.coupling != "auto":
            return compute_moments(self.coupling), self.coupling

        def compute_cost(log_coupling: float) -> float:
            coupling = float(np.exp(log_coupling))
            _, solution = next(
                self._solve(compute_moments(coupling), [self._build_setting(self.alpha, coupling)])
            )
            normaliser: float = outputs.shape[1] * compute_log_determinant(links, coupling) / len(links)
            return float(solution.history.objective.min()) - normaliser

        low, high = np.log(_COUPLING_RANGE)
        best = float(np.exp(minimize_scalar(compute_cost, bounds=(low, high), options={"xatol": 0.02}).x))
        return compute_moments(best), best


class SparseGCRFCV(_FittedCRF):
    """`SparseGCRF` with `alpha` and `coupling` chosen by R² on held-out groups, then fitted to all rows.

    Parameters
    ----------
    alphas, couplings : The values to try. Each fold follows one warm-started path for each coupling.
    cv : The number of folds, or one for each group where there are fewer groups.

    The rest are `SparseGCRF`'s, as are the attributes, with these added:

    alpha_, coupling_ : What was chosen.
    cv_scores_ : R² of the pooled held-out predictions, `(couplings, alphas)`.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **_FittedCRF._parameter_constraints,
        "alphas": ["array-like"],
        "couplings": ["array-like"],
        "cv": [Interval(Integral, 2, None, closed="left")],
    }

    def __init__(
        self,
        alphas: ArrayLike = (0.3, 0.1, 0.03, 0.01, 0.003, 0.001),
        *,
        couplings: ArrayLike = (0.0,),
        cv: int = 5,
        solver: SolverName = "admm",
        tol: float = TOLERANCE,
        alpha_precision: float | None = None,
        max_iter: int | None = None,
        ridge: float = RIDGE,
    ) -> None:
        self.alphas = alphas
        self.couplings = couplings
        self.cv = cv
        self.solver = solver
        self.tol = tol
        self.alpha_precision = alpha_precision
        self.max_iter = max_iter
        self.ridge = ridge

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        *,
        sequences: ArrayLike | None = None,
    ) -> Self:
        """No group is divided between folds. Without `groups`, folds are consecutive blocks of rows."""
        inputs, outputs, links = self._validate_rows(X, y, sequences)
        alphas, couplings = _validate_grid(self.alphas, "alphas"), _validate_grid(self.couplings, "couplings")
        settings = [
            Hyperparameters(a, self.ridge, coupling, self.alpha_precision)
            for coupling in couplings
            for a in alphas
        ]
        folds = [Group(inputs, outputs, links)[rows] for rows in self._split_rows(inputs, groups)]
        truth = np.concatenate([fold.outputs for fold in folds])
        fitter = partial(fit_groups, solver=self.solver, tol=self.tol, max_iter=self.max_iter)
        means = predict_out_of_fold(folds, settings, len(folds), fitter)
        self.cv_scores_ = np.reshape(
            [r2_score(truth, means[setting]) for setting in settings], (-1, len(alphas))
        )
        best = settings[self.cv_scores_.argmax()]
        self.alpha_ = best.alpha
        moments = Moments.compute(inputs, outputs, links, best.coupling)
        return self._store_fit(moments, *next(self._solve(moments, [best])))

    def _split_rows(self, inputs: Floats, groups: ArrayLike | None) -> list[NDArray[np.intp]]:
        names = np.arange(len(inputs)) * self.cv // len(inputs) if groups is None else column_or_1d(groups)
        count = len(np.unique(names))
        if count < 2:
            raise ValueError(
                f"Cross-validation needs two groups or more, but got one, of {len(inputs)} sample(s)."
            )
        return [rows for _, rows in GroupKFold(min(self.cv, count)).split(inputs, groups=names)]


def _build_links(inputs: Floats, sequences: ArrayLike | None) -> Bools:
    names = (
        np.zeros(len(inputs), bool) if sequences is None else column_or_1d(sequences, input_name="sequences")
    )
    check_consistent_length(inputs, names)
    return link_sequences(names)


def _validate_grid(values: ArrayLike, name: str) -> list[float]:
    grid = check_array(values, ensure_2d=False, ensure_non_negative=True, input_name=name)
    return [float(value) for value in grid]
