"""The measurements between two consecutive crops of an aligned face."""

import math

import cv2
import numpy as np

from mienspot.core.arrays import Floats, Pixels
from mienspot.core.jit import compile_kernel
from mienspot.core.landmarks import LANDMARKS_68
from mienspot.core.regions import EYE_SPAN_PX, PIXELS_PER_UNIT, REGION_COUNT, REGION_POINTS, Region
from mienspot.flow.head_motion import compute_head_shift, compute_quantile, fit_head_motion
from mienspot.flow.lucas_kanade import AREA, SIDE, track_patch
from mienspot.flow.mdmo import compute_mdmo
from mienspot.flow.tvl1 import compute_patch_flow

Pyramid = tuple[Floats, Floats, Floats]

CROP_SIZE = (224, 264)
CROP_ORIGIN = (112.0, 84.0)  # between the eyes
# Patches are the twelve regions, then the upper lids on the image's left and right.
LEFT_LID, RIGHT_LID = REGION_COUNT, REGION_COUNT + 1
PATCH_COUNT = REGION_COUNT + 2
# Vertices over bone: the nose, the eye corners, the cheekbones, the temples and the top of the forehead.
_RIGID = [168, 6, 195, 4, 122, 351, 198, 420, 45, 275, 243, 463, 226, 446, 116, 345, 34, 264, 10, 109, 338]
TRACKED_VERTICES = np.array([*LANDMARKS_68, *_RIGID])
_FIRST_RIGID = len(LANDMARKS_68)
_IS_NEAR_LID = np.isin(_RIGID, [243, 463, 226, 446, 122, 351, 34, 264])  # a blink moves these too
_BLINK_SPEED_PX = 0.2
_REGION_LANDMARKS = np.array(REGION_POINTS)
_LID_LANDMARKS = np.array([[37, 38], [43, 44]])
_REGION_SIDE = 11
_DAMPING = 12.0
_TEXTURE_SATURATION = 400.0
_BLUR_KERNEL = np.array([0.25, 0.5, 0.25], np.float32)

# For each patch, the landmarks that it moves between mesh fits. A landmark under two takes their mean.
_PATCH_LANDMARKS: dict[int, list[int]] = {
    Region.LEFT_OUTER_BROW: [17, 18],
    Region.LEFT_MIDDLE_BROW: [19],
    Region.LEFT_INNER_BROW: [20, 21],
    Region.RIGHT_INNER_BROW: [22, 23],
    Region.RIGHT_MIDDLE_BROW: [24],
    Region.RIGHT_OUTER_BROW: [25, 26],
    Region.LEFT_MOUTH_CORNER: [48, 49, 59, 60],
    Region.UPPER_LIP: [49, 50, 51, 52, 53, 61, 62, 63],
    Region.RIGHT_MOUTH_CORNER: [53, 54, 55, 64],
    Region.LOWER_LIP: [7, 8, 9, 55, 56, 57, 58, 59, 65, 66, 67],
    LEFT_LID: [37, 38],
    RIGHT_LID: [43, 44],
}
_PATCH_WEIGHTS = np.array(
    [
        [landmark in _PATCH_LANDMARKS.get(patch, ()) for patch in range(PATCH_COUNT)]
        for landmark in range(len(TRACKED_VERTICES))
    ],
    np.float64,
)
_PATCH_WEIGHTS /= np.maximum(1, _PATCH_WEIGHTS.sum(axis=1, keepdims=True))


def build_pyramid(crop: Pixels) -> Pyramid:
    """Return the blurred gray `crop` as float32 at full, half and quarter size."""
    full = cv2.sepFilter2D(crop, cv2.CV_32F, _BLUR_KERNEL, _BLUR_KERNEL)
    half = cv2.pyrDown(full)
    return (
        np.asarray(full, np.float32),
        np.asarray(half, np.float32),
        np.asarray(cv2.pyrDown(half), np.float32),
    )


