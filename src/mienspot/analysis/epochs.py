"""Signals locked to stimulus onsets, and their means."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from mienspot.core.arrays import Bools, Floats, Ints
from mienspot.core.resampling import resample_linear
from mienspot.core.segments import Segment
from mienspot.core.signals import FaceSignals

CONFIDENCE = 0.95
_MAX_STEP_RATIO = 2.5  # a step this many times the median is a gap, and is not interpolated


@dataclass(frozen=True, slots=True, eq=False)
class Trial:
    """One face's signals around one stimulus onset.

    Attributes:
        number: Counts this face's segments from 1, in time order.
        values: `(samples, signals)`, NaN where the signal was not observed.
    """

    recording: str
    face: int
    subject: str
    segment: Segment
    number: int
    values: Floats

    @property
    def participant(self) -> str | tuple[str, int]:
        return self.subject or (self.recording, self.face)


@dataclass(frozen=True, slots=True, eq=False)
class MeanCurve:
    """The mean of the trials of one segment name. The arrays are `(samples, signals)`.

    Attributes:
        unit: What is averaged and counted: `participant` if there are several, and otherwise `trial`.
        count: The number of units that were observed.
        lower: The lower bound of the pointwise 95% t interval. NaN where `count` is below 2.
        upper: Its upper bound.
    """

    segment: str
    unit: str
    count: Ints
    mean: Floats
    lower: Floats
    upper: Floats


def make_epoch_times(before_s: float, after_s: float, rate: float) -> Floats:
    """Return `rate` times a second from `-before_s` to `after_s`, one of which is 0."""
    return np.arange(-math.floor(before_s * rate + 1e-6), math.floor(after_s * rate + 1e-6) + 1) / rate


def iter_trials(
    face: FaceSignals,
    subject: str,
    segments: Sequence[Segment],
    names: Sequence[str],
    times: Floats,
    *,
    baseline: bool,
) -> Iterator[Trial]:
    """Yield the channels `names` of `face` at `times` seconds from the onset of each of `segments`.

    With `baseline`, each trial's mean before its onset is subtracted, and a trial without one is NaN.
    """
    segments = sorted(segments, key=lambda segment: segment.onset_s)
    frame_times = face.signals.times
    sample_times = (np.array([segment.onset_s for segment in segments])[:, None] + times).ravel()
    channels = np.column_stack([face.signals.get_channel(name) for name in names]).astype(np.float64)
    values = resample_linear(frame_times, channels, sample_times)
    values[~_select_within_frames(frame_times, sample_times)] = np.nan
    epochs = values.reshape(len(segments), len(times), len(names))
    for number, (segment, epoch) in enumerate(zip(segments, epochs, strict=True), 1):
        offset = _compute_observed_mean(epoch[times < 0]) if baseline else 0.0
        yield Trial(face.recording, face.face, subject, segment, number, epoch - offset)


def _select_within_frames(frame_times: Floats, sample_times: Floats) -> Bools:
    """Return a mask of the `sample_times` that lie between two consecutive frames."""
    steps = np.diff(frame_times)
    is_short = steps < _MAX_STEP_RATIO * np.median(steps) if len(steps) else steps.astype(bool)
    is_valid = np.concatenate([[False], is_short, [False]])
    before, after = (
        is_valid[np.searchsorted(frame_times, sample_times + margin)] for margin in (-1e-6, 1e-6)
    )
    return np.asarray(before | after)


def _compute_observed_mean(values: Floats) -> Floats:
    """Return the mean over the first axis without NaNs, which is NaN if all are."""
    count = np.isfinite(values).sum(axis=0)
    return np.asarray(np.nansum(values, axis=0) / np.where(count, count, np.nan))


def compute_mean_curves(trials: Sequence[Trial]) -> list[MeanCurve]:
    """Average `trials` by segment name: within each participant first, if there are several."""
    groups: dict[str, dict[object, list[Floats]]] = defaultdict(lambda: defaultdict(list))
    for trial in trials:
        groups[trial.segment.name][trial.participant].append(trial.values)
    curves = []
    for name, by_participant in groups.items():
        stacks = [np.stack(values) for values in by_participant.values()]
        unit = "participant" if len(stacks) > 1 else "trial"
        samples = (
            np.stack([_compute_observed_mean(stack) for stack in stacks]) if len(stacks) > 1 else stacks[0]
        )
        count, mean = np.isfinite(samples).sum(axis=0), _compute_observed_mean(samples)
        degrees_of_freedom = np.where(count > 1, count - 1, np.nan)
        standard_error = np.sqrt(_compute_observed_mean((samples - mean) ** 2) / degrees_of_freedom)
        margin = stdtrit(degrees_of_freedom, (1 + CONFIDENCE) / 2) * standard_error
        curves.append(MeanCurve(name, unit, count, mean, mean - margin, mean + margin))
    return curves
