"""The tracker and the assembly on frames whose content is known exactly."""

import cv2
import numpy as np
import pytest
from portrait_frames import add_noise, cover_landmarks, get_portrait, track_images, translate_image

from mienspot.core.regions import BROWS, MOUTH
from mienspot.face.detector import Detector
from mienspot.tracking.multi_face_tracker import SECTION_S
from mienspot.tracking.repeated_frames import estimate_effective_fps

PORTRAIT_FPS = 15


@pytest.fixture(scope="module")
def image():
    return get_portrait()[0]


def list_gaps(face):
    return [(gap.reason, gap.start_s, gap.end_s) for gap in face.gaps]


def test_fast_head_with_duplicate_frames_is_one_shot(image):
    offsets = np.repeat([0, 2, 4, 40, -5, 35, 70, 30, -15, 25, 60, 62], 2)
    (face,) = track_images([translate_image(image, offset) for offset in offsets], fps=30)
    assert face.gaps == ()
    assert face.track.points[:, 30, 0] - face.track.points[0, 30, 0] == pytest.approx(offsets, abs=2)
    assert np.abs(face.motion.compute_displacement()).max() < 0.05
    assert estimate_effective_fps(face, 30) == pytest.approx(15)


@pytest.mark.parametrize("clear_count", [0, 12])
def test_covered_mouth_is_unknown_while_brows_are_measured(image, clear_count):
    images = [image] * clear_count + [cover_landmarks(slice(48, 68), (240, 240, 240))] * (40 - clear_count)
    (face,) = track_images([add_noise(source, seed) for seed, source in enumerate(images)])
    onset_s = pytest.approx(clear_count / PORTRAIT_FPS, abs=0.45)
    assert list_gaps(face) == [("covered", onset_s, pytest.approx(39 / PORTRAIT_FPS))]
    assert face.signals["brows_visible"].all()
    assert not face.signals["mouth_visible"][clear_count:].any()
    assert np.isfinite(face.motion.flow[:, BROWS]).all()
    assert np.isnan(face.motion.flow[clear_count:, MOUTH]).all()


def test_close_up_without_forehead_or_chin_is_observed(image):
    points = get_portrait()[1]
    (left, top), (right, bottom) = np.int32([points[17:].min(axis=0) - 18, points[17:].max(axis=0) + 18])
    close_up = cv2.resize(image[top:bottom, left:right], (320, 320))
    (face,) = track_images([add_noise(close_up, seed) for seed in range(10)])
    assert face.gaps == ()


def test_freeze_across_a_section_boundary_is_one_gap(image):
    live = [add_noise(image, seed) for seed in range(70)]
    (face,) = track_images(live[:35] + [live[34]] * 30 + live[35:], start_s=SECTION_S - 50 / PORTRAIT_FPS)
    start_s, end_s = (pytest.approx(SECTION_S + offset, abs=0.3) for offset in (-1, 1))
    assert list_gaps(face) == [("frozen", start_s, end_s)]


def test_change_of_frame_size_keeps_the_person_and_measures_no_step(image):
    padded = np.pad(image, ((200, 0), (0, 0), (0, 0)))
    (face,) = track_images([add_noise(image if seed < 10 else padded, seed) for seed in range(20)])
    assert np.flatnonzero(~face.motion.observed).tolist() == [9]
    assert face.track.points[10, 30] - face.track.points[9, 30] == pytest.approx([0, 200], abs=2)


def test_detector_runs_only_when_the_background_changes(image, monkeypatch):
    search_times, detect = set(), Detector.detect

    def record_search(detector, frame, view):
        search_times.add(frame.time_s)
        return detect(detector, frame, view)

    monkeypatch.setattr(Detector, "detect", record_search)
    small = cv2.resize(image, None, fx=0.6, fy=0.6)[:288, :306]
    alone, pair = np.hstack([small, np.zeros_like(small)]), np.hstack([small, small[:, ::-1]])
    first, second = track_images([alone] * 25 + [pair] * 15, fps=10)
    assert search_times == {0.0, 3.0}
    assert (first.track.times[0], second.track.times[0]) == (0, 3)


def test_fits_include_both_ends_and_lie_on_the_time_axis(image):
    (face,) = track_images([add_noise(image, seed) for seed in range(16)])
    assert face.mesh_signals.times * PORTRAIT_FPS == pytest.approx([0, 7, 14, 15])
    assert np.isin(face.mesh_signals.times, face.signals.times).all()