@compile_kernel
def measure_step(
    before: Pyramid, after: Pyramid, view: Floats, points: Floats, head: Floats, flow: Floats, local: Floats
) -> tuple[float, float]:
    """Measure the motion from the crop `before` to the crop `after`.

    Args:
        before: The earlier frame's pyramid.
        after: The later frame's pyramid, in the same view.
        view: The `(2, 3)` similarity from crop pixels to frame pixels.
        points: `TRACKED_VERTICES` in frame pixels, `(vertices, 3)`. Moved to the later frame in place.
        head: The previous step's head motion, replaced by this step's.
        flow: Receives the `(12, 2)` region flow.
        local: Receives `(PATCH_COUNT, 3)`: each patch's shift in crop pixels without head motion, and its
            match residual.

    Returns:
        The 30th-percentile match residual of the rigid patches, and the mean absolute change of the face's
        gray levels at normalised contrast.
    """
    squared_scale = view[0, 0] ** 2 + view[1, 0] ** 2
    crop_points, points_3d = np.empty((len(points), 2)), np.empty((len(points), 3))
    for i in range(len(points)):
        x, y = points[i, 0] - view[0, 2], points[i, 1] - view[1, 2]
        crop_points[i, 0] = (view[0, 0] * x + view[1, 0] * y) / squared_scale
        crop_points[i, 1] = (view[0, 0] * y - view[1, 0] * x) / squared_scale
        points_3d[i, 0] = (crop_points[i, 0] - CROP_ORIGIN[0]) / EYE_SPAN_PX
        points_3d[i, 1] = (crop_points[i, 1] - CROP_ORIGIN[1]) / EYE_SPAN_PX
        points_3d[i, 2] = points[i, 2] / math.sqrt(squared_scale) / EYE_SPAN_PX
    gain, pixel_change = _measure_contrast(before[1], after[1])
    scratch = np.empty((4, AREA), np.float32)
    match_residual = _measure_head(before, after, crop_points, points_3d, gain, scratch, head)

    centers, shifts = np.empty((PATCH_COUNT, 2)), np.empty((PATCH_COUNT, 2))
    for patch in range(PATCH_COUNT):
        first = _REGION_LANDMARKS[patch] if patch < LEFT_LID else _LID_LANDMARKS[patch - LEFT_LID, 0]
        second = first if patch < LEFT_LID else _LID_LANDMARKS[patch - LEFT_LID, 1]
        x = (crop_points[first, 0] + crop_points[second, 0]) / 2
        y = (crop_points[first, 1] + crop_points[second, 1]) / 2
        position = points_3d[first]
        head_x, head_y = compute_head_shift(head, position[0], position[1], position[2])
        dx, dy, residual = _track_region(before, after, x, y, head_x, head_y, _DAMPING / gain**2, scratch)
        centers[patch, 0], centers[patch, 1], shifts[patch, 0], shifts[patch, 1] = x, y, dx, dy
        local[patch, 0], local[patch, 1], local[patch, 2] = dx - head_x, dy - head_y, residual

    field = compute_patch_flow(before[0], after[0], centers[:REGION_COUNT], shifts[:REGION_COUNT], gain)
    for region in range(REGION_COUNT):
        u, v = _compute_region_motion(field, region, points_3d[_REGION_LANDMARKS[region]], head)
        flow[region, 0], flow[region, 1] = u / PIXELS_PER_UNIT, v / PIXELS_PER_UNIT

    for i in range(len(points)):
        dx, dy = compute_head_shift(head, points_3d[i, 0], points_3d[i, 1], points_3d[i, 2])
        for patch in range(PATCH_COUNT):
            dx += _PATCH_WEIGHTS[i, patch] * local[patch, 0]
            dy += _PATCH_WEIGHTS[i, patch] * local[patch, 1]
        points[i, 0] += view[0, 0] * dx - view[1, 0] * dy
        points[i, 1] += view[1, 0] * dx + view[0, 0] * dy
        points[i, 2] += math.sqrt(squared_scale) * (
            head[2] * points_3d[i, 2] - head[4] * points_3d[i, 0] - head[5] * points_3d[i, 1]
        )
    return match_residual, pixel_change * gain


@compile_kernel
def _measure_contrast(before: Floats, after: Floats) -> tuple[float, float]:
    """Return the gain that normalises the contrast of the face's center, and its mean absolute change."""
    total, squares, change, count = np.float32(0), np.float32(0), np.float32(0), 0
    for row in range(20, 108):
        earlier, later = before[row, 24:88], after[row, 24:88]
        for i in range(len(earlier)):
            total, squares = total + earlier[i], squares + earlier[i] * earlier[i]
            change += abs(later[i] - earlier[i])
        count += len(earlier)
    deviation = math.sqrt(max(float(squares / count - (total / count) ** 2), 0.0))
    return 28 / max(deviation, 4.0), float(change) / count


