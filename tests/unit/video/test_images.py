import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from mienspot.core.errors import MienspotError
from mienspot.video.reader import open_video
from mienspot.video.still_image import read_still_image

BLOCKS = np.kron(np.arange(12, dtype=np.uint8).reshape(3, 4) * 20, np.ones((16, 16), np.uint8))


def write_images(directory, names):
    for name in names:
        Image.fromarray(BLOCKS).save(directory / name)
    return directory


@pytest.mark.parametrize("orientation", range(1, 9))
def test_still_image_follows_exif_orientation(tmp_path, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    Image.fromarray(BLOCKS).convert("RGB").save(tmp_path / "photo.jpg", exif=exif)
    frame = read_still_image(tmp_path / "photo.jpg")
    with Image.open(tmp_path / "photo.jpg") as image:
        expected = np.array(ImageOps.exif_transpose(image))
    np.testing.assert_allclose(frame.crop_rgb(np.eye(2, 3), frame.size), expected, atol=2)


def test_still_image_is_decoded_by_content(tmp_path):
    Image.fromarray(BLOCKS).save(tmp_path / "photo.jpg", "PNG")
    assert read_still_image(tmp_path / "photo.jpg").size == (64, 48)
    (tmp_path / "photo.jpg").write_text("text")
    with pytest.raises(MienspotError, match="not an image"):
        read_still_image(tmp_path / "photo.jpg")


@pytest.mark.parametrize(
    ("template", "multiplier"),
    [
        ("img{}.png", 1),
        ("frame{}_cam1.png", 1),
        ("cam2_{:04}.png", 1),
        ("17000000{:05}.png", 40),
        ("{}.png", 40_000),
        ("t{}.png", 40_000_000),
        ("{:.2f}.png", 0.04),
        ("{0}_{0}77.png", 1),
    ],
)
def test_file_numbers_give_frame_times(tmp_path, template, multiplier):
    numbers = np.array([8, 9, 10, 12, 13, 26])
    video = open_video(write_images(tmp_path, [template.format(n * multiplier) for n in numbers]), fps=25)
    assert [frame.time_s for frame in video.iter_frames()] == pytest.approx((numbers - 8) / 25)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["a1.png", "a2.png", "b1.png", "b2.png"], "different series"),
        (["f1_cam1.png", "f2_cam1.png", "f1_cam2.png", "f2_cam2.png"], "no one number"),
        (["10_59_960.png", "11_00_000.png", "11_00_040.png"], "no one number"),
        (["100.png", "200.png", "300.png"], "rise by 100"),
    ],
)
def test_ambiguous_file_names_are_rejected(tmp_path, names, message):
    with pytest.raises(MienspotError, match=message):
        open_video(write_images(tmp_path, names), fps=25)


@pytest.mark.parametrize(
    ("names", "fps", "expected_s"),
    [
        (["1_rest.png", "2_onset.png", "3_apex.png"], 1, [0, 1, 2]),
        (["0.png", "5.png", "10.png"], 200, [0, 0.025, 0.05]),
        (["0.png", "30.png", "60.png"], 30, [0, 1, 2]),
        (["0.png", "33.png", "67.png"], 30, [0, 0.033, 0.067]),
        ([f"{1_700_000_000_000 + offset}.png" for offset in (0, 41, 80)], 30, [0, 0.041, 0.08]),
    ],
)
def test_frame_numbers_are_told_from_milliseconds(tmp_path, names, fps, expected_s):
    video = open_video(write_images(tmp_path, names), fps)
    assert [frame.time_s for frame in video.iter_frames(subsample=False)] == pytest.approx(expected_s)


def test_images_outside_the_series_are_named(tmp_path):
    video = open_video(write_images(tmp_path, ["1.png", "2.png", "cover.png"]), fps=25)
    assert video.warnings == ("Images outside its numbered series were skipped: cover.png.",)
