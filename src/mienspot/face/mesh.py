"""The face mesh: 478 vertices in three dimensions, fitted to a square view of a frame."""

import cmath
import math
from dataclasses import dataclass

import cv2
import numpy as np

from mienspot.core.arrays import Floats, Pixels
from mienspot.core.landmarks import LANDMARKS_68, SURFACE_VERTEX_COUNT
from mienspot.face.attention import AttentionMesh
from mienspot.face.crops import INPUT_SIZE, make_square_view
from mienspot.face.network import INPUT_SIDE
from mienspot.face.occlusion import estimate_occlusion
from mienspot.video.frame import Frame

_REFIT_COUNT = 2


@dataclass(frozen=True, slots=True, eq=False)
class Mesh:
    """One fit of the mesh.

    Attributes:
        points: `(478, 3)` float32 in the frame's pixels, with z away from the camera. Vertices 468-472 are
            the iris (center first) of the eye with the corners 33 and 133, the person's right in unmirrored
            video, and 473-477 are the other iris.
        presence: The logit of the probability that the view contains a face.
        vertex_intensities: `(468,)` green levels under the surface vertices.
        image: `(192, 192, 3)`, the RGB crop that the network saw.
        view: The `(2, 3)` map from the pixels of `image` to the frame's.
        occlusion_logits: `(3,)` logits that the brows, the eyes and the mouth are occluded.
    """

    points: Floats
    presence: float
    vertex_intensities: Pixels
    image: Pixels
    view: Floats
    occlusion_logits: Floats


class MeshFitter:
    """Fits the mesh. An instance must be used by one thread at a time."""

    def __init__(self) -> None:
        self._network = AttentionMesh()

    def fit(self, frame: Frame, view: Floats) -> Mesh:
        """Return the mesh of the face that fills `view`, a `(2, 3)` map from crop pixels to frame pixels."""
        image = frame.crop_rgb(view, INPUT_SIZE)
        points, presence, activations = self._network.predict_vertices(image)
        columns, rows = np.clip(points[:SURFACE_VERTEX_COUNT, :2], 0, INPUT_SIDE - 1).astype(np.intp).T
        intensities = np.asarray(cv2.blur(cv2.extractChannel(image, 1), (3, 3)), np.uint8)[rows, columns]
        points -= np.float32(0.5)  # the model's origin is a pixel's corner, and a view's is its center
        points[:, :2] = points[:, :2] @ view[:, :2].T + view[:, 2]
        points[:, 2] *= math.hypot(*view[:, 0])
        return Mesh(points, presence, intensities, image, view, estimate_occlusion(activations))

    def fit_iteratively(self, frame: Frame, view: Floats) -> Mesh | None:
        """Return the mesh refitted in its own view, from an approximate `view`. None if there is no face."""
        mesh = self.fit(frame, view)
        for _ in range(_REFIT_COUNT):
            if mesh.presence < 0:
                return None
            mesh = self.fit(frame, compute_mesh_view(mesh.points[LANDMARKS_68]))
        return mesh if mesh.presence >= 0 else None


def compute_eye_pose(landmarks: Floats) -> tuple[complex, complex]:
    """Return the midpoint of the outer eye corners in `landmarks`, and their axis at its 3-D length."""
    (x0, y0, z0), (x1, y1, z1) = landmarks[36].tolist(), landmarks[45].tolist()
    axis = complex(x1 - x0, y1 - y0)
    return complex(x0 + x1, y0 + y1) / 2, axis / abs(axis) * math.hypot(abs(axis), z1 - z0)


def compute_mesh_view(landmarks: Floats) -> Floats:
    """Return the view that the mesh expects for a face with the `(68, 3)` `landmarks`, in frame pixels."""
    origin, axis = compute_eye_pose(landmarks)
    direction = axis / abs(axis)
    offsets = [(complex(x, y) - origin) / direction for x, y, _ in landmarks[:68].tolist()]
    left, right = min(offset.real for offset in offsets), max(offset.real for offset in offsets)
    forehead, chin = -0.55 * abs(axis), offsets[8].imag
    center = origin + direction * complex(left + right, forehead + chin) / 2
    return make_square_view(
        center.real, center.imag, 1.5 * max(right - left, chin - forehead), cmath.phase(axis)
    )