@compile_kernel
def _measure_head(
    before: Pyramid,
    after: Pyramid,
    crop_points: Floats,
    points_3d: Floats,
    gain: float,
    scratch: Floats,
    head: Floats,
) -> float:
    """Update `head` from coarse to fine, and return the 30th-percentile residual of the rigid patches."""
    damping, texture = _DAMPING / gain**2, _TEXTURE_SATURATION / gain**2
    # The median shift of the eyes and nose at the coarsest level initialises the translation.
    coarse_shifts = np.empty((2, 5))
    for i, landmark in enumerate((27, 30, 36, 45, 33)):
        x, y = crop_points[landmark, 0] / 4, crop_points[landmark, 1] / 4
        match = track_patch(before[2], after[2], x, y, head[0] / 4, head[1] / 4, damping, scratch)
        coarse_shifts[0, i], coarse_shifts[1, i] = 4 * match[0], 4 * match[1]
    for i in range(6):
        head[i] = compute_quantile(coarse_shifts[i], 0.5) if i < 2 else 0.0

    lid_speed = _measure_lid_speed(before[1], after[1], crop_points, head, damping, scratch)
    rigid = points_3d[_FIRST_RIGID:]
    shifts, precisions, residuals = np.empty((len(rigid), 2)), np.empty((len(rigid), 3)), np.empty(len(rigid))
    for level in (1, 0):
        size = 1 + level
        for i in range(len(rigid)):
            x, y = crop_points[_FIRST_RIGID + i, 0] / size, crop_points[_FIRST_RIGID + i, 1] / size
            dx, dy = compute_head_shift(head, rigid[i, 0], rigid[i, 1], rigid[i, 2])
            dx, dy, xx, xy, yy, residual = track_patch(
                before[level], after[level], x, y, dx / size, dy / size, damping, scratch
            )
            shifts[i, 0], shifts[i, 1] = dx * size, dy * size
            # Precision saturates with texture, so that one sharp edge cannot dominate the fit.
            determinant = (xx + texture) * (yy + texture) - xy * xy
            precisions[i, 0] = 1 - texture * (yy + texture) / determinant
            precisions[i, 1] = texture * xy / determinant
            precisions[i, 2] = 1 - texture * (xx + texture) / determinant
            for component in range(3 * _IS_NEAR_LID[i]):
                precisions[i, component] /= 1 + (lid_speed / _BLINK_SPEED_PX) ** 4
            if level:
                residuals[i] = residual
        fitted = fit_head_motion(rigid, shifts, precisions)
        for i in range(6):
            head[i] = fitted[i]
    return compute_quantile(residuals, 0.3)  # a shot boundary affects every patch, and an occluder only some


@compile_kernel
def _measure_lid_speed(
    before: Floats, after: Floats, crop_points: Floats, head: Floats, damping: float, scratch: Floats
) -> float:
    """Return the upper lids' vertical speed relative to the head, in pixels, from the half-size images."""
    speed = 0.0
    for eye in range(len(_LID_LANDMARKS)):
        x, y = crop_points[_LID_LANDMARKS[eye, 0], 0] / 2, crop_points[_LID_LANDMARKS[eye, 0], 1] / 2
        speed += track_patch(before, after, x, y, head[0] / 2, head[1] / 2, damping, scratch)[1] - head[1] / 2
    return abs(speed)


@compile_kernel
def _track_region(
    before: Pyramid, after: Pyramid, x: float, y: float, dx: float, dy: float, damping: float, scratch: Floats
) -> tuple[float, float, float]:
    """Return a patch's shift and residual. Coarse levels mix in its neighbours, so they are a fallback."""
    best = track_patch(before[0], after[0], x, y, dx, dy, damping, scratch)
    if best[5] > 0.03:
        for level in (2, 1):
            size = 2**level
            match = track_patch(
                before[level], after[level], x / size, y / size, dx / size, dy / size, damping, scratch
            )
            dx, dy = match[0] * size, match[1] * size
        match = track_patch(before[0], after[0], x, y, dx, dy, damping, scratch)
        if match[5] < 0.8 * best[5]:
            best = match
    return best[0], best[1], best[5]


@compile_kernel
def _compute_region_motion(field: Floats, region: int, position: Floats, head: Floats) -> tuple[float, float]:
    """Return the MDMO of one `region` of `field`, after subtracting the head motion at its `position`."""
    vectors = np.empty((2, _REGION_SIDE**2), np.float32)
    margin, radius = (SIDE - _REGION_SIDE) // 2, _REGION_SIDE // 2
    for row in range(_REGION_SIDE):
        for column in range(_REGION_SIDE):
            x, y = position[0] + (column - radius) / EYE_SPAN_PX, position[1] + (row - radius) / EYE_SPAN_PX
            dx, dy = compute_head_shift(head, x, y, position[2])
            vectors[0, row * _REGION_SIDE + column] = field[0, margin + row, margin + column, region] - dx
            vectors[1, row * _REGION_SIDE + column] = field[1, margin + row, margin + column, region] - dy
    return compute_mdmo(vectors[0], vectors[1])
