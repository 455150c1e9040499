"""Mirror-invariant features of the twelve regions' motion during one event.

Only the event's own motion is read, at times in seconds, so neither the frame rate nor the rest of the
recording bears on the result.
"""

from collections.abc import Sequence

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.regions import LEFT_REGIONS, LIPS, NOSE, Region, mirror_flow
from mienspot.recognition.event_path import EventPath

SHIFT_SCALE = 0.03  # in units of motion; below this a displacement is mostly noise
STEP_SCALE = 0.002
HALF_STEP_S = 0.06
HALF_BURST_S = 0.1

# The column order is part of the stored models.
_LEFT = list(LEFT_REGIONS)
_LEFT_AND_MIDLINE = sorted([*LEFT_REGIONS, Region.NOSE_BRIDGE, Region.NOSE_TIP, *LIPS])
_RELATIVE_TO_NOSE = [region for region in _LEFT_AND_MIDLINE if region != Region.NOSE_TIP]


def compute_event_features(paths: Sequence[EventPath]) -> Floats:
    """Return one row of features for each of `paths`."""
    return np.array([_compute_row(path) for path in paths], np.float32)


def _compute_row(path: EventPath) -> Floats:
    positions = path.positions
    if path.apex_s is None:
        apex = positions[
            _compute_magnitude(
                positions - np.linspace(0, 1, len(positions))[:, None, None] * positions[-1]
            ).argmax()
        ]
    else:
        apex = path.interpolate_positions(np.array([path.apex_s]))[0]
    bursts = path.compute_steps(HALF_BURST_S)[: len(positions) // 2]
    fastest = np.average(bursts, axis=0, weights=_compute_magnitude(bursts) ** 3 + 1e-12)

    shifts = np.stack([apex, fastest])
    directions = shifts / np.hypot(_compute_magnitude(shifts), SHIFT_SCALE)[:, None, None]
    steps = _compute_symmetric_part(path.compute_steps(HALF_STEP_S))
    energy = np.log(np.sqrt((steps**2).mean(axis=0)) + STEP_SCALE)
    duration = np.log([path.duration_s + 0.01] * 3)
    parts = (
        np.arcsinh(_compute_symmetric_part(shifts) / SHIFT_SCALE),
        _compute_symmetric_part(directions),
        _compute_asymmetric_part(directions),
        np.arcsinh(np.stack([steps.max(axis=0), steps.min(axis=0)]) / (5 * STEP_SCALE)),
        energy,
        energy - energy.mean(),
        duration,  # repeated, so that more random rules draw it
    )
    return np.concatenate([part.ravel() for part in parts])


def _compute_magnitude(shifts: Floats) -> Floats:
    size: Floats = np.linalg.norm(shifts, axis=(1, 2))
    return size


def _compute_symmetric_part(shifts: Floats) -> Floats:
    """Return the mean of both sides, relative to the nose, and the contrasts that separate AUs."""
    even = (shifts + mirror_flow(shifts)) / 2
    nose = even[:, NOSE].mean(axis=1)
    x, y = even[..., 0].T, even[..., 1].T - nose[:, 1]
    return np.column_stack(
        [
            *x[_LEFT],
            *y[_RELATIVE_TO_NOSE],
            even[:, Region.NOSE_TIP, 1],
            y[Region.LOWER_LIP] - y[Region.UPPER_LIP],  # lip gap
            y[Region.LEFT_MOUTH_CORNER] - (y[Region.UPPER_LIP] + y[Region.LOWER_LIP]) / 2,  # mouth curvature
            y[Region.LEFT_INNER_BROW] - y[Region.LEFT_OUTER_BROW],  # brow tilt
            x[Region.LEFT_INNER_BROW] - x[Region.LEFT_OUTER_BROW],
        ]
    )


def _compute_asymmetric_part(shifts: Floats) -> Floats:
    """Return the absolute difference between the two sides."""
    odd = np.abs(shifts - mirror_flow(shifts)) / 2
    return np.hstack([odd[:, _LEFT_AND_MIDLINE, 0], odd[:, _LEFT, 1]])
