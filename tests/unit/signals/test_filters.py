import numpy as np
import pytest
from scipy import ndimage

from mienspot.signals.filters import fill_dips, filter_maximum, filter_mean, filter_median, filter_minimum


@pytest.mark.parametrize("length", [1, 2, 9, 200, 70_000])
@pytest.mark.parametrize("size", [1, 2, 7, 16, 61])
def test_filters_equal_those_of_scipy(length, size):
    values = np.random.default_rng(size).normal(size=length).astype(np.float32)
    odd_size, radius = size | 1, size // 2
    pairs = [
        (filter_maximum(values, size), ndimage.maximum_filter1d(values, size)),
        (filter_minimum(values, size), ndimage.minimum_filter1d(values, size)),
        (fill_dips(values, odd_size), ndimage.grey_closing(values, odd_size, mode="nearest")),
        (fill_dips(np.pad(values, size), size), ndimage.grey_closing(np.pad(values, size), size)),
        (filter_mean(values, odd_size), ndimage.uniform_filter1d(values, odd_size)),
        (filter_median(values, odd_size), ndimage.median_filter(values, odd_size, mode="nearest")),
        *(
            (
                filter_mean(values, odd_size, shift),
                ndimage.uniform_filter1d(values, odd_size, origin=shift, mode="constant"),
            )
            for shift in (radius, -radius)
        ),
    ]
    for actual, expected in pairs:
        np.testing.assert_allclose(actual, expected, atol=1e-5, strict=True)
