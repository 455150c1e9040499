"""The tables of the Micro-Expression Grand Challenge. Frames count from 1, and both ends are included.

The spotting table is `vid,onset,offset,type`, with the type `mae` (macro) or `me` (micro). The
spot-then-recognise table, `subject,video,onset,offset,emotion`, holds micro-expressions and is only read.
Neither can list a face, or a recording without events.
"""

import math
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from mienspot.core.errors import MienspotError, MienspotWarning, UsageError
from mienspot.core.events import MAX_TIME_S, Coding, Expression, Kind, sort_by_time
from mienspot.io.label_rows import KIND_WORDS, parse_name, parse_recording_name
from mienspot.io.rows import Header, Row
from mienspot.io.table import iter_rows, write_table

COLUMNS = ("vid", "onset", "offset", "type")
RECOGNITION_COLUMNS = ("video", "onset", "offset", "emotion")


def require_fps(path: Path, fps: float | None) -> float:
    """Return `fps`, or raise `UsageError` if it is not a frame rate for the table `path`."""
    if fps is None or not 0 < fps < math.inf:
        raise UsageError(f"{path}: a MEGC table counts frames, not seconds. Give the frame rate with `fps`.")
    return fps


def read_megc(header: Header, lines: Iterable[str], fps: float | None) -> list[Coding]:
    """Return a coding for each video in the `lines` below `header`, in seconds at `fps`."""
    columns = COLUMNS if "vid" in header.columns else RECOGNITION_COLUMNS
    if missing := [name for name in columns if name not in header.columns]:
        raise MienspotError(
            f"{header.path}: no column recording, and no column {missing[0]}. An event table needs "
            f"recording, and a MEGC table {','.join(COLUMNS)} or subject,{','.join(RECOGNITION_COLUMNS)}."
        )
    header.refuse_repeats(columns)
    fps = require_fps(header.path, fps)
    events = defaultdict(list)
    zero_onset_rows = []
    for row in iter_rows(header, lines):
        first, last = _parse_frame(row, "onset"), _parse_frame(row, "offset")
        if last < max(first, 1):
            raise row.make_error(f"offset {last} comes before onset {max(first, 1)}. Correct one of them.")
        if first == 0:  # the challenge's own SAMM table has these
            zero_onset_rows.append(row.index)
        event = Expression(
            (max(first, 1) - 1) / fps, last / fps, _parse_kind(row), label=parse_name(row, "emotion")
        )
        subject = parse_name(row, "subject").removesuffix(".0")  # a number, which pandas may save as a float
        events[subject, parse_recording_name(row, columns[0])].append(event)
    if zero_onset_rows:
        message = (
            f"onset 0 is read as frame 1 in {len(zero_onset_rows)} row(s), from row {zero_onset_rows[0]}."
        )
        warnings.warn(f"{header.path}: {message}", MienspotWarning, stacklevel=2)
    names_repeat = len({name for _, name in events}) < len(events)  # each subject saw the same clips
    return [
        Coding(f"{subject}_{name}" if names_repeat else name, sort_by_time(group), subject=subject)
        for (subject, name), group in events.items()
    ]


def _parse_kind(row: Row) -> Kind:
    if "type" not in row.header.columns:
        return "micro"
    if (kind := row.parse_choice("type", KIND_WORDS, "mae or me")) is None:
        raise row.make_error("type is empty. Write mae or me.")
    return kind


def _parse_frame(row: Row, column: str) -> int:
    frame = row.parse_number(column)
    if frame is None or not 0 <= frame < MAX_TIME_S or not frame.is_integer():
        raise row.make_error(
            f"{column} is {row.get_text(column)!r}. Write a whole frame number, counted from 1."
        )
    return int(frame)


def write_megc(path: Path, codings: Sequence[Coding], fps: float | None) -> None:
    """Write the accepted events of `codings`. `fps` defaults to each coding's own frame rate."""
    rows = []
    for coding in codings:
        for event in coding.events:
            rate = require_fps(path, fps or coding.frame_rate)
            first = round(event.onset_s * rate) + 1
            last = max(first, round(event.offset_s * rate))
            rows.append((coding.recording, first, last, "mae" if event.kind == "macro" else "me"))
    if len({coding.recording for coding in codings}) < len(codings):
        message = f"{path}: a MEGC table cannot tell faces apart, so all are listed together."
        warnings.warn(message, MienspotWarning, stacklevel=2)
    write_table(path, COLUMNS, rows)
