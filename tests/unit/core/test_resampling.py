import numpy as np

from mienspot.core.resampling import resample_linear


def test_resample_linear_interpolates_every_column_and_holds_the_ends():
    values = np.float32([[[0, 10]], [[2, 30]], [[np.nan, 50]]])
    resampled = resample_linear(np.array([1.0, 2.0, 3.0]), values, np.array([0.0, 1.25, 2.5]))
    np.testing.assert_array_equal(
        resampled, np.float32([[[0, 10]], [[0.5, 15]], [[np.nan, 40]]]), strict=True
    )
