"""Lowers the probability of an action unit where the face moved only against that unit's direction.

Nearly every large movement of the mouth in the training studies is a smile. A model of those alone takes a
strong pucker for AU12, although the lip corners moved inwards.
"""

from collections.abc import Iterable

import numpy as np

from mienspot.core.anatomy import ACTION_UNIT_ANATOMY
from mienspot.core.arrays import Floats
from mienspot.core.regions import NOSE, REGION_COUNT
from mienspot.recognition.event_path import EventPath

_NOISE = 0.05  # in units of flow, so 0.75% of the eye span
_MAX_OPPOSING_RATIO = 2.0  # how much further the face may move against a unit's direction than along it


def compute_plausibility(path: EventPath, action_units: Iterable[int]) -> Floats:
    """Return a factor from 0 to 1 for each of `action_units`: 1 unless the event `path` contradicts it."""
    undefined = np.zeros((REGION_COUNT, 2))
    criteria = [
        ACTION_UNIT_ANATOMY[unit].criterion if unit in ACTION_UNIT_ANATOMY else undefined
        for unit in action_units
    ]
    from_nose = path.positions - path.positions[:, NOSE].mean(axis=1, keepdims=True)
    projections = np.tensordot(from_nose, np.reshape(criteria, (-1, REGION_COUNT, 2)), ((1, 2), (1, 2)))
    limits = _MAX_OPPOSING_RATIO * (projections.max(axis=0) + _NOISE)
    factors: Floats = (limits / np.maximum(-projections.min(axis=0), limits)) ** 2
    return factors
