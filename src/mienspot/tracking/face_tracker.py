"""Tracking of one face: flow moves the landmarks on every frame, and mesh fits correct and measure them."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mienspot.core.arrays import Floats, Pixels
from mienspot.core.landmarks import SURFACE_VERTEX_COUNT
from mienspot.core.regions import EYE_SPAN_PX, REGION_COUNT
from mienspot.face.head_pose import estimate_head_pose
from mienspot.face.measurement import measure_face
from mienspot.face.mesh import Mesh, MeshFitter, compute_mesh_view
from mienspot.face.still_image import is_clear_face
from mienspot.flow.region_flow import LEFT_LID, PATCH_COUNT, TRACKED_VERTICES
from mienspot.tracking.fit_schedule import FitScheduler
from mienspot.tracking.step_tracker import Step, StepTracker
from mienspot.tracking.tracklet import Tracklet
from mienspot.video.frame import Frame

CONFIRMING_SCORE = 0.7  # of the detector
# A shot boundary has a match residual above `_CUT_RESIDUAL`, and exceeds the recent steps by both ratios.
_CUT_RESIDUAL = 0.025
_CUT_RESIDUAL_RATIO = 10.0
_CUT_CHANGE_RATIO = 2.0
_RECENT_STEP_COUNT = 8  # more than the repeats of one frame in footage whose frame rate was raised
_MAX_RESIDUAL = 0.2
_MAX_CORRECTION = 0.2  # inter-ocular distances: beyond it the mesh has converged on something else


@dataclass(frozen=True, slots=True, eq=False)
class _Fit:
    """One mesh fit, at frame `row`. `correction` is its `(68, 3)` landmarks less those that flow gave."""

    row: int
    correction: Floats
    measurements: Floats
    occlusion_logits: Floats
    vertex_intensities: Pixels


class FaceTracker:
    """Tracks the face whose `mesh` was fitted to `frame`.

    Attributes:
        ended_at_cut: Whether the last call of `advance` met a shot boundary.
        detection_scores: The caller appends the detector's score for this face at each search.
    """

    def __init__(self, fitter: MeshFitter, frame: Frame, mesh: Mesh, follows_cut: bool) -> None:
        self.ended_at_cut = False
        self.detection_scores: list[float] = []
        self._fitter, self._follows_cut, self._started_clear = fitter, follows_cut, is_clear_face(mesh)
        self._flow = StepTracker(frame, mesh.points[TRACKED_VERTICES].astype(np.float64))
        self._scheduler = FitScheduler(frame.time_s)
        x, y = mesh.points[:SURFACE_VERTEX_COUNT, :2].T
        layout = (x + 1j * y - self.origin) / self.axis
        self._vertex_layout = np.column_stack([layout.real, layout.imag]).astype(np.float32)
        self._times: list[float] = []
        self._landmarks: list[Floats] = []
        self._poses: list[tuple[complex, complex]] = []
        self._steps: list[Step] = []
        self._is_key_frame: list[bool] = []
        self._fits: list[_Fit] = []
        self._record_frame()
        self._record_fit(mesh, np.zeros((68, 3)))

    @property
    def origin(self) -> complex:
        """The midpoint of the eyes, in pixels."""
        return self._flow.origin

    @property
    def axis(self) -> complex:
        """The axis between the outer eye corners, in pixels."""
        return self._flow.axis

    @property
    def nose(self) -> tuple[float, float]:
        """The nose's x and y, in pixels."""
        x, y, _ = self._points[29].tolist()
        return x, y

    @property
    def is_confirmed(self) -> bool:
        """Whether the mesh or the detector has been confident that this is a real face."""
        return self._started_clear or max(self.detection_scores, default=0.0) >= CONFIRMING_SCORE

    def advance(self, frame: Frame) -> bool:
        """Measure the step to `frame`. Return False, and add nothing, if the face is lost."""
        step = self._flow.advance(frame)
        self.ended_at_cut = self._is_shot_boundary(step)
        if self.ended_at_cut or step.match_residual > _MAX_RESIDUAL:
            return False
        step_s = frame.time_s - self._frame.time_s
        if self._scheduler.is_fit_due(self._frame.time_s, step_s, step.local, step.pixel_change):
            correction = self._fit_mesh()
            if correction is None:
                return False
            self._flow.points += correction
        self._scheduler.add_step(step_s, step.local, step.head, step.match_residual)
        self._steps.append(step)
        self._record_frame()
        return True

    def finish(self) -> Tracklet:
        """Fit the last frame, and return the tracklet up to the last successful fit."""
        if self._fits[-1].row < len(self._times) - 1:
            self._fit_mesh()
        fits, step_count = self._fits, self._fits[-1].row
        frames, steps = slice(step_count + 1), self._steps[:step_count]
        landmarks = np.array(self._landmarks[frames], np.float32)
        # Each correction is interpolated back to the previous fit, so that the landmarks are continuous.
        for previous, fit in pairwise(fits):
            ramp = np.arange(1, fit.row - previous.row + 1) / (fit.row - previous.row)
            landmarks[previous.row + 1 : fit.row + 1] += ramp[:, None, None] * fit.correction
        origin, axis = np.array(self._poses[frames], np.complex64).T
        alignment = np.stack([axis.real, -axis.imag, origin.real, axis.imag, axis.real, origin.imag], axis=1)
        local = np.array([step.local for step in steps], np.float32).reshape(-1, PATCH_COUNT, 3)
        is_key_frame = np.array(self._is_key_frame[frames])
        return Tracklet(
            times=np.array(self._times[frames]),
            points=landmarks[..., :2],
            depth=landmarks[..., 2].astype(np.float16),
            alignment=alignment.reshape(-1, 2, 3),
            head_pose=estimate_head_pose(landmarks[..., :2]),
            flow=np.array([step.flow for step in steps], np.float32).reshape(-1, REGION_COUNT, 2),
            lid_flow=local[:, LEFT_LID:, 1] * np.float32(100 / EYE_SPAN_PX),
            match_residual=np.array([step.match_residual for step in steps], np.float32),
            pixel_change=np.array([step.pixel_change for step in steps], np.float32),
            enters_key_frame=is_key_frame[1:] & ~is_key_frame[:-1],
            fit_rows=np.array([fit.row for fit in fits]),
            measurements=np.array([fit.measurements for fit in fits]),
            occlusion_logits=np.array([fit.occlusion_logits for fit in fits]),
            vertex_intensities=np.array([fit.vertex_intensities for fit in fits]),
            vertex_layout=self._vertex_layout,
            detection_scores=tuple(self.detection_scores),
            is_confirmed=self.is_confirmed,
            follows_cut=self._follows_cut,
            frame_size=self._frame.size,
        )

    def _is_shot_boundary(self, step: Step) -> bool:
        return (
            step.match_residual > _CUT_RESIDUAL
            and bool(self._steps)
            and all(
                step.match_residual > _CUT_RESIDUAL_RATIO * recent.match_residual
                and step.pixel_change > _CUT_CHANGE_RATIO * recent.pixel_change
                for recent in self._steps[-_RECENT_STEP_COUNT:]
            )
        )

    def _fit_mesh(self) -> Floats | None:
        """Fit the last recorded frame. Return the correction of its vertices, or None if the face is lost."""
        mesh = self._fitter.fit(self._frame, compute_mesh_view(self._points))
        correction: Floats = mesh.points[TRACKED_VERTICES] - self._points
        if mesh.presence < 0 or np.abs(correction[:68, :2]).mean() > _MAX_CORRECTION * abs(self.axis):
            return None
        self._record_fit(mesh, correction[:68])
        return correction

    def _record_fit(self, mesh: Mesh, correction: Floats) -> None:
        measurements = measure_face(self._frame, mesh)
        row = len(self._times) - 1
        self._fits.append(_Fit(row, correction, measurements, mesh.occlusion_logits, mesh.vertex_intensities))
        self._scheduler.record_fit(self._frame.time_s)

    def _record_frame(self) -> None:
        self._frame, self._points = self._flow.frame, self._flow.points
        self._times.append(self._frame.time_s)
        self._is_key_frame.append(self._frame.is_key)
        self._landmarks.append(self._points[:68])
        self._poses.append((self.origin, self.axis))
