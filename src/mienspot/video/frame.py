"""One decoded picture. Crops are sampled from its planes, so the full picture is never converted."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import av
import cv2
import numpy as np
from av.video.plane import VideoPlane
from av.video.reformatter import ColorRange, VideoReformatter
from numpy.typing import NDArray

from mienspot.core.arrays import Floats, Pixels

Size = tuple[int, int]  # width, height

_PLANAR_BITS = {
    f"yuv{variant}{sampling}p{suffix}": bits
    for sampling in ("420", "422", "444")
    for variant, suffix, bits in (("", "", 8), ("j", "", 8), ("", "10le", 10), ("", "12le", 12))
}
_MAX_UNFILTERED_SCALE = 1.5  # above this, sampling without a low-pass filter aliases


def _build_rgb_matrix(luma_gain: float, black_level: float, chroma_gain: float) -> Floats:
    weights = np.array([[1, 0, 1.402], [1, -0.344, -0.714], [1, 1.772, 0]])
    weights *= [luma_gain, chroma_gain, chroma_gain]
    return np.column_stack([weights, -weights @ [black_level, 128, 128]])


_FULL_RANGE = _build_rgb_matrix(1, 0, 1)
_LIMITED_RANGE = _build_rgb_matrix(255 / 219, 16, 255 / 224)


@dataclass(frozen=True, slots=True)
class Orientation:
    """The rotation, flip and scaling from a stored picture to the displayed one."""

    size: Size  # of the upright picture, in square pixels
    rotation: tuple[int, int, int, int] = (1, 0, 0, 1)  # 2×2, row-major: upright axes to stored axes


@lru_cache(maxsize=32)
def _compute_plane_transform(orientation: Orientation, width: int, height: int) -> Floats:
    """Return the 3×3 map from upright pixels to those of a plane of `width` × `height`."""
    linear = np.reshape(orientation.rotation, (2, 2)) / orientation.size * [[width], [height]]
    shift = (np.array([width, height]) - 1) / 2 - linear @ ((np.array(orientation.size) - 1) / 2)
    return np.vstack([np.column_stack([linear, shift]), [0, 0, 1]])


def _view_plane(plane: VideoPlane, dtype: type[np.unsignedinteger[Any]]) -> NDArray[Any]:
    return np.frombuffer(memoryview(plane), dtype).reshape(plane.height, -1)[:, : plane.width]


def _sample_plane(plane: NDArray[Any], matrix: Floats, size: Size) -> NDArray[Any]:
    """Warp `plane` by `matrix` (output pixels to its own), downsampling it first to prevent aliasing."""
    (a, b, x), (c, d, y) = matrix[:2].tolist()
    scale, factor = abs(a * d - b * c) ** 0.5, 1
    while scale / factor > _MAX_UNFILTERED_SCALE:
        factor *= 2
    if factor > 1:
        xs = [x + a * u + b * v for u in (-1, size[0]) for v in (-1, size[1])]
        ys = [y + c * u + d * v for u in (-1, size[0]) for v in (-1, size[1])]
        left = max(0, min(int(min(xs)), plane.shape[1] - factor))
        top = max(0, min(int(min(ys)), plane.shape[0] - factor))
        plane = plane[top : max(int(max(ys)), top) + factor, left : max(int(max(xs)), left) + factor]
        plane = plane[: len(plane) // factor * factor, : plane.shape[1] // factor * factor]
        for _ in range(factor.bit_length() - 1):
            plane = cv2.resize(plane, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        centre = (factor - 1) / 2
        matrix = np.array([[a, b, x - left - centre], [c, d, y - top - centre]]) / factor
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(plane, matrix[:2], size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


class Frame:
    """A decoded picture. A `view` is the 2×3 affine map from a crop's pixels to the upright picture's.

    Attributes:
        time_s: Seconds from the first frame.
        index: The position among all decoded frames, from 0, before subsampling. After a seek it is
            counted from the container's packets. In an image sequence it follows the file's number.
        damage: A description of the first loss of frames before this one, or empty.
        is_key: Whether it is a key frame.
    """

    __slots__ = ("_bits", "_orientation", "_picture", "damage", "index", "is_key", "time_s")

    def __init__(
        self,
        picture: av.VideoFrame,
        time_s: float,
        orientation: Orientation,
        damage: str = "",
        index: int = 0,
    ) -> None:
        self.time_s = time_s
        self.index = index
        self.damage = damage
        self.is_key = bool(picture.key_frame)
        if picture.format.name not in _PLANAR_BITS:
            picture = picture.reformat(format="yuv420p", threads=1)
        self._picture = picture
        self._bits = _PLANAR_BITS[picture.format.name]
        self._orientation = orientation

    @property
    def size(self) -> Size:
        return self._orientation.size

    @property
    def full_range(self) -> bool:
        return bool(self._picture.color_range == ColorRange.JPEG)

    @property
    def color_tags(self) -> tuple[int, int, int]:
        """FFmpeg's codes for the colour matrix, the primaries and the transfer function."""
        return self._picture.colorspace, self._picture.color_primaries, self._picture.color_trc

    def crop_gray(self, view: Floats, size: Size) -> Pixels:
        """Return the luma of `view` as an image of `size`."""
        return self._crop_plane(0, view, size)

    def crop_yuv(self, view: Floats, size: Size) -> tuple[Pixels, Pixels, Pixels]:
        """Return `view` as the three planes of a 4:2:0 picture of `size`."""
        chroma_size, chroma_view = (size[0] // 2, size[1] // 2), view * [2, 2, 1]
        return (
            self._crop_plane(0, view, size),
            self._crop_plane(1, chroma_view, chroma_size),
            self._crop_plane(2, chroma_view, chroma_size),
        )

    def crop_rgb(self, view: Floats, size: Size) -> Pixels:
        """Return `view` as an RGB image of `size`."""
        planes = cv2.merge([self._crop_plane(index, view, size) for index in range(3)])
        return np.asarray(cv2.transform(planes, _FULL_RANGE if self.full_range else _LIMITED_RANGE), np.uint8)

    def convert_to_yuv(self, size: Size, reformatter: VideoReformatter) -> list[Pixels]:
        """Return the whole upright picture, scaled to the even `size`, as limited-range 4:2:0 planes."""
        a, b, c, d = self._orientation.rotation
        width, height = size if a else size[::-1]
        color_range = ColorRange.MPEG if self.full_range else None
        picture = reformatter.reformat(
            self._picture, width, height, "yuv420p", dst_color_range=color_range, threads=1
        )
        planes = (_view_plane(plane, np.uint8) for plane in picture.planes)
        return [plane[::d, ::a] if a else plane[::c, ::b].T for plane in planes]

    def _crop_plane(self, index: int, view: Floats, size: Size) -> Pixels:
        plane = self._picture.planes[index]
        rows = _view_plane(plane, np.uint8 if self._bits == 8 else np.uint16)
        to_plane = _compute_plane_transform(self._orientation, plane.width, plane.height)
        matrix = to_plane[:2, :2] @ view
        matrix[:, 2] += to_plane[:2, 2]
        crop = _sample_plane(rows, matrix, size)
        if self._bits > 8:
            crop = cv2.convertScaleAbs(crop, alpha=2.0 ** (8 - self._bits))
        return np.asarray(crop, np.uint8)
