"""Signals relative to the person's neutral face.

Each face has its own offset in every channel. A low quantile would estimate it badly, because an AU's
estimate also falls below its offset in the opposite expression. So the frames at rest are found first,
from all channels of one half of the face together, and the offsets are read from those frames.
"""

import math

import numpy as np

from mienspot.core.arrays import Bools, Floats, Ints
from mienspot.core.events import Span
from mienspot.core.recording import Face
from mienspot.core.resampling import compute_median_step
from mienspot.core.signals import ACTION_UNIT_PARTS, FrameSignals, format_channel_name
from mienspot.signals.population import POPULATION_NEUTRAL

_ACTION_UNIT_CHANNELS = {format_channel_name(unit): part for unit, part in ACTION_UNIT_PARTS.items()}
_OPENNESS_CHANNELS = ("eye_openness_left", "eye_openness_right")
# The standard deviation of each channel among neutral faces, in the channel's unit.
_UNAMBIGUOUS_CHANNELS = ("au12", "au25", "au26")  # no neutral face resembles these
_ACTION_UNIT_SPREADS = {
    name: 0.25 if name in _UNAMBIGUOUS_CHANNELS else 0.35 for name in _ACTION_UNIT_CHANNELS
}
_UPPER_FACE_SPREADS = {"brow_left": 3.5, "brow_right": 3.5} | {
    name: _ACTION_UNIT_SPREADS[name] for name, part in _ACTION_UNIT_CHANNELS.items() if part != "mouth"
}
_LOWER_FACE_SPREADS = {"mouth_corner_left": 2.5, "mouth_corner_right": 2.5, "lip_gap": 2.0} | {
    name: _ACTION_UNIT_SPREADS[name] for name, part in _ACTION_UNIT_CHANNELS.items() if part == "mouth"
}
_OPEN_EYE_PERCENTILE = 60  # above the median, which blinks lower
_MIN_NEUTRAL_OPENING = 0.6  # of the population's: narrower eyes are not at rest
_MAX_SAMPLE_COUNT = 600
_KERNEL_WIDTH = 0.9  # in spreads: frames closer than this show the same expression
_MAX_DWELL_WEIGHT = 4.0
_DWELL_WEIGHT_STEP_S = 60.0  # the weight of dwell time grows by 1 in this much observed time
_END_WEIGHT = 3.5  # a clip tends to start and to end at rest
_RESTLESS_DURATION_S = 3.0  # a clip of this length is as likely never to rest as to rest
_MAX_ACTIVE_INTENSITY = 4.0
_HELD_VARIATION = 0.12  # how far a held expression exceeds its calmest value at times, relative to that value


def remove_neutral(face: Face, neutral_span: Span | None = None) -> FrameSignals:
    """Return the signals of `face` as users see them.

    Args:
        face: A face with `signals`.
        neutral_span: Seconds in which the face is at rest. Where it is None, or a part of the face is not
            visible in it, the neutral face is estimated.

    Returns:
        AU intensities from 0 to 5, brow and mouth displacements from the neutral face, and eye openness
        as a fraction of the neutral opening. The other channels are unchanged.
    """
    signals = face.signals
    assert signals is not None
    channels: dict[str, Floats] = {}
    for spreads in (_UPPER_FACE_SPREADS, _LOWER_FACE_SPREADS):
        for name, offset in _estimate_offsets(signals, spreads, neutral_span).items():
            values = signals[name] - np.float32(offset)
            channels[name] = values.clip(0, 5, out=values) if name in _ACTION_UNIT_CHANNELS else values
    for name in _OPENNESS_CHANNELS:
        if (is_valid := signals.is_valid(name)).any():
            rows = np.flatnonzero(is_valid)
            neutral_rows = _select_span(signals.times, rows, neutral_span)
            openings = signals[name][neutral_rows if len(neutral_rows) else rows]
            channels[name] = signals[name] / max(
                float(np.percentile(openings, _OPEN_EYE_PERCENTILE)),
                _MIN_NEUTRAL_OPENING * POPULATION_NEUTRAL[name],
            )
    return signals.add_channels(channels)


def _select_span(times: Floats, rows: Ints, span: Span | None) -> Ints:
    return rows[(times[rows] >= span[0]) & (times[rows] <= span[1])] if span else rows[:0]


