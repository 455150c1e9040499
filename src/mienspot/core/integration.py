"""Integration of frame-to-frame flow into displacement."""

import numpy as np
from numpy.typing import DTypeLike

from mienspot.core.arrays import Floats


def integrate_flow(flow: Floats, dtype: DTypeLike = np.float64) -> Floats:
    """Return the displacement at each frame, relative to the first frame.

    Args:
        flow: `(steps, ...)` displacement between consecutive frames. A NaN step adds nothing.
        dtype: The type in which the steps are summed.

    Returns:
        `(steps + 1, ...)` in the unit of `flow`, starting at zero.
    """
    displacement = np.zeros((len(flow) + 1, *flow.shape[1:]), dtype)
    np.copyto(displacement[1:], flow, where=np.isfinite(flow))
    return np.cumsum(displacement, axis=0, out=displacement)
