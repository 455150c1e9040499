"""A recogniser's input from `FrameSignals`: AU intensities, eyes, brows, mouth corners, gaze and pose."""

import numpy as np

from mienspot.core.recording import Face
from mienspot.core.resampling import resample_linear
from mienspot.core.signals import format_channel_name
from mienspot.recognition.segments import FrameInputs, split_segments
from mienspot.signals.neutral import remove_neutral

# The channels and their order are part of the stored models: see `FEATURE_VERSIONS`.
_ACTION_UNITS = tuple(map(format_channel_name, (1, 2, 4, 5, 6, 7, 9, 10, 12, 14, 15, 17, 18, 20, 24, 25, 26)))
_POSE = ("gaze_yaw_deg", "gaze_pitch_deg", "head_yaw_deg", "head_pitch_deg", "head_roll_deg")
_ACTION_UNIT_SCALE = 0.03
# Each factor brings a channel to the scale of eye spans, for which the context features are designed.
_SCALES = {
    **dict.fromkeys(_ACTION_UNITS, _ACTION_UNIT_SCALE),
    **dict.fromkeys(("brow_left", "brow_right", "mouth_corner_left", "mouth_corner_right", "lip_gap"), 0.01),
    **dict.fromkeys(("eye_openness_left", "eye_openness_right"), 0.1),
    "speaking": 0.02,
    **dict.fromkeys(_POSE, np.pi / 180),
}


def has_action_unit_signals(face: Face) -> bool:
    """Return whether `face` has AU intensities, which landmark tables and version-1 motion lack."""
    return face.signals is not None and any(name in face.signals for name in _ACTION_UNITS)


def extract_signal_inputs(face: Face) -> FrameInputs:
    """Return the segments of `face` in which every AU that it has was measured.

    Other channels are interpolated over their gaps, such as gaze during a blink. The AUs are given both with
    and without the person's offset, which cannot be estimated in a short clip that never rests.
    """
    assert face.signals is not None
    signals = remove_neutral(face, None)
    observed = np.all([signals.is_valid(name) for name in _ACTION_UNITS if name in signals], axis=0)
    if not observed.any():
        return FrameInputs(signals.times, observed, [])
    times = signals.times[observed]
    values = np.zeros((len(times), len(_SCALES)), np.float32)
    for column, (name, scale) in zip(values.T, _SCALES.items(), strict=True):
        if (valid := signals.is_valid(name)).any():
            column[:] = resample_linear(signals.times[valid], signals[name][valid], times)
            column -= np.median(column) if name in _POSE else name.startswith("eye_openness")
            column *= scale
    static = np.nan_to_num([face.signals.get_channel(name)[observed] for name in _ACTION_UNITS]).T
    values = np.hstack([static * _ACTION_UNIT_SCALE, values], dtype=np.float32)
    return FrameInputs(signals.times, observed, split_segments(signals.times, observed, values))
