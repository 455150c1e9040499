"""Read the event table into one coding for each recording, face and coder."""

import warnings
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache

from mienspot.core.errors import MienspotError, MienspotWarning
from mienspot.core.events import Action, Coding, Expression, Span, sort_by_time
from mienspot.io.label_rows import (
    find_standard_action,
    parse_action,
    parse_expression,
    parse_face_number,
    parse_name,
    parse_recording_name,
    parse_span,
    parse_status,
    parse_unit_list,
)
from mienspot.io.labels import COLUMNS, OPTIONAL_COLUMNS
from mienspot.io.rows import Header, Row
from mienspot.io.table import iter_rows

_TIME_WORDS = {"onset", "offset", "apex", "start", "begin", "end", "stop", "duration", "time"}
_TOTAL_ROW_NAMES = ("total", "totals", "grand total")

type _Key = tuple[str, int | None, str]  # recording, face, coder


@dataclass(slots=True)
class _CodingBuilder:
    """Accumulates the rows of one coding."""

    expressions: list[Expression] = field(default_factory=list)
    coded_spans: list[Span] = field(default_factory=list)
    actions: list[Action] = field(default_factory=list)
    action_spans: dict[str, list[Span]] = field(default_factory=lambda: defaultdict(list))
    metadata: dict[str, str] = field(default_factory=dict)
    fps: float | None = None
    has_event_rows: bool = False
    has_status: bool = False
    is_fully_coded: bool = False
    micro_assessed: bool = True

    def add_metadata(self, row: Row) -> None:
        """Store the values that belong to the whole coding, which any of its rows may hold."""
        self._store_text(row, "subject")
        self._store_text(row, "assessed_action_units")
        self.micro_assessed &= row.parse_boolean("micro_assessed") is not False
        if (fps := row.parse_number("fps")) is not None:
            if fps <= 0 or self.fps not in (None, fps):
                raise row.make_error(
                    f"fps is {row.get_text('fps')!r}. Give a recording one frame rate, above 0."
                )
            self.fps = fps

    def add_event_row(self, row: Row) -> None:
        status = row.get_keyword("status")
        self.has_event_rows = True
        self.has_status |= bool(status)
        if (span := parse_span(row)) is None:
            self._add_untimed_row(row, status)
        elif status == "coded":
            self.coded_spans.append(span)
        else:
            self.expressions.append(parse_expression(row, span))

    def add_action_row(self, row: Row, name: str) -> None:
        if (span := parse_span(row)) is None:
            raise row.make_error(f"action is {name!r}, with no times. Give onset_s and offset_s.")
        if row.get_keyword("status") == "coded":
            self.action_spans[name].append(span)
        else:
            self.actions.append(parse_action(row, name, span))

    def build_coding(self, key: _Key) -> Coding:
        recording, face, coder = key
        is_partial = (self.has_status and not self.is_fully_coded) or not self.has_event_rows
        return Coding(
            recording,
            sort_by_time(self.expressions),
            face,
            subject=self.metadata.get("subject", ""),
            fps=self.fps,
            label=self.metadata.get("label", ""),
            coded=tuple(sorted(self.coded_spans)) if is_partial else None,
            assessed_action_units=parse_unit_list(self.metadata.get("assessed_action_units", "")),
            actions=sort_by_time(self.actions),
            coder=coder,
            coded_action_spans={name: tuple(sorted(spans)) for name, spans in self.action_spans.items()},
            micro_coded=self.micro_assessed,
        )

    def _add_untimed_row(self, row: Row, status: str) -> None:
        for column in ("apex_s", "kind", "action_units"):
            if row.get_keyword(column):
                raise row.make_error(
                    f"{column} is {row.get_text(column)!r}, with no times. Give onset_s and offset_s."
                )
        if status == "coded" or parse_status(row) == "accepted":
            self._store_text(row, "label")
        self.is_fully_coded |= status == "coded" or (status == "accepted" and bool(parse_name(row, "label")))

    def _store_text(self, row: Row, column: str) -> None:
        if (text := parse_name(row, column)) and self.metadata.setdefault(column, text) != text:
            raise row.make_error(
                f"{column} is {text!r}, but {self.metadata[column]!r} in an earlier row of "
                f"{row.get_text('recording')!r}. Give a recording one {column} for each face."
            )


def read_labels(header: Header, lines: Iterable[str]) -> list[Coding]:
    """Return the codings in the `lines` below `header`, ordered by recording's first row and then by face.

    A row is an action if its `action` cell is a standard name. In a table with an `onset_velocity` column,
    as ours have, any name is. Otherwise `action` is a user's own column.
    """
    _check_columns(header)
    builders: dict[_Key, _CodingBuilder] = defaultdict(_CodingBuilder)
    find_action = cache(find_standard_action)
    allows_any_action = "onset_velocity" in header.columns
    nonstandard_row = None
    for row in iter_rows(header, lines):
        name = parse_recording_name(row)
        if name.casefold() in _TOTAL_ROW_NAMES and not (row.get_keyword("kind") or row.get_keyword("action")):
            message = f"{header.path}, row {row.index}: {name!r} is taken for a row of sums, and skipped."
            warnings.warn(message, MienspotWarning, stacklevel=2)
            continue
        builder = builders[name, parse_face_number(row), parse_name(row, "coder")]
        builder.add_metadata(row)
        text = row.get_text("action") if row.get_keyword("action") else ""
        if text and (action := find_action(text) or (text if allows_any_action else None)):
            builder.add_action_row(row, action)
        else:
            builder.add_event_row(row)
            nonstandard_row = nonstandard_row or (row if text else None)
    if nonstandard_row and any(builder.actions for builder in builders.values()):
        raise nonstandard_row.make_error(
            f"action is {nonstandard_row.get_text('action')!r}, and other rows have standard actions. Write "
            "one such as AU12 or blink, or add an onset_velocity column to allow any name."
        )
    order = {name: index for index, name in enumerate(dict.fromkeys(key[0] for key in builders))}
    keys = sorted(builders, key=lambda key: (order[key[0]], key[1] or 0))
    return [builders[key].build_coding(key) for key in keys]


def _check_columns(header: Header) -> None:
    """Report a misnamed column, which would otherwise read as a recording without events."""
    known = (*COLUMNS, *OPTIONAL_COLUMNS)
    header.refuse_repeats(known)
    absent = [name for name in known if name not in header.columns]
    for name in sorted(header.columns.keys() - known):
        if {"onset_s", "offset_s"}.intersection(absent) and _TIME_WORDS.intersection(name.split("_")):
            raise MienspotError(
                f"{header.path}, row {header.row}: the unit of column {name!r} is not known. "
                "Give times in seconds, in columns named onset_s and offset_s."
            )
        if matches := get_close_matches(name, absent, 1, 0.8):
            message = f"{header.path}: column {name!r} is ignored. If it is {matches[0]}, name it so."
            warnings.warn(message, MienspotWarning, stacklevel=2)
