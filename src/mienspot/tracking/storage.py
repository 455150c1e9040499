"""Temporary files that keep the memory of a long recording bounded."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import DTypeLike

from mienspot.core.arrays import Floats, Ints
from mienspot.core.errors import MienspotError
from mienspot.core.spool import Spool
from mienspot.tracking.identity import TrackletDescriptor, describe_tracklet
from mienspot.tracking.tracklet import Tracklet

_MAX_MEMORY_BYTES = 16_000_000


@dataclass(frozen=True, slots=True, eq=False)
class StoredTracklet:
    """A tracklet that `load` reads back, with the fields that are needed of all tracklets at once."""

    descriptor: TrackletDescriptor
    detection_scores: tuple[float, ...]
    is_confirmed: bool
    occlusion_logits: Floats
    load: Callable[[], Tracklet]


def store_tracklet(tracklet: Tracklet, spool: Spool[Tracklet]) -> StoredTracklet:
    """Add `tracklet` to `spool`."""
    key = str(len(spool))
    spool.add_item(key, tracklet)
    load = partial(spool.__getitem__, key)
    return StoredTracklet(
        describe_tracklet(tracklet),
        tracklet.detection_scores,
        tracklet.is_confirmed,
        tracklet.occlusion_logits,
        load,
    )


class RowWriter:
    """Builds an array of `shape` and `dtype` from rows in increasing order. Rows that are skipped are NaN.

    A large array is mapped from an anonymous temporary file, so it takes memory only where it is read.
    """

    def __init__(self, shape: tuple[int, ...], dtype: DTypeLike) -> None:
        self._shape, self._dtype = shape, np.dtype(dtype)
        self._is_mapped = np.prod(shape) * self._dtype.itemsize > _MAX_MEMORY_BYTES
        self._file = tempfile.SpooledTemporaryFile(_MAX_MEMORY_BYTES)  # noqa: SIM115 (closed by `finish`)
        self._row_count = 0

    def write_rows(self, rows: Ints, values: Floats) -> None:
        """Set the increasing `rows` to `values`. A row that was already written keeps its value."""
        is_new = rows >= self._row_count
        if is_new.any():
            block = np.full((rows[-1] + 1 - self._row_count, *self._shape[1:]), np.nan, self._dtype)
            block[rows[is_new] - self._row_count] = values[is_new]
            self._append_block(block)

    def finish(self) -> Floats:
        """Return the array."""
        with self._file:
            self._append_block(
                np.full((self._shape[0] - self._row_count, *self._shape[1:]), np.nan, self._dtype)
            )
            if self._is_mapped:
                return np.asarray(np.memmap(self._file, self._dtype, "c", shape=self._shape))
            self._file.seek(0)
            return np.frombuffer(bytearray(self._file.read()), self._dtype).reshape(self._shape)

    def _append_block(self, block: Floats) -> None:
        try:
            self._file.write(block.tobytes())
            self._file.flush()
        except OSError as error:
            raise MienspotError(
                f"{tempfile.gettempdir()}: cannot hold the landmarks ({error.strerror or error}). "
                "Set TMPDIR to a directory with more free space."
            ) from error
        self._row_count += len(block)
