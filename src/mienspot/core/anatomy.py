"""How each action unit moves the twelve regions.

A displacement is `(12, 2)` float32, x right and y down, with a largest region movement of about 1.
"""

from dataclasses import dataclass, field

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.facs import BLINK
from mienspot.core.regions import (
    INNER_BROWS,
    LIPS,
    MIDDLE_BROWS,
    MIRROR_PAIRS,
    MOUTH_CORNERS,
    OUTER_BROWS,
    REGION_COUNT,
    Region,
)

_Vector = tuple[float, float]  # outward, down


def _build_displacement(
    outer: _Vector = (0, 0),
    middle: _Vector = (0, 0),
    inner: _Vector = (0, 0),
    corner: _Vector = (0, 0),
    lips: tuple[float, float] = (0, 0),
) -> Floats:
    """Return a symmetric displacement. `lips` is the downward movement of the upper and the lower lip."""
    displacement = np.zeros((REGION_COUNT, 2), np.float32)
    for pair, (outward, down) in zip(MIRROR_PAIRS, (outer, middle, inner, corner), strict=True):
        displacement[list(pair)] = (-outward, down), (outward, down)
    displacement[list(LIPS), 1] = lips
    return displacement


@dataclass(frozen=True, slots=True, eq=False)
class ActionUnitAnatomy:
    """The effect of one action unit on the regions.

    Attributes:
        regions: The regions that lie on its muscle. Empty for the lids and the cheeks, which have none.
        displacement: A typical movement, skin that is dragged along included. Zero where not modelled.
        criterion: The component that defines the unit: movement against it contradicts the unit.
            Zero where there is no such component.
    """

    regions: tuple[Region, ...]
    displacement: Floats = field(default_factory=_build_displacement)
    criterion: Floats = field(default_factory=_build_displacement)


_MOUTH = MOUTH_CORNERS + LIPS
_CORNERS_OUTWARD = _build_displacement(corner=(0.5, 0))

ACTION_UNIT_ANATOMY = {
    1: ActionUnitAnatomy(
        INNER_BROWS,
        _build_displacement((0, -0.2), (-0.1, -0.6), (-0.2, -1)),
        _build_displacement(inner=(0, -0.5)),
    ),
    2: ActionUnitAnatomy(
        OUTER_BROWS + MIDDLE_BROWS,
        _build_displacement((0.1, -1), (0, -0.8), (0, -0.3)),
        _build_displacement(outer=(0, -0.5)),
    ),
    4: ActionUnitAnatomy(
        MIDDLE_BROWS + INNER_BROWS,
        _build_displacement((-0.3, 0.4), (-0.45, 0.65), (-0.6, 0.8)),
        _build_displacement(middle=(0, 0.5), inner=(-0.5, 0)),
    ),
    6: ActionUnitAnatomy((), criterion=_CORNERS_OUTWARD),
    9: ActionUnitAnatomy(
        (*INNER_BROWS, Region.NOSE_BRIDGE, Region.NOSE_TIP, Region.UPPER_LIP),
        _build_displacement((0, 0.3), (-0.2, 0.6), (-0.3, 0.8), corner=(0, -0.4), lips=(-1, -0.4)),
    ),
    10: ActionUnitAnatomy((Region.UPPER_LIP,)),
    12: ActionUnitAnatomy(
        MOUTH_CORNERS, _build_displacement(corner=(0.75, -0.65), lips=(-0.2, -0.1)), _CORNERS_OUTWARD
    ),
    13: ActionUnitAnatomy(MOUTH_CORNERS),
    14: ActionUnitAnatomy(MOUTH_CORNERS, _build_displacement(corner=(1, -0.1))),
    15: ActionUnitAnatomy(MOUTH_CORNERS, _build_displacement(corner=(0.2, 1))),
    16: ActionUnitAnatomy((Region.LOWER_LIP,)),
    17: ActionUnitAnatomy((Region.LOWER_LIP,), _build_displacement(corner=(0, -0.3), lips=(-0.5, -1))),
    18: ActionUnitAnatomy(_MOUTH, _build_displacement(corner=(-1, 0), lips=(-0.1, -0.1)), -_CORNERS_OUTWARD),
    20: ActionUnitAnatomy(MOUTH_CORNERS),
    22: ActionUnitAnatomy(_MOUTH),
    23: ActionUnitAnatomy(_MOUTH),
    24: ActionUnitAnatomy(
        LIPS, _build_displacement(corner=(0.2, 0), lips=(0.5, -1)), _build_displacement(lips=(1, -1))
    ),
    25: ActionUnitAnatomy(LIPS, _build_displacement(lips=(-0.4, 1)), _build_displacement(lips=(-1, 1))),
    26: ActionUnitAnatomy(
        LIPS, _build_displacement(corner=(-0.1, 0.4), lips=(0, 1)), _build_displacement(lips=(0, 1))
    ),
    27: ActionUnitAnatomy(LIPS),
    28: ActionUnitAnatomy(LIPS),
    38: ActionUnitAnatomy((Region.NOSE_TIP,)),
    39: ActionUnitAnatomy((Region.NOSE_TIP,)),
    BLINK: ActionUnitAnatomy((), _build_displacement((0, 0.8), (0, 1), (0, 0.7))),
}
# Combinations whose displacement is not the sum of their units'.
_NON_ADDITIVE_DISPLACEMENTS = {
    frozenset({1, 2}): _build_displacement((0, -0.9), (0, -1), (0, -0.9)),
    frozenset({12, 25}): _build_displacement(corner=(0.8, -0.6), lips=(-0.4, 0.4)),
    frozenset({15, 17}): _build_displacement(corner=(0.2, 1), lips=(0, -0.4)),
}


def get_displacement(*action_units: int) -> Floats:
    """Return the typical `(12, 2)` displacement of the regions when `action_units` act together."""
    if (combined := _NON_ADDITIVE_DISPLACEMENTS.get(frozenset(action_units))) is not None:
        return combined.copy()
    return np.asarray(np.sum([ACTION_UNIT_ANATOMY[unit].displacement for unit in action_units], axis=0))
