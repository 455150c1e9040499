"""Simulated movements: which landmarks move, when and how far."""

import math
from dataclasses import dataclass

import numpy as np

from mienspot.core.anatomy import get_displacement
from mienspot.core.events import Expression, Side, Span, classify_duration
from mienspot.core.facs import parse_action_units
from mienspot.core.regions import INNER_BROWS, MOUTH_CORNERS, OUTER_BROWS, REGION_POINTS, REGION_SIDES, Region

type Directions = dict[int, tuple[float, float]]  # by the index among the 68 landmarks


def _define_movement(action_units: str, *regions: Region) -> tuple[str, Directions]:
    displacement = get_displacement(*parse_action_units(action_units).present)
    return action_units, {REGION_POINTS[region]: tuple(displacement[region].tolist()) for region in regions}


# Each movement's AUs, and the direction in which it displaces the skin around some landmarks.
MOVEMENTS = {
    "brow raise": _define_movement("1+2", *OUTER_BROWS, *INNER_BROWS),
    "frown": _define_movement("4", *INNER_BROWS),
    "smile": _define_movement("12", *MOUTH_CORNERS),
    "one brow raised": _define_movement("1+2", Region.RIGHT_INNER_BROW, Region.RIGHT_OUTER_BROW),
    "one-sided smile": _define_movement("12", Region.LEFT_MOUTH_CORNER),
}
BLINK = "blink"  # closes the lids, and is not an expression
_MICRO_DURATIONS_S = (0.3, 0.48)
_MACRO_DURATIONS_S = (0.7, 2.0)


@dataclass(frozen=True, slots=True)
class PlantedMovement:
    """One movement from rest to its peak and back.

    Attributes:
        movement: A key of `MOVEMENTS`, or `BLINK`.
        onset_s: When it starts.
        offset_s: When it ends.
        size: The greatest displacement, in distances between the outer eye corners. For a blink, the
            fraction by which the eyes close.
        hold: The fraction of its duration that it spends at `size`.
    """

    movement: str
    onset_s: float
    offset_s: float
    size: float
    hold: float = 0.0

    def compute_amplitude(self, time_s: float) -> float:
        """Return the displacement at `time_s`, a raised cosine between 0 and `size`."""
        ramp_s = (self.offset_s - self.onset_s) * (1 - self.hold) / 2
        phase = min(time_s - self.onset_s, self.offset_s - time_s, ramp_s) / ramp_s
        return self.size * math.sin(max(phase, 0) * math.pi / 2) ** 2

    @property
    def side(self) -> Side:
        """The person's own side that moves. The image's left is the person's right."""
        signs = {REGION_SIDES[REGION_POINTS.index(point)] for point in MOVEMENTS[self.movement][1]}
        return "both" if len(signs) > 1 else "right" if signs == {-1} else "left"

    @property
    def expression(self) -> Expression:
        """The event that a perfect detector would report."""
        kind, apex_s = classify_duration(self.offset_s - self.onset_s), (self.onset_s + self.offset_s) / 2
        units = MOVEMENTS[self.movement][0]
        return Expression(
            self.onset_s, self.offset_s, kind, apex_s, action_units=units, label=self.movement, side=self.side
        )


def make_random_plan(duration_s: float, seed: int, sizes: Span = (0.01, 0.05)) -> list[PlantedMovement]:
    """Return micro- and macro-expressions for `duration_s` seconds, with peaks in the range `sizes`."""
    plan: list[PlantedMovement] = []
    random, onset_s = np.random.default_rng(seed), 0.0
    while True:
        onset_s += random.uniform(1.0, 2.2)
        is_micro = random.random() < 0.5
        offset_s = onset_s + random.uniform(*(_MICRO_DURATIONS_S if is_micro else _MACRO_DURATIONS_S))
        if offset_s > duration_s - 0.5:
            return plan
        movement = str(random.choice(list(MOVEMENTS)))
        hold = 0.0 if is_micro else max(0, random.uniform(-0.5, 0.5))
        plan.append(PlantedMovement(movement, onset_s, offset_s, random.uniform(*sizes), hold))
        onset_s = offset_s
