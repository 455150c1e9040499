"""The event table as `spot` prints it."""

from collections.abc import Iterable, Sequence

from mienspot.cli.console import print_table
from mienspot.core.events import Coding
from mienspot.core.facs import ACTION_UNIT_NAMES, parse_action_units
from mienspot.io.labels import COLUMNS, build_event_rows


def print_events(codings: Sequence[Coding]) -> None:
    """Print the columns of the CSV, and then the names of each event's AUs."""
    _, rows = build_event_rows(codings)
    index = COLUMNS.index("action_units")
    print_table(
        (*COLUMNS, "description"),
        (
            [*map(_format_cell, row[: len(COLUMNS)]), _describe_facs_text(str(row[index] or ""))]
            for row in rows
        ),
    )


def describe_action_units(action_units: Iterable[int]) -> str:
    """Return each AU's number with its name, such as `6 cheek raiser, 12 lip corner puller`."""
    return ", ".join(f"{unit} {ACTION_UNIT_NAMES.get(unit, '')}".rstrip() for unit in action_units)


def _describe_facs_text(text: str) -> str:
    return describe_action_units(sorted(parse_action_units(text).present)) or "-"


def _format_cell(cell: object) -> object:
    return f"{cell:.2f}" if isinstance(cell, float) else "yes" if cell is True else cell or "-"
