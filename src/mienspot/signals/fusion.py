"""The fusion of absolute measurements with steps of optical flow.

The mesh does not drift, but it jitters and runs on few frames. Flow is precise on every frame, but its sum
drifts. Both are observations of one Gaussian chain, whose posterior mean is the signal.
"""

import numpy as np
from scipy.linalg import solveh_banded

from mienspot.core.arrays import Floats


def fuse_measurements(values: Floats, weights: Floats, steps: Floats, step_variances: Floats) -> Floats:
    """Return the `(frames,)` float32 signal that agrees best with `values` and `steps`.

    Args:
        values: `(frames,)` absolute measurements, NaN in frames that have none.
        weights: `(frames,)` number of independent measurements that each of `values` counts as.
        steps: `(frames - 1,)` changes between consecutive frames. NaN breaks the chain.
        step_variances: `(frames - 1,)` positive variances of `steps`, relative to that of one measurement.

    Returns:
        NaN in frames that no unbroken chain joins to a measurement.
    """
    is_linked, has_value = np.isfinite(steps), np.isfinite(values)
    steps = np.where(is_linked, steps, 0.0)
    coupling = np.where(is_linked, 1 / step_variances, 0.0)
    chain_indices = np.append(0, np.cumsum(~is_linked))
    is_known = np.bincount(chain_indices, has_value)[chain_indices] > 0
    bands = np.zeros((2, len(values)))
    bands[0] = weights * has_value + np.append(coupling, 0) + np.append(0, coupling) + ~is_known
    bands[1, :-1] = -coupling
    right_side = np.where(has_value, weights * values, 0) - np.diff(coupling * steps, prepend=0, append=0)
    solution = solveh_banded(bands, right_side, lower=True, check_finite=False)
    return np.where(is_known, solution, np.nan).astype(np.float32)
