"""One progress figure for tasks in other processes. Each task writes its fraction to one byte of a file."""

import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from operator import mul
from pathlib import Path

from mienspot.core.progress import Progress

_MAX_BYTE = 255
_REFRESH_INTERVAL_S = 0.25


@dataclass(frozen=True, slots=True)
class _TaskProgress:
    path: Path
    index: int

    def __call__(self, done: float, total: float) -> None:
        # A full disk, or a worker on another machine, only makes the figure coarser.
        with suppress(OSError), self.path.open("r+b") as file:
            file.seek(self.index)
            file.write(bytes([round(_MAX_BYTE * min(1, done / total))]))


@contextmanager
def share_progress(sizes: Sequence[int], progress: Progress) -> Iterator[list[Progress]]:
    """Yield a picklable callback for each task. `progress` receives their sum, weighted by `sizes`."""
    with tempfile.TemporaryDirectory(prefix="mienspot-") as directory:
        path, stop_event = Path(directory, "progress"), threading.Event()
        path.touch()

        def poll_progress() -> None:
            while not stop_event.wait(_REFRESH_INTERVAL_S):
                progress(sum(map(mul, path.read_bytes(), sizes, strict=False)) / _MAX_BYTE, sum(sizes))

        poller = threading.Thread(target=poll_progress, daemon=True)
        poller.start()
        try:
            yield [_TaskProgress(path, index) for index in range(len(sizes))]
        finally:
            stop_event.set()
            poller.join()
    progress(sum(sizes), sum(sizes))
