"""Blinks, eye closures and winks, from the openness of each eye."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.events import Action, Side
from mienspot.core.recording import find_runs
from mienspot.core.resampling import compute_median_step
from mienspot.core.signals import FrameSignals
from mienspot.signals.action_builder import build_action
from mienspot.signals.filters import fill_dips, filter_maximum
from mienspot.signals.hysteresis import HysteresisConfig, find_active_ranges

_MAX_BLINK_S = 0.5
_OPEN_LEVEL = 0.5  # an eye above this fraction of its neutral opening is open
_CLOSED_LEVEL = 0.35
_MIN_LID_TRAVEL_DIFFERENCE = 2.0  # between the lids in a wink, in % of the inter-ocular distance
_LID_LEAD_S = 0.15  # a lid starts to move this long before the eyes differ


@dataclass(frozen=True, slots=True)
class EyeConfig:
    """The thresholds of the eye actions.

    Attributes:
        blink: On the depth of a brief dip in openness, as a fraction of the openness around it. It is
            relative because a smile or a downward gaze narrows the eyes, and glasses make the dip shallow.
        closure: On 1 minus the openness of the more open eye.
        wink: On the difference between the eyes' openness.
    """

    blink: HysteresisConfig
    closure: HysteresisConfig
    wink: HysteresisConfig


EYE_CONFIG = EyeConfig(
    blink=HysteresisConfig(0.25, 0.12),
    closure=HysteresisConfig(0.75, 0.6, min_duration_s=_MAX_BLINK_S),
    wink=HysteresisConfig(0.5, 0.25, min_duration_s=0.1),
)


def detect_eye_actions(signals: FrameSignals, config: EyeConfig = EYE_CONFIG) -> list[Action]:
    """Return the blinks, eye closures and winks in `signals`. A peak is 1 minus the lowest openness."""
    times = signals.times
    left, right = (signals.get_channel(f"eye_openness_{side}") for side in ("left", "right"))
    openness = (left + right) / 2
    if np.isfinite(openness).sum() < 2:
        return []
    actions = []
    is_winking = np.zeros(len(times), bool)
    eyes: tuple[tuple[Side, Floats, Floats], ...] = (("left", left, right), ("right", right, left))
    for side, own, other in eyes:
        closure = np.where(np.isnan(other), np.nan, 1 - own)
        for start, end in find_active_ranges(times, other - own, config.wink):
            is_one_sided = own[start:end].min() <= _CLOSED_LEVEL and other[start:end].min() >= _OPEN_LEVEL
            if is_one_sided and _has_lid_moved_alone(
                signals, side, start, start + int(own[start:end].argmin())
            ):
                actions.append(build_action("wink", signals, closure, (start, end), side))
                is_winking[start:end] = True
    closure, sustained_closure = 1 - openness, 1 - np.maximum(left, right)
    for start, end in _find_blinks(times, openness, config.blink):
        if not is_winking[start:end].any():
            actions.append(build_action("blink", signals, closure, (start, end), "both"))
            sustained_closure[start:end] = 0
    ranges = find_active_ranges(times, sustained_closure, config.closure)
    return actions + [build_action("eye_closure", signals, closure, rows, "both") for rows in ranges]


def _has_lid_moved_alone(signals: FrameSignals, side: Side, start: int, apex: int) -> bool:
    """Return whether flow confirms a wink. In a blink, the mesh sometimes closes only one eye."""
    if "lid_flow_left" not in signals:
        return True
    rows = slice(signals.times.searchsorted(signals.times[start] - _LID_LEAD_S), apex + 1)
    left, right = (float(np.nansum(signals[name][rows])) for name in ("lid_flow_left", "lid_flow_right"))
    own, other = (left, right) if side == "left" else (right, left)
    return own - other >= max(_MIN_LID_TRAVEL_DIFFERENCE, own / 2)


def _find_blinks(times: Floats, openness: Floats, config: HysteresisConfig) -> Iterator[tuple[int, int]]:
    """Yield the dips that have an open eye on one side, and whose closing and reopening were observed."""
    window_size = round(_MAX_BLINK_S / compute_median_step(times)) + 1
    inner = slice(window_size, -window_size)
    for run_start, run_end in find_runs(np.isfinite(openness)):
        padded = np.pad(openness[run_start:run_end], window_size)  # with zeros, so that an end is no dip
        # The floor of the denominator keeps the noise of nearly closed eyes from counting as depth.
        envelope = fill_dips(padded, window_size)[inner]
        depth = (envelope - padded[inner]) / np.maximum(envelope, _CLOSED_LEVEL)
        is_near_open = filter_maximum(padded, window_size)[inner] >= _OPEN_LEVEL
        for start, end in find_active_ranges(times[run_start:run_end], depth, config):
            if is_near_open[start:end].any():
                parts = _split_at_reopenings(depth, start, end, config.onset_threshold)
                yield from ((run_start + first, run_start + stop) for first, stop in parts)


def _split_at_reopenings(depth: Floats, start: int, end: int, min_change: float) -> Iterator[tuple[int, int]]:
    """Yield the parts of a range between which `depth` falls and rises again by `min_change`."""
    peak = trough = start
    for index in range(start + 1, end):
        if min(depth[peak], depth[index]) - depth[trough] >= min_change:
            yield start, trough
            start, peak, trough = trough, index, index
        elif depth[index] > depth[peak]:
            peak = trough = index
        elif depth[index] < depth[trough]:
            trough = index
    yield start, end
