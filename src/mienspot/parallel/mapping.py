"""One `map`, over this machine's cores or a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from mienspot.core.errors import UsageError
from mienspot.parallel.cluster import map_on_cluster
from mienspot.parallel.workers import get_available_cores, run_on_cores


def resolve_core_count(jobs: int | None) -> int:
    """Return `jobs`, or the number of available cores if it is None."""
    if jobs is not None and jobs < 1:
        raise UsageError(f"`jobs`={jobs}: give 1 or more, or leave it out to use every core.")
    return jobs or get_available_cores()


def map_parallel[Item, Result](
    function: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    sizes: Sequence[int] | None = None,
) -> Iterator[tuple[int, Result]]:
    """Yield `(index, function(item))` as each finishes, using `jobs` cores, or all of them.

    `sizes` (above 0) is each item's amount of work: `get_available_cores` returns more in a large one.
    `scheduler` is the address of a Dask scheduler. An item whose worker is killed is run again. An exception
    from `function`, or leaving the loop early, cancels the other items.
    """
    items, cores = list(items), resolve_core_count(jobs)
    if scheduler is not None and items:
        return map_on_cluster(function, items, scheduler)
    if min(cores, len(items)) < 2:
        return enumerate(run_on_cores(cores, function, item) for item in items)
    from mienspot.parallel.processes import map_in_processes

    return map_in_processes(function, items, sizes or [1] * len(items), cores)
