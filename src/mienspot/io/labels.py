"""The columns of the event table, and writing it: a study's `labels.csv`, and the output of `spot`."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from mienspot.core.events import Action, Coding, Expression, Span
from mienspot.core.facs import find_unassessed_units, format_action_units
from mienspot.io.table import Cell, write_table

COLUMNS = (
    *("recording", "onset_s", "apex_s", "offset_s", "kind", "score", "action_units"),
    *("face", "cut", "during_speech", "peak", "side"),
)
OPTIONAL_COLUMNS = (
    *("status", "subject", "fps", "label", "assessed_action_units", "coder"),
    *("unassessed_action_units", "micro_assessed", "action", "onset_velocity"),
)

type _Record = dict[str, Cell]


def group_by_recording(codings: Iterable[Coding]) -> dict[str, list[Coding]]:
    """Return `codings` by recording name, in their order."""
    recordings = defaultdict(list)
    for coding in codings:
        recordings[coding.recording].append(coding)
    return dict(recordings)


def round_value(value: float | None) -> float | None:
    """Return `value` rounded to six decimals, or None if it is None or NaN."""
    return None if value is None or math.isnan(value) else round(float(value), 6)


def write_labels(path: Path, codings: Sequence[Coding]) -> None:
    """Write the table of `build_event_rows` to `path`."""
    write_table(path, *build_event_rows(codings))


def build_event_rows(codings: Iterable[Coding]) -> tuple[tuple[str, ...], list[tuple[Cell, ...]]]:
    """Return the table's column names and rows. Empty numbers are None.

    A model's results give event rows only. Other codings also give their coded spans and their actions.
    """
    records = []
    for group in group_by_recording(codings).values():
        group_records = (record for coding in group for record in _build_records(coding))
        records += sorted(group_records, key=lambda record: record.get("onset_s") or 0.0)
    used = {
        name for name in OPTIONAL_COLUMNS if any(record.get(name) not in (None, "") for record in records)
    }
    if "action" in used:
        used.add("onset_velocity")
    names = (*COLUMNS, *(name for name in OPTIONAL_COLUMNS if name in used))
    return names, [tuple(map(record.get, names)) for record in records]


def _build_records(coding: Coding) -> list[_Record]:
    is_reviewed = coding.coded is not None or len(coding.events) < len(coding.expressions)
    records = [_build_event_record(event, coding, is_reviewed) for event in coding.expressions]
    if coding.observation is None:
        records += map(_build_coded_record, coding.coded or ())
        if is_reviewed and coding.coded is None:
            records.append({"status": "coded"})
        if is_reviewed and not records and (coding.label or not coding.actions):
            records.append({"status": "unreviewed"})
        if coding.label or not (records or is_reviewed):
            records.append({"label": coding.label})
        records += _iter_action_records(coding)
    common: _Record = {
        "recording": coding.recording,
        "face": coding.face,
        "subject": coding.subject,
        "fps": coding.fps,
        "coder": coding.coder,
        "assessed_action_units": format_action_units(coding.assessed_action_units),
        "micro_assessed": None if coding.micro_assessed else False,
    }
    return [common | record for record in records]


def _build_event_record(event: Expression, coding: Coding, is_reviewed: bool) -> _Record:
    return _build_shared_cells(event) | {
        "kind": event.kind,
        "score": round_value(event.score),
        "action_units": event.action_units,
        "status": event.status if is_reviewed else "",
        "label": event.label,
        "unassessed_action_units": format_action_units(find_unassessed_units(event, coding)),
    }


def _iter_action_records(coding: Coding) -> Iterator[_Record]:
    for action in coding.actions:
        yield _build_shared_cells(action) | {
            "action": action.action,
            "onset_velocity": round_value(action.onset_velocity),
            "status": "" if action.status == "accepted" else action.status,
        }
    for name, spans in coding.action_spans.items():
        yield from (_build_coded_record(span) | {"action": name} for span in spans)


def _build_shared_cells(item: Expression | Action) -> _Record:
    return {
        "onset_s": round_value(item.onset_s),
        "apex_s": round_value(item.apex_s),
        "offset_s": round_value(item.offset_s),
        "cut": item.cut,
        "during_speech": bool(item.during_speech),
        "peak": round_value(item.peak),
        "side": item.side,
    }


def _build_coded_record(span: Span) -> _Record:
    return {"onset_s": round_value(span[0]), "offset_s": round_value(span[1]), "status": "coded"}
