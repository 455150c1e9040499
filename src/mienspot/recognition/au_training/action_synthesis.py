"""Actions that the recordings seldom show, made by warping a neutral face."""

import cv2
import numpy as np

from mienspot.core.arrays import Floats, Pixels

PUCKER, PRESS, LID_CLOSURE = 18, 24, 43
_MOUTH_CORNERS = [61, 291]
_LIP_LINE = [61, 80, 82, 13, 312, 310, 291]
_OUTER_LIP_CENTERS = [0, 17]
# The upper and the lower lid of each eye, from the image's left to its right.
_LIDS = (
    ([33, 161, 160, 159, 158, 157, 133], [33, 163, 144, 145, 153, 154, 133]),
    ([362, 384, 385, 386, 387, 388, 263], [362, 381, 380, 374, 373, 390, 263]),
)


def _build_pixel_grid(image: Pixels) -> tuple[Floats, Floats]:
    grid = np.indices(image.shape[:2], np.float32)
    return grid[0], grid[1]


def lower_eyelids(image: Pixels, points: Floats, fraction: float) -> Pixels:
    """Stretch the upper lids of the upright face `image` (mesh `points`) over `fraction` of the eyes."""
    rows, columns = _build_pixel_grid(image)
    source_rows = rows.copy()
    for lids in _LIDS:
        upper, lower = (np.interp(columns[0], *points[vertices, :2].T) for vertices in lids)
        travel, skin_height = fraction * np.maximum(lower - upper, 0), 0.2 * np.ptp(points[lids[0], 0])
        ramp = (rows - upper + skin_height) / (skin_height + travel)
        source_rows -= np.where((ramp > 0) & (ramp <= 1), ramp * travel, 0)
    return np.asarray(cv2.remap(image, columns, source_rows, cv2.INTER_LINEAR), np.uint8)


def synthesize_lip_action(
    image: Pixels, points: Floats, action_unit: int, intensity: float, generator: np.random.Generator
) -> Pixels:
    """Warp the closed mouth of an upright face.

    Args:
        image: The RGB face image.
        points: Its mesh.
        action_unit: `PUCKER` narrows the mouth and thickens the lips. `PRESS` thins the lips.
        intensity: From 1 (slight) to 4 (strong).
        generator: Varies the proportions, and a pucker's sideways shift.
    """
    half_width = float(np.ptp(points[_MOUTH_CORNERS, 0])) / 2
    half_height = float(np.ptp(points[_OUTER_LIP_CENTERS, 1])) / 2
    rows, columns = _build_pixel_grid(image)
    x = columns - points[_MOUTH_CORNERS, 0].mean()
    y = rows - np.interp(columns[0], *points[_LIP_LINE, :2].T)
    falloff = np.exp(-np.square(x / (1.5 * half_width)) - np.square(y / (0.75 * half_width)))
    if action_unit == PUCKER:
        x_shift = intensity * (generator.uniform(0.11, 0.17) * x + generator.normal(0, 0.06) * half_width)
        y_shift = intensity * generator.uniform(0, 0.07) * -y + generator.uniform(0, 0.1) * half_width
    else:
        x_shift = intensity * generator.normal(0, 0.03) * x
        y_shift = intensity * 0.21 * half_height * np.tanh(y * intensity / half_height)
    x_map, y_map = (
        (grid + shift * falloff).astype(np.float32) for grid, shift in ((columns, x_shift), (rows, y_shift))
    )
    return np.asarray(cv2.remap(image, np.dstack([x_map, y_map]), None, cv2.INTER_LINEAR), np.uint8)
