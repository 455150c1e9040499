"""Temporary storage for the results of a batch, so that memory does not grow with the batch."""

import os
import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from mienspot.core.errors import MienspotError

_MAX_MEMORY_BYTES = 32 << 20


class Spool[Value](Mapping[str, Value]):
    """A mapping whose values move to an anonymous temporary file once they exceed 32 MB in all.

    Only this object reads or writes that file, so it never unpickles foreign data.
    """

    def __init__(self, items: Iterable[tuple[str, Value]] = ()) -> None:
        self._file = tempfile.SpooledTemporaryFile(_MAX_MEMORY_BYTES)  # noqa: SIM115 (closed by the finalizer)
        weakref.finalize(self, self._file.close)
        self._offsets: dict[str, int] = {}
        for key, value in items:
            self.add_item(key, value)

    def add_item(self, key: str, value: Value) -> None:
        """Store a copy of `value` under `key`."""
        self._offsets[key] = self._file.seek(0, os.SEEK_END)
        try:
            pickle.dump(value, self._file)
        except OSError as error:
            raise MienspotError(
                f"{tempfile.gettempdir()}: cannot hold the batch's results ({error.strerror or error}). "
                "Set TMPDIR to a directory with more free space."
            ) from error

    def __getitem__(self, key: str) -> Value:
        self._file.seek(self._offsets[key])
        value: Value = pickle.load(self._file)
        return value

    def __iter__(self) -> Iterator[str]:
        return iter(self._offsets)

    def __len__(self) -> int:
        return len(self._offsets)

    def __reduce__(self) -> tuple[Any, ...]:
        return Spool, (list(self.items()),)
