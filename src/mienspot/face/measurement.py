"""The measurements of one face in one image."""

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.landmarks import LANDMARKS_68
from mienspot.core.signals import format_channel_name
from mienspot.face.action_units import ACTION_UNITS, estimate_action_units
from mienspot.face.measures import SHAPE_CHANNELS, measure_shape_channels
from mienspot.face.mesh import Mesh
from mienspot.face.registration import frontalize_landmarks
from mienspot.video.frame import Frame

MESH_CHANNELS = (*SHAPE_CHANNELS, "iris_x", "iris_y", *map(format_channel_name, ACTION_UNITS))

_LANDMARK_VERTICES = np.array(LANDMARKS_68)
_EYE_CORNER_VERTICES = np.array([33, 133, 362, 263])
_IRIS_VERTICES = slice(468, 478)


def measure_face(frame: Frame, mesh: Mesh) -> Floats:
    """Measure the face that `mesh` was fitted to.

    Args:
        frame: The image.
        mesh: The attention mesh of a face in `frame`.

    Returns:
        One float32 value for each of `MESH_CHANNELS`. The person's neutral face is not removed.
    """
    landmarks = mesh.points[None, _LANDMARK_VERTICES]
    shape = measure_shape_channels(frontalize_landmarks(landmarks[..., :2], landmarks[..., 2]))[0]
    return np.concatenate(
        [shape, _measure_iris_offset(mesh.points), estimate_action_units(mesh)], dtype=np.float32
    )


def _measure_iris_offset(points: Floats) -> Floats:
    """Return the irises' offset from the eye corners on the image axes, in % of the inter-ocular distance."""
    corners = points[_EYE_CORNER_VERTICES]
    offset = points[_IRIS_VERTICES, :2].mean(axis=0) - corners[:, :2].mean(axis=0)
    return np.asarray(100 * offset / np.linalg.norm(corners[3] - corners[0]))
