"""Selects a recogniser's per-frame input by the kind of its features."""

from mienspot.core.recording import Face
from mienspot.recognition.landmark_features import extract_landmark_inputs
from mienspot.recognition.recognizer import Features
from mienspot.recognition.segments import FrameInputs
from mienspot.recognition.signal_features import extract_signal_inputs, has_action_unit_signals


def has_features(face: Face, features: Features) -> bool:
    """Return whether `face` holds the measurements from which `features` are computed."""
    if features == "signals":
        return has_action_unit_signals(face)
    return (face.track if features == "landmarks" else face.motion) is not None


def extract_frame_inputs(face: Face, features: Features) -> FrameInputs:
    """Return the per-frame input of `face`, which must hold `features`."""
    if features == "signals":
        return extract_signal_inputs(face)
    assert face.track is not None
    return extract_landmark_inputs(face.track)
