"""The direction of gaze in camera coordinates, from the irises' offsets and the head's pose."""

import numpy as np

from mienspot.core.arrays import Floats

GAZE_CHANNELS = ("gaze_yaw_deg", "gaze_pitch_deg")

# A spherical eyeball, in % of the inter-ocular distance (about 90 mm).
_IRIS_RADIUS = 11.5  # from the centre of rotation to the plane of the iris
# From the midpoint of the eye corners back to the centre. The values keep gaze steady while people who look
# at the camera move their heads. The one for pitch is smaller, because the mesh's corners follow the lids.
_YAW_CENTER_DEPTH = 7.0
_PITCH_CENTER_DEPTH = 3.0
_CENTER_HEIGHT = 2.0  # from that midpoint up to the centre: the median of 77 people who look at the camera


def estimate_gaze(iris_offsets: Floats, head_pose_deg: Floats) -> Floats:
    """Estimate `GAZE_CHANNELS`.

    Args:
        iris_offsets: `(frames, 2)` channels `iris_x` and `iris_y`.
        head_pose_deg: `(frames, 3)` yaw, pitch and roll.

    Returns:
        `(frames, 2)` float32 degrees from the camera's axis, positive towards the image's right and downward.
    """
    yaw, pitch, roll = np.radians(head_pose_deg).T
    center_x = _YAW_CENTER_DEPTH * np.sin(yaw) + _CENTER_HEIGHT * np.sin(roll) * np.cos(yaw)
    center_y = -_PITCH_CENTER_DEPTH * np.sin(pitch) - _CENTER_HEIGHT * np.cos(roll) * np.cos(pitch)
    sines = (iris_offsets - np.column_stack([center_x, center_y])) / _IRIS_RADIUS
    return np.asarray(np.degrees(np.arcsin(sines.clip(-1, 1))), np.float32)
