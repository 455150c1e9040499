"""The flow kernels on textures with known shifts."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mienspot.flow.head_motion import compute_head_shift, fit_head_motion
from mienspot.flow.lucas_kanade import AREA, track_patch
from mienspot.flow.mdmo import compute_mdmo
from mienspot.flow.tvl1 import compute_patch_flow

_SPECTRUM = np.fft.fft2(cv2.GaussianBlur(np.random.default_rng(0).normal(0, 200, (96, 96)), None, 2.0))
CENTERS = np.array([[30.0, 30.0], [60.0, 40.0], [45.0, 65.0]])
shifts = st.floats(-1.5, 1.5)


def make_texture(dx=0.0, dy=0.0):
    """Return a texture that is shifted in the frequency domain, so without interpolation."""
    frequencies = np.fft.fftfreq(96)
    phase = np.exp(-2j * np.pi * (frequencies[:, None] * dy + frequencies * dx))
    return np.ascontiguousarray(128 + np.fft.ifft2(_SPECTRUM * phase).real, np.float32)


def measure_shift(before, after, x, y, initial_shift=(0.0, 0.0)):
    return track_patch(before, after, x, y, *initial_shift, 12.0, np.empty((4, AREA), np.float32))[:2]


@given(shifts, shifts)
def test_track_patch_is_invariant_to_gain_and_brightness(dx, dy):
    assert measure_shift(make_texture(), make_texture(dx, dy) * 0.8 + 15, 48.0, 48.0) == pytest.approx(
        (dx, dy), abs=0.06
    )


def test_track_patch_measures_outward_shift_at_border():
    assert measure_shift(make_texture(), make_texture(2.5, 0), 95.0, 48.0, (2.4, 0.0)) == pytest.approx(
        (2.5, 0), abs=0.06
    )


@given(shifts, shifts)
def test_tvl1_corrects_initial_shift(dx, dy):
    initial_shifts = np.tile([dx + 0.15, dy - 0.15], (3, 1))
    field = compute_patch_flow(make_texture(), make_texture(dx, dy), CENTERS, initial_shifts, 1.0)[
        :, 3:-3, 3:-3
    ]
    assert np.abs(field.mean(axis=(1, 2)).T - [dx, dy]).max() < 0.06


def test_tvl1_preserves_motion_boundary():
    after = np.hstack([make_texture(0, 0.3)[:, :48], make_texture(0, -0.3)[:, 48:]])
    vertical_flow = compute_patch_flow(
        make_texture(), after, np.array([[47.5, 48.0]]), np.zeros((1, 2)), 1.0
    )[1, 3:-3, :, 0]
    assert (vertical_flow[:, 2:6].mean(), vertical_flow[:, 10:14].mean()) == pytest.approx(
        (0.3, -0.3), abs=0.1
    )


def test_subpixel_forward_and_backward_flow_cancel():
    forward, backward = (
        compute_patch_flow(
            make_texture(start, start),
            make_texture(0.5 - start, 0.5 - start),
            CENTERS,
            np.full((3, 2), step),
            1.0,
        )
        for start, step in ((0.0, 0.5), (0.5, -0.5))
    )
    assert np.abs(forward + backward)[:, 3:-3, 3:-3].mean() < 0.012


def test_mdmo_takes_the_longest_vectors_of_the_modal_sector():
    us = np.array([1, 2, 3, 4, 5, 0, 0, -9], np.float32)
    vs = np.array([0, 0, 0, 0, 0, 7, 8, 0], np.float32)
    assert compute_mdmo(us, vs) == pytest.approx((4, 0))


@given(st.integers(0, 1000))
def test_fit_head_motion_rejects_outliers(seed):
    random = np.random.default_rng(seed)
    head, positions = random.normal(size=6), random.uniform(-0.7, 0.7, (21, 3))
    moved = np.array([compute_head_shift(head, *position) for position in positions])
    moved[:2] += 1.5
    assert fit_head_motion(positions, moved, np.tile([1.0, 0.0, 1.0], (21, 1))) == pytest.approx(
        head, abs=0.05
    )
