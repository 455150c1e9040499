"""Read segments from a table or from an ELAN tier."""

from pathlib import Path

from mienspot.core.errors import MienspotError, UsageError
from mienspot.core.segments import Segment
from mienspot.io.elan.document import Document, Tier, format_tier_names
from mienspot.io.label_rows import parse_face_number
from mienspot.io.rows import Header, Row
from mienspot.io.table import iter_rows, open_table

_COLUMNS = ("segment", "onset_s", "offset_s", "duration_s", "recording", "face", "subject")
# A BIDS events file has these names, and its times are seconds by that standard.
_BIDS_COLUMNS = {"trial_type": "segment", "onset": "onset_s", "duration": "duration_s"}
# An ignored column of one of these names would apply one recording's segments to all.
_RECORDING_SYNONYMS = {"recordings", "video", "file", "filename", "clip", "participant", "session", "id"}
_TOTALS = ("total", "totals", "grand total")
_DURATION_TOLERANCE_S = 0.011  # onset, offset and duration may each be rounded


def read_segments_table(path: Path, *, require_offsets: bool = True) -> list[Segment]:
    """Read a table with `segment`, `onset_s`, and `offset_s` or `duration_s`.

    Args:
        path: Delimited text or a workbook. `recording`, `face` and `subject` are optional columns.
        require_offsets: If False, a segment without an end gets its onset as its offset.
    """
    with open_table(path, ("segment", "trial_type")) as (header, lines):
        if "segment" not in header.columns:
            for bids_name, name in _BIDS_COLUMNS.items():
                if bids_name in header.columns:
                    header.columns.setdefault(name, header.columns[bids_name])
        _check_columns(header, require_offsets)
        rows = [row for row in iter_rows(header, lines) if not _is_total(row)]
    if not rows:
        raise MienspotError(f"{path}: it lists no segments. Add a row for each.")
    has_recordings = any(row.get_text("recording") for row in rows)
    return list(dict.fromkeys(_parse_segment(row, require_offsets, has_recordings) for row in rows))


def _check_columns(header: Header, require_offsets: bool) -> None:
    header.refuse_repeats(_COLUMNS)
    location, columns = f"{header.path}, row {header.row}", header.columns.keys()
    if "onset_s" not in columns or (require_offsets and columns.isdisjoint(("offset_s", "duration_s"))):
        missing = "offset_s" if "onset_s" in columns else "onset_s"
        raise MienspotError(
            f"{location}: no column {missing}. Give times in seconds, as onset_s and offset_s."
        )
    synonyms = [
        name for name in columns if _RECORDING_SYNONYMS.union(["recording"]).intersection(name.split("_")[:1])
    ]
    if synonyms and "recording" not in columns:
        raise MienspotError(
            f"{location}: column {synonyms[0]!r} is unused, so all segments would hold for all recordings. "
            "Rename it to recording, or delete it."
        )


def _is_total(row: Row) -> bool:
    """Return whether `row` is a spreadsheet's row of sums, which has its label in the first column."""
    first_column = min(row.header.columns, key=row.header.columns.__getitem__)
    return (
        first_column != "segment" and row.get_keyword(first_column) in _TOTALS and not row.get_text("segment")
    )


def _parse_segment(row: Row, require_offset: bool, has_recordings: bool) -> Segment:
    name = row.get_text("segment").replace("\xa0", " ")
    if not name:
        raise row.make_error("segment is empty. Name the segment, or delete the row.")
    if has_recordings and not row.get_text("recording"):
        raise row.make_error(
            "recording is empty, unlike in other rows. Name the recording on every row, or on none."
        )
    onset_s, offset_s, duration_s = map(row.parse_number, ("onset_s", "offset_s", "duration_s"))
    if onset_s is None or onset_s < 0:
        raise row.make_error(f"onset_s is {row.get_text('onset_s')!r}. Give seconds from the first frame.")
    if duration_s is not None:
        if offset_s is not None and abs(offset_s - onset_s - duration_s) > _DURATION_TOLERANCE_S:
            raise row.make_error(
                f"duration_s is {duration_s:g}, but {onset_s:g} to {offset_s:g} s is not. Correct one."
            )
        offset_s = onset_s + duration_s if offset_s is None else offset_s
    offset_s = onset_s if offset_s is None else offset_s
    if offset_s < onset_s or (require_offset and offset_s == onset_s):
        raise row.make_error(
            f"segment {name!r} does not end after its onset_s, {onset_s:g}. Correct offset_s."
        )
    return Segment(
        name, onset_s, offset_s, row.get_text("recording"), parse_face_number(row), row.get_text("subject")
    )


def select_segment_tier(document: Document, name: str | None) -> Tier:
    """Return the tier `name` of `document`, or its only tier of the user's own if `name` is None."""
    tiers = [tier for tier in document.tiers if tier.annotations and not tier.is_own]
    matches = [tier for tier in tiers if name in (None, tier.name)]
    matches = matches or [tier for tier in tiers if name and tier.name.casefold() == name.casefold()]
    if len(matches) != 1:
        problem = f"no tier {name!r} has annotations" if name else "the tier of the segments is not known"
        choices = format_tier_names(tiers) or "none"
        raise UsageError(f"{document.path}: {problem}. Pass `segment_tier`, one of: {choices}.")
    return matches[0]
