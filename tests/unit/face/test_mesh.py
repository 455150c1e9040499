import numpy as np
import pytest
from portrait_frames import cover_landmarks, get_portrait, make_frame

from mienspot.face.attention_operators import compute_window, sample_window
from mienspot.face.still_image import detect_visible_parts, fit_faces


def test_sample_window_interpolates_at_pixel_centers():
    vertices = np.array([[60, 80, 0], [100, 80, 0], [80, 100, 0]], np.float32)
    centers = 4 * (np.arange(48, dtype=np.float32) + 0.5)
    coordinates = np.stack(np.meshgrid(centers, centers), axis=-1)
    samples = sample_window(coordinates, compute_window(vertices, np.arange(3), 0, 1))
    fractions = (np.arange(16) + 0.5) / 16
    assert samples[0, :, 0] == pytest.approx(50 + 60 * fractions)
    assert samples[:, 0, 1] == pytest.approx(75 + 30 * fractions)


def test_iris_centers_lie_on_the_dark_pupils():
    image, _ = get_portrait()
    (mesh,) = fit_faces(make_frame(image))
    assert mesh.points.shape == (478, 3)
    for iris, corners in ((468, [33, 133]), (473, [362, 263])):
        assert mesh.points[iris, :2] == pytest.approx(mesh.points[corners, :2].mean(axis=0), abs=5)
        x, y = mesh.points[iris, :2].round().astype(int)
        assert np.median(image[y - 3 : y + 4, x - 3 : x + 4]) < 0.6 * np.median(image[y + 25, x - 5 : x + 5])


def test_fit_faces_returns_every_face_from_left_to_right():
    image, points = get_portrait()
    meshes = fit_faces(make_frame(np.hstack([image, image, image[:, ::-1]])))
    nose_x, width = points[30, 0], image.shape[1]
    expected = [nose_x, width + nose_x, 3 * width - 1 - nose_x]
    assert [mesh.points[4, 0] for mesh in meshes] == pytest.approx(expected, abs=3)


def test_fit_faces_finds_a_rotated_face_and_none_in_a_blank_image():
    image, points = get_portrait()
    (mesh,) = fit_faces(make_frame(image[::-1, ::-1]))
    assert mesh.points[4, :2] == pytest.approx(np.array(image.shape[1::-1]) - 1 - points[30], abs=3)
    assert fit_faces(make_frame(np.full_like(image, 128))) == []


@pytest.mark.parametrize("color", [(255, 255, 255), (120, 170, 220), (205, 150, 120), (10, 10, 10)])
def test_covered_mouth_is_the_only_hidden_part(color):
    frame = make_frame(cover_landmarks(slice(48, 68), color))
    (mesh,) = fit_faces(frame)
    assert detect_visible_parts(frame, mesh) == {"brows": True, "eyes": True, "mouth": False}


def test_clear_face_is_visible_and_cropped_mouth_is_not():
    image, points = get_portrait()
    for height, is_mouth_visible in ((len(image), True), (int(points[51, 1]) // 2 * 2, False)):
        frame = make_frame(image[:height])
        (mesh,) = fit_faces(frame)
        assert detect_visible_parts(frame, mesh) == {"brows": True, "eyes": True, "mouth": is_mouth_visible}
