"""The named features from which the scorer judges a candidate. A feature that was not measured is 0."""

import math

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.signals import ACTION_UNIT_PARTS
from mienspot.signals.action_unit_actions import SPEECH_ACTION_UNITS
from mienspot.signals.laterality import compute_slope_displacements
from mienspot.spotting.detection.candidates import Candidate
from mienspot.spotting.detection.evidence import PART_REGIONS, Evidence

# Evidence for an event: the scorer's weights for these are never negative.
SUPPORTING_FEATURES = (
    "signal_strength",
    "signal_change",
    "landmark_change",
    "flow_amplitude",
    "round_trip",
    "network_support",
)
# Other explanations of a movement, each with the reason that users see. Their weights are never positive.
NUISANCE_FEATURES = {
    "brevity": "too brief",
    "head_speed": "head movement",
    "head_coupling": "head movement",
    "unconfirmed_flow": "head movement",
    "head_turn": "head turned",
    "blink": "blink",
    "speech_mouth": "speech",
    "speech_brows": "speech",
    "speech_margin": "speech",
    "speech_posture": "speech",
    "uncertain_unit": "too slight",
    "codec_noise": "codec noise",
    "large_rotation": "head movement",
    "low_resolution": "face too small",
    "release": "release of an expression",
    "gap_edge": "next to unobserved time",
    "truncation": "only briefly seen",
    "stillness": "no movement",
    "never_at_rest": "never seen at rest",
}
FEATURE_NAMES = ("bias", *SUPPORTING_FEATURES, *NUISANCE_FEATURES)
_UNCERTAIN_UNITS = frozenset({14, 18, 20, 24})  # the AU model had the fewest examples of these
_CONTEXT_S = 0.2
_GAP_MARGIN_S = 0.4
_BRIEF_S = 0.5
_WORD_S = 1.0  # speech seldom holds the lips in one shape for longer
_TURN_SCALE_DEGREES = 12.0
# In % of the eye span.
_CLEAR_AMPLITUDE = 6.0  # a larger movement is no more certain to be an expression
_MAX_UNCONFIRMED_AMPLITUDE = 3.0
_STILL_AMPLITUDE = 0.7
_SHARP_PIXEL_SIZE = 1.25
_FLOW_PER_LANDMARK_CHANGE = 2.5

type _Samples = list[list[float]]


def compute_features(evidence: Evidence, candidate: Candidate, network_score: float) -> Floats:
    """Return one value for each of `FEATURE_NAMES`. All are 0 for bare motion.

    Args:
        evidence: The face.
        candidate: The candidate to describe.
        network_score: The score of the network's proposal for the same movement, or 0.
    """
    if not evidence.signals.channels:
        return np.zeros(len(FEATURE_NAMES))
    event, part = candidate.expression, candidate.part
    frames = evidence.find_frames(event.onset_s, event.offset_s)
    context = evidence.find_frames(event.onset_s - _CONTEXT_S, event.offset_s + _CONTEXT_S)
    apex = evidence.find_frame(event.onset_s if event.apex_s is None else event.apex_s)
    rise, fall = (
        path[-1, PART_REGIONS[part]] for path in compute_slope_displacements(evidence.motion, event)
    )

    curves = [curve for unit, curve in evidence.curves.items() if ACTION_UNIT_PARTS[unit] == part]
    shapes = [curve for own_part, curve in evidence.displacements.values() if own_part == part]
    rows = (frames.start, apex, frames.stop - 1)
    curve_samples, shape_samples = _sample_curves(curves, rows), _sample_curves(shapes, rows)
    landmark_change = _measure_prominence(shape_samples)
    # Flow that the landmarks do not confirm is mostly head movement that its fit failed to remove.
    flow_amplitude = max(_compute_magnitude(rise), _compute_magnitude(fall), 0.05)
    amplitude = min(flow_amplitude, _MAX_UNCONFIRMED_AMPLITUDE + _FLOW_PER_LANDMARK_CHANGE * landmark_change)
    speech_fraction = float(evidence.is_speaking[frames].mean())
    speech_nearness = float(evidence.near_speech[frames].mean())
    syllable_likeness = min(max(_WORD_S / event.duration_s, 0.5), 2)
    leader = candidate.units[0] if candidate.units else None
    rotation, turn = _measure_head(evidence, context)
    signal_change = _measure_prominence(curve_samples)
    strength = max(candidate.strength, 1.0)
    drivers = [evidence.curves[leader]] if leader else shapes
    coupling = _measure_head_coupling(evidence, drivers, context)
    values = {
        "bias": 1.0,
        "signal_strength": math.log(max(candidate.strength, 0.2)) if candidate.strength else 0.0,
        "signal_change": math.log1p(2 * signal_change),
        "landmark_change": math.log1p(min(landmark_change, _CLEAR_AMPLITUDE)),
        "flow_amplitude": math.log1p(min(amplitude, _CLEAR_AMPLITUDE)),
        "round_trip": max(
            2 * float(np.vdot(rise, fall) / (np.vdot(rise, rise) + np.vdot(fall, fall) + 0.01)), 0
        ),
        "network_support": network_score,
        "brevity": math.log(max(_BRIEF_S / event.duration_s, 1)),
        "head_speed": math.log1p(rotation / (3 * min(amplitude, _CLEAR_AMPLITUDE) * strength)),
        "head_coupling": coupling * min(rotation / _TURN_SCALE_DEGREES, 1) / math.sqrt(strength),
        "unconfirmed_flow": math.log(flow_amplitude / amplitude) / strength,
        "head_turn": (turn / _TURN_SCALE_DEGREES) ** 2 / math.sqrt(strength),
        "blink": _measure_lid_drop(evidence, context) / (1 + (amplitude / 2) ** 2),
        "speech_mouth": 2 * speech_fraction * (part == "mouth") * syllable_likeness / strength**2,
        "speech_brows": speech_fraction * (part == "brows") / (1 + (amplitude / 2) ** 2),
        "speech_margin": (speech_nearness - speech_fraction) * (part == "mouth"),
        "speech_posture": speech_nearness * (leader in SPEECH_ACTION_UNITS),
        "uncertain_unit": (leader in _UNCERTAIN_UNITS) / strength,
        "codec_noise": math.log1p(evidence.pixel_size / amplitude),
        "large_rotation": max(max(rotation, 1.5 * turn) / _TURN_SCALE_DEGREES - 1.5, 0),
        "low_resolution": max(evidence.pixel_size - _SHARP_PIXEL_SIZE, 0) ** 2,
        "release": math.log1p(_measure_release(shape_samples) + 2 * _measure_release(curve_samples)),
        "gap_edge": _is_beside_gap(evidence, candidate) / (1 + event.duration_s),
        "truncation": bool(event.cut) * max(1 - event.duration_s / (2 * _BRIEF_S), 0) / math.sqrt(strength),
        "stillness": math.exp(-flow_amplitude / _STILL_AMPLITUDE) * (event.cut != "both"),
        "never_at_rest": (event.cut == "both") * (1 + math.exp(-amplitude / 2)) / (1 + strength**2),
    }
    return np.array([values[name] for name in FEATURE_NAMES])


