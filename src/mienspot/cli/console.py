"""What commands show: results on standard output, progress and notes on standard error."""

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from mienspot.core.progress import Progress

_LOG_INTERVAL_S = 60


def print_note(message: str) -> None:
    """Print `message` on standard error."""
    print(message, file=sys.stderr)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print plain aligned columns, so that nothing is truncated and users' text is never read as markup."""
    lines = [list(header), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())


@contextmanager
def show_progress(description: str) -> Iterator[Progress]:
    """Yield a callback that draws a bar on a terminal, and prints a line a minute in a log."""
    if not sys.stderr.isatty():
        yield _make_progress_logger(description)
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(console=Console(stderr=True, soft_wrap=True), transient=True) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _make_progress_logger(description: str) -> Progress:
    next_log_time = time.monotonic() + _LOG_INTERVAL_S

    def log_progress(done: float, total: float) -> None:
        nonlocal next_log_time
        if total and time.monotonic() > next_log_time:
            next_log_time = time.monotonic() + _LOG_INTERVAL_S
            print_note(f"{description}: {done / total:.0%}")

    return log_progress
