"""Drawing on 4:2:0 video frames, without converting them to RGB."""

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np

from mienspot.core.arrays import Floats, Pixels
from mienspot.video.frame import Size

type Color = tuple[int, int, int]  # limited-range Y, U and V

_SUBPIXEL_BITS = 4
_PLANE_SCALES = (1, 2, 2)


def convert_color(hex_rgb: str) -> Color:
    """Convert a colour such as `#0072b2` to limited-range BT.601."""
    pixels = np.tile(np.frombuffer(bytes.fromhex(hex_rgb[1:]), np.uint8), (2, 2, 1))
    y, u, v = cv2.cvtColor(pixels, cv2.COLOR_RGB2YUV_I420).ravel()[3:].tolist()
    return y, u, v


@lru_cache(maxsize=1024)
def render_glyphs(text: str, height: int) -> Pixels:
    """Return the coverage, 0 to 255, of `text` as a line that is `height` pixels high."""
    mask = np.zeros((height, height * max(len(text), 1)), np.uint8)
    (width, _), _ = cv2.putText(
        mask, text, (0, round(height * 0.78)), (255,), cv2.FontFace("sans"), round(height * 0.8), 480
    )
    return mask[:, : width + 1]


class Canvas:
    """One I420 picture of an even `size`. Whatever is drawn outside it is clipped.

    Attributes:
        data: The three planes as one `(height * 3 / 2, width)` array.
        planes: Views of the Y, U and V planes.
    """

    def __init__(self, size: Size) -> None:
        width, height = size
        self.data = np.zeros((height * 3 // 2, width), np.uint8)
        self.planes = (self.data[:height], *self.data[height:].reshape(2, height // 2, width // 2))

    def fill_rectangle(self, left: int, top: int, width: int, height: int, color: Color) -> None:
        """Fill a rectangle of non-negative coordinates."""
        luma, blue, red = self.planes
        luma[top : top + height, left : left + width] = color[0]
        chroma = slice(top // 2, (top + height) // 2), slice(left // 2, (left + width) // 2)
        blue[chroma], red[chroma] = color[1:]

    def paste_planes(self, planes: Sequence[Pixels], left: int, top: int) -> None:
        """Copy 4:2:0 `planes` to the even position `left`, `top`."""
        for target, source, scale in zip(self.planes, planes, _PLANE_SCALES, strict=True):
            target[top // scale :, left // scale :][: len(source), : source.shape[1]] = source

    def draw_text(
        self, text: str, left: int, top: int, height: int, *, max_width: int, is_dark: bool = False
    ) -> None:
        """Draw one line of white text, or black with `is_dark`, cut off at `max_width` pixels."""
        glyphs = render_glyphs(text, height)[:, :max_width]
        target = self.planes[0][top : top + height, left : left + glyphs.shape[1]]
        glyphs = glyphs[: len(target), : target.shape[1]]
        (np.minimum if is_dark else np.maximum)(target, ~glyphs if is_dark else glyphs, out=target)

    def draw_lines(self, lines: Floats, thickness: int, color: Color, bounds: Size) -> None:
        """Draw the `(lines, points, 2)` polylines within the top left area of size `bounds`."""
        for plane, value, scale in zip(self.planes, color, _PLANE_SCALES, strict=True):
            points = (lines * (2**_SUBPIXEL_BITS / scale)).astype(np.int32)
            area = plane[: bounds[1] // scale, : bounds[0] // scale]
            cv2.polylines(
                area, list(points), False, (value,), max(1, thickness // scale), cv2.LINE_AA, _SUBPIXEL_BITS
            )

    def draw_points(self, points: Floats, diameter: int, color: Color, bounds: Size) -> None:
        """Draw squares at the `(points, 2)` positions within the top left area of size `bounds`."""
        corners = np.rint(points - (diameter - 1) / 2).astype(np.intp)
        corners = corners[((corners >= 0) & (corners + diameter <= bounds)).all(axis=1)]
        offsets = np.arange(diameter)
        rows, columns = corners[:, 1, None, None] + offsets[:, None], corners[:, 0, None, None] + offsets
        luma, blue, red = self.planes
        luma[rows, columns] = color[0]
        blue[rows // 2, columns // 2], red[rows // 2, columns // 2] = color[1:]
