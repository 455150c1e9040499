import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mienspot.face.registration import REFERENCE_SHAPE, frontalize_landmarks, register_landmarks

angles = st.floats(-0.6, 0.6)


@given(angles)
def test_register_landmarks_inverts_a_similarity(angle):
    transform = np.column_stack([80 * cv2.Rodrigues(np.array([0, 0, angle]))[0][:2, :2], [300, 200]])
    shapes, transforms = register_landmarks((REFERENCE_SHAPE @ transform[:, :2].T + transform[:, 2])[None])
    assert shapes[0] == pytest.approx(REFERENCE_SHAPE, abs=1e-4)
    assert transforms[0] == pytest.approx(transform, abs=1e-2)


@given(angles, angles, angles)
def test_frontalize_landmarks_is_invariant_to_rotation_scale_and_translation(yaw, pitch, roll):
    frontal = np.column_stack([REFERENCE_SHAPE, REFERENCE_SHAPE[:, 0] ** 2])
    faces = np.stack([frontal, 80 * frontal @ cv2.Rodrigues(np.array([pitch, yaw, roll]))[0] + 200])
    expected, actual = frontalize_landmarks(faces[..., :2], faces[..., 2])
    assert actual == pytest.approx(expected, abs=1e-4)
    assert expected[8, 1] > 1
    assert expected[45, 0] > 0.4
