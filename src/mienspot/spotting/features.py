"""The networks' inputs. A path is the regions' displacement at `MODEL_FPS`: `(2, 12, ..., frames)`."""

from collections.abc import Iterator

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.events import Span
from mienspot.core.integration import integrate_flow
from mienspot.core.recording import Motion
from mienspot.core.regions import MIRROR_ORDER, REGION_COUNT, REGION_SIDES

_HALF_WIDTHS = (1, 3, 7)  # frames on each side over which movement is summed
FEATURE_RADIUS = max(_HALF_WIDTHS)
SCALE_FEATURES = 3 * (1 + len(_HALF_WIDTHS))  # for each region
_NOISE_SCALE = 0.005  # about one step of a still face
_MAX_BIAS = 0.0007  # a median step beyond this is an expression that fills a short clip
_MIN_SEGMENT_S = 0.25
_OUTWARD = np.where(REGION_SIDES < 0, -1, 1).astype(np.float32)


def compute_path(segment: Motion) -> Floats:
    """Return the `(2, 12, frames)` path of a fully observed `segment`, without the flow's constant bias."""
    flow = segment.resample().flow
    flow -= np.clip(np.median(flow, axis=0), -_MAX_BIAS, _MAX_BIAS)
    path = np.empty((2, REGION_COUNT, len(flow) + 1), np.float32)
    for region in range(REGION_COUNT):  # a whole transposed copy would set a long recording's peak memory
        path[:, region] = integrate_flow(flow[:, region], np.float32).T
    return path


def iter_observed_paths(motion: Motion) -> Iterator[tuple[Span, Floats]]:
    """Yield the span and path of each observed segment of `motion` that can hold an expression."""
    for segment in motion.split_observed():
        start_s, end_s = float(segment.times[0]), float(segment.times[-1])
        if end_s - start_s >= _MIN_SEGMENT_S:
            yield (start_s, end_s), compute_path(segment)


def mirror_path(path: Floats) -> Floats:
    """Return the `path` of the horizontally mirrored video."""
    result = path[:, MIRROR_ORDER]
    result[0] *= -1
    return result


def compute_step_features(path: Floats) -> Floats:
    """Return the paper's input, the step that leaves each frame: `(12 × 2, ..., frames)`."""
    steps = np.diff(path, append=path[..., -1:]) / np.float32(2 * _NOISE_SCALE)
    return steps.swapaxes(0, 1).reshape(-1, *path.shape[2:])


def compute_scale_features(path: Floats, stride: int = 1) -> Floats:
    """Return acceleration and movement over three time scales, for one frame in `stride`.

    Each has an outward component, a downward one and a magnitude, compressed by `asinh`. The result is `(12 ×
    SCALE_FEATURES, ..., frames)`.
    """
    padded = np.pad(path, [(0, 0)] * (path.ndim - 1) + [(FEATURE_RADIUS, FEATURE_RADIUS)], mode="edge")
    padded[0] *= _OUTWARD.reshape(-1, *[1] * (path.ndim - 2))
    padded *= 1 / _NOISE_SCALE

    def shift_frames(frames: int) -> Floats:
        return padded[..., FEATURE_RADIUS + frames :][..., : path.shape[-1] : stride]

    shape = shift_frames(0).shape[2:]
    features = np.empty((REGION_COUNT, SCALE_FEATURES // 3, 3, *shape), np.float32)
    scales = np.moveaxis(features, 0, 2)
    scales[0, :2] = shift_frames(1) + shift_frames(-1) - 2 * shift_frames(0)
    for scale, half in zip(scales[1:], _HALF_WIDTHS, strict=True):
        np.multiply(shift_frames(half) - shift_frames(-half), (2 * half) ** -0.5, out=scale[:2])
    for scale in scales:
        np.sqrt(scale[0] ** 2 + scale[1] ** 2, out=scale[2])
    return np.arcsinh(features, out=features).reshape(-1, *shape)
