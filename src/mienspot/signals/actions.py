"""The actions that are not AUs: blinks, eye closures, winks, nods, shakes and speech."""

from dataclasses import replace

import numpy as np

from mienspot.core.events import Action, Span, sort_by_time
from mienspot.core.signals import FrameSignals
from mienspot.signals.action_builder import build_action, find_valid_spans
from mienspot.signals.eye_actions import detect_eye_actions
from mienspot.signals.head_gestures import detect_nods, detect_shakes
from mienspot.signals.hysteresis import HysteresisConfig, find_active_ranges

_EYE_CHANNELS = ("eye_openness_left", "eye_openness_right")
# The channels that must be valid for each action to be observable.
_ACTION_CHANNELS = {
    "blink": _EYE_CHANNELS,
    "eye_closure": _EYE_CHANNELS,
    "wink": _EYE_CHANNELS,
    "nod": ("head_pitch_deg",),
    "shake": ("head_yaw_deg",),
    "speech": ("speaking",),
}
_SPEECH_THRESHOLDS = HysteresisConfig(onset_threshold=0.5, offset_threshold=0.5)


def detect_movement_actions(signals: FrameSignals) -> list[Action]:
    """Return the blinks, eye closures, winks, nods, shakes and utterances in `signals`, in time order.

    Args:
        signals: Channels relative to the neutral face. An absent channel gives no actions.
    """
    actions = detect_eye_actions(signals) + detect_nods(signals) + detect_shakes(signals)
    return list(sort_by_time(actions + _detect_utterances(signals)))


def find_movement_spans(signals: FrameSignals) -> dict[str, tuple[Span, ...]]:
    """Return the spans in which each action was observable. Actions whose channels are absent are omitted."""
    return {
        action: find_valid_spans(signals.times, np.all([signals.is_valid(name) for name in names], axis=0))
        for action, names in _ACTION_CHANNELS.items()
        if all(name in signals for name in names)
    }


def _detect_utterances(signals: FrameSignals) -> list[Action]:
    """A binary channel has no apex, peak or velocity."""
    speaking = signals.get_channel("speaking")
    return [
        replace(
            build_action("speech", signals, speaking, rows, "both"),
            apex_s=None,
            peak=None,
            onset_velocity=None,
        )
        for rows in find_active_ranges(signals.times, speaking, _SPEECH_THRESHOLDS)
    ]
