"""Parse the landmark tables of OpenFace and Py-Feat, and CK+'s directories of landmark files."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.errors import MienspotError
from mienspot.io.input_types import POINT_FILES
from mienspot.io.rows import Header
from mienspot.io.table import iter_rows, open_table, translate_read_errors

_POINT_COLUMNS = tuple(f"{axis}_{point}" for point in range(68) for axis in "xy")
_METADATA_COLUMNS = ("frame", "timestamp", "face_id", "success")
_CHUNK_ROW_COUNT = 4096


def read_landmark_table(path: Path) -> tuple[dict[str, Floats], Floats]:
    """Return those of `frame`, `timestamp`, `face_id`, `success` and `identity` that `path` has, and points.

    The points are `(rows, 68, 2)`, and NaN in empty cells.
    """
    with open_table(path, ("x_0",)) as (header, lines):
        if missing := [name for name in ("frame", *_POINT_COLUMNS) if name not in header.columns]:
            raise MienspotError(f"{path}: no column {missing[0]}. Give a whole OpenFace or Py-Feat table.")
        if "z_0" in header.columns and header.names.count("x_0") == 1:
            raise MienspotError(f"{path}: only 3-D landmarks are here. Run OpenFace with -2Dfp.")
        metadata = [name for name in _METADATA_COLUMNS if name in header.columns]
        metadata_chunks = []
        points = bytearray()  # grows in place, where joining chunks would need twice the memory
        for chunk in _iter_chunks(header, lines, (*metadata, *_POINT_COLUMNS)):
            metadata_chunks.append(chunk[:, : len(metadata)].copy())
            points += chunk[:, len(metadata) :].astype(np.float32).tobytes()
    if not points:
        raise MienspotError(f"{path}: the table has no rows. Check the video that it was made from.")
    columns = dict(zip(metadata, np.concatenate(metadata_chunks).T, strict=True))
    has_repeats = len(np.unique(columns["frame"])) < len(columns["frame"])
    if "identity" in header.columns:
        columns["identity"] = _read_identity_codes(path)
    elif "input" in header.columns and has_repeats:
        _read_identity_codes(path)
    return columns, np.frombuffer(points, np.float32).reshape(-1, 68, 2)


def _read_identity_codes(path: Path) -> Floats:
    """Return a code for each row's `Identity`, 0 if empty. Raises if `input` names several videos."""
    first_input = ""
    identities = []
    with open_table(path, ("x_0",)) as (header, lines):
        for row in iter_rows(header, lines):
            first_input = first_input or row.get_text("input")
            if row.get_text("input") not in ("", first_input):
                raise row.make_error(
                    f"input is {row.get_text('input')!r}, after {first_input!r}. Keep one video in a table."
                )
            identities.append(row.get_keyword("identity"))
    return np.unique(["", *identities], return_inverse=True)[1][1:].astype(float)


def _iter_chunks(header: Header, lines: TextIO, names: Sequence[str]) -> Iterator[Floats]:
    """NumPy parses clean rows. Only a chunk with an empty or odd cell is read a cell at a time."""
    columns = [header.columns[name] for name in names]
    has_commas = header.decimal_mark == "," != header.delimiter
    preceding_row = header.row
    while chunk := list(islice(lines, _CHUNK_ROW_COUNT)):
        plain = [line.replace(",", ".") for line in chunk] if has_commas else chunk
        values: Floats
        try:
            if any(line.count(header.delimiter) != len(header.names) - 1 for line in plain):
                raise ValueError
            values = np.loadtxt(plain, delimiter=header.delimiter, usecols=columns, comments=None, ndmin=2)
            if not np.isfinite(values[:, 0]).all():
                raise ValueError
        except ValueError:
            values = _parse_cells(header, chunk, preceding_row, names)
        yield values
        preceding_row += len(chunk)


def _parse_cells(header: Header, lines: Sequence[str], preceding_row: int, names: Sequence[str]) -> Floats:
    values = []
    for row in iter_rows(header, lines, preceding_row):
        if row.parse_number("frame") is None:
            raise row.make_error(f"frame is {row.get_text('frame')!r}. Give its number, or delete the row.")
        values.append([row.parse_number(name) for name in names])
    return np.array(values, float).reshape(-1, len(names))


def read_point_files(directory: Path) -> tuple[dict[str, Floats], Floats]:
    """Return what `read_landmark_table` does, from a file for each frame with its number last in its name."""
    frames, points = [], []
    for path in sorted(directory.glob(POINT_FILES)):
        if path.name.startswith("."):
            continue
        with translate_read_errors(path):
            words = path.read_text(encoding="utf-8-sig").split()
        try:
            points.append(np.array(words, np.float32).reshape(68, 2))
            frames.append(int(re.findall(r"\d+", path.name)[-1]))
        except (ValueError, IndexError) as error:
            raise MienspotError(
                f"{path}: not 68 lines of x and y for a numbered frame. Restore it."
            ) from error
    if not frames:
        raise MienspotError(f"{directory}: no {POINT_FILES} files are here. Give one sequence's directory.")
    return {"frame": np.array(frames, float) - min(frames)}, np.stack(points)