def _compute_magnitude(displacements: Floats) -> float:
    """Return the root mean square of the two longest of `(regions, 2)` `displacements`."""
    return math.sqrt(sum(sorted(x * x + y * y for x, y in displacements.tolist())[-2:]) / 2)


def _sample_curves(curves: list[Floats], rows: tuple[int, int, int]) -> _Samples:
    """Return each curve's values at the onset, apex and offset `rows`, with 0 for NaN or negative ones."""
    return [[value if (value := curve.item(row)) > 0 else 0.0 for row in rows] for curve in curves]


def _measure_prominence(samples: _Samples) -> float:
    """Return the most that any curve is higher at the apex than at its lower end."""
    return max([0.0, *(peak - min(onset, offset) for onset, peak, offset in samples)])


def _measure_release(samples: _Samples) -> float:
    """Return how much nearer to the neutral face the apex is than the onset."""
    onset, peak, _ = map(max, zip([0.0] * 3, *samples, strict=True))
    return max(onset - peak, 0)


def _measure_head(evidence: Evidence, frames: slice) -> tuple[float, float]:
    """Return how far the head rotated during `frames`, and its median angle from the usual pose."""
    angles = evidence.head_angles[frames]
    rotation = np.fmax(np.fmax.reduce(angles) - np.fmin.reduce(angles), 0)
    turns = np.sort(np.fmax(np.square(angles).sum(axis=1), 0))
    return math.hypot(*rotation.tolist()), math.sqrt(turns[len(turns) // 2])


def _measure_head_coupling(evidence: Evidence, curves: list[Floats], frames: slice) -> float:
    """Return the fraction of the variance of the most varying of `curves` that one head angle explains."""
    samples = np.array([*evidence.head_angles[frames].T, *(curve[frames] for curve in curves)])
    is_valid = np.isfinite(samples)
    counts, angle_count = is_valid.sum(axis=1), evidence.head_angles.shape[1]
    is_measured = counts > samples.shape[1] / 2
    if not is_measured[:angle_count].all() or not is_measured[angle_count:].any():
        return 0.0
    means = samples.sum(axis=1, where=is_valid) / np.maximum(counts, 1)
    samples = np.where(is_valid, samples - means[:, None], 0)[is_measured]
    variances = np.vecdot(samples, samples) + 1e-6
    row = angle_count + int(variances[angle_count:].argmax())
    covariances = samples[:angle_count] @ samples[row]
    return float((covariances**2 / variances[:angle_count]).max() / variances[row])


def _measure_lid_drop(evidence: Evidence, frames: slice) -> float:
    """Return how far the eyes closed during `frames`, from 0 to 1 of the neutral opening."""
    if "eye_openness_left" not in evidence.signals:
        return 0.0
    openness = (
        evidence.signals["eye_openness_left"][frames] + evidence.signals["eye_openness_right"][frames]
    ) / 2
    openness = openness[np.isfinite(openness)]
    return float(np.clip(min(openness.max(), 1) - openness.min(), 0, 1)) if len(openness) else 0.0


def _is_beside_gap(evidence: Evidence, candidate: Candidate) -> bool:
    """Return whether the candidate's part is lost from view near it, inside the recording."""
    event = candidate.expression
    frames = evidence.find_frames(event.onset_s - _GAP_MARGIN_S, event.offset_s + _GAP_MARGIN_S)
    return not evidence.visible[candidate.part][frames].all()
