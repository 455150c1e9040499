"""How long-running functions report their progress."""

from collections.abc import Callable

Progress = Callable[[float, float], None]  # receives the completed and the total amount, in any one unit


def ignore_progress(done: float, total: float) -> None:
    """Discard a progress report."""


def scale_progress(progress: Progress, start: float, end: float) -> Progress:
    """Return a callback for one stage, which `progress` sees as the fractions `start` to `end`."""
    if (start, end) == (0, 1):
        return progress
    return lambda done, total: progress(start + (end - start) * min(1, done / total if total else 0), 1)
