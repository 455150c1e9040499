"""Optical flow of one face from frame to frame, in a crop that follows the head."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.regions import EYE_SPAN_PX, REGION_COUNT
from mienspot.face.mesh import compute_eye_pose
from mienspot.flow.region_flow import (
    CROP_ORIGIN,
    CROP_SIZE,
    PATCH_COUNT,
    Pyramid,
    build_pyramid,
    measure_step,
)
from mienspot.video.frame import Frame

_MAX_CROP_OFFSET = 0.04  # inter-ocular distances: within it the crop is kept, and its pyramid is reused
_POSE_TIME_CONSTANT_S = 0.4
_RETRY_RESIDUAL = 0.025
# The block search for large displacements, at a quarter of the crop's resolution.
_SEARCH_SCALE = 4
_SEARCH_RADIUS = 24


@dataclass(frozen=True, slots=True, eq=False)
class Step:
    """The results of `measure_step`, whose arguments give the fields their names."""

    points: Floats
    head: Floats
    flow: Floats
    local: Floats
    match_residual: float
    pixel_change: float


def make_similarity(origin: complex, axis: complex) -> Floats:
    """Return the `(2, 3)` matrix of the map `z -> origin + axis * z`."""
    return np.array([[axis.real, -axis.imag, origin.real], [axis.imag, axis.real, origin.imag]])


class StepTracker:
    """Measures the steps of the face that has the `TRACKED_VERTICES` `points` in `frame`.

    Attributes:
        frame: The latest frame.
        points: The vertices in that frame. The caller corrects them with the mesh.
        origin: The smoothed midpoint of the eyes, in pixels.
        axis: The smoothed axis between the outer eye corners, in pixels.
    """

    _view: Floats
    _pyramid: Pyramid

    def __init__(self, frame: Frame, points: Floats) -> None:
        self.frame, self.points = frame, points
        self.origin, self.axis = compute_eye_pose(points)
        self._head: Floats = np.zeros(6)
        self._update_crop()

    def advance(self, frame: Frame) -> Step:
        """Measure the step to `frame`, and move `points` and the pose there."""
        offset = abs(self.origin - self._crop_origin) + abs(self.axis - self._crop_axis)
        if offset > _MAX_CROP_OFFSET * abs(self.axis):
            self._update_crop()
        before = self._pyramid
        self._pyramid = build_pyramid(frame.crop_gray(self._view, CROP_SIZE))
        step = self._measure_step(before, self._pyramid, self._head.copy())
        if step.match_residual > _RETRY_RESIDUAL:
            translation = self._search_translation(frame)
            view = self._view + make_similarity(translation, 0)
            pyramid = build_pyramid(frame.crop_gray(view, CROP_SIZE))
            retry = self._measure_step(before, pyramid, np.zeros(6))
            if retry.match_residual < step.match_residual:
                retry.points[:, :2] += translation.real, translation.imag
                self.origin += translation
                self._crop_origin += translation
                step, self._view, self._pyramid = retry, view, pyramid
        step_s = frame.time_s - self.frame.time_s
        self.frame, self.points, self._head = frame, step.points, step.head
        self._update_pose(step_s)
        return step

    def _measure_step(self, before: Pyramid, after: Pyramid, head: Floats) -> Step:
        points = self.points.copy()
        flow, local = np.empty((REGION_COUNT, 2), np.float32), np.empty((PATCH_COUNT, 3))
        residual, change = measure_step(before, after, self._view, points, head, flow, local)
        return Step(points, head, flow, local, residual, change)

    def _search_translation(self, frame: Frame) -> complex:
        """Return the face's translation to `frame` in frame pixels, by normalised cross-correlation."""
        left, top, width, height = 10, 10, 36, 36  # the brows, eyes and nose in the quarter-size crop
        pixel = self._crop_axis / EYE_SPAN_PX * _SEARCH_SCALE
        corner = complex(*self._view[:, 2]) + pixel * complex(left - _SEARCH_RADIUS, top - _SEARCH_RADIUS)
        size = (width + 2 * _SEARCH_RADIUS, height + 2 * _SEARCH_RADIUS)
        previous, current = (
            image.crop_gray(make_similarity(corner, pixel), size) for image in (self.frame, frame)
        )
        template = previous[_SEARCH_RADIUS:-_SEARCH_RADIUS, _SEARCH_RADIUS:-_SEARCH_RADIUS]
        x, y = cv2.minMaxLoc(cv2.matchTemplate(current, template, cv2.TM_CCOEFF_NORMED))[3]
        return pixel * complex(x - _SEARCH_RADIUS, y - _SEARCH_RADIUS)

    def _update_crop(self) -> None:
        """Crop the latest frame again: with different views, landmark jitter would be measured as flow."""
        self._crop_origin, self._crop_axis = self.origin, self.axis
        pixel = self.axis / EYE_SPAN_PX
        self._view = make_similarity(self.origin - pixel * complex(*CROP_ORIGIN), pixel)
        self._pyramid = build_pyramid(self.frame.crop_gray(self._view, CROP_SIZE))

    def _update_pose(self, step_s: float) -> None:
        """Apply the measured head motion, and low-pass the correction by the landmarks."""
        dx, dy, scale, roll, _, _ = (self._head / EYE_SPAN_PX).tolist()
        self.origin += self._crop_axis * complex(dx, dy)
        self.axis *= complex(1 + scale, roll)
        origin, axis = compute_eye_pose(self.points)
        weight = -math.expm1(-step_s / _POSE_TIME_CONSTANT_S)
        self.origin += weight * (origin - self.origin)
        self.axis += weight * (axis - self.axis)
