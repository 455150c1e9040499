"""Tasks in local processes. Each has its own pool, so a crash identifies its item and affects no other."""

import math
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing import resource_tracker
from typing import Any

from joblib.externals.loky import ProcessPoolExecutor

from mienspot.parallel.workers import WorkerLost, run_on_cores

_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)


@dataclass(frozen=True, slots=True)
class _Task:
    index: int
    pool: Any
    cores: int


def map_in_processes[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item], sizes: Sequence[int], cores: int
) -> Iterator[tuple[int, Result]]:
    """Yield `(index, result)`. An item's fraction of the free `cores` is its fraction of the waiting work."""
    limits = dict.fromkeys(_THREAD_VARIABLES, str(max(1, cores // len(items))))
    waiting, waiting_size = deque(range(len(items))), sum(sizes)
    running: dict[Future[Result], _Task] = {}
    idle: list[Any] = []
    retried, lost = set(), []
    try:
        while waiting or running:
            while waiting and (free_cores := cores - sum(task.cores for task in running.values())):
                index = waiting[0]
                task_cores = math.ceil(free_cores * sizes[index] / waiting_size)
                pool = (
                    idle.pop() if idle else ProcessPoolExecutor(1, env=limits, initializer=_initialize_worker)
                )
                try:
                    with _block_interrupts():
                        future = pool.submit(run_on_cores, task_cores, function, items[index])
                        running[future] = _Task(index, pool, task_cores)
                except BrokenExecutor:  # killed between items
                    continue
                waiting_size -= sizes[waiting.popleft()]
            future = wait(running, return_when=FIRST_COMPLETED).done.pop()
            task = running.pop(future)
            index, pool = task.index, task.pool
            if not isinstance(future.exception(), BrokenExecutor):
                idle.append(pool)
                yield index, future.result()
            elif index in retried:
                lost.append(index)
            else:
                retried.add(index)
                waiting.append(index)
                waiting_size += sizes[index]
    finally:
        for pool in (*idle, *(task.pool for task in running.values())):
            pool.shutdown(kill_workers=True)
    if lost:
        raise WorkerLost(lost)


@contextmanager
def _block_interrupts() -> Iterator[None]:
    """Block SIGINT. A worker started meanwhile inherits the mask, so Ctrl-C cannot interrupt its imports."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # starting it would unblock SIGINT
    previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous_mask)


def _initialize_worker() -> None:
    """Ignore SIGINT, which the parent handles, and exit if the parent is killed."""

    def exit_with_parent(parent_pid: int) -> None:
        while os.getppid() == parent_pid:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, args=(os.getppid(),), daemon=True).start()
