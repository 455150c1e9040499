"""From what the tracker or a file provides to the complete `FrameSignals` of every face."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.recording import Face, Recording
from mienspot.core.signals import ACTION_UNIT_CHANNELS, CHANNELS, FrameSignals
from mienspot.face.gaze import GAZE_CHANNELS, estimate_gaze
from mienspot.face.head_pose import POSE_CHANNELS, estimate_head_pose
from mienspot.signals.action_units import interpolate_action_units
from mienspot.signals.fusion import fuse_measurements
from mienspot.signals.lip_activity import estimate_lip_probability
from mienspot.signals.population import POPULATION_NEUTRAL
from mienspot.signals.shape_channels import build_shape_channels
from mienspot.signals.speech import VoiceActivity, detect_speaking

_GAZE_VARIANCE_PER_S = 25.0  # of the change between frames, relative to that of one measurement
MIN_GAZE_OPENNESS = 0.5  # of the population's neutral opening: below it the lids hide the iris


def build_signals(recording: Recording) -> Recording:
    """Complete `Face.signals` for every face of `recording`, and drop `Face.mesh_signals`.

    Each channel is NaN where its part of the face was not visible. Channels that the input cannot provide
    are absent: version-1 motion has no AUs, eye openness or gaze, and bare motion has no head pose either.
    A face whose signals are already complete is returned unchanged.

    If `recording` comes from the tracker, the sound of its `media` is read too.
    """
    if all(map(_is_complete, recording.faces)):
        return recording
    voice = _read_voice(recording)
    faces = tuple(face if _is_complete(face) else _build_face(face, voice) for face in recording.faces)
    return replace(recording, faces=faces)


def _is_complete(face: Face) -> bool:
    return face.mesh_signals is None and face.signals is not None


def _read_voice(recording: Recording) -> VoiceActivity | None:
    """Stored motion must not depend on where its video is, so only the tracker's output has sound."""
    is_extracted = any(face.mesh_signals for face in recording.faces)
    if not (is_extracted and recording.frames and Path(recording.media).is_file()):
        return None
    from mienspot.signals.voice_activity import detect_voice  # stored motion needs no decoder

    start_s, end_s = recording.frames.times[[0, -1]].tolist()
    fps = None if recording.time_scale == 1 else recording.fps
    return detect_voice(Path(recording.media), fps, start_s, end_s)


def _build_face(face: Face, voice: VoiceActivity | None) -> Face:
    source = face.track or face.motion
    if source is None:
        return face
    tracked = face.signals or FrameSignals(source.times, {})
    if face.track and POSE_CHANNELS[0] not in tracked:
        pose = estimate_head_pose(face.track.points).T.copy()
        tracked = tracked.add_channels(dict(zip(POSE_CHANNELS, pose, strict=True)))
    fits = _mask_hidden_parts(tracked, _align_fits(tracked.times, face.mesh_signals))
    channels = build_shape_channels(face, tracked, fits) | interpolate_action_units(face)
    if "iris_x" in fits:
        channels |= _interpolate_gaze(fits, tracked.stack_channels(POSE_CHANNELS), channels)
    del fits  # lowers the peak memory of long recordings
    signals = tracked.add_channels(_mask_hidden_parts(tracked, channels).channels)
    speaking = detect_speaking(signals, estimate_lip_probability(signals), voice)
    return replace(face, signals=signals.add_channels({"speaking": speaking}), mesh_signals=None)


def _align_fits(times: Floats, fits: FrameSignals | None) -> dict[str, Floats]:
    """Return the channels of `fits`, except the AUs, on the axis `times`, with NaN between the fits."""
    if fits is None:
        return {}
    _, rows, fit_rows = np.intersect1d(times, fits.times, return_indices=True)
    names = fits.drop_channels(ACTION_UNIT_CHANNELS).channels
    channels = {name: np.full(len(times), np.nan, np.float32) for name in names}
    for name, values in channels.items():
        values[rows] = fits[name][fit_rows]
    return channels


def _mask_hidden_parts(tracked: FrameSignals, channels: dict[str, Floats]) -> FrameSignals:
    """Set `channels` to NaN, in place, where `tracked` says that their part of the face is not visible."""
    for name, values in channels.items():
        values[tracked.get_channel(f"{CHANNELS[name].part}_visible") == 0] = np.nan
    return FrameSignals(tracked.times, channels)


def _interpolate_gaze(fits: FrameSignals, pose: Floats, channels: dict[str, Floats]) -> dict[str, Floats]:
    """Interpolate in camera coordinates, in which gaze is steady while the head moves."""
    openness = (channels["eye_openness_left"] + channels["eye_openness_right"]) / 2
    is_open = openness >= MIN_GAZE_OPENNESS * POPULATION_NEUTRAL["eye_openness_left"]
    gaze = estimate_gaze(fits.stack_channels(("iris_x", "iris_y")), pose)
    gaze[~is_open] = np.nan
    steps = np.where(is_open[:-1] & is_open[1:], 0.0, np.nan)
    weights, variances = np.ones(len(fits.times)), _GAZE_VARIANCE_PER_S * np.diff(fits.times)
    return {
        name: fuse_measurements(values, weights, steps, variances)
        for name, values in zip(GAZE_CHANNELS, gaze.T, strict=True)
    }
