"""An event's action units, peak, side and context, from the signals."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from mienspot.core.activations import compute_sigmoid
from mienspot.core.events import Expression, classify_cut
from mienspot.core.facs import format_action_units
from mienspot.core.resampling import compute_median_step
from mienspot.core.signals import ACTION_UNIT_PARTS
from mienspot.signals.laterality import classify_side
from mienspot.spotting.detection.candidates import Candidate
from mienspot.spotting.detection.evidence import Evidence
from mienspot.spotting.detection.grouping import SALIENCE

# FACS does not score both AUs of a pair at one time, or their muscles oppose each other.
_EXCLUSIVE_PAIRS = ((24, 25), (24, 26), (12, 18), (18, 20), (18, 24), (5, 7))
_MIN_HOLD_S = 0.1  # the intensity of an AU is what it holds for this long, which is steadier than its maximum
_MIN_VALID_FRACTION = 0.5
_MIN_RELATIVE_LEVEL = 0.45  # of the strongest AU in the same part, whose cross-talk reaches about this
_MOUTH_OPENING_UNITS = (25, 26)  # they accompany other AUs, and do not imitate them
_PROBABILITY_SLOPE = 4.0
_SPEECH_FRACTION = 0.25


def describe_candidate(
    evidence: Evidence, candidate: Candidate, thresholds: Mapping[int, float]
) -> Expression:
    """Return the candidate's expression with its side, cut, speech flag and, if it has actions, its AUs."""
    event = candidate.expression
    if not evidence.signals.channels:
        return replace(event, side=classify_side(evidence.motion, event, candidate.part))
    frames = evidence.find_frames(event.onset_s, event.offset_s)
    visible = evidence.visible[candidate.part]
    is_start_cut = frames.start == 0 or not visible[frames.start - 1]
    is_end_cut = frames.stop == len(visible) or not visible[frames.stop]
    levels = _measure_levels(evidence, candidate, frames, thresholds)
    event = replace(
        event,
        cut=classify_cut(is_start_cut, is_end_cut),
        during_speech=bool(evidence.is_speaking[frames].mean() >= _SPEECH_FRACTION),
        side=classify_side(evidence.motion, event, candidate.part),
        peak=max(levels.values(), default=None),
    )
    if not candidate.units:
        return event
    peaks = (float(np.nanmax(evidence.curves[unit][frames])) for unit in candidate.units if unit in levels)
    margins = _compute_margins(candidate, {unit: level / thresholds[unit] for unit, level in levels.items()})
    probabilities = compute_sigmoid(_PROBABILITY_SLOPE * np.array(list(margins.values())))
    return replace(
        event,
        action_units=format_action_units(unit for unit, margin in margins.items() if margin >= 0),
        au_probabilities=dict(zip(margins, probabilities.tolist(), strict=True)),
        peak=max(peaks, default=None),
    )


def _measure_levels(
    evidence: Evidence, candidate: Candidate, frames: slice, thresholds: Mapping[int, float]
) -> dict[int, float]:
    """Return the intensity of each AU that can be assessed.

    An active AU of another candidate counts only by what it adds for most of the event, so that one
    movement is not named in two events.
    """
    levels = {}
    hold_count = round(_MIN_HOLD_S / compute_median_step(evidence.times[frames], _MIN_HOLD_S))
    for unit, curve in evidence.curves.items():
        values = curve[frames]
        valid = values[np.isfinite(values)]
        ordered = np.sort(valid)
        if len(valid) < max(1, _MIN_VALID_FRACTION * len(values) * (unit not in candidate.units)):
            continue
        level = ordered[-1 - min(hold_count, len(valid) // 5)]
        if not candidate.units:
            level -= ordered[0]
        elif unit not in candidate.units and level >= thresholds[unit]:
            level = max(ordered[len(valid) // 2] - max(valid[0], valid[-1]), 0)
        levels[unit] = float(level)
    return levels


def _compute_margins(candidate: Candidate, strengths: Mapping[int, float]) -> dict[int, float]:
    """Return for each AU its strength, in thresholds, less what it needs in order to be named."""
    leader = candidate.units[0]
    part_strengths = {
        part: max(
            (
                SALIENCE.get(unit, 1.0) * value
                for unit, value in strengths.items()
                if ACTION_UNIT_PARTS[unit] == part and unit not in _MOUTH_OPENING_UNITS
            ),
            default=0,
        )
        for part in set(ACTION_UNIT_PARTS.values())
    }
    margins = {
        unit: strength - max(1.0, _MIN_RELATIVE_LEVEL * part_strengths[ACTION_UNIT_PARTS[unit]])
        for unit, strength in strengths.items()
    }
    if leader in margins:
        margins[leader] = max(margins[leader], 0.0)
    for pair in _EXCLUSIVE_PAIRS:
        if all(margins.get(unit, -1) >= 0 for unit in pair):
            weaker, stronger = sorted(pair, key=strengths.__getitem__)
            margins[weaker] = min(strengths[weaker] - strengths[stronger], -1e-3)
    return margins
