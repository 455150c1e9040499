"""The `speaking` channel. The sound says when someone speaks, and the lips say who."""

from dataclasses import dataclass

import numpy as np

from mienspot.core.arrays import Bools, Floats
from mienspot.core.signals import FrameSignals
from mienspot.signals.hysteresis import HysteresisConfig, find_active_ranges

_MIN_PAUSE_S = 0.3
_LIPS_WITHOUT_SOUND = HysteresisConfig(0.8, 0.5, min_duration_s=0.8, min_gap_s=_MIN_PAUSE_S)
_LIPS_WITH_SOUND = HysteresisConfig(0.5, 0.1, min_gap_s=2 * _MIN_PAUSE_S)
VOICE_CONFIG = HysteresisConfig(0.5, 0.25, min_duration_s=0.1, min_gap_s=_MIN_PAUSE_S)
_CERTAIN_VOICE = HysteresisConfig(0.95, 0.8, min_duration_s=0.2)
_MAX_WORD_S = 0.8
_MIN_LIP_OPENING = 2.0  # in % of the inter-ocular distance


@dataclass(frozen=True, slots=True, eq=False)
class VoiceActivity:
    """The probability that a sound track holds a voice.

    Attributes:
        times: `(windows,)` increasing seconds from the first frame.
        probabilities: `(windows,)` values from 0 to 1.
    """

    times: Floats
    probabilities: Floats


def detect_speaking(signals: FrameSignals, lip_probability: Floats, voice: VoiceActivity | None) -> Floats:
    """Return the `(frames,)` channel `speaking`: 1, 0, or NaN where the lips were not observed.

    Args:
        signals: Supplies the timestamps and `lip_gap`.
        lip_probability: `(frames,)` from `estimate_lip_probability`.
        voice: The recording's sound. The lips alone decide if it is None or never holds a voice, as in a
            muted track, and after its end.
    """
    times = signals.times
    is_speaking = np.zeros(len(times), bool)
    for start, end in find_active_ranges(times, lip_probability, _LIPS_WITHOUT_SOUND):
        # The probability decays slowly, so the bounds are those of the frames in which the lips are apart.
        if len(open_rows := start + np.flatnonzero(signals["lip_gap"][start:end] >= _MIN_LIP_OPENING)):
            is_speaking[open_rows[0] : open_rows[-1] + 1] = True
    if voice and find_active_ranges(voice.times, voice.probabilities, _CERTAIN_VOICE):
        voice_probability = np.interp(times, voice.times, voice.probabilities, right=np.nan)
        is_speaking[np.isfinite(voice_probability)] = False
        has_moving_lips = find_active_frames(times, lip_probability, _LIPS_WITH_SOUND, _MIN_PAUSE_S)
        for start, end in find_active_ranges(times, voice_probability, VOICE_CONFIG):
            is_speaking[start:end] = has_moving_lips[start:end] | _is_spoken_word(signals, start, end)
    return np.where(np.isnan(lip_probability), np.nan, is_speaking).astype(np.float32)


def find_active_frames(
    times: Floats, values: Floats, config: HysteresisConfig, margin_s: float = 0.0
) -> Bools:
    """Return a `(frames,)` mask of the active ranges of `values`, extended by `margin_s` at both ends."""
    is_active = np.zeros(len(times), bool)
    for start, end in find_active_ranges(times, values, config):
        is_active[_extend_range(times, start, end, margin_s)] = True
    return is_active


def _extend_range(times: Floats, start: int, end: int, margin_s: float) -> slice:
    return slice(
        times.searchsorted(times[start] - margin_s), times.searchsorted(times[end - 1] + margin_s, "right")
    )


def _is_spoken_word(signals: FrameSignals, start: int, end: int) -> bool:
    """Return whether the lips open and close with a voice that is too brief to have a rhythm of syllables."""
    if signals.times[end - 1] - signals.times[start] > _MAX_WORD_S:
        return False
    gap, context = signals["lip_gap"], _extend_range(signals.times, start, end, _MIN_PAUSE_S)
    apex = start + int(gap[start:end].argmax())
    before, after = gap[context.start : apex + 1].min(), gap[apex : context.stop].min()
    return bool(gap[apex] - np.maximum(before, after) >= _MIN_LIP_OPENING)
