import numpy as np
import pytest

from mienspot.face.still_image import fit_faces
from mienspot.recognition.au_training.action_synthesis import (
    PRESS,
    PUCKER,
    lower_eyelids,
    synthesize_lip_action,
)
from mienspot.recognition.au_training.face_images import convert_to_frame, crop_face_image, iter_meshes

MOUTH_WIDTH, LIP_HEIGHT, EYE_HEIGHT = [61, 291], [0, 17], [159, 145]


@pytest.fixture(scope="module")
def portrait(shared):
    _, frame, mesh = next(iter_meshes(shared / "portraits" / "001_neutral.jpg"))
    return crop_face_image(frame, mesh)


def measure_ratio(image, original_points, vertices):
    """Return the distance between `vertices` in a new fit of `image`, relative to the original's."""
    points = fit_faces(convert_to_frame(image))[0].points
    new, original = (
        np.linalg.norm(np.diff(shape[vertices, :2], axis=0)) for shape in (points, original_points)
    )
    return new / original


@pytest.mark.parametrize(
    ("unit", "reduced", "kept"), [(PUCKER, MOUTH_WIDTH, LIP_HEIGHT), (PRESS, LIP_HEIGHT, MOUTH_WIDTH)]
)
def test_lip_action_reduces_only_its_own_dimension(portrait, unit, reduced, kept):
    image = synthesize_lip_action(*portrait, unit, 3, np.random.default_rng(0))
    assert measure_ratio(image, portrait[1], reduced) < 0.85
    assert measure_ratio(image, portrait[1], kept) > 0.9


def test_lower_eyelids_narrows_the_eyes_and_leaves_the_lower_face(portrait):
    image = lower_eyelids(*portrait, 1.0)
    assert measure_ratio(image, portrait[1], EYE_HEIGHT) < 0.75
    np.testing.assert_array_equal(image[len(image) // 2 :], portrait[0][len(image) // 2 :])
