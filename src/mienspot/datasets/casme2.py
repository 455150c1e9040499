"""CAS(ME)²: `code_final.xlsx`, with `rawpic/s15/15_0101disgustingteeth/img001.jpg`.

The videos in `rawvideo`, and the cropped frames in `longVideoFaceCropped`, have the same names.

The workbook has no header. Its second and third sheets translate its own names for subjects and videos. An
offset of 0 means that the event ends at its apex.
"""

from collections.abc import Iterator
from pathlib import Path

from mienspot.core.errors import MienspotError
from mienspot.datasets.frame_labels import (
    FrameLabel,
    build_entries,
    iter_sheet_rows,
    parse_frame_number,
    parse_kind,
)
from mienspot.datasets.layout import VIDEO_SUFFIX_PATTERN, FileTree, RecordingEntry
from mienspot.io.table import read_sheets

_FPS = 30.0
_RECORDING_PATTERN = r"(?:[^/]+/)*?s?(\d\d)_(\d{4})"
_COLUMNS = ("subject", "event", "onset", "apex", "offset", "action_units", "valence", "type")


def read_casme2(tree: FileTree) -> list[RecordingEntry]:
    """Return the recordings and labels of CAS(ME)² in `tree`."""
    workbook = tree.find_first(r"[^/]*code_final[^/]*\.xlsx")
    if workbook is None:
        raise tree.make_missing_error("code_final.xlsx")
    # The last match of a name is used: whole frames, or else the video, or else cropped frames.
    found = (
        *tree.find_paths(rf"[^/]*longVideoFaceCropped/{_RECORDING_PATTERN}[^/.]*"),
        *tree.find_paths(rf"rawvideo/{_RECORDING_PATTERN}[^/]*{VIDEO_SUFFIX_PATTERN}"),
        *tree.find_paths(rf"rawpic/{_RECORDING_PATTERN}[^/.]*"),
    )
    sources = {f"s{match[1]}_{match[2]}": path for match, path in found}
    return build_entries(_iter_labels(workbook), sources, _FPS, lambda name: name.partition("_")[0])


def _iter_labels(path: Path) -> Iterator[FrameLabel]:
    sheets = read_sheets(path)
    if len(sheets) < 3:
        raise MienspotError(f"{path}: the sheets that translate names are missing. Use the owners' workbook.")
    subjects = {
        row.get_text("code"): row.get_text("name")
        for row in iter_sheet_rows(path, sheets[1], ("number", "name", "code"))
    }
    videos = {
        row.get_text("code"): row.get_text("name").zfill(4)
        for row in iter_sheet_rows(path, sheets[2], ("name", "code"))
    }
    for row in iter_sheet_rows(path, sheets[0], _COLUMNS):
        subject, video = (
            subjects.get(row.get_text("subject")),
            videos.get(row.get_text("event").partition("_")[0]),
        )
        if subject is None or video is None:
            raise row.make_error(
                f"the other sheets do not name {row.get_text('event')!r} of subject "
                f"{row.get_text('subject')!r}. Use the owners' workbook."
            )
        onset, apex, offset = (parse_frame_number(row, column) for column in ("onset", "apex", "offset"))
        yield FrameLabel(
            row,
            f"{subject}_{video}",
            onset,
            apex,
            offset or apex,
            parse_kind(row, "type"),
            row.get_text("action_units"),
        )
