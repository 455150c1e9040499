"""Write the actions table, in which a row is one action. `io.events.read_codings` reads it."""

from collections.abc import Sequence
from pathlib import Path

from mienspot.core.events import Action, Coding
from mienspot.io.labels import round_value
from mienspot.io.table import Cell, write_table

ACTION_COLUMNS = (
    *("recording", "face", "action", "onset_s", "apex_s", "offset_s"),
    *("peak", "side", "onset_velocity", "during_speech"),
)
_VALUE_DECIMALS = 3


def build_action_rows(codings: Sequence[Coding]) -> tuple[tuple[str, ...], list[tuple[Cell, ...]]]:
    """Return the table's column names and rows. `status` is added only if some action is not accepted."""
    has_status = any(action.status != "accepted" for coding in codings for action in coding.actions)
    names = (*ACTION_COLUMNS, "status") if has_status else ACTION_COLUMNS
    return names, [
        _build_row(coding, action)[: len(names)] for coding in codings for action in coding.actions
    ]


def _build_row(coding: Coding, action: Action) -> tuple[Cell, ...]:
    peak, velocity = (
        None if value is None else round(value, _VALUE_DECIMALS)
        for value in (action.peak, action.onset_velocity)
    )
    return (
        *(coding.recording, coding.face, action.action),
        *map(round_value, (action.onset_s, action.apex_s, action.offset_s)),
        *(peak, action.side, velocity, bool(action.during_speech), action.status),
    )


def write_actions(path: Path, codings: Sequence[Coding]) -> None:
    """Write the actions of `codings` to `path` atomically."""
    write_table(path, *build_action_rows(codings))
