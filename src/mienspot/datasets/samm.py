"""SAMM Long Videos: one workbook, with `SAMM_longvideos/006_1/006_1_0001.jpg`.

Notes stand above the header. Fractional frame numbers are rounded, as in the challenge's table. An apex that
was not coded is -1. An onset of 0 is taken for the first frame, as the challenge takes it.
"""

from mienspot.datasets.frame_labels import (
    FrameLabel,
    build_entries,
    iter_rows_below_header,
    parse_frame_number,
    parse_kind,
)
from mienspot.datasets.layout import FileTree, RecordingEntry
from mienspot.io.table import read_sheets

_FPS = 200.0
_COLUMNS = ("filename", "onset", "apex", "offset", "type", "action_units")


def read_samm(tree: FileTree) -> list[RecordingEntry]:
    """Return the recordings and labels of SAMM Long Videos in `tree`."""
    workbook = tree.find_first(r"SAMM[^/]*Long[^/]*\.xlsx")
    if workbook is None:
        raise tree.make_missing_error("SAMM_LongVideos_V2_Release.xlsx")
    labels = [
        FrameLabel(
            row,
            row.get_text("filename").rpartition("_")[0],
            parse_frame_number(row, "onset"),
            parse_frame_number(row, "apex"),
            parse_frame_number(row, "offset"),
            parse_kind(row, "type"),
            row.get_text("action_units"),
        )
        for row in iter_rows_below_header(workbook, read_sheets(workbook)[0], _COLUMNS)
    ]
    found = (
        *tree.find_paths(r"(\d{3}_\d)"),
        *tree.find_paths(r"SAMM_longvideos/(\d{3}_\d)"),
    )  # the last match is used
    sources = {match[1]: path for match, path in found}
    return build_entries(labels, sources, _FPS, lambda name: name.partition("_")[0])
