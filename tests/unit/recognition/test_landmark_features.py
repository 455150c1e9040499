from dataclasses import replace

import numpy as np
import pytest
from recognition_cases import make_track

from mienspot.face.measures import compute_measures
from mienspot.recognition import landmark_features, segments
from mienspot.signals.neutral_shape import estimate_neutral_shape


def test_features_ignore_the_camera_and_a_trackers_offset_and_chunking(monkeypatch):
    def compute_features(track):
        return np.concatenate(
            list(landmark_features.extract_landmark_inputs(track).segments[0].iter_features(whole_clip=False))
        )

    track = make_track([("smile", 3, 5)], seconds=12)
    expected = compute_features(track)
    transformed = track.points @ np.array([[2.5, 0.01], [-0.01, 2.5]], np.float32) + 50
    np.testing.assert_allclose(compute_features(replace(track, points=transformed)), expected, atol=0.02)
    offset = np.zeros((68, 2), np.float32)
    offset[48:, 1] = 2
    assert np.abs(compute_features(replace(track, points=track.points + offset)) - expected).mean() < 0.01
    monkeypatch.setattr(landmark_features, "CHUNK_STEPS", 50)
    monkeypatch.setattr(segments, "CHUNK_STEPS", 50)
    np.testing.assert_allclose(compute_features(track), expected, atol=1e-3)
    monkeypatch.setattr(landmark_features, "MAX_NEUTRAL_FRAMES", 200)
    assert 0 < np.abs(compute_features(track) - expected).mean() < 0.01


@pytest.mark.parametrize("events", [[("smile", 0.4, 9)], [("smile", -1, 3.4)], [("raise", -1, 1.2)]])
def test_neutral_shape_is_found_in_mostly_expressive_clip(events):
    def make_shapes(events):
        return (make_track(events).points - 300) / 100

    rest = estimate_neutral_shape(make_track([]).times, make_shapes(events))
    np.testing.assert_allclose(
        compute_measures(rest[None])[0], compute_measures(make_shapes([])).mean(axis=0), atol=0.015
    )
