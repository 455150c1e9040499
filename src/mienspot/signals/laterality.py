"""Which side of the face moved, from the optical flow of the paired regions."""

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.events import Action, Expression, Side
from mienspot.core.integration import integrate_flow
from mienspot.core.recording import Motion
from mienspot.core.regions import (
    INNER_BROWS,
    MIDDLE_BROWS,
    MOUTH_CORNERS,
    OUTER_BROWS,
    UNITS_PER_EYE_SPAN,
)
from mienspot.core.signals import FacePart

_PAIRS: dict[FacePart, list[tuple[int, int]]] = {
    "brows": [OUTER_BROWS, MIDDLE_BROWS, INNER_BROWS],
    "mouth": [MOUTH_CORNERS],
}
_MAX_SLOPE_S = 1.5  # flow drifts, so only the start of a long rise or the end of a long fall is summed
_ONE_SIDED_RATIO = 0.4


def compute_slope_displacements(motion: Motion, interval: Action | Expression) -> tuple[Floats, Floats]:
    """Return the regions' displacement over the rise and over the fall of `interval`.

    Returns:
        Two `(frames, 12, 2)` paths in % of the eye span: forwards from the onset, and backwards from the
        offset. Each starts at 0 and ends at the apex, or earlier in a long interval. Both therefore point
        away from the neutral face.
    """
    apex_s = interval.onset_s if interval.apex_s is None else interval.apex_s
    rise_end_s = min(apex_s, interval.onset_s + _MAX_SLOPE_S)
    fall_start_s = max(apex_s, interval.offset_s - _MAX_SLOPE_S)
    times_s = np.array([interval.onset_s, rise_end_s, fall_start_s, interval.offset_s]) - 1e-6
    onset, rise_end, fall_start, offset = np.searchsorted(motion.times, times_s).tolist()
    return _integrate(motion.flow[onset:rise_end]), -_integrate(motion.flow[fall_start:offset][::-1])


def _integrate(flow: Floats) -> Floats:
    return integrate_flow(flow, np.float32) * np.float32(100 / UNITS_PER_EYE_SPAN)


def classify_side(motion: Motion, interval: Action | Expression, part: FacePart) -> Side:
    """Return the person's side on which `part`, `brows` or `mouth`, moved during `interval`."""
    ends = np.array([path[-1] for path in compute_slope_displacements(motion, interval)])
    image_left, image_right = np.linalg.norm(ends[:, _PAIRS[part]], axis=-1).sum(axis=(0, 1)).tolist()
    if min(image_left, image_right) >= _ONE_SIDED_RATIO * max(image_left, image_right):
        return "both"
    return "right" if image_left > image_right else "left"
