"""Queries on a model's results, for pages and figures. Every coding here has an observation."""

import re
from collections.abc import Iterable, Sequence

from mienspot.core.events import Coding, Expression, Observation, Span
from mienspot.core.intervals import sum_durations
from mienspot.core.recording import Face, Recording

_MAX_FRAME_DURATION_S = 0.25  # measurement stops where the last frame starts, and the recording where it ends


def get_face(recording: Recording, coding: Coding) -> Face:
    """Return the face of `recording` that `coding` describes."""
    return next(face for face in recording.faces if coding.face in (None, face.number))


def get_observation(coding: Coding) -> Observation:
    """Return the observation of `coding`, which must be a model's result."""
    assert coding.observation is not None
    return coding.observation


def get_proposals(coding: Coding) -> tuple[Expression, ...]:
    """Return the events of `coding`, followed by its candidates below the threshold."""
    return coding.expressions + get_observation(coding).candidates


def get_gap_spans(coding: Coding) -> list[Span]:
    """Return the spans, in seconds, in which the face of `coding` was not observed."""
    return [(gap.start_s, gap.end_s) for gap in get_observation(coding).unobserved]


def get_neutral_span(coding: Coding) -> Span | None:
    """Return the `neutral` span, in seconds, with which `coding` was made, or None if there was none."""
    if not (text := get_observation(coding).settings.get("neutral")):
        return None
    start_s, end_s = map(float, re.split(r"(?<=\d)-", str(text)))
    return start_s, end_s


def get_analysed_span(codings: Sequence[Coding]) -> Span:
    """Return the span, in seconds, of one recording's `codings`: all of it, unless a part was left out."""
    times = [time_s for coding in codings for span in _list_analysed_spans(coding) for time_s in span]
    duration_s = get_observation(codings[0]).duration_s
    return min(times), duration_s if duration_s - max(times) < _MAX_FRAME_DURATION_S else max(times)


def compute_observed_fraction(coding: Coding) -> float:
    """Return the fraction of the analysed time in which the face of `coding` was observed."""
    return sum_durations(get_observation(coding).observed) / sum_durations(_list_analysed_spans(coding))


def collect_warnings(codings: Iterable[Coding]) -> list[str]:
    """Return the warnings of `codings` without repeats."""
    return list(dict.fromkeys(warning for coding in codings for warning in get_observation(coding).warnings))


def _list_analysed_spans(coding: Coding) -> list[Span]:
    return [*get_observation(coding).observed, *get_gap_spans(coding)]
