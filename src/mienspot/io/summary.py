"""The summary table: one row for each recording and face. A cell that cannot be known is empty, never 0."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from mienspot.core.events import KINDS, Coding, Expression, Span
from mienspot.core.facs import find_unassessed_units, format_action_units, parse_action_units
from mienspot.core.intervals import (
    get_judged_spans,
    intersect_spans,
    merge_spans,
    subtract_spans,
    sum_durations,
)
from mienspot.io.labels import round_value
from mienspot.io.table import Cell, write_table

_RECORDING_COLUMNS = (
    *("recording", "face", "subject", "duration_s", "observed_s", "unobserved_s"),
    *("eye_span_px", "noise_percent", "assessed_action_units"),
)
_MEASURES = ("count", "per_minute", "total_s", "mean_s")
_UNKNOWN = (None,) * len(_MEASURES)


def write_summary(
    path: Path, codings: Sequence[Coding], durations: Mapping[str, float] | None = None
) -> None:
    """Write the table of `build_summary_rows` to `path`."""
    write_table(path, *build_summary_rows(codings, durations))


def build_summary_rows(
    codings: Sequence[Coding], durations: Mapping[str, float] | None = None
) -> tuple[tuple[str, ...], list[tuple[Cell, ...]]]:
    """Return the column names and rows. `durations` has the seconds of recordings that no model observed."""
    texts = {event.action_units for coding in codings for event in coding.events}
    named = {unit for text in texts for unit in parse_action_units(text).present}
    units = sorted(named.union(*(coding.assessed_action_units for coding in codings)))
    groups = ("all", *KINDS, *(f"au{unit}" for unit in units))
    names = (*_RECORDING_COLUMNS, *(f"{group}_{measure}" for group in groups for measure in _MEASURES))
    return names, [_build_row(coding, units, (durations or {}).get(coding.recording)) for coding in codings]


def _build_row(coding: Coding, units: Sequence[int], duration_s: float | None) -> tuple[Cell, ...]:
    observation, events = coding.observation, coding.events
    duration_s = observation.duration_s if observation else duration_s
    observed = _get_observed_spans(coding, duration_s)
    observed_s = None if observed is None else sum_durations(observed)
    cells: list[Cell] = [
        *(coding.recording, coding.face, coding.subject, round_value(duration_s), round_value(observed_s)),
        None if duration_s is None or observed_s is None else round_value(max(0.0, duration_s - observed_s)),
        round_value(observation.eye_span_px) if observation else None,
        round_value(observation.noise_percent) if observation else None,
        format_action_units(coding.assessed_action_units),
    ]
    is_assessed = observed_s != 0 and (coding.coded != () or bool(coding.expressions))
    cells += _compute_measures(events, observed) if is_assessed or events else _UNKNOWN
    for kind in KINDS:
        selected = [event for event in events if event.kind == kind]
        is_known = is_assessed and (kind == "macro" or coding.micro_assessed)
        cells += _compute_measures(selected, observed) if is_known or selected else _UNKNOWN
    codes = [
        (event, parse_action_units(event.action_units), find_unassessed_units(event, coding))
        for event in events
    ]
    is_open = any(code.coded for _, code, _ in codes) or not (events or observation)
    assessed_units = (coding.assessed_action_units or (units if is_open else ())) if is_assessed else ()
    for unit in units:
        present = [event for event, code, _ in codes if unit in code.present]
        hidden = [event for event, code, unassessed in codes if unit in unassessed or unit in code.unknown]
        visible = _get_visible_spans(coding, unit, observed, present, hidden)
        is_absent = unit in assessed_units and not hidden and visible != []
        cells += _compute_measures(present, visible) if present or is_absent else _UNKNOWN
    return tuple(cells)


def _get_observed_spans(coding: Coding, duration_s: float | None) -> Sequence[Span] | None:
    if coding.coded is not None:
        # Events judged one by one say nothing about the time between them, so they give no rate.
        return get_judged_spans(coding) if coding.coded else None
    if coding.observed_spans is not None:
        return coding.observed_spans
    return None if duration_s is None else [(0.0, duration_s)]


def _get_visible_spans(
    coding: Coding,
    unit: int,
    observed: Sequence[Span] | None,
    present: Sequence[Expression],
    hidden: Sequence[Expression],
) -> Sequence[Span] | None:
    """Return the time in which `unit` was assessed: its own spans, less the events in which it is unknown."""
    if coding.observation and coding.coded is None:
        observed = coding.action_spans.get(f"AU{unit}", observed)
    if observed is None:
        return None
    return (
        subtract_spans(observed, subtract_spans(_get_spans(hidden), _get_spans(present)))
        if hidden
        else list(observed)
    )


def _get_spans(events: Sequence[Expression]) -> list[Span]:
    return [(event.onset_s, event.offset_s) for event in events]


def _compute_measures(events: Sequence[Expression], observed: Sequence[Span] | None) -> tuple[Cell, ...]:
    """Time that events share counts once in the total, which therefore never exceeds the observed time."""
    observed_s = sum_durations(observed or ())
    if not events:
        return 0, 0.0 if observed_s else None, 0.0, None
    spans = _get_spans(events)
    return (
        len(events),
        round_value(60 * len(events) / observed_s if observed_s else None),
        round_value(sum_durations(intersect_spans(spans, observed) if observed else merge_spans(spans))),
        round_value(sum_durations(spans) / len(events)),
    )
