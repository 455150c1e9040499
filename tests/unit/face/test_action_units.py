from dataclasses import replace

import cv2
import numpy as np
import pytest

from mienspot.core.errors import MienspotError
from mienspot.core.signals import ACTION_UNIT_PARTS
from mienspot.face.action_unit_features import compute_features, get_mesh_crop
from mienspot.face.action_unit_model import Regressor, write_action_unit_model
from mienspot.face.action_units import (
    ACTION_UNITS,
    MODEL_VARIABLE,
    SHIPPED_MODEL_PATH,
    UPPER_FACE_ACTION_UNITS,
    estimate_action_units,
    get_action_unit_model,
)
from mienspot.face.still_image import fit_faces
from mienspot.recognition.au_training.face_images import convert_to_frame
from mienspot.recognition.au_training.layout import compute_reference_shape
from mienspot.video.reader import open_video

UPPER_LIP_VERTEX = 0
UPPER_COUNT = len(UPPER_FACE_ACTION_UNITS)


def read_image(shared, name, time_s):
    """Return a frame of a video that is in no model's training data."""
    frame = next(open_video(shared / "video" / name).iter_frames(time_s))
    return frame.crop_rgb(np.eye(2, 3), frame.size)


def fit_mesh(image):
    return fit_faces(convert_to_frame(np.ascontiguousarray(image)))[0]


def estimate_by_unit(image):
    return dict(zip(ACTION_UNITS, estimate_action_units(fit_mesh(image)).tolist(), strict=True))


@pytest.fixture(scope="module")
def smile(shared):
    return read_image(shared, "smile_25fps.mp4", 1.6)


def test_shipped_model_is_small_and_research_only():
    assert SHIPPED_MODEL_PATH.stat().st_size < 5_000_000
    assert get_action_unit_model().research_only
    assert set(ACTION_UNITS) <= set(ACTION_UNIT_PARTS)


@pytest.mark.parametrize(
    ("name", "time_s", "present", "absent"),
    [
        ("smile_25fps.mp4", 0.0, (), ACTION_UNITS),
        ("smile_25fps.mp4", 1.6, (12, 25), (4, 9, 15, 18, 24)),
        ("smiles_in_speech.mp4", 4.3, (1,), (4, 6, 12)),
        ("smiles_in_speech.mp4", 9.8, (18,), (12, 26)),
        ("posed_mouth.mp4", 2.7, (25, 26), (12, 24)),
        ("posed_mouth.mp4", 1.2, (18, 24), (12, 25)),
        ("smiles_in_speech.mp4", 8.7, (15, 17), (12, 25)),
        ("head_turns_12fps.mp4", 87.0, (4, 7), (2, 9, 12)),
    ],
)
def test_expressions_of_unseen_people_give_their_action_units(shared, name, time_s, present, absent):
    intensities = estimate_by_unit(read_image(shared, name, time_s))
    assert {unit for unit in (*present, *absent) if intensities[unit] >= 1} == set(present)


def test_mirrored_crop_and_mesh_give_the_same_intensities(smile):
    mesh = fit_mesh(smile)
    gray, points = get_mesh_crop(mesh)
    model = get_action_unit_model()
    _, partners = compute_reference_shape(points[None])
    for region in model.layout.regions:
        for first, second in (region.shape_vertices, region.warp_vertices):
            partners[first], partners[second] = second, first
    mirrored = points[partners] * np.float32([-1, 1, 1]) + np.float32([gray.shape[1] - 1, 0, 0])
    features = compute_features(np.ascontiguousarray(gray[:, ::-1]), mirrored, model.layout)
    np.testing.assert_allclose(model.predict_intensities(features), estimate_action_units(mesh), atol=1e-3)


def test_upper_face_ignores_the_pixels_and_vertices_of_the_mouth(smile):
    mesh = fit_mesh(smile)
    rows = get_mesh_crop(mesh)[1][:, 1]
    lip_row = int(rows[UPPER_LIP_VERTEX])
    image, points = mesh.image.copy(), mesh.points.copy()
    image[lip_row:] = 90
    points[rows > lip_row] += 5
    changes = estimate_action_units(replace(mesh, image=image, points=points)) - estimate_action_units(mesh)
    assert not changes[:UPPER_COUNT].any()
    assert np.abs(changes[UPPER_COUNT:]).max() > 0.5


@pytest.mark.parametrize(
    "transform",
    [
        lambda image: image[:, ::-1],
        lambda image: image // 2,
        lambda image: cv2.resize(image, None, fx=0.4, fy=0.4, interpolation=cv2.INTER_AREA),
        lambda image: cv2.imdecode(
            cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 25])[1], cv2.IMREAD_COLOR
        ),
        lambda image: cv2.warpAffine(image, cv2.getRotationMatrix2D((256, 256), 25, 1), image.shape[1::-1]),
    ],
    ids=["mirrored", "dark", "small", "compressed", "rolled"],
)
def test_image_changes_keep_the_intensities(smile, transform):
    assert estimate_by_unit(transform(smile)) == pytest.approx(estimate_by_unit(smile), abs=0.5)


def test_environment_variable_selects_another_model(smile, tmp_path, monkeypatch):
    mesh, model = fit_mesh(smile), get_action_unit_model()
    expected = 2 * estimate_action_units(mesh)
    doubled = tuple(
        Regressor(
            regressor.action_units, (*regressor.layers[:-1], tuple(2 * part for part in regressor.layers[-1]))
        )
        for regressor in model.regressors
    )
    write_action_unit_model(tmp_path / "doubled.npz", replace(model, regressors=doubled))
    monkeypatch.setenv(MODEL_VARIABLE, str(tmp_path / "doubled.npz"))
    np.testing.assert_allclose(estimate_action_units(mesh), expected, atol=1e-5)


def test_model_with_other_action_units_is_rejected(tmp_path, monkeypatch):
    model = get_action_unit_model()
    write_action_unit_model(tmp_path / "other.npz", replace(model, regressors=model.regressors[::-1]))
    monkeypatch.setenv(MODEL_VARIABLE, str(tmp_path / "other.npz"))
    with pytest.raises(MienspotError, match=r"other\.npz: the model estimates the AUs \(10, 12"):
        get_action_unit_model()
