"""Nods and shakes: quick strokes of the head in alternating directions."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.events import Action
from mienspot.core.signals import FrameSignals
from mienspot.signals.action_builder import build_action
from mienspot.signals.hysteresis import HysteresisConfig, find_active_ranges

_VELOCITY_HALF_WINDOW_S = 0.04
_STROKE_END_FRACTION = 0.25  # of `min_speed_deg_s`
_MIN_STROKE_COUNT = 3


@dataclass(frozen=True, slots=True)
class GestureConfig:
    """What counts as a stroke, and as a gesture.

    Attributes:
        min_speed_deg_s: A stroke reaches this angular speed.
        min_stroke_deg: A stroke covers this angle, and more than the head covers about the other axis.
        max_stroke_s: A longer movement is a turn of the head, not a stroke.
        max_pause_s: The longest pause between two strokes of a gesture.
        max_single_nod_s: The longest single nod, which is one stroke down and one up.
    """

    min_speed_deg_s: float
    min_stroke_deg: float
    max_stroke_s: float = 0.7
    max_pause_s: float = 0.15
    max_single_nod_s: float = 0.0


NOD_CONFIG = GestureConfig(min_speed_deg_s=12.0, min_stroke_deg=3.0, max_single_nod_s=0.8)
SHAKE_CONFIG = GestureConfig(min_speed_deg_s=20.0, min_stroke_deg=4.0)


class _Stroke(NamedTuple):
    first: int
    last: int
    sign: int


def detect_nods(signals: FrameSignals, config: GestureConfig = NOD_CONFIG) -> list[Action]:
    """Return the nods in `signals`. A peak is the largest departure from the pitch at onset, in degrees."""
    return _detect_gestures("nod", signals, "head_pitch_deg", "head_yaw_deg", config)


def detect_shakes(signals: FrameSignals, config: GestureConfig = SHAKE_CONFIG) -> list[Action]:
    """Return the shakes in `signals`. A peak is the largest departure from the yaw at onset, in degrees."""
    return _detect_gestures("shake", signals, "head_yaw_deg", "head_pitch_deg", config)


def _detect_gestures(
    name: str, signals: FrameSignals, channel: str, other_channel: str, config: GestureConfig
) -> list[Action]:
    times, angles = signals.times, signals.get_channel(channel)
    chains: list[list[_Stroke]] = []
    for stroke in _find_strokes(times, angles, signals.get_channel(other_channel), config):
        previous = chains[-1][-1] if chains else None
        if (
            previous
            and previous.sign != stroke.sign
            and times[stroke.first] - times[previous.last] <= config.max_pause_s
            and np.isfinite(angles[previous.last : stroke.first]).all()
        ):
            chains[-1].append(stroke)
        else:
            chains.append([stroke])
    actions = []
    for chain in chains:
        first, last = chain[0].first, chain[-1].last
        is_single_nod = (
            len(chain) == 2 and chain[0].sign > 0 and times[last] - times[first] <= config.max_single_nod_s
        )
        if is_single_nod or len(chain) >= _MIN_STROKE_COUNT:
            rows = slice(max(first - 1, 0), last + 2)
            departure = np.abs(angles[rows] - angles[first])
            index_range = (first - rows.start, last + 1 - rows.start)
            actions.append(build_action(name, signals.select_frames(rows), departure, index_range, "both"))
    return actions


def _find_strokes(
    times: Floats, angles: Floats, other_angles: Floats, config: GestureConfig
) -> list[_Stroke]:
    before, after = (np.interp(times + sign * _VELOCITY_HALF_WINDOW_S, times, angles) for sign in (-1, 1))
    velocity = np.where(np.isfinite(angles), after - before, np.nan) / (2 * _VELOCITY_HALF_WINDOW_S)
    thresholds = HysteresisConfig(config.min_speed_deg_s, _STROKE_END_FRACTION * config.min_speed_deg_s)
    strokes = []
    for sign in (1, -1):
        for start, end in find_active_ranges(times, sign * velocity, thresholds):
            # The extremes lie between the last slow frame and the first fast one.
            first, last = max(start - 1, 0), min(end, len(times) - 1)
            extent, other_extent = (
                float(np.ptp(values[first : last + 1])) for values in (angles, other_angles)
            )
            is_quick = times[end - 1] - times[start] <= config.max_stroke_s
            if is_quick and extent >= config.min_stroke_deg and extent >= other_extent:
                strokes.append(_Stroke(first, last, sign))
    return sorted(strokes)
