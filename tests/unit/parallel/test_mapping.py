import os
import signal
import subprocess
import sys
import time
from functools import partial

import psutil
import pytest

from mienspot.core.errors import MienspotError, UsageError
from mienspot.parallel.mapping import map_parallel
from mienspot.parallel.progress import share_progress
from mienspot.parallel.workers import WorkerLost, get_available_cores


def make_crashing_task(fatal_item, marker=None):
    """Return a task that squares its item, and is killed on `fatal_item`: only once if `marker` is given."""

    def square_item(item):
        if item == fatal_item and not (marker and marker.exists()):
            if marker:
                marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return item * item

    return square_item


def test_one_job_or_one_item_stays_in_this_process():
    for items, jobs in (([1, 2], 1), ([1], 4)):
        assert {pid for _, pid in map_parallel(lambda _: os.getpid(), items, jobs=jobs)} == {os.getpid()}
    assert list(map_parallel(lambda _: get_available_cores(), [1], jobs=1)) == [(0, 1)]
    assert list(map_parallel(abs, [])) == []
    with pytest.raises(UsageError, match="`jobs`=0"):
        map_parallel(abs, [1], jobs=0)


def test_workers_share_the_cores():
    def describe_worker(_):
        return os.getpid(), get_available_cores(), os.environ["OPENBLAS_NUM_THREADS"]

    results = [result for _, result in map_parallel(describe_worker, range(6), jobs=2)]
    assert {result[1:] for result in results} == {(1, "1")}
    assert len({result[0] for result in results} - {os.getpid()}) == 2


@pytest.mark.parametrize(
    ("sizes", "cores", "expected"), [([100, 1, 1], 2, [2, 1, 1]), ([5, 5, 5], 8, [3, 3, 2])]
)
def test_large_item_gets_more_of_the_cores(sizes, cores, expected):
    results = sorted(map_parallel(lambda _: get_available_cores(), sizes, jobs=cores, sizes=sizes))
    assert [count for _, count in results] == expected


def test_progress_is_reported_from_a_worker():
    fractions = []
    with share_progress([3, 1], lambda done, total: fractions.append(round(done / total, 2))) as callbacks:
        list(map_parallel(lambda callback: callback(1, 3), callbacks[:1] * 2, jobs=2))
        while 0.25 not in fractions:
            assert len(fractions) < 400
            time.sleep(0.01)
    assert fractions[-1] == 1


def test_item_is_retried_after_its_worker_is_killed(tmp_path):
    results = sorted(map_parallel(make_crashing_task(2, tmp_path / "died"), range(6), jobs=2))
    assert (tmp_path / "died").exists()
    assert results == [(item, item * item) for item in range(6)]


def test_item_that_always_kills_is_named_after_the_rest_finish():
    results = {}
    with pytest.raises(WorkerLost) as caught:
        results.update(map_parallel(make_crashing_task(1), range(4), jobs=2))
    assert caught.value.indices == (1,)
    assert results == {0: 0, 2: 4, 3: 9}


def test_error_reaches_the_caller_and_stops_the_rest():
    def fail_or_sleep(item):
        if item:
            raise MienspotError("clip.mp4: no face")
        time.sleep(600)

    with pytest.raises(MienspotError, match="no face"):
        list(map_parallel(fail_or_sleep, range(2), jobs=2))


def test_workers_end_when_their_parent_is_killed():
    script = (
        "import os, time; from mienspot.parallel.mapping import map_parallel\n"
        "def task(_): os.write(1, b'%d\\n' % os.getpid()); time.sleep(600)\n"
        "list(map_parallel(task, range(2), jobs=2))"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as parent:
        workers = [psutil.Process(int(parent.stdout.readline())) for _ in range(2)]
        parent.kill()
    _, alive = psutil.wait_procs(workers, timeout=10)
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in alive)


@pytest.mark.slow
def test_cluster_finishes_with_a_worker_killed_part_way(tmp_path):
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, local_directory=tmp_path
    ) as cluster:
        map_on_cluster = partial(map_parallel, scheduler=cluster.scheduler_address)
        results = sorted(map_on_cluster(make_crashing_task(5, tmp_path / "died"), range(12)))
        with pytest.raises(ZeroDivisionError):
            list(map_on_cluster(lambda item: 1 / item, [0]))
    assert (tmp_path / "died").exists()
    assert results == [(item, item * item) for item in range(12)]


def test_malformed_address_gets_one_line():
    with pytest.raises(MienspotError, match="no Dask scheduler answers"):
        list(map_parallel(abs, [1], scheduler="nonsense://"))
