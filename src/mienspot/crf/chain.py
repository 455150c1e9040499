"""The temporal chain, which adds `-½ Σ (y_t - y_{t-1})ᵀΓ(y_t - y_{t-1})` to the exponent, with `Γ = γΛ`.

With L the Laplacian of the links between rows, all outputs together have precision `(I + γL) ⊗ Λ`. So the
mean is the frame-wise mean passed through `(I + γL)⁻¹`, and learning is the frame-wise problem with
`Sxx = Xᵀ(I + γL)⁻¹X / m` and `Syy = Yᵀ(I + γL)Y / m`. `links[t]` says whether row t follows row t - 1.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mienspot.core.arrays import Bools, Doubles, Floats


def link_sequences(sequences: NDArray[Any]) -> Bools:
    """Return `links`: whether each row has the same entry of `sequences` as the previous row."""
    return np.concatenate([[False], sequences[1:] == sequences[:-1]])


def compute_chain_radius(coupling: float) -> int:
    """Return the distance in rows beyond which the effect of `coupling` is below rounding error."""
    return int(np.ceil(40 * np.sqrt(coupling))) + 20


def smooth_chain(values: Floats, links: Bools, coupling: float) -> Floats:
    """Return `(I + γL)⁻¹ values` for γ = `coupling`, by one tridiagonal solve."""
    if not coupling or len(values) < 2:
        return values
    from scipy.linalg import lapack  # here, so that frame-wise models load without SciPy

    copy = np.array(values, np.float64, order="F")  # Fortran order, so that LAPACK makes no second copy
    solved: Floats = lapack.dptsv(*_build_bands(links, coupling), copy, overwrite_b=True)[2]
    return solved


def compute_variance_factors(links: Bools, coupling: float) -> Floats:
    """Return the diagonal of `(I + γL)⁻¹`: each row's covariance as a multiple of Λ⁻¹."""
    diagonal, off_diagonal = _build_bands(links, coupling)
    return 1 / (
        _compute_pivots(diagonal, off_diagonal)
        + _compute_pivots(diagonal[::-1], off_diagonal[::-1])[::-1]
        - diagonal
    )


def compute_log_determinant(links: Bools, coupling: float) -> float:
    """Return the log-determinant of `I + γL` for γ = `coupling`."""
    return float(np.log(_compute_pivots(*_build_bands(links, coupling))).sum())


def _build_bands(links: Bools, coupling: float) -> tuple[Doubles, Doubles]:
    strength = coupling * links[1:].astype(np.float64)
    return 1 + np.append(strength, 0.0) + np.append(0.0, strength), -strength


def _compute_pivots(diagonal: Doubles, off_diagonal: Doubles) -> Floats:
    from scipy.linalg import lapack

    return lapack.dpttrf(diagonal, off_diagonal)[0] if len(off_diagonal) else diagonal
