"""The cores available to a task, and the error for a task whose workers crash."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar

from mienspot.core.errors import MienspotError

_task_cores: ContextVar[int | None] = ContextVar("task_cores", default=None)


class WorkerLost(MienspotError):
    """The items `indices` crashed every process that ran them. Raised after all other items are done."""

    def __init__(self, indices: Sequence[int]) -> None:
        super().__init__(
            f"Worker processes crashed on {len(indices)} of the tasks, perhaps for lack of memory. "
            "Run again with a lower `jobs`."
        )
        self.indices = tuple(sorted(indices))


def get_available_cores() -> int:
    """Return how many cores the caller may use: inside a task, those assigned to that task."""
    if cores := _task_cores.get():
        return cores
    from joblib import cpu_count

    return int(cpu_count())


def run_on_cores[Item, Result](cores: int, function: Callable[[Item], Result], item: Item) -> Result:
    """Return `function(item)`, during which `get_available_cores` returns `cores`."""
    with _task_cores.set(cores):
        return function(item)
