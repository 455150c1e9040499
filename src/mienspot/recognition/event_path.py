"""The regions' displacement during one event, measured from the end at which the face was neutral."""

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.events import Expression
from mienspot.core.recording import MODEL_FPS, Motion
from mienspot.core.regions import REGION_POSITIONS

MARGIN_S = 0.5

# How each region moves when the head rolls about the nose.
_ROLL = REGION_POSITIONS[:, 1::-1] * [-1, 1] / np.linalg.norm(REGION_POSITIONS[:, :2])


class EventPath:
    """Positions `(12, 2)` without head roll, at even `times` from the onset to the offset.

    An event whose onset was not seen shows only its release, which would read as the opposite movement.
    Time is reversed for it, so that the release becomes the onset.
    """

    def __init__(self, motion: Motion, expression: Expression) -> None:
        onset, apex, offset = expression.onset_s, expression.apex_s, expression.offset_s
        context = slice_event_motion(motion, expression)
        if _is_release_only(expression):
            context = Motion(-context.times[::-1], -context.flow[::-1])
            onset, apex, offset = -offset, None if apex is None else -apex, -onset
        path = context.compute_displacement()
        self._times = context.times
        self._path = path - _ROLL * (path * _ROLL).sum(axis=(1, 2), keepdims=True)
        self.apex_s = apex
        self.duration_s = expression.duration_s
        self.times: Floats = np.linspace(onset, offset, max(6, round(self.duration_s * MODEL_FPS) + 1))
        self._path -= self.interpolate_positions(self.times[:1])
        self.positions = self.interpolate_positions(self.times)

    def interpolate_positions(self, times: Floats) -> Floats:
        """Return the `(times, 12, 2)` displacement from the onset at `times`."""
        index = np.interp(times, self._times, np.arange(len(self._times)))
        before, fraction = np.floor(index).astype(int), (index % 1)[:, None, None]
        positions: Floats = (
            self._path[before] * (1 - fraction) + self._path[np.ceil(index).astype(int)] * fraction
        )
        return positions

    def compute_steps(self, half_s: float) -> Floats:
        """Return the displacement from `half_s` seconds before each of `times` to as long after."""
        return self.interpolate_positions(self.times + half_s) - self.interpolate_positions(
            self.times - half_s
        )


def slice_event_motion(motion: Motion, expression: Expression) -> Motion:
    """Return the part of `motion` within `MARGIN_S` of `expression`."""
    first, last = np.searchsorted(
        motion.times, [expression.onset_s - MARGIN_S, expression.offset_s + MARGIN_S]
    )
    first = max(first - 1, 0)
    return Motion(motion.times[first : last + 1], motion.flow[first:last])


def _is_release_only(expression: Expression) -> bool:
    if expression.cut == "both" and expression.apex_s is not None:
        return expression.apex_s < (expression.onset_s + expression.offset_s) / 2
    return expression.cut == "start"
