"""Eye openness, brow and mouth-corner positions and the lip gap on every frame."""

from dataclasses import dataclass

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.recording import Face, FaceTrack, Motion
from mienspot.core.regions import BROWS, REGION_COUNT, UNITS_PER_EYE_SPAN, Region
from mienspot.core.resampling import compute_median_step
from mienspot.core.signals import CHANNELS, FrameSignals
from mienspot.face.head_pose import POSE_CHANNELS
from mienspot.face.measures import SHAPE_CHANNELS, measure_shape_channels
from mienspot.face.registration import frontalize_landmarks, register_landmarks
from mienspot.signals.filters import filter_minimum
from mienspot.signals.fusion import fuse_measurements
from mienspot.signals.population import POPULATION_NEUTRAL


@dataclass(frozen=True, slots=True)
class _FlowNoise:
    """The error of flow, as standard deviations relative to that of one absolute measurement.

    Attributes:
        drift: The error that a still region accumulates in one second.
        per_length: The error of a step, for each % of the inter-ocular distance that the channel changes.
        per_degree: The error of a step, for each degree that the head turns.
    """

    drift: float
    per_length: float
    per_degree: float = 0.0


# The mesh underestimates slight and one-sided movements, so brows and corners follow flow unless they or the
# head move fast. The mesh is accurate for the gaps between lids and lips, whose absolute size matters.
_SKIN_NOISE = _FlowNoise(drift=0.1, per_length=0.2, per_degree=0.5)
_LIP_NOISE = _FlowNoise(drift=1.5, per_length=0.5)
_LID_NOISE = _FlowNoise(drift=6.0, per_length=2.0)
_TRACK_MEASUREMENT_RATE = 5.0  # independent measurements per second in landmarks that were carried by flow
_PRIOR_MEASUREMENT_RATE = 0.01  # without landmarks, a channel returns to its neutral value in about 7 s
_LIP_CLOSURE_INTERVAL_S = 4.0
_BLOCK_FRAME_COUNT = 4096


def _build_flow_weights() -> dict[str, Floats]:
    """Return each channel's `(12, 2)` weights on region flow. The person's left is the image's right."""
    weights = {name: np.zeros((REGION_COUNT, 2), np.float32) for name in SHAPE_CHANNELS if "eye" not in name}
    weights["brow_right"][: Region.RIGHT_INNER_BROW, 1] = -1 / 3
    weights["brow_left"][Region.RIGHT_INNER_BROW : BROWS.stop, 1] = -1 / 3
    weights["mouth_corner_right"][Region.LEFT_MOUTH_CORNER] = np.array([-1, -1]) / np.sqrt(2)
    weights["mouth_corner_left"][Region.RIGHT_MOUTH_CORNER] = np.array([1, -1]) / np.sqrt(2)
    weights["lip_gap"][[Region.UPPER_LIP, Region.LOWER_LIP], 1] = -1, 1
    return {name: values * np.float32(100 / UNITS_PER_EYE_SPAN) for name, values in weights.items()}


_FLOW_WEIGHTS = _build_flow_weights()


def build_shape_channels(face: Face, tracked: FrameSignals, fits: FrameSignals) -> dict[str, Floats]:
    """Return those of `SHAPE_CHANNELS` that the measurements of `face` allow.

    Args:
        face: Supplies the region flow and the landmarks, either of which may be absent.
        tracked: The tracker's channels, on the time axis of `face`.
        fits: The mesh's channels on the same axis, NaN between fits. It may have no channels.
    """
    times = tracked.times
    if face.motion is None:
        return _measure_track(face.track) if face.track else {}
    steps = {name: _project_flow(face.motion, weights) for name, weights in _FLOW_WEIGHTS.items()}
    weights: Floats
    if fits.channels:
        steps |= {f"eye_openness_{side}": -tracked[f"lid_flow_{side}"][1:] for side in ("left", "right")}
        values, weights = fits.channels, np.ones(len(times))
    elif face.track:
        values, weights = _measure_track(face.track), _TRACK_MEASUREMENT_RATE * np.gradient(times)
    else:
        is_seen = np.append(face.motion.observed, False) | np.append(False, face.motion.observed)
        values = {name: np.where(is_seen, POPULATION_NEUTRAL[name], np.nan) for name in steps}
        weights = _PRIOR_MEASUREMENT_RATE * np.gradient(times)
    turns_deg = np.nan_to_num(np.hypot(*(np.diff(tracked.get_channel(name)) for name in POSE_CHANNELS[:2])))
    channels = {}
    for name, channel_steps in steps.items():
        is_visible = tracked.get_channel(f"{CHANNELS[name].part}_visible") != 0
        channel_steps[~(is_visible[:-1] & is_visible[1:])] = np.nan
        noise = _select_noise(name, face)
        variances = (
            noise.drift**2 * np.diff(times)
            + (noise.per_length * channel_steps) ** 2
            + (noise.per_degree * turns_deg) ** 2
        )
        channels[name] = fuse_measurements(values[name], weights, channel_steps, variances)
        if name not in _FLOW_WEIGHTS:
            channels[name] = channels[name].clip(0)
    if face.track is None:
        channels["lip_gap"] = _remove_lower_envelope(times, channels["lip_gap"])
    return channels


def _select_noise(name: str, face: Face) -> _FlowNoise:
    if name not in _FLOW_WEIGHTS:
        return _LID_NOISE
    return _SKIN_NOISE if face.track and name != "lip_gap" else _LIP_NOISE


def _remove_lower_envelope(times: Floats, lip_gap: Floats) -> Floats:
    """Flow alone cannot tell closed lips from open ones, so the narrowest gap nearby counts as closed."""
    size = round(_LIP_CLOSURE_INTERVAL_S / compute_median_step(times)) + 1
    return np.asarray(lip_gap - filter_minimum(np.nan_to_num(lip_gap, nan=np.inf), size), np.float32)


def _project_flow(motion: Motion, weights: Floats) -> Floats:
    """Return the weighted sum of each step's flow. Regions without weight may be unobserved."""
    regions, axes = np.nonzero(weights)
    return motion.flow[:, regions, axes] @ weights[regions, axes]


def _measure_track(track: FaceTrack) -> dict[str, Floats]:
    """Return the channels of the landmarks. The eyes are omitted: other trackers leave a closed eye open."""
    values = np.empty((len(SHAPE_CHANNELS), len(track.times)), np.float32)
    for start in range(0, len(track.times), _BLOCK_FRAME_COUNT):
        rows = slice(start, start + _BLOCK_FRAME_COUNT)
        if track.depth is None:
            shapes = register_landmarks(track.points[rows])[0]
        else:
            shapes = frontalize_landmarks(track.points[rows], track.depth[rows])
        values[:, rows] = measure_shape_channels(shapes).T
    return {name: row for name, row in zip(SHAPE_CHANNELS, values, strict=True) if name in _FLOW_WEIGHTS}
