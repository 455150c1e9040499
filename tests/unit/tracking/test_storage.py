import numpy as np
import pytest

from mienspot.tracking import storage


@pytest.mark.parametrize("max_memory_bytes", [8, 10_000])
def test_row_writer_fills_skipped_rows_and_keeps_the_first_value(monkeypatch, max_memory_bytes):
    monkeypatch.setattr(storage, "_MAX_MEMORY_BYTES", max_memory_bytes)
    writer = storage.RowWriter((7, 1), np.float32)
    for rows, values in (([1, 2], [10, 20]), ([], []), ([2, 3, 5], [99, 30, 50])):
        writer.write_rows(np.array(rows, int), np.array(values)[:, None])
    np.testing.assert_array_equal(writer.finish()[:, 0], [np.nan, 10, 20, 30, np.nan, 50, np.nan])
