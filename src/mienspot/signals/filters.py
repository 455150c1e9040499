"""Running filters of a `(frames,)` signal without NaN.

They call OpenCV, which the tracker has loaded. Importing `scipy.ndimage` would take a tenth of a short run.
"""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mienspot.core.arrays import Floats


def filter_maximum(values: Floats, size: int) -> Floats:
    """Return the maximum of the `size` samples around each of `values`."""
    return np.asarray(cv2.dilate(values[None], np.ones((1, size), np.uint8))[0], values.dtype)


def filter_minimum(values: Floats, size: int) -> Floats:
    """Return the minimum of the `size` samples around each of `values`."""
    return -filter_maximum(-values, size)


def fill_dips(values: Floats, size: int) -> Floats:
    """Return the morphological closing of `values`, which has no dip shorter than `size` samples."""
    # The reversal mirrors an even window, which would otherwise shift the result.
    return filter_minimum(filter_maximum(values[::-1], size)[::-1], size)


def filter_mean(values: Floats, size: int, shift: int = 0) -> Floats:
    """Return the mean of `size` samples around each of `values`, centered `shift` samples earlier.

    A centered window reflects the signal at its ends. A shifted one counts zeros beyond them.
    """
    border = cv2.BORDER_CONSTANT if shift else cv2.BORDER_REFLECT
    means = cv2.blur(values[None], (size, 1), anchor=(size // 2 + shift, 0), borderType=border)
    return np.asarray(means[0], values.dtype)


def filter_median(values: Floats, size: int) -> Floats:
    """Return the median of the odd number `size` of samples around each of `values`, whose ends repeat."""
    windows = sliding_window_view(np.pad(values, size // 2, "edge"), size)
    return np.partition(windows, size // 2)[:, size // 2].copy()
