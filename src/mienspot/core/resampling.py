"""The step of a time axis, and linear resampling over it."""

import numpy as np

from mienspot.core.arrays import Floats


def compute_median_step(times: Floats, default: float = 0.0) -> float:
    """Return the median interval between consecutive `times`, or `default` if there is only one."""
    return float(np.median(np.diff(times))) if len(times) > 1 else default


def resample_linear(times: Floats, values: Floats, new_times: Floats) -> Floats:
    """Interpolate `values` along their first axis.

    Args:
        times: `(samples,)` increasing timestamps of `values`.
        values: `(samples, ...)`. A NaN sample makes the intervals on both sides of it NaN.
        new_times: The timestamps to sample. Those outside `times` take the nearest end's value.

    Returns:
        `(len(new_times), ...)`, in the dtype of `values`.
    """
    columns = values.reshape(len(values), -1).T
    resampled = np.empty((len(new_times), len(columns)), values.dtype)
    for index, column in enumerate(columns):
        resampled[:, index] = np.interp(new_times, times, column)
    return resampled.reshape(len(new_times), *values.shape[1:])
