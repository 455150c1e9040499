import numpy as np
import pytest

from mienspot.core.recording import Face, find_runs
from mienspot.core.signals import FrameSignals
from mienspot.tracking.repeated_frames import (
    detect_duplicate_frames,
    detect_frozen_frames,
    estimate_effective_fps,
)


def make_live_change(count, level=3.0):
    return level * np.random.default_rng(0).uniform(0.6, 1.4, count)


def estimate_fps(change):
    signals = FrameSignals(np.arange(len(change) + 1) / 30, {"pixel_change": np.append(np.nan, change)})
    return estimate_effective_fps(Face(1, signals=signals), 30)


@pytest.mark.parametrize("fps", [5, 10, 15, 24, 30])
def test_effective_fps_is_the_rate_of_distinct_frames(fps):
    is_new = np.diff(np.arange(301) * fps // 30) > 0
    assert estimate_fps(np.where(is_new, make_live_change(300), 0.05)) == pytest.approx(fps, rel=0.02)


def test_calm_face_that_the_encoder_repeats_keeps_the_nominal_fps():
    assert estimate_fps(np.tile([0.3, 0.0, 0.0, 0.0], 75)) == 30


def test_calm_steps_before_a_sudden_movement_are_not_duplicates():
    assert not detect_duplicate_frames(np.array([0.1, 0.1, 0.1, 4.0, 3.0, 0.1])).any()


def test_freeze_includes_key_frames_and_the_jump_that_ends_it():
    change = make_live_change(1400)
    change[100:1300] = 0
    change[250:1300:250] = 0.4
    assert find_runs(detect_frozen_frames(np.full(1400, 1 / 30), change)) in (
        [(100, end)] for end in range(1301, 1305)
    )


@pytest.mark.parametrize(("jump", "expected_count"), [(20.0, 3), (3.0, 0)])
def test_mostly_static_footage_is_frozen_only_where_a_jump_follows(jump, expected_count):
    cycle = np.concatenate([np.zeros(200), [jump], make_live_change(60)])
    change = np.concatenate([make_live_change(60), np.tile(cycle, 3)])
    assert len(find_runs(detect_frozen_frames(np.full(len(change), 1 / 30), change))) == expected_count


@pytest.mark.parametrize(("live_count", "is_frozen"), [(35, False), (150, True)])
def test_static_ends_are_frozen_only_beside_more_than_one_movement(live_count, is_frozen):
    change = np.concatenate([np.zeros(400), make_live_change(live_count), np.zeros(200)])
    assert detect_frozen_frames(np.full(len(change), 1 / 30), change)[[0, -1]].tolist() == [is_frozen] * 2


def test_photograph_is_not_frozen():
    assert not detect_frozen_frames(np.full(300, 1 / 30), np.zeros(300)).any()
