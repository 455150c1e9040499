"""The probability that the lips are speaking, by logistic regression on their movement.

A smile is a step in the lip gap and a gasp is one peak, whereas syllables are brief peaks with brief dips
between them. Morphological filters separate those, and ignore the level and the slope around them.
"""

import numpy as np

from mienspot.core.activations import compute_sigmoid
from mienspot.core.arrays import Floats
from mienspot.core.recording import MODEL_FPS, find_runs
from mienspot.core.resampling import resample_linear
from mienspot.core.signals import FrameSignals
from mienspot.signals.filters import fill_dips, filter_maximum, filter_mean, filter_minimum

LIP_CHANNELS = ("lip_gap", "mouth_corner_left", "mouth_corner_right")
PHRASE_FEATURES = slice(8, 13)  # the features of the lip gap over a phrase

# Printed by `benchmarks/speaking.py`. A row is one classifier's weights, then its intercept. The first
# separates speech from rest and expressions. The others veto chewing, laughter and repeated gapes.
LIP_WEIGHTS = np.array([
    [1.21, 0.43, 1.7, 0.12, 0.16, 0.46, 1.84, -3.51, 1.07, -0.37, 0.53, -1.05, 0.6, -2.12],
    [0, 0, 0, 0, 0, 0, 0, 0, -0.3, -0.04, 3.34, 2.58, 1.2, -5.94],
    [0, 0, 0, 0, 0, 0, 0, 0, 2.97, 1.61, -4.76, 0.08, 2.14, 4.75],
    [0, 0, 0, 0, 0, 0, 0, 0, 3.45, 0.57, -1.21, -3.13, -3.62, 21.77],
])  # fmt: skip

# Window lengths in frames at `MODEL_FPS`.
_INSTANT_SIZE = 7
_SYLLABLE_SIZE = 13
_WORD_SIZE = 19
_PHRASE_SIZE = 61
_NOISE_FLOOR = 0.3  # in % of the inter-ocular distance


def estimate_lip_probability(signals: FrameSignals, weights: Floats = LIP_WEIGHTS) -> Floats:
    """Return the `(frames,)` lowest probability of speech among the classifiers `weights`.

    It is NaN where one of `LIP_CHANNELS` is invalid.
    """
    logits = compute_lip_features(signals) @ weights[:, :-1].T.astype(np.float32) + weights[:, -1]
    return compute_sigmoid(logits.min(axis=1))


def compute_lip_features(signals: FrameSignals) -> Floats:
    """Return `(frames, features)` log amplitudes. Each run of valid frames is filtered separately."""
    values = signals.stack_channels(LIP_CHANNELS)
    features = np.full((len(values), PHRASE_FEATURES.stop), np.nan, np.float32)
    for start, end in find_runs(np.isfinite(values).all(axis=1)):
        times = signals.times[start:end]
        grid = times[0] + np.arange(round((times[-1] - times[0]) * MODEL_FPS) + 1) / MODEL_FPS
        gap, left, right = resample_linear(times, values[start:end], grid).T
        for column, amplitudes in enumerate(_compute_amplitudes(gap, (left + right) / 2)):
            features[start:end, column] = np.interp(times, grid, np.log(amplitudes.clip(0) + _NOISE_FLOOR))
    return features


def _compute_amplitudes(gap: Floats, corners: Floats) -> list[Floats]:
    dips, peaks = _separate_extremes(gap)
    gap_speed, corner_speed = (np.abs(np.diff(values, prepend=values[0])) for values in (gap, corners))
    widest_gap = filter_maximum(gap, _PHRASE_SIZE)
    return [
        *(
            filter_mean(extremes, _WORD_SIZE, shift)
            for extremes in (dips, peaks)
            for shift in (_WORD_SIZE // 2, -(_WORD_SIZE // 2))  # the word before, and the word after
        ),
        filter_mean(gap_speed, _INSTANT_SIZE),
        filter_mean(gap, _INSTANT_SIZE),
        filter_mean(np.add(*_separate_extremes(corners)), _WORD_SIZE),
        filter_mean(corner_speed, _PHRASE_SIZE),
        *(filter_mean(values, _PHRASE_SIZE) for values in (dips, peaks, gap)),
        widest_gap,
        widest_gap - filter_minimum(gap, _PHRASE_SIZE),
    ]


def _separate_extremes(values: Floats) -> tuple[Floats, Floats]:
    """Return the depth of the dips and the height of the peaks that are shorter than a long syllable."""
    padded = np.pad(values, _SYLLABLE_SIZE, mode="edge")  # a slope at an end is not an extreme
    inner = slice(_SYLLABLE_SIZE, -_SYLLABLE_SIZE)
    closed, opened = fill_dips(padded, _SYLLABLE_SIZE), -fill_dips(-padded, _SYLLABLE_SIZE)
    return closed[inner] - values, values - opened[inner]
