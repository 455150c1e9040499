"""Registration of landmarks, which removes the head's position, scale and rotation."""

import numpy as np

from mienspot.core.arrays import Floats

MIRROR_68 = [
    *range(16, -1, -1),
    *range(26, 16, -1),
    *(27, 28, 29, 30, 35, 34, 33, 32, 31),
    *(45, 44, 43, 42, 47, 46, 39, 38, 37, 36, 41, 40),
    *(54, 53, 52, 51, 50, 49, 48, 59, 58, 57, 56, 55),
    *(64, 63, 62, 61, 60, 67, 66, 65),
]
STABLE_POINTS = [0, 1, 15, 16, 27, 28, 29, 30, 31, 33, 35, 36, 39, 42, 45]  # expressions barely move these

# The image-left half of a generic frontal face, in inter-ocular distances from between the eyes.
_HALF_FACE = {
    0: (-0.80, 0.03), 1: (-0.79, 0.24), 2: (-0.77, 0.44), 3: (-0.72, 0.64), 4: (-0.65, 0.83),
    5: (-0.53, 0.99), 6: (-0.38, 1.12), 7: (-0.20, 1.22), 8: (0.0, 1.25),
    17: (-0.65, -0.16), 18: (-0.56, -0.24), 19: (-0.42, -0.27), 20: (-0.27, -0.25), 21: (-0.14, -0.21),
    27: (0.0, -0.02), 28: (0.0, 0.11), 29: (0.0, 0.25), 30: (0.0, 0.38),
    31: (-0.17, 0.47), 32: (-0.09, 0.50), 33: (0.0, 0.52),
    36: (-0.50, 0.0), 37: (-0.41, -0.05), 38: (-0.31, -0.05), 39: (-0.21, 0.01), 40: (-0.31, 0.04),
    41: (-0.41, 0.04), 48: (-0.30, 0.76), 49: (-0.19, 0.70), 50: (-0.08, 0.67), 51: (0.0, 0.68),
    57: (0.0, 0.88), 58: (-0.09, 0.87), 59: (-0.20, 0.84),
    60: (-0.26, 0.76), 61: (-0.08, 0.75), 62: (0.0, 0.76), 66: (0.0, 0.77), 67: (-0.08, 0.76),
}  # fmt: skip
REFERENCE_SHAPE: Floats = np.array(
    [_HALF_FACE.get(point) or np.multiply(_HALF_FACE[MIRROR_68[point]], (-1, 1)) for point in range(68)],
    np.float32,
)


def _make_mean_weights(*landmarks: int) -> Floats:
    return np.bincount(landmarks, minlength=68).astype(np.float32) / len(landmarks)


_EYE_CENTER = _make_mean_weights(36, 39, 42, 45)
# Rows of weights that give the eyes' midpoint, the head's x axis and its approximate z axis. The temples are
# far behind the mid-face, so they give a more stable pitch than the face's own plane.
_HEAD_FRAME_WEIGHTS = np.stack(
    [
        _EYE_CENTER,
        _make_mean_weights(45, 42, 16, 15) - _make_mean_weights(36, 39, 0, 1),
        _make_mean_weights(0, 1, 2, 14, 15, 16) - 0.55 * _EYE_CENTER - 0.45 * _make_mean_weights(31, 33, 35),
    ]
)
_X_AXIS_LENGTH = 1.16  # in inter-ocular distances
_NEXT_AXES, _PREVIOUS_AXES = np.array([1, 2, 0]), np.array([2, 0, 1])


def register_landmarks(points: Floats) -> tuple[Floats, Floats]:
    """Fit each frame's `STABLE_POINTS` to `REFERENCE_SHAPE` by a similarity.

    Args:
        points: `(frames, 68, 2)` landmarks in pixels. NaN frames stay NaN.

    Returns:
        The `(frames, 68, 2)` shapes in inter-ocular distances, and their `(frames, 2, 3)` maps to pixels.
    """
    positions = np.ascontiguousarray(points, np.float32).view(np.complex64)[..., 0]
    reference = REFERENCE_SHAPE.view(np.complex64)[STABLE_POINTS, 0]
    centered = reference - reference.mean()
    axis = positions[:, STABLE_POINTS] @ centered.conj() / np.vdot(centered, centered).real
    origin = positions[:, STABLE_POINTS].mean(axis=1) - axis * reference.mean()
    with np.errstate(invalid="ignore", divide="ignore"):
        shapes = (positions - origin[:, None]) / axis[:, None]
    transforms = np.stack([axis.real, -axis.imag, origin.real, axis.imag, axis.real, origin.imag], axis=1)
    return shapes[..., None].view(np.float32), transforms.reshape(-1, 2, 3)


def frontalize_landmarks(points: Floats, depth: Floats) -> Floats:
    """Rotate each frame's face towards the camera.

    Args:
        points: `(frames, 68, 2)` landmarks in pixels.
        depth: `(frames, 68)` their depth in pixels.

    Returns:
        `(frames, 68, 2)` float32, in inter-ocular distances from between the eyes.
    """
    points_3d = np.concatenate([points, depth[..., None]], axis=2, dtype=np.float32)
    origin, x_axis, z_axis = (_HEAD_FRAME_WEIGHTS @ points_3d).transpose(1, 2, 0)
    # The cross product, written out because `np.cross` is slow on the single frame of a mesh fit.
    y_axis = z_axis[_NEXT_AXES] * x_axis[_PREVIOUS_AXES] - z_axis[_PREVIOUS_AXES] * x_axis[_NEXT_AXES]
    axes = np.array([x_axis, y_axis])
    lengths = np.sqrt((axes * axes).sum(axis=1, keepdims=True))
    axes *= _X_AXIS_LENGTH / (lengths * lengths[0])
    return np.asarray((points_3d - origin.T[:, None]) @ axes.T)
