"""Parse one row of the event table as an event or an action."""

import re
from collections.abc import Mapping

from mienspot.core.events import (
    MAX_TIME_S,
    MOVEMENT_ACTIONS,
    Action,
    Cut,
    Expression,
    Kind,
    Side,
    Span,
    Status,
    classify_duration,
)
from mienspot.core.facs import parse_action_units
from mienspot.io.rows import Row
from mienspot.io.table import normalize_column_name

KIND_WORDS: Mapping[str, Kind] = {
    "macro": "macro",
    "micro": "micro",
    "macro-expression": "macro",
    "micro-expression": "micro",
    "mae": "macro",
    "me": "micro",
}
_STATUSES: Mapping[str, Status] = {word: word for word in ("accepted", "rejected", "unreviewed")}
_CUTS: Mapping[str, Cut] = {"start": "start", "end": "end", "both": "both"}
_SIDES: Mapping[str, Side] = {key: side for side in ("left", "right", "both") for key in (side, side[0])}
_ACTION_UNIT_NAME = re.compile(r"au_?(\d{1,2})")
_ROUNDING_TOLERANCE_S = 1e-3


def parse_recording_name(row: Row, column: str = "recording") -> str:
    """Return the name in `column`, which must not be empty."""
    if not (name := row.get_text(column)):
        content = ", ".join(filter(None, map(str.strip, row.cells)))
        raise row.make_error(
            f"{content!r} names no recording. Fill in the {column} column, or delete the row."
        )
    return name


def parse_name(row: Row, column: str) -> str:
    """Return a subject, coder or class with plain spaces. R's `NA` is empty, unless it is a subject."""
    text = row.get_text(column).replace("\xa0", " ")
    return "" if column != "subject" and text in ("NA", "NaN", "nan") else text


def parse_face_number(row: Row, column: str = "face") -> int | None:
    """Return the face number in `column`, which counts from 1, or None if it is empty."""
    face = row.parse_number(column)
    if face is not None and (face < 1 or not face.is_integer()):
        raise row.make_error(f"{column} is {row.get_text(column)!r}. Number the faces from 1.")
    return None if face is None else int(face)


def parse_span(row: Row) -> Span | None:
    """Return the `onset_s` and `offset_s` cells, or None if both are empty."""
    onset_s, offset_s = row.parse_number("onset_s"), row.parse_number("offset_s")
    if onset_s is None and offset_s is None:
        return None
    if onset_s is None or offset_s is None:
        given, missing = ("offset_s", "onset_s") if onset_s is None else ("onset_s", "offset_s")
        raise row.make_error(f"{given} is {row.get_text(given)}, but {missing} is empty. Give both.")
    if 0 <= onset_s < offset_s < MAX_TIME_S:
        return onset_s, offset_s
    onset, offset = row.get_text("onset_s"), row.get_text("offset_s")
    if onset_s < 0:
        raise row.make_error(f"onset_s is {onset}, before the recording starts. Count from 0.")
    if offset_s <= onset_s:
        raise row.make_error(f"offset_s {offset} is not after onset_s {onset}. Correct one.")
    raise row.make_error(f"offset_s is {offset}, beyond any recording. Give seconds from the first frame.")


def parse_status(row: Row) -> Status:
    """Return the `status` cell of a row that is not `coded`. Empty means accepted."""
    return row.parse_choice("status", _STATUSES, "accepted, rejected, unreviewed or coded") or "accepted"


def parse_expression(row: Row, span: Span) -> Expression:
    """Return the event that `row` describes, with the onset and offset `span`."""
    onset_s, offset_s = span
    return Expression(
        onset_s,
        offset_s,
        row.parse_choice("kind", KIND_WORDS, "macro or micro") or classify_duration(offset_s - onset_s),
        _parse_apex(row, span),
        row.parse_number("score"),
        row.get_text("action_units") if row.get_keyword("action_units") else "",
        label=parse_name(row, "label"),
        status=parse_status(row),
        cut=row.parse_choice("cut", _CUTS, "start, end or both") or "",
        during_speech=row.parse_boolean("during_speech") or False,
        peak=row.parse_number("peak"),
        side=row.parse_choice("side", _SIDES, "left, right or both") or "",
        unassessed_action_units=parse_unit_list(row.get_text("unassessed_action_units")),
    )


def parse_action(row: Row, name: str, span: Span) -> Action:
    """Return the action `name` that `row` describes, with the onset and offset `span`."""
    event = parse_expression(row, span)
    return Action(
        name,
        *span,
        apex_s=event.apex_s,
        peak=event.peak,
        side=event.side,
        onset_velocity=row.parse_number("onset_velocity"),
        during_speech=event.during_speech,
        cut=event.cut,
        status=event.status,
    )


def find_standard_action(text: str) -> str | None:
    """Return the standard name of the action `text`, such as `AU6` for `au 06`, or None if it has none."""
    name = normalize_column_name(text)
    if match := _ACTION_UNIT_NAME.fullmatch(name):
        return f"AU{int(match[1])}"
    return name if name in MOVEMENT_ACTIONS else None


def parse_unit_list(text: str) -> tuple[int, ...]:
    """Return the AUs that the FACS `text` names, in order."""
    return tuple(sorted(parse_action_units(text).present)) if text else ()


def _parse_apex(row: Row, span: Span) -> float | None:
    onset_s, offset_s = span
    apex_s = row.parse_number("apex_s")
    if apex_s is None or onset_s - _ROUNDING_TOLERANCE_S <= apex_s <= offset_s + _ROUNDING_TOLERANCE_S:
        return apex_s
    raise row.make_error(
        f"apex_s {row.get_text('apex_s')} lies outside {onset_s:g} to {offset_s:g} s. Correct or empty it."
    )
