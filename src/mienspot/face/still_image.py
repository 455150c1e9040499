"""Detection and mesh fitting on a single image."""

import math
import threading

import numpy as np

from mienspot.core.landmarks import LANDMARKS_68
from mienspot.face.crops import make_fallback_views, make_frame_view, make_square_view, make_tile_views
from mienspot.face.detector import Detection, Detector
from mienspot.face.mesh import Mesh, MeshFitter
from mienspot.face.occlusion import MAX_VISIBLE_LOGITS, PARTS, detect_cropped_parts
from mienspot.video.frame import Frame

_NOSE_VERTEX = 5
_MIN_CLEAR_PRESENCE = 15.0


class _ThreadModels(threading.local):
    models: tuple[Detector, MeshFitter] | None = None


_thread_models = _ThreadModels()


def get_face_models() -> tuple[Detector, MeshFitter]:
    """Return this thread's detector and mesh fitter, which are loaded on the first call."""
    _thread_models.models = _thread_models.models or (Detector(), MeshFitter())
    return _thread_models.models


def is_clear_face(mesh: Mesh) -> bool:
    """Return whether `mesh` is certainly on an unobstructed human face, and not on a drawing or a pattern."""
    return mesh.presence >= _MIN_CLEAR_PRESENCE and bool(mesh.occlusion_logits.max() < 0)


def fit_detection(frame: Frame, detection: Detection) -> Mesh | None:
    """Return the mesh of the face that was detected in `frame`, or None if no part of a face is visible."""
    detector, fitter = get_face_models()
    mesh = fitter.fit_iteratively(frame, detection.view)
    if mesh is None or is_clear_face(mesh):
        return mesh
    # Both models also respond, weakly, to a face that is upside down.
    view = make_square_view(detection.x, detection.y, 3 * detection.side, detection.angle + math.pi)
    for inverted in detector.detect(frame, view):
        if detection.contains_point(inverted.x, inverted.y):
            candidate = fitter.fit_iteratively(frame, inverted.view)
            if candidate and is_clear_face(candidate):
                return candidate
    return mesh if mesh.occlusion_logits.min() < 0 else None


def fit_faces(frame: Frame) -> list[Mesh]:
    """Return the mesh of every face in `frame`, from the image's left to its right."""
    detector, _ = get_face_models()
    meshes: list[Mesh] = []
    upright_views = [make_frame_view(frame.size), *make_tile_views(frame.size)]
    for views in (upright_views, *([view] for view in make_fallback_views(frame.size))):
        for detection in (detection for view in views for detection in detector.detect(frame, view)):
            if any(detection.contains_point(*mesh.points[_NOSE_VERTEX, :2]) for mesh in meshes):
                continue
            mesh = fit_detection(frame, detection)
            if mesh and not any(_is_same_face(mesh, other) for other in meshes):
                meshes.append(mesh)
        if meshes:
            break
    return sorted(meshes, key=lambda mesh: float(mesh.points[_NOSE_VERTEX, 0]))


def detect_visible_parts(frame: Frame, mesh: Mesh) -> dict[str, bool]:
    """Return, for `brows`, `eyes` and `mouth`, whether that part of `mesh` is in `frame` and not occluded."""
    is_cropped = detect_cropped_parts(mesh.points[LANDMARKS_68, :2], frame.size)
    return dict(
        zip(PARTS, (~is_cropped & (mesh.occlusion_logits <= MAX_VISIBLE_LOGITS)).tolist(), strict=True)
    )


def _is_same_face(first: Mesh, second: Mesh) -> bool:
    distance = np.linalg.norm(first.points[_NOSE_VERTEX, :2] - second.points[_NOSE_VERTEX, :2])
    return bool(distance < 0.5 * np.linalg.norm(first.points[33] - first.points[263]))
