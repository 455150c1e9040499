"""The feature layout, derived from the mean of neutral meshes."""

import numpy as np
from scipy.interpolate import RBFInterpolator
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from mienspot.core.arrays import Bools, Floats, Ints
from mienspot.core.landmarks import SURFACE_VERTEX_COUNT
from mienspot.face.action_unit_features import FeatureLayout, RegionLayout, fit_similarity
from mienspot.face.texture import GRID_SHAPE, PATCH_MARGIN, PATCH_WIDTH

_REFLECTION = np.array([-1, 1, 1])
_OUTER_EYE_CORNERS = [33, 263]
_EYE_CORNERS = [33, 133, 362, 263]
# The eye corners, the nose bridge, the temples and the top of the forehead.
_RIGID_VERTICES = np.array([*_EYE_CORNERS, 168, 6, 197, 195, 127, 356, 234, 454, 162, 389, 10, 109, 338])
_WARP_SMOOTHING = 0.02


def compute_reference_shape(meshes: Floats) -> tuple[Floats, Ints]:
    """Average frontal, upright `meshes` of shape `(faces, vertices, 3)`.

    Returns:
        The symmetric mean shape in eye spans from between the eyes, and each vertex's mirror partner.
    """
    meshes = meshes[:, :SURFACE_VERTEX_COUNT]
    shapes = meshes - meshes[:, _EYE_CORNERS].mean(axis=1, keepdims=True)
    shapes /= np.linalg.norm(np.diff(shapes[:, _OUTER_EYE_CORNERS], axis=1), axis=2, keepdims=True)
    mean = shapes.mean(axis=0)
    for _ in range(3):
        _, partners = linear_sum_assignment(cdist(mean, mean * _REFLECTION, "sqeuclidean"))
        symmetric = (mean + mean[partners] * _REFLECTION) / 2
        rotation, _, origin = fit_similarity(mean, symmetric)
        mean = (mean - origin) @ rotation.T
    return symmetric.astype(np.float32), partners


def _build_region(
    shape: Floats, partners: Ints, shape_mask: Bools, warp_mask: Bools, outline: list[tuple[float, float]]
) -> RegionLayout:
    """Lay a patch from the midline to `outline`, a list of `(y, half width)` from top to bottom."""
    heights, half_widths = np.transpose(outline)
    rows, columns = (np.linspace(0, 1, count) for count in GRID_SHAPE)
    y = heights[0] + rows * (heights[-1] - heights[0])
    x = np.interp(y, heights, half_widths)[:, None] * (columns - PATCH_MARGIN / PATCH_WIDTH)
    nodes = np.column_stack([x.ravel(), np.repeat(y, len(columns))])
    shape_vertices, warp_vertices = np.flatnonzero(shape_mask & (shape[:, 0] >= 0)), np.flatnonzero(warp_mask)
    spline = RBFInterpolator(shape[warp_vertices, :2], np.eye(len(warp_vertices)), smoothing=_WARP_SMOOTHING)
    return RegionLayout(
        np.stack([shape_vertices, partners[shape_vertices]]),
        np.stack([warp_vertices, partners[warp_vertices]]),
        np.ascontiguousarray(spline(nodes).T, np.float32),
    )


def build_feature_layout(meshes: Floats) -> FeatureLayout:
    """Return the layout for the mean of the neutral, frontal `meshes` of shape `(faces, vertices, 3)`."""
    shape, partners = compute_reference_shape(meshes)
    x, y = np.abs(shape[:, 0]), shape[:, 1]
    # The lids do not position the patch, so that a blink does not stretch the skin around the eye.
    on_lids = np.hypot((x - 0.35) / 0.14, y / 0.11) < 1
    upper, lower = (y < 0.33) & (x < 0.7), (y > 0.42) & (x < 0.62)
    regions = (
        _build_region(shape, partners, upper, upper & ~on_lids, [(-0.5, 0.56), (-0.2, 0.7), (0.4, 0.7)]),
        _build_region(shape, partners, lower, lower, [(0.36, 0.62), (0.85, 0.58), (1.24, 0.3)]),
    )
    return FeatureLayout(_RIGID_VERTICES, shape[_RIGID_VERTICES], regions)
