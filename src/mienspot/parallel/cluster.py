"""Tasks on a Dask cluster, which counts each as one core and runs it again if its worker dies."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from typing import Any

from mienspot.core.errors import MienspotError, MienspotWarning
from mienspot.core.extras import require_extra
from mienspot.parallel.workers import WorkerLost, run_on_cores

_CONNECT_TIMEOUT_S = 10


def map_on_cluster[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item], address: str
) -> Iterator[tuple[int, Result]]:
    """Yield `(index, function(item))` as the workers of the scheduler at `address` finish."""
    require_extra("cluster")
    dask: Any = import_module("distributed")  # Any: its functions have no annotations
    try:
        client = dask.Client(address, timeout=_CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MienspotError(
            f"`scheduler`={address}: no Dask scheduler answers there. Give the address that "
            "`dask scheduler` prints, such as tcp://HOST:8786."
        ) from error
    lost = []
    with client:
        if not client.nthreads():
            message = f"`scheduler`={address}: it has no workers yet. Waiting for `dask worker {address}`."
            warnings.warn(message, MienspotWarning, stacklevel=2)
        futures = {
            client.submit(run_on_cores, 1, function, item, pure=False): index
            for index, item in enumerate(items)
        }
        for future in dask.as_completed(futures, loop=client.loop):
            index = futures.pop(future)
            try:
                result = future.result()
            except dask.KilledWorker:
                lost.append(index)
                continue
            except dask.client.FutureCancelledError as error:
                raise MienspotError(
                    f"`scheduler`={address}: the connection to the cluster was lost. Run again."
                ) from error
            yield index, result
    if lost:
        raise WorkerLost(lost)
