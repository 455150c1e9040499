"""Square views of a frame, as the face models take them. A view maps crop pixels to frame pixels."""

import math

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.face.network import INPUT_SIDE
from mienspot.video.frame import Size

INPUT_SIZE = (INPUT_SIDE, INPUT_SIDE)
_MAX_TILE_SIDE = 760  # in a larger view, the detector misses the smallest faces that can be measured
_CLOSE_UP_SCALE = 3.0  # the detector misses a face that fills its view


def make_square_view(x: float, y: float, side: float, angle: float = 0.0) -> Floats:
    """Return the view of a square of `side` pixels, centered on (`x`, `y`) and rotated by `angle` radians."""
    a, b = (side / INPUT_SIDE * component for component in (math.cos(angle), math.sin(angle)))
    center = (INPUT_SIDE - 1) / 2
    return np.array([[a, -b, x - (a - b) * center], [b, a, y - (a + b) * center]])


def make_frame_view(size: Size, angle: float = 0.0) -> Floats:
    """Return the view of a whole frame of `size`, rotated by `angle` radians."""
    return make_square_view(size[0] / 2, size[1] / 2, max(size), angle)


def make_tile_views(size: Size) -> list[Floats]:
    """Return overlapping views that cover a frame of `size`, or none if one view resolves every face."""
    if max(size) <= _MAX_TILE_SIDE:
        return []
    side = min(*size, max(_MAX_TILE_SIDE, max(size) * 0.4))
    columns, rows = (
        np.linspace(side / 2, length - side / 2, 1 + math.ceil((length - side) / (0.8 * side)))
        for length in size
    )
    return [make_square_view(x, y, side) for y in rows for x in columns]


def make_fallback_views(size: Size) -> list[Floats]:
    """Return the views to try where no face was found: one for a close-up, and three for a rotated camera."""
    return [
        make_square_view(size[0] / 2, size[1] / 2, _CLOSE_UP_SCALE * max(size)),
        *(make_frame_view(size, angle) for angle in (math.pi / 2, -math.pi / 2, math.pi)),
    ]
