"""Candidates from the AU signals, which are decoded together as one vector.

No single weak AU can then divide an event or move its bounds. What one half of the face does by itself, such
as a brow flash during a held smile, is taken out first and becomes a candidate of its own.
"""

from bisect import bisect_right
from collections.abc import Mapping, Sequence

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.events import Expression, classify_cut, classify_duration
from mienspot.core.signals import ACTION_UNIT_PARTS
from mienspot.signals.action_unit_actions import SPEECH_ACTION_UNITS, make_hysteresis_config
from mienspot.signals.activations import compute_magnitudes, find_activations
from mienspot.spotting.detection.candidates import SIMULTANEITY_S, Candidate, find_moving_part
from mienspot.spotting.detection.evidence import Evidence

# How much an AU says about an expression. The lips also part to breathe, and the lids follow the gaze.
# Closed lips read as pressed on the way into and out of other AUs.
SALIENCE = {5: 0.6, 6: 0.6, 7: 0.6, 24: 0.5, 25: 0.3, 26: 0.7}
_UPPER_UNITS = (1, 2, 4, 5)
_SHARED_UNITS = (7, 9)  # these accompany both halves
_NOISE_FLOOR = 0.2  # in thresholds: the cross-talk of many channels would add up in their norm
_MIN_HEIGHT = 0.4  # in thresholds, weighted by salience
_MAX_NESTED_FRACTION = 0.35  # of the duration of the other half's activation

type _Range = tuple[int, int]


def propose_from_action_units(evidence: Evidence, thresholds: Mapping[int, float]) -> list[Candidate]:
    """Return one candidate for each set of AUs that rise together, of which one reaches its threshold."""
    upper = [unit for unit in _UPPER_UNITS if unit in evidence.curves]
    shared = [unit for unit in _SHARED_UNITS if unit in evidence.curves]
    units = [*upper, *shared, *(unit for unit in evidence.curves if unit not in (*upper, *shared))]
    if not units:
        return []
    values = np.empty((len(evidence.times), len(units)), np.float32)
    is_unknown = np.ones(len(values), bool)
    for column, unit in enumerate(units):
        curve = evidence.curves[unit]
        values[:, column] = _get_gain(unit) * np.fmax(curve / thresholds[unit] - _NOISE_FLOOR, 0)
        is_unknown &= np.isnan(curve)
    values[is_unknown] = np.nan

    halves = slice(len(upper)), slice(len(upper) + len(shared), None)
    ranges = [_find_ranges(evidence, values[:, half], units[half]) for half in halves]
    candidates = []
    for half, own_ranges, other_ranges in zip(halves, ranges, ranges[::-1], strict=True):
        for start, end in own_ranges:
            candidate = _build_candidate(evidence, values[start:end, half], units[half], start)
            is_articulation = (
                candidate.units[0] in SPEECH_ACTION_UNITS and evidence.near_speech[start:end].mean() > 0.5
            )
            if is_articulation or _is_nested(evidence.times, (start, end), other_ranges):
                candidates.append(candidate)
                values[start:end, half] = 0
    return candidates + [
        _build_candidate(evidence, values[start:end], units, start)
        for start, end in _find_ranges(evidence, values, units)
    ]


def _get_gain(unit: int) -> float:
    """Return the factor that gives `unit`, at its threshold and less the noise floor, its salience."""
    return SALIENCE.get(unit, 1.0) / (1 - _NOISE_FLOOR)


def _measure_peaks(values: Floats, units: Sequence[int]) -> dict[int, float]:
    """Return the maximum, in thresholds, of each of `units`, whose weighted signals are `values`."""
    peaks = values.max(axis=0).tolist()
    return {unit: _NOISE_FLOOR + peak / _get_gain(unit) for unit, peak in zip(units, peaks, strict=True)}


def _find_ranges(evidence: Evidence, values: Floats, units: Sequence[int]) -> list[_Range]:
    """Return the activations of `values` `(frames, units)` in which one of `units` reaches its threshold."""
    if not units:
        return []
    return [
        (start, end)
        for start, end in find_activations(evidence.times, values, make_hysteresis_config(_MIN_HEIGHT))
        if end - start > 1 and max(_measure_peaks(values[start:end], units).values()) >= 1
    ]


def _is_nested(times: Floats, index_range: _Range, hosts: Sequence[_Range]) -> bool:
    """Return whether `index_range` is brief, and starts well within one of the time-ordered `hosts`."""
    start, end = index_range
    if not (count := bisect_right(hosts, index_range)):
        return False
    host_start, host_end = hosts[count - 1]
    onset_s, offset_s = times[start], times[end - 1]
    host_onset_s, host_offset_s = times[host_start], times[host_end - 1]
    return bool(
        onset_s - host_onset_s > SIMULTANEITY_S
        and offset_s < host_offset_s + SIMULTANEITY_S
        and offset_s - onset_s < _MAX_NESTED_FRACTION * (host_offset_s - host_onset_s)
    )


def _build_candidate(evidence: Evidence, values: Floats, units: Sequence[int], start: int) -> Candidate:
    """Return the candidate whose weighted signals, from the frame `start` on, are `values`."""
    end = start + len(values)
    strengths = {
        unit: SALIENCE.get(unit, 1.0) * peak
        for unit, peak in _measure_peaks(values, units).items()
        if peak >= 1
    }
    ranked = tuple(sorted(strengths, key=strengths.__getitem__, reverse=True))
    apex = start + int(compute_magnitudes(values).argmax())
    onset_s, apex_s, offset_s = evidence.times[[start, apex, end - 1]].tolist()
    is_known = np.isfinite(evidence.curves[ranked[0]][max(start - 1, 0) : end + 1])
    cut = classify_cut(start == 0 or not is_known[0], end == len(evidence.times) or not is_known[-1])
    kind = "macro" if cut else classify_duration(offset_s - onset_s)
    expression = Expression(onset_s, offset_s, kind, apex_s, cut=cut)
    part = ACTION_UNIT_PARTS[ranked[0]]
    if part == "eyes":
        part = find_moving_part(evidence.motion, expression)
    return Candidate(expression, "action", part, strengths[ranked[0]], ranked)
