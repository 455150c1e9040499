"""Head pose from the 68 landmarks, in the convention of OpenFace 2.

The rotation is `Rx(pitch) @ Ry(yaw) @ Rz(roll)` in camera coordinates: x right, y down, z forward.
"""

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.face.registration import MIRROR_68

POSE_CHANNELS = ("head_yaw_deg", "head_pitch_deg", "head_roll_deg")

# Rigid landmarks of the image's left half, in inter-ocular distances: the mean of 77 frontal portraits.
_HALF_TEMPLATE = {
    0: (-0.790, 0.074, 0.599), 1: (-0.781, 0.242, 0.640), 2: (-0.767, 0.410, 0.633),
    27: (0.0, -0.067, -0.218), 28: (0.0, 0.089, -0.331), 29: (0.0, 0.239, -0.463), 30: (0.0, 0.336, -0.495),
    31: (-0.187, 0.472, -0.211), 33: (0.0, 0.487, -0.304),
    36: (-0.499, -0.009, 0.030), 39: (-0.190, 0.009, -0.030),
}  # fmt: skip
_TEMPLATE = {MIRROR_68[point]: (-x, y, z) for point, (x, y, z) in _HALF_TEMPLATE.items()} | _HALF_TEMPLATE
_RIGID_POINTS = list(_TEMPLATE)
_TEMPLATE_POINTS = np.array(list(_TEMPLATE.values()))
_PSEUDO_INVERSE = np.linalg.pinv(_TEMPLATE_POINTS - _TEMPLATE_POINTS.mean(axis=0))


def estimate_head_pose(points: Floats) -> Floats:
    """Fit a scaled orthographic view of a mean head to each frame.

    Args:
        points: `(frames, 68, 2)` landmarks in pixels. NaN frames give NaN.

    Returns:
        `(frames, 3)` float32 `POSE_CHANNELS`. Yaw is positive towards the image's left, pitch downward,
        and roll clockwise in the image.
    """
    rows = _normalize((_PSEUDO_INVERSE @ points[:, _RIGID_POINTS]).swapaxes(1, 2))
    # The nearest pair of orthonormal rows lies at 45 degrees on both sides of their bisector.
    bisector, normal = _normalize(rows[:, 0] + rows[:, 1]), _normalize(rows[:, 0] - rows[:, 1])
    x_row, y_row = (bisector + normal) / np.sqrt(2), (bisector - normal) / np.sqrt(2)
    z_row = np.cross(x_row, y_row)
    yaw = np.arcsin(x_row[:, 2].clip(-1, 1))
    pitch = np.arctan2(-y_row[:, 2], z_row[:, 2])
    roll = np.arctan2(-x_row[:, 1], x_row[:, 0])
    return np.asarray(np.degrees(np.column_stack([yaw, pitch, roll])), np.float32)


def _normalize(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))
