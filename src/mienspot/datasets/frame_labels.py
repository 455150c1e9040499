"""Events that a workbook gives in frame numbers, fitted to the recordings on disk.

Both ends are included, and a number is that of an image's name, or counts a video's frames from 1.
"""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from mienspot.core.errors import MienspotError, MienspotWarning
from mienspot.core.events import Coding, Expression, Kind, sort_by_time
from mienspot.core.messages import format_names
from mienspot.datasets.layout import RecordingEntry
from mienspot.io.rows import Header, Row
from mienspot.io.table import normalize_column_name
from mienspot.video.image_sequence import list_numbered_images
from mienspot.video.reader import open_video


@dataclass(frozen=True, slots=True)
class FrameLabel:
    """One event of a workbook `row`, in frame numbers."""

    row: Row
    recording: str
    onset: int
    apex: int
    offset: int
    kind: Kind
    action_units: str


@dataclass(frozen=True, slots=True)
class FrameRange:
    """The numbers of a recording's first and last frames, and their rate."""

    fps: float
    first: int = 1
    last: int | None = None

    def get_frame_time(self, frame: int) -> float:
        """Return the seconds from the first frame at which the frame number `frame` starts."""
        return (frame - self.first) / self.fps


def iter_sheet_rows(
    path: Path, sheet: Sequence[Sequence[str]], names: Sequence[str], header_row: int = 0
) -> Iterator[Row]:
    """Yield the non-empty rows of `sheet` after `header_row`, with the column `names`."""
    header = Header.from_names(path, names, header_row)
    for index, cells in enumerate(sheet[header_row:], header_row + 1):
        if "".join(cells).strip():
            yield Row(header, index, cells)


def iter_rows_below_header(
    path: Path, sheet: Sequence[Sequence[str]], required: Sequence[str]
) -> Iterator[Row]:
    """Yield the non-empty rows of `sheet` below the first that names all `required` columns."""
    for index, cells in enumerate(sheet, 1):
        names = [normalize_column_name(cell) for cell in cells]
        if set(required) <= set(names):
            return iter_sheet_rows(path, sheet, names, index)
    raise MienspotError(f"{path}: no row names the columns {', '.join(required)}. Use the owners' workbook.")


def parse_frame_number(row: Row, column: str) -> int:
    """Return the number in `column`, rounded to a whole frame."""
    if (number := row.parse_number(column)) is None:
        raise row.make_error(f"{column} is empty. Use the owners' workbook.")
    return round(number)


def parse_kind(row: Row, column: str) -> Kind:
    """Return the kind that the cell of `column` starts with."""
    word = row.get_keyword(column)
    if not word.startswith(("macro", "micro")):
        raise row.make_error(
            f"{column} is {row.get_text(column)!r}, neither macro nor micro. Use the owners' workbook."
        )
    return "macro" if word.startswith("macro") else "micro"


def find_frame_range(source: Path, fps: float) -> FrameRange | None:
    """Return the frames of `source`, or None for an empty directory. A video ignores `fps`."""
    if source.is_dir():
        images = list_numbered_images(source)
        return FrameRange(fps, images[0][0], images[-1][0]) if images else None
    try:
        video = open_video(source)
    except MienspotError as error:
        warnings.warn(f"{error} Its labels are kept unchecked.", MienspotWarning, stacklevel=2)
        return FrameRange(fps)
    return FrameRange(video.fps, 1, round(video.duration_s * video.fps) if video.duration_s else None)


def build_entries(
    labels: Iterable[FrameLabel], sources: Mapping[str, Path], fps: float, get_subject: Callable[[str], str]
) -> list[RecordingEntry]:
    """Return an entry for each recording in `labels` or `sources`, and warn of corrected labels."""
    by_recording = defaultdict(list)
    for label in labels:
        by_recording[label.recording].append(label)
    changes: dict[tuple[Path, str], list[str]] = defaultdict(list)
    entries = []
    for name in sorted(by_recording.keys() | sources.keys()):
        frame_range = find_frame_range(sources[name], fps) if name in sources else None
        events = []
        for label in by_recording[name]:
            event, corrections = _clip_label(label, frame_range or FrameRange(fps))
            events += [event] if event else []
            for correction in corrections:
                location = f"row {label.row.index} ({name}: {label.onset}, {label.apex}, {label.offset})"
                changes[label.row.header.path, correction].append(location)
        if frame_range or by_recording[name]:
            coding = Coding(
                name,
                sort_by_time(events),
                subject=get_subject(name),
                fps=frame_range.fps if frame_range else fps,
            )
            entries.append(RecordingEntry(coding, sources[name] if frame_range else None))
    for (path, correction), locations in changes.items():
        warnings.warn(f"{path}: {correction}: {format_names(locations, 20)}.", MienspotWarning, stacklevel=2)
    return entries


def _clip_label(label: FrameLabel, frame_range: FrameRange) -> tuple[Expression | None, list[str]]:
    if label.offset < label.onset:
        return None, ["left out, as the offset comes before the onset"]
    onset = max(label.onset, frame_range.first)
    offset = label.offset if frame_range.last is None else min(label.offset, frame_range.last)
    if offset < onset:
        return None, ["left out, as the label lies outside its recording"]
    corrections = []
    if onset > label.onset:
        corrections.append("clipped to the recording's first frame")
    if offset < label.offset:
        corrections.append("clipped to the recording's last frame")
    apex_s = frame_range.get_frame_time(label.apex) if onset <= label.apex <= offset else None
    if apex_s is None:
        corrections.append("kept without an apex, which is missing or out of order")
    elif label.apex == label.onset:
        corrections.append("kept, though the apex does not come after the onset")
    onset_s, offset_s = frame_range.get_frame_time(onset), frame_range.get_frame_time(offset + 1)
    return Expression(onset_s, offset_s, label.kind, apex_s, action_units=label.action_units), corrections
