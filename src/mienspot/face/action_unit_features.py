"""Shape and texture features of the upper and the lower face in one image.

Every feature is the mean over the face's two halves, so mirroring the image leaves it unchanged.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from mienspot.core.arrays import Floats, Ints, Pixels
from mienspot.face.mesh import Mesh
from mienspot.face.texture import GRID_SHAPE, describe_patches

POSE_FEATURE_COUNT = 3

_REFLECTION = np.array([-1, 1, 1], np.float32)


@dataclass(frozen=True, slots=True, eq=False)
class RegionLayout:
    """The vertices and the texture patch of the upper or the lower face.

    Attributes:
        shape_vertices: `(2, n)` indices of the vertices whose positions are features: those of one half
            of the face, then their mirror partners.
        warp_vertices: `(2, m)` indices of the vertices that position the patch, in the same arrangement.
        warp_weights: `(m, nodes)` weights that give the position of each node of `GRID_SHAPE`.
    """

    shape_vertices: Ints
    warp_vertices: Ints
    warp_weights: Floats


@dataclass(frozen=True, slots=True, eq=False)
class FeatureLayout:
    """What the features need to know of the mesh.

    Attributes:
        rigid_vertices: Indices of the upper-face vertices that register a mesh.
        rigid_shape: Their `(n, 3)` reference positions, in eye spans from between the eyes.
        regions: The upper face, then the lower face.
    """

    rigid_vertices: Ints
    rigid_shape: Floats
    regions: tuple[RegionLayout, ...]


def fit_similarity(points: Floats, reference: Floats) -> tuple[Floats, float, Floats]:
    """Fit `points = scale * reference @ rotation + origin` to two `(n, 3)` shapes by least squares.

    Returns:
        The `(3, 3)` rotation, the scale and the `(3,)` origin.
    """
    reference_center = reference.mean(axis=0)
    centered = reference - reference_center
    left, singular_values, right = np.linalg.svd(centered.T @ points)
    rotation, scale = left @ right, float(singular_values.sum() / np.vdot(centered, centered))
    return rotation, scale, points.mean(axis=0) - scale * reference_center @ rotation


def convert_to_crop(points: Floats, view: Floats) -> Floats:
    """Return the `(n, 3)` `points` of a frame in the pixels of its crop `view`, with depth to scale."""
    (a, b, x), (c, d, y) = cv2.invertAffineTransform(view).tolist()
    linear = np.array([[a, c, 0], [b, d, 0], [0, 0, math.hypot(a, b)]], np.float32)
    return points @ linear + np.array([x, y, 0], np.float32)


def get_mesh_crop(mesh: Mesh) -> tuple[Pixels, Floats]:
    """Return the gray crop that `mesh` was fitted to, and its points in that crop's pixels."""
    gray = np.asarray(cv2.cvtColor(mesh.image, cv2.COLOR_RGB2GRAY), np.uint8)
    return gray, convert_to_crop(mesh.points, mesh.view)


def compute_features(gray: Pixels, points: Floats, layout: FeatureLayout) -> list[Floats]:
    """Return one feature vector for each region of `layout`: texture, then shape, then head pose.

    Args:
        gray: The crop that the mesh was fitted to.
        points: The mesh's `(vertices, 3)` positions, in the pixels of `gray`.
        layout: The features' definition.
    """
    rotation, scale, origin = fit_similarity(points[layout.rigid_vertices], layout.rigid_shape)
    to_reference = rotation.T / scale
    yaw_sine, pitch_sine = rotation[:2, 2].tolist()
    pose = [pitch_sine, pitch_sine**2, yaw_sine**2]
    features = []
    for region in layout.regions:
        anchors = points.take(region.warp_vertices, axis=0).transpose(0, 2, 1)[:, :2].reshape(4, -1)
        texture = describe_patches(gray, (anchors @ region.warp_weights).reshape(2, 2, *GRID_SHAPE))
        first, second = (points.take(region.shape_vertices, axis=0) - origin) @ to_reference
        shape = (first + second * _REFLECTION).ravel() / 2
        features.append(np.concatenate([texture, shape, pose], dtype=np.float32))
    return features
