"""The activations of each AU as actions."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from mienspot.core.arrays import Bools, Floats
from mienspot.core.events import Action
from mienspot.core.recording import Motion
from mienspot.core.resampling import compute_median_step
from mienspot.core.signals import ACTION_UNIT_PARTS, FacePart, FrameSignals, format_channel_name
from mienspot.signals.action_builder import build_action
from mienspot.signals.activations import find_activations
from mienspot.signals.filters import filter_median
from mienspot.signals.hysteresis import HysteresisConfig
from mienspot.signals.laterality import classify_side

# Speech uses every AU of the mouth but the lip corner puller, so these are unknown while a person speaks.
SPEECH_ACTION_UNITS = frozenset(unit for unit, part in ACTION_UNIT_PARTS.items() if part == "mouth") - {12}
_LATERAL_PARTS: dict[int, FacePart] = {
    **dict.fromkeys((1, 2, 4), "brows"),
    **dict.fromkeys((6, 12, 14, 15, 20), "mouth"),
}
# A bowed head looks like a frown with narrowed eyes and pressed lips, so those AUs need more there.
_PITCH_SENSITIVE_UNITS = (4, 7, 9, 24)
_FREE_PITCH_DEGREES = 4.0  # below the usual pitch
_INTENSITY_PER_DEGREE = 0.1
_OFFSET_FRACTION = 0.5
_MIN_DURATION_S = 0.15
_SYLLABLE_WINDOW_S = 0.4
_HABIT_PERCENTILE = 80
_HABIT_PRIOR_S = 10.0  # this much speech halves the weight of the prior, which is no habit
_MAX_HABIT_INTENSITY = 0.6


def get_speech_mask(signals: FrameSignals) -> Bools:
    """Return a `(frames,)` mask of the frames in which the person is known to speak."""
    return signals["speaking"] > 0.5 if "speaking" in signals else np.zeros(len(signals.times), bool)


def remove_syllables(signals: FrameSignals, values: Floats, max_habit: float) -> Floats:
    """Return `values` `(frames,)` without what speech itself adds to them.

    Frames of speech get a running median, less the speaker's habitual level while speaking. That level is
    limited to `max_habit`, so that someone who smiles whenever they speak still reads as smiling.
    """
    is_speaking = get_speech_mask(signals)
    if not is_speaking.any():
        return values
    size = round(_SYLLABLE_WINDOW_S / compute_median_step(signals.times)) | 1
    medians = filter_median(np.nan_to_num(values), size)
    speech_s = float(is_speaking.sum()) * _SYLLABLE_WINDOW_S / size
    habit = np.percentile(medians[is_speaking], _HABIT_PERCENTILE) * speech_s / (speech_s + _HABIT_PRIOR_S)
    medians = np.maximum(medians - np.float32(np.clip(habit, 0, max_habit)), np.minimum(medians, 0))
    return np.where(is_speaking & np.isfinite(values), medians, values)


def make_hysteresis_config(threshold: float) -> HysteresisConfig:
    """Return the decoder's configuration for a signal that is active from `threshold` on."""
    return HysteresisConfig(threshold, _OFFSET_FRACTION * threshold, _MIN_DURATION_S)


def compute_action_unit_curve(signals: FrameSignals, unit: int) -> Floats:
    """Return the intensity of the AU `unit` wherever that can show an expression, and NaN elsewhere.

    Args:
        signals: Signals from which the neutral face has been removed.
        unit: An AU that `signals` has.
    """
    curve = signals[format_channel_name(unit)]
    if unit in SPEECH_ACTION_UNITS:
        curve = np.where(get_speech_mask(signals), np.float32(np.nan), curve)
    elif ACTION_UNIT_PARTS[unit] != "brows":
        curve = remove_syllables(signals, curve, _MAX_HABIT_INTENSITY)
    if unit in _PITCH_SENSITIVE_UNITS and signals.is_valid("head_pitch_deg").any():
        pitch = signals["head_pitch_deg"]
        bow = np.fmax(pitch - np.nanmedian(pitch) - _FREE_PITCH_DEGREES, 0)
        curve = np.maximum(curve - _INTENSITY_PER_DEGREE * bow, 0)
    return curve


def detect_action_units(
    signals: FrameSignals, motion: Motion, curves: Mapping[int, Floats], thresholds: Mapping[int, float]
) -> dict[int, list[Action]]:
    """Return the actions of each AU, in time order.

    Args:
        signals: Signals from which the neutral face has been removed.
        motion: The face's flow, which gives each action's side.
        curves: The result of `compute_action_unit_curve` for each AU.
        thresholds: The intensity that an activation of each AU must reach.
    """
    actions: dict[int, list[Action]] = {unit: [] for unit in curves}
    for unit, curve in curves.items():
        for index_range in find_activations(signals.times, curve, make_hysteresis_config(thresholds[unit])):
            action = build_action(f"AU{unit}", signals, curve, index_range, "both")
            if part := _LATERAL_PARTS.get(unit):
                action = replace(action, side=classify_side(motion, action, part))
            actions[unit].append(action)
    return actions
