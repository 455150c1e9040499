import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from mienspot.face.gaze import estimate_gaze
from mienspot.face.head_pose import _RIGID_POINTS, _TEMPLATE_POINTS, estimate_head_pose

ANGLES = st.floats(-50, 50)


@given(ANGLES, ANGLES, ANGLES)
def test_estimate_head_pose_inverts_the_rotation_of_openface(yaw, pitch, roll):
    rotation = Rotation.from_euler("XYZ", [pitch, yaw, roll], degrees=True)
    points = np.zeros((1, 68, 2))
    points[0, _RIGID_POINTS] = 120 * rotation.apply(_TEMPLATE_POINTS)[:, :2] + (300, 200)
    assert estimate_head_pose(points)[0] == pytest.approx([yaw, pitch, roll], abs=1e-3)


def test_gaze_follows_the_iris_and_the_head():
    # With the head turned to the image's left, an iris between the eye corners also looks to the left.
    gaze = estimate_gaze(
        np.array([[0, -2], [5.75, -2], [0, 3.75], [0, -2]]), np.outer([0, 0, 0, 1], [20, 0, 0])
    )
    np.testing.assert_allclose(gaze[:3], [[0, 0], [30, 0], [0, 30]], atol=1e-3)
    assert -20 < gaze[3, 0] < -5
