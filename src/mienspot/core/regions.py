"""The twelve regions whose movement is measured. Left and right are the image's."""

from enum import IntEnum

import numpy as np

from mienspot.core.arrays import Floats


class Region(IntEnum):
    """Indices along the region axis of `Motion.flow`."""

    LEFT_OUTER_BROW = 0
    LEFT_MIDDLE_BROW = 1
    LEFT_INNER_BROW = 2
    RIGHT_INNER_BROW = 3
    RIGHT_MIDDLE_BROW = 4
    RIGHT_OUTER_BROW = 5
    NOSE_BRIDGE = 6
    NOSE_TIP = 7
    LEFT_MOUTH_CORNER = 8
    UPPER_LIP = 9
    RIGHT_MOUTH_CORNER = 10
    LOWER_LIP = 11


REGION_NAMES = tuple(region.name.lower().replace("_", " ") for region in Region)
REGION_COUNT = len(REGION_NAMES)
REGION_POINTS = [18, 19, 20, 23, 24, 25, 28, 30, 48, 51, 54, 57]  # among the 68 landmarks
BROWS = slice(0, 6)
NOSE = slice(6, 8)
MOUTH = slice(8, 12)
# Each pair is (left, right).
OUTER_BROWS = (Region.LEFT_OUTER_BROW, Region.RIGHT_OUTER_BROW)
MIDDLE_BROWS = (Region.LEFT_MIDDLE_BROW, Region.RIGHT_MIDDLE_BROW)
INNER_BROWS = (Region.LEFT_INNER_BROW, Region.RIGHT_INNER_BROW)
MOUTH_CORNERS = (Region.LEFT_MOUTH_CORNER, Region.RIGHT_MOUTH_CORNER)
MIRROR_PAIRS = (OUTER_BROWS, MIDDLE_BROWS, INNER_BROWS, MOUTH_CORNERS)
LIPS = (Region.UPPER_LIP, Region.LOWER_LIP)
LEFT_REGIONS = tuple(left for left, _ in MIRROR_PAIRS)
RIGHT_REGIONS = tuple(right for _, right in MIRROR_PAIRS)
_MIRROR_PARTNERS = dict(zip(LEFT_REGIONS + RIGHT_REGIONS, RIGHT_REGIONS + LEFT_REGIONS, strict=True))
MIRROR_ORDER = [int(_MIRROR_PARTNERS.get(region, region)) for region in Region]

# `(12, 3)` on an average face, in eye spans from the nose: right, down, and away from the camera.
REGION_POSITIONS = np.array(
    [
        *[(-0.5, -0.53, 0.7), (-0.38, -0.56, 0.5), (-0.22, -0.54, 0.4)],
        *[(0.22, -0.54, 0.4), (0.38, -0.56, 0.5), (0.5, -0.53, 0.7)],
        *[(0, -0.13, 0.1), (0, 0.14, 0)],
        *[(-0.28, 0.47, 0.6), (0, 0.37, 0.3), (0.28, 0.47, 0.6), (0, 0.59, 0.35)],
    ]
)
REGION_SIDES = np.sign(REGION_POSITIONS[:, 0]).astype(np.float32)  # -1 left, 0 on the midline, 1 right

# The published features: pixels of a face that is 134 px between the outer eye corners, over 20.
EYE_SPAN_PX = 134.0
PIXELS_PER_UNIT = 20.0
UNITS_PER_EYE_SPAN = EYE_SPAN_PX / PIXELS_PER_UNIT


def mirror_flow(flow: Floats) -> Floats:
    """Return the region motion `flow`, `(..., 12, 2)`, of the horizontally mirrored video."""
    return flow[..., MIRROR_ORDER, :] * np.array([-1, 1], flow.dtype)
