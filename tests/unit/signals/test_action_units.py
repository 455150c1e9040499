from dataclasses import replace

import numpy as np
import pytest
from constructed_faces import make_face

from mienspot.core.signals import FrameSignals
from mienspot.signals.action_units import interpolate_action_units


def sample_fits(face, step, noise=0.0):
    values = (
        face.signals["au12"][::step]
        + np.random.default_rng(1).normal(0, noise, len(face.signals.times))[::step]
    )
    return replace(
        face, mesh_signals=FrameSignals(face.signals.times[::step], {"au12": values.astype(np.float32)})
    )


def test_a_rise_between_two_fits_has_the_timing_of_the_flow():
    face = make_face(4, [(12, 1.7, 9, 3)])
    curve = interpolate_action_units(sample_fits(face, 30))["au12"]
    assert curve[48] < 0.7  # linear interpolation would give 1.8
    assert curve[59] == pytest.approx(3, abs=0.2)


def test_the_jitter_of_a_still_face_is_reduced():
    curve = interpolate_action_units(sample_fits(make_face(20), 6, noise=0.3))["au12"]
    assert curve.std() < 0.17


def test_nothing_is_carried_across_an_untracked_span():
    face = sample_fits(make_face(4, [(12, 1.7, 9, 3)]), 6)
    face.motion.flow[45:66] = np.nan
    curve = interpolate_action_units(face)["au12"]
    assert np.flatnonzero(np.isnan(curve)).tolist() == list(range(46, 66))
    assert curve[[45, 66]] == pytest.approx([0, 3], abs=0.1)
