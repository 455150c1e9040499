"""CAS(ME)³ part A: two workbooks, with `spNO.1/a/color/0.jpg`.

The first sheet of the `.xls` lists both kinds of event, and the `.xlsx` repeats the micro-expressions. Images
are named by frame number, and some are missing. A few video letters are typed as capitals.
"""

import warnings
from collections.abc import Iterator
from pathlib import Path

from mienspot.core.errors import MienspotWarning
from mienspot.datasets.frame_labels import (
    FrameLabel,
    build_entries,
    iter_rows_below_header,
    parse_frame_number,
    parse_kind,
)
from mienspot.datasets.layout import FileTree, RecordingEntry
from mienspot.io.table import read_sheets

_FPS = 30.0
_COLUMNS = ("subject", "filename", "onset", "apex", "offset", "au")


def read_casme3(tree: FileTree) -> list[RecordingEntry]:
    """Return the recordings and labels of CAS(ME)³ part A in `tree`."""
    whole = tree.find_first(r"cas[^/]*3_part_A_v2\.xlsx?")
    micro = tree.find_first(r"cas[^/]*3_part_A_ME_label[^/]*\.xlsx?")
    if whole is None and micro is None:
        raise tree.make_missing_error("CAS(ME)3_part_A_v2.xls")
    if whole is None:
        message = f"{tree.root}: CAS(ME)3_part_A_v2.xls is not there, so no macro-expression is labelled."
        warnings.warn(message, MienspotWarning, stacklevel=2)
    labels: dict[tuple[str, int, int, str], FrameLabel] = {}
    for workbook in filter(None, (whole, micro)):
        for label in _iter_labels(workbook):
            labels.setdefault((label.recording, label.onset, label.offset, label.kind), label)
    found = (*tree.find_paths(r"spNO\.(\d+)/([a-z])"), *tree.find_paths(r"spNO\.(\d+)/([a-z])/color"))
    sources = {f"spNO.{match[1]}_{match[2].lower()}": path for match, path in found}
    return build_entries(labels.values(), sources, _FPS, lambda name: name.partition("_")[0])


def _iter_labels(path: Path) -> Iterator[FrameLabel]:
    for row in iter_rows_below_header(path, read_sheets(path)[0], _COLUMNS):
        yield FrameLabel(
            row,
            f"{row.get_text('subject')}_{row.get_text('filename').lower()}",
            parse_frame_number(row, "onset"),
            parse_frame_number(row, "apex"),
            parse_frame_number(row, "offset"),
            parse_kind(row, "expression_type") if "expression_type" in row.header.columns else "micro",
            row.get_text("au"),
        )
