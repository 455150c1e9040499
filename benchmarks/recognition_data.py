"""The landmark studies, which the recognition benchmarks read from their archives."""

import tarfile
import tempfile
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def unpack_study(data, name):
    with (
        tempfile.TemporaryDirectory() as scratch,
        tarfile.open(data / "studies" / f"{name}.tar.xz") as archive,
    ):
        archive.extractall(scratch, filter="data")
        yield Path(scratch, name)
