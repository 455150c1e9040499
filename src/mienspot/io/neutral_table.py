"""The table that gives each recording a span in which the face is neutral."""

from pathlib import Path

from mienspot.core.errors import MienspotError
from mienspot.core.events import Span
from mienspot.io.label_rows import parse_recording_name, parse_span
from mienspot.io.table import iter_rows, open_table

_COLUMNS = ("recording", "onset_s", "offset_s")


def read_neutral_spans(path: Path) -> dict[str, Span | None]:
    """Return each listed recording's span in seconds, or None where both of its times are empty."""
    spans: dict[str, Span | None] = {}
    with open_table(path, _COLUMNS) as (header, lines):
        if missing := [name for name in _COLUMNS if name not in header.columns]:
            raise MienspotError(
                f"{path}, row {header.row}: no column {missing[0]}. Name the columns {', '.join(_COLUMNS)}."
            )
        header.refuse_repeats(_COLUMNS)
        for row in iter_rows(header, lines):
            name, span = parse_recording_name(row), parse_span(row)
            if spans.setdefault(name, span) != span:
                raise row.make_error(f"{name!r} already has another neutral span. Keep one row for it.")
    return spans
