import cv2
import numpy as np
import pytest

from mienspot.core.errors import MienspotError
from mienspot.signals.still_image import measure_still_image


@pytest.fixture
def portraits(shared):
    return [cv2.imread(shared / "portraits" / f"001_{pose}.jpg") for pose in ("neutral", "smile")]


def measure(tmp_path, image):
    cv2.imwrite(path := tmp_path / "image.png", image)
    return measure_still_image(path, "image")


def test_faces_are_numbered_from_the_left_and_measured_against_the_population(tmp_path, portraits):
    neutral, smile = measure(tmp_path, np.hstack(portraits))
    assert (neutral.face, smile.face) == (1, 2)
    assert neutral.signals["au12"][0] < 1 <= smile.signals["au12"][0]
    assert abs(neutral.signals["mouth_corner_left"][0]) < 3 < smile.signals["mouth_corner_left"][0]
    assert neutral.signals["eye_openness_left"][0] == pytest.approx(1, abs=0.2)
    assert "speaking" not in neutral.signals


def test_a_mouth_outside_the_image_is_unknown(tmp_path, portraits):
    (face,) = measure(tmp_path, portraits[0][:365])
    assert [face.signals.is_valid(name)[0] for name in ("au12", "mouth_corner_left", "au01")] == [
        False,
        False,
        True,
    ]


def test_an_image_without_a_face_is_an_error(tmp_path):
    with pytest.raises(MienspotError, match=r"image\.png: no face was found"):
        measure(tmp_path, np.full((200, 200, 3), 128, np.uint8))