def _estimate_offsets(
    signals: FrameSignals, spreads: dict[str, float], neutral_span: Span | None
) -> dict[str, float]:
    """Return the neutral value of each channel in `spreads` that was measured."""
    names = [name for name in spreads if signals.is_valid(name).any()]
    rows = np.flatnonzero(np.all([signals.is_valid(name) for name in names], axis=0))
    if not names or not len(rows):
        return {name: POPULATION_NEUTRAL.get(name, 0.0) for name in names}
    if len(neutral_rows := _select_span(signals.times, rows, neutral_span)):
        return {name: float(np.median(signals[name][neutral_rows])) for name in names}
    observed_s = len(rows) * compute_median_step(signals.times) if len(rows) > 1 else 0.0
    rows = rows[:: 1 + len(rows) // _MAX_SAMPLE_COUNT]
    means = np.array([POPULATION_NEUTRAL.get(name, 0.0) for name in names])
    scales = np.array([spreads[name] for name in names])
    deviations = (np.column_stack([signals[name][rows] for name in names]) - means) / scales
    is_action_unit = np.isin(names, list(_ACTION_UNIT_CHANNELS))
    rest = _weigh_frames(deviations, is_action_unit, observed_s) @ deviations
    for index in np.flatnonzero(is_action_unit):
        intensities, level = deviations[:, index] * scales[index], rest[index] * scales[index]
        odds = _compute_restless_odds(names[index], intensities, level, observed_s)
        rest[index] *= _compute_rest_probability(rest[index], scales[index], odds)
    return dict(zip(names, (means + scales * rest).tolist(), strict=True))


def _weigh_frames(deviations: Floats, is_action_unit: Bools, observed_s: float) -> Floats:
    """Return weights over the rows of `deviations` `(frames, channels)` that select the neutral face.

    The evidence is its likeness to the population's neutral face, the time that the face dwells near it,
    and its likeness to the first and last frames. Dwell time counts for more in a longer recording, and the
    ends for less.
    """
    squared_norms = np.square(deviations).sum(axis=1)
    squared_distances = squared_norms[:, None] + squared_norms - 2 * deviations @ deviations.T
    similarity = np.exp(-squared_distances / (2 * _KERNEL_WIDTH**2))
    dwell_weight = min(2.2 + observed_s / _DWELL_WEIGHT_STEP_S, _MAX_DWELL_WEIGHT)
    # An AU cannot be less than absent, so a negative estimate is weak evidence against rest.
    penalized = np.where(is_action_unit & (deviations < 0), deviations / 2, deviations)
    # A channel that never comes near the population's value cannot say when this face is at rest.
    reliability = 1 / (1 + np.square(np.abs(penalized).min(axis=0) / 2) ** 2)
    log_prior = -2.5 * np.log1p(np.square(penalized) / 4)  # Student's t, 4 degrees of freedom
    evidence = dwell_weight * np.log(similarity.sum(axis=1)) + log_prior @ reliability
    evidence += _END_WEIGHT / (1 + observed_s / _DWELL_WEIGHT_STEP_S) * (similarity[0] + similarity[-1])
    weights = similarity[evidence.argmax()] * np.exp(evidence - evidence.max())
    return np.asarray(weights / weights.sum())


def _compute_rest_probability(deviation: float, spread: float, restless_odds: float) -> float:
    """Return the probability that an AU's value in the calmest frames is an offset, and not activity.

    Args:
        deviation: That value, in units of `spread`.
        spread: The AU's standard deviation among neutral faces.
        restless_odds: The prior odds that the AU is active throughout the recording.
    """
    offset_density = 1 / (math.pi * (1 + deviation**2))  # Cauchy: some faces are far from the average
    active_density = (deviation > 0) * spread / _MAX_ACTIVE_INTENSITY
    # The odds are squared, since removing half of an offset would still leave a false activation.
    return 1 / (1 + (restless_odds * active_density / offset_density) ** 2)


def _compute_restless_odds(name: str, intensities: Floats, rest: float, observed_s: float) -> float:
    """Return the prior odds that the AU of channel `name`, sampled as `intensities`, never rests.

    `rest` is its intensity in the calmest frames. A wrinkle looks like a held AU, but it lasts for any
    time and does not deepen.
    """
    odds = _RESTLESS_DURATION_S / max(observed_s, 1e-3)
    if name in _UNAMBIGUOUS_CHANNELS:
        return odds
    variation = max(float(np.percentile(intensities, 90)) - rest, 0) / (_HELD_VARIATION * max(rest, 1))
    return odds**4 * min(variation**2, 1)
