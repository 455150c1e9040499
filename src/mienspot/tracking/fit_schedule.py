"""When to fit the mesh: at a low fixed rate, and wherever flow shows that the face has changed.

The decision for a frame is taken one step late, when both the step into it and the step out of it are known,
so that a fit falls on the apex of a movement. Distances are in crop pixels (`EYE_SPAN_PX` between the eyes).
"""

import math

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.jit import compile_kernel
from mienspot.flow.region_flow import LEFT_LID, PATCH_COUNT

MAX_FIT_INTERVAL_S = 0.48
_FIT_RATE = 3.5  # a token bucket limits the sustained fits per second, but never refuses a lid's extremum
_MAX_BURST = 6.0
_MIN_DISPLACEMENT_PX = 1.5  # a region's displacement since the last fit, from which its apex is fitted
_MAX_DISPLACEMENT_PX = 8.0  # from which it is fitted while it still moves
_APEX_SPEED_PX_S = 6.0
_MIN_LID_DISPLACEMENT_PX = 2.0
_LID_APEX_SPEED_PX_S = 20.0
_MAX_LID_RESIDUAL = 0.12  # above it, the lid moved too fast for its flow to be right
_MAX_REGION_RESIDUAL = 0.25
_MAX_RIGID_RESIDUAL = 0.025
_MAX_ROTATION_PX = 12.0  # yaw and pitch since the last fit: about 5 degrees
_MIN_PIXEL_CHANGE = 0.06  # a step below it repeats a frame, and is no evidence of an apex


class FitScheduler:
    """Selects the frames of one track at which the mesh is fitted, after a first fit at `time_s`."""

    def __init__(self, time_s: float) -> None:
        # Since the last fit: each patch's displacement and its largest residual, and the head's motion.
        self._accumulated = np.zeros((PATCH_COUNT, 3))
        self._head = np.zeros(6)
        self._rigid_residual = 0.0
        self._fit_s = time_s
        self._tokens = _MAX_BURST

    def is_fit_due(self, time_s: float, step_s: float, local: Floats, pixel_change: float) -> bool:
        """Return whether to fit the frame at `time_s`, given the step of `step_s` seconds out of it.

        `local` and `pixel_change` describe that step, as `measure_step` returns them.
        """
        elapsed_s = time_s - self._fit_s
        if elapsed_s <= 0:
            return False
        if elapsed_s + step_s / 2 > MAX_FIT_INTERVAL_S:
            return True
        if pixel_change < _MIN_PIXEL_CHANGE:
            return False
        if _is_lid_at_extremum(self._accumulated, local, step_s):
            return True
        return self._tokens >= 1 and (
            self._rigid_residual > _MAX_RIGID_RESIDUAL
            or _has_face_changed(self._accumulated, self._head, local, step_s)
        )

    def record_fit(self, time_s: float) -> None:
        """Restart the accumulation, because the frame at `time_s` was fitted."""
        self._accumulated[:] = self._head[:] = self._rigid_residual = 0.0
        self._fit_s = time_s
        self._tokens = max(0.0, self._tokens - 1)

    def add_step(self, step_s: float, local: Floats, head: Floats, match_residual: float) -> None:
        """Accumulate a step of `step_s` seconds, with the results of `measure_step`."""
        _accumulate_step(self._accumulated, local)
        self._head += head
        self._rigid_residual = max(self._rigid_residual, match_residual)
        self._tokens = min(_MAX_BURST, self._tokens + _FIT_RATE * step_s)


@compile_kernel
def _accumulate_step(accumulated: Floats, local: Floats) -> None:
    for patch in range(PATCH_COUNT):
        accumulated[patch, 0] += local[patch, 0]
        accumulated[patch, 1] += local[patch, 1]
        accumulated[patch, 2] = max(accumulated[patch, 2], local[patch, 2])


@compile_kernel
def _is_lid_at_extremum(accumulated: Floats, local: Floats, step_s: float) -> bool:
    """Return whether a lid has just stopped closing or opening, or its flow fails in an adjacent step."""
    for lid in range(LEFT_LID, PATCH_COUNT):
        displacement, speed = accumulated[lid, 1], local[lid, 1] / step_s
        is_closing = speed > _LID_APEX_SPEED_PX_S
        if displacement > _MIN_LID_DISPLACEMENT_PX or accumulated[lid, 2] > _MAX_LID_RESIDUAL:
            if not is_closing:
                return True
        elif (displacement < -2 * _MIN_LID_DISPLACEMENT_PX and speed > -_LID_APEX_SPEED_PX_S) or (
            local[lid, 2] > _MAX_LID_RESIDUAL and not is_closing
        ):
            return True
    return False


@compile_kernel
def _has_face_changed(accumulated: Floats, head: Floats, local: Floats, step_s: float) -> bool:
    """Return whether the most displaced region is at its apex, or flow alone is no longer reliable."""
    distance, speed, residual = 0.0, 0.0, 0.0
    for region in range(LEFT_LID):
        dx, dy = accumulated[region, 0], accumulated[region, 1]
        residual = max(residual, accumulated[region, 2])
        if math.hypot(dx, dy) > distance:
            distance = math.hypot(dx, dy)
            speed = (dx * local[region, 0] + dy * local[region, 1]) / (distance * step_s)
    return (
        (distance > _MIN_DISPLACEMENT_PX and speed < _APEX_SPEED_PX_S)
        or distance > _MAX_DISPLACEMENT_PX
        or residual > _MAX_REGION_RESIDUAL
        or math.hypot(head[4], head[5]) > _MAX_ROTATION_PX
    )
