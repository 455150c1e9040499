"""The speed of the brows and of the mouth: the two traces under every timeline."""

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.integration import integrate_flow
from mienspot.core.recording import Motion
from mienspot.core.regions import BROWS, MOUTH, UNITS_PER_EYE_SPAN

TRACE_NAMES = ("brows", "mouth")
_WINDOW_RADIUS = 2  # frames on each side, over which noise cancels and movement accumulates


def compute_activity(motion: Motion) -> Floats:
    """Return the `(frames, 2)` speeds of `TRACE_NAMES`, in % of the inter-ocular distance per second.

    A trace is NaN where its part of the face was not observed.
    """
    return np.column_stack([_compute_speed(motion.times, motion.flow[:, part]) for part in (BROWS, MOUTH)])


def _compute_speed(times: Floats, flow: Floats) -> Floats:
    frames = np.arange(len(times))
    before, after = np.maximum(frames - _WINDOW_RADIUS, 0), np.minimum(frames + _WINDOW_RADIUS, frames[-1])
    is_step_observed = np.isfinite(flow).all(axis=(1, 2))
    path = integrate_flow(flow)
    distance = np.linalg.norm(path[after] - path[before], axis=2).mean(axis=1) * (100 / UNITS_PER_EYE_SPAN)
    observed_s = np.append(0, np.cumsum(np.diff(times) * is_step_observed))
    is_observed = np.append(is_step_observed, False) | np.append(False, is_step_observed)
    return np.asarray(distance / np.where(is_observed, observed_s[after] - observed_s[before], np.nan))
