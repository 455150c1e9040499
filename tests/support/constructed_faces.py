"""Faces whose signals and flow are written directly, for tests of the event detector."""

import numpy as np

from mienspot.core.anatomy import get_displacement
from mienspot.core.recording import Face, FaceTrack, Motion
from mienspot.core.regions import UNITS_PER_EYE_SPAN
from mienspot.core.signals import ACTION_UNIT_PARTS, FrameSignals, format_channel_name
from mienspot.signals.population import POPULATION_NEUTRAL

FPS = 30


def make_pulse(times, onset_s, offset_s, ramp_s=0.25):
    """Return a curve that rises from 0 to 1 as a raised cosine, holds, and falls again."""
    phase = np.clip(np.minimum(times - onset_s, offset_s - times) / ramp_s, 0, 1)
    return np.sin(phase * np.pi / 2) ** 2


def make_face(duration_s, activations=(), offsets=None, **channels):
    """Return a face with `activations`, each (AU, onset, offset, intensity), and a per-AU offset.

    One step of intensity moves the AU's regions by 2% of the eye span. Each of `channels` is a function
    of time that replaces that channel.
    """
    times = np.arange(round(duration_s * FPS) + 1) / FPS
    random = np.random.default_rng(0)
    values = {name: np.full(len(times), value) for name, value in POPULATION_NEUTRAL.items()}
    for unit in ACTION_UNIT_PARTS:
        values[format_channel_name(unit)] = (offsets or {}).get(unit, 0) + random.normal(0, 0.02, len(times))
    flow = random.normal(0, 0.002, (len(times) - 1, 12, 2))
    for unit, onset_s, offset_s, intensity in activations:
        curve = intensity * make_pulse(times, onset_s, offset_s)
        values[format_channel_name(unit)] += curve
        flow += np.diff(curve)[:, None, None] * get_displacement(unit) * 0.02 * UNITS_PER_EYE_SPAN
    for name in ("head_yaw_deg", "head_pitch_deg", "head_roll_deg", "speaking"):
        values[name] = np.zeros(len(times))
    values |= {name: compute(times) for name, compute in channels.items()}
    alignment = np.tile(np.float32([[120, 0, 200], [0, 120, 200]]), (len(times), 1, 1))
    track = FaceTrack(times, np.zeros((len(times), 68, 2), np.float32), alignment)
    signals = FrameSignals(times, {name: array.astype(np.float32) for name, array in values.items()})
    return Face(1, Motion(times, flow.astype(np.float32)), track, signals=signals)
