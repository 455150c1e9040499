"""Read the table that says which two faces form each dyad."""

from dataclasses import dataclass
from pathlib import Path

from mienspot.core.errors import MienspotError
from mienspot.io.label_rows import parse_face_number, parse_recording_name
from mienspot.io.rows import Row
from mienspot.io.table import iter_rows, open_table

PAIR_COLUMNS = ("first_recording", "first_face", "second_recording", "second_face", "offset_s")


@dataclass(frozen=True, slots=True)
class Pair:
    """Two people. A face is None where its recording has only one.

    Attributes:
        offset_s: The time, in the first recording, of the second recording's first frame.
    """

    first_recording: str
    first_face: int | None
    second_recording: str
    second_face: int | None
    offset_s: float = 0.0


def read_pairs(path: Path) -> list[Pair]:
    """Read a table of `PAIR_COLUMNS`. The faces are optional, and so is the offset within one recording."""
    with open_table(path, ("first_recording",)) as (header, lines):
        header.refuse_repeats(PAIR_COLUMNS)
        pairs = [_parse_pair(row) for row in iter_rows(header, lines)]
    if not pairs:
        raise MienspotError(f"{path}: it lists no pairs. Add a row for each.")
    return pairs


def _parse_pair(row: Row) -> Pair:
    first, second = (parse_recording_name(row, f"{person}_recording") for person in ("first", "second"))
    offset_s = row.parse_number("offset_s")
    if offset_s is None and first != second:
        raise row.make_error(
            f"offset_s is empty. Give the time in {first!r} at which {second!r} starts, or 0."
        )
    return Pair(
        first,
        parse_face_number(row, "first_face"),
        second,
        parse_face_number(row, "second_face"),
        offset_s or 0.0,
    )
