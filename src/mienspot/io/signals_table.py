"""Write and read the signals table, in which a row is one analysed frame of one face."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched, chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.errors import MienspotError
from mienspot.core.signals import PUBLIC_CHANNELS, FaceSignals, FrameSignals
from mienspot.io.label_rows import parse_recording_name
from mienspot.io.rows import Header, Row
from mienspot.io.signals_layout import LANDMARK_COLUMNS, SignalsLayout
from mienspot.io.table import format_table_line, iter_rows, open_table, write_lines

if TYPE_CHECKING:
    import pandas as pd

_BLOCK_ROW_COUNT = 1024
_KEY_COLUMNS = ("face", "frame", "time_s")


def write_signals(path: Path, faces: Iterable[FaceSignals], layout: SignalsLayout) -> None:
    """Write the rows of `faces` to `path` atomically. `faces` is consumed one element at a time."""
    blocks = chain.from_iterable(format_signal_rows(path, face, layout) for face in faces)
    write_lines(path, chain([format_table_line(path, layout.column_names)], blocks))


def format_signal_rows(path: Path, face: FaceSignals, layout: SignalsLayout) -> Iterator[str]:
    """Yield the rows of `face` as blocks of whole lines. The suffix of `path` selects the delimiter."""
    columns = list(layout.compute_columns(face).values())
    scales = np.array([10.0**column.decimals for column in columns])
    # A boolean is formatted as `b0` or `b1` and then replaced, so that one `%` formats a whole block.
    formats = ("b%d" if column.values.dtype == bool else f"%.{column.decimals}f" for column in columns)
    line_format = format_table_line(path, layout.add_recording_cell(tuple(formats), "@")).replace("'@", "@")
    recording_cell = format_table_line(path, [face.recording]).removesuffix("\n")
    for start in range(0, len(face.frame_indices), _BLOCK_ROW_COUNT):
        block = np.column_stack([column.values[start : start + _BLOCK_ROW_COUNT] for column in columns])
        rounded = np.rint(block * scales) / scales + 0.0  # adding 0.0 removes the sign of -0.0
        text = line_format * len(block) % tuple(rounded.ravel().tolist())
        yield (
            text.replace("nan", "").replace("b0", "false").replace("b1", "true").replace("@", recording_cell)
        )


def build_signals_dataframe(faces: Iterable[FaceSignals], layout: SignalsLayout) -> "pd.DataFrame":  # noqa: UP037
    """Return the table that `write_signals` writes, unrounded and with NaN for unknown cells."""
    import pandas as pd

    names = list(layout.column_names)
    tables = [
        pd.DataFrame(
            {"recording": face.recording}
            | {name: column.values for name, column in layout.compute_columns(face).items()},
            columns=names,
        )
        for face in faces
    ]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=names)


def read_signals(path: Path) -> list[FaceSignals]:
    """Read a signals table in the native layout.

    Returns:
        One element for each face of each recording, in the order of their first rows, with its frames in
        time order. A channel whose cells are all empty is absent.
    """
    with open_table(path, ("time_s",)) as (header, lines):
        if missing := [name for name in ("recording", *_KEY_COLUMNS) if name not in header.columns]:
            raise MienspotError(f"{path}: no column {missing[0]}. Give a signals table in the native layout.")
        channels = [channel.name for channel in PUBLIC_CHANNELS if channel.name in header.columns]
        has_landmarks = all(name in header.columns for name in LANDMARK_COLUMNS)
        names = (*_KEY_COLUMNS, *channels, *(LANDMARK_COLUMNS if has_landmarks else ()))
        header.refuse_repeats(("recording", *names))
        blocks: dict[tuple[str, int], list[Floats]] = defaultdict(list)
        for rows in batched(iter_rows(header, lines), _BLOCK_ROW_COUNT, strict=False):
            values = _parse_block(header, rows, names)
            face_rows: dict[tuple[str, int], list[int]] = defaultdict(list)
            for index, (row, face) in enumerate(zip(rows, values[:, 0].tolist(), strict=True)):
                face_rows[parse_recording_name(row), int(face)].append(index)
            for key, indices in face_rows.items():
                blocks[key].append(values[indices])
    return [
        _build_face_signals(path, *key, np.concatenate(blocks.pop(key)), channels) for key in list(blocks)
    ]


def _parse_block(header: Header, rows: Sequence[Row], names: Sequence[str]) -> Floats:
    """Return the cells `names` of `rows`. Only a block with an unusual cell is parsed one cell at a time."""
    indices = [header.columns[name] for name in names]
    try:
        values = np.array([[float(row.cells[index] or "nan") for index in indices] for row in rows])
        is_plain = header.decimal_mark == "." and not np.isinf(values).any()
    except ValueError, IndexError:
        is_plain = False
    if not is_plain:
        values = np.array([[row.parse_number(name) for name in names] for row in rows], float)
    face, frame, time_s = values[:, :3].T
    for name, is_valid, remedy in (
        ("face", (face >= 1) & (face % 1 == 0), "Number the faces from 1."),
        ("frame", (frame >= 0) & (frame % 1 == 0), "Number the frames from 0."),
        ("time_s", time_s >= 0, "Give seconds from the first frame."),
    ):
        if not is_valid.all():
            row = rows[int(is_valid.argmin())]
            raise row.make_error(f"{name} is {row.get_text(name)!r}. {remedy}")
    return values


def _build_face_signals(
    path: Path, recording: str, face: int, values: Floats, channels: Sequence[str]
) -> FaceSignals:
    values = values[np.argsort(values[:, 2], kind="stable")]
    times = values[:, 2].copy()
    if (repeats := np.flatnonzero(np.diff(times) == 0)).size:
        raise MienspotError(
            f"{path}: face {face} of {recording!r} has two rows with time_s {times[repeats[0]]:g}. Keep one."
        )
    measurements = values[:, len(_KEY_COLUMNS) :].T.astype(np.float32, order="C")
    columns = zip(channels, measurements, strict=False)
    signals = FrameSignals(times, {name: column for name, column in columns if np.isfinite(column).any()})
    coordinates = measurements[len(channels) :]
    landmarks = coordinates.reshape(2, 68, -1).T if len(coordinates) else None
    return FaceSignals(recording, face, values[:, 1].astype(np.int64), signals, landmarks)
