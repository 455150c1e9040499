import csv
import os
import resource
import shutil
import signal
import subprocess
import sys
import threading
import time
import warnings
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest
from planted_clips import LATE_SMILE, SMILE, write_clip

import mienspot
from mienspot.cli.app import run_cli
from mienspot.core.errors import MienspotError, MienspotWarning
from mienspot.core.storage import read_archive, write_archive
from mienspot.pipeline.batch import run_batch
from mienspot.pipeline.cache import Cache
from mienspot.pipeline.job import JobResult
from mienspot.spotting.spotter import resolve_spotter_path

NAMES = [f"{directory}/{stem}" for directory in "abc" for stem in ("clip", "other")]


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    directory = tmp_path_factory.mktemp("videos")
    write_clip(directory / "a" / "clip.mp4", SMILE)
    write_clip(directory / "a" / "other.mp4", LATE_SMILE)
    for copy in "bc":
        shutil.copytree(directory / "a", directory / copy)
    return directory


@pytest.fixture(scope="module")
def serial(videos, tmp_path_factory):
    """The table that every other way of running must give."""
    path = tmp_path_factory.mktemp("serial") / "events.csv"
    mienspot.spot(videos, path, jobs=1)
    assert sorted({row["recording"] for row in csv.DictReader(path.read_text().splitlines())}) == NAMES
    return path.read_text()


@pytest.fixture(scope="module")
def stored(videos, tmp_path_factory):
    directory = tmp_path_factory.mktemp("stored")
    assert list(mienspot.extract(videos, directory, jobs=1).files) == NAMES
    return directory


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MIENSPOT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def wait_for_first_result(cache):
    deadline = time.monotonic() + 120
    while not list(cache.glob("results/[!.]*.json")):
        assert time.monotonic() < deadline
        time.sleep(0.005)


def start_batch_and_wait(videos, output, cache):
    command = [sys.executable, "-m", "mienspot", "spot", videos, "-o", output, "--jobs", "2"]
    variables = os.environ | {"TMPDIR": str(cache.parent)}  # a killed run cannot clean up
    process = subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        env=variables,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background shell ignores it
    )
    wait_for_first_result(cache)
    return process


@pytest.mark.slow
@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL])
def test_interrupted_run_leaves_no_output_and_resumes(videos, serial, cache, tmp_path, signal_number):
    output = tmp_path / "out" / "events.csv"
    process = start_batch_and_wait(videos, output, cache)
    os.killpg(process.pid, signal_number)
    _, stderr = process.communicate(timeout=60)
    assert process.returncode in (130, -signal.SIGKILL)
    assert "Traceback" not in stderr
    assert not list(output.parent.glob("*"))
    assert mienspot.spot(videos, output, jobs=1).run.reused
    assert output.read_text() == serial


@pytest.mark.slow
def test_job_is_retried_after_its_worker_is_killed(videos, serial, cache, tmp_path):
    process = start_batch_and_wait(videos, tmp_path / "events.csv", cache)
    workers = [
        child for child in psutil.Process(process.pid).children() if "LokyProcess" in str(child.cmdline())
    ]
    workers[0].kill()
    _, stderr = process.communicate(timeout=120)
    assert process.returncode == 0, stderr
    assert (tmp_path / "events.csv").read_text() == serial


@pytest.mark.slow
def test_cluster_gives_the_same_events_after_a_worker_is_killed(videos, serial, cache, tmp_path):
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        worker_pid = cluster.workers[0].pid
        killer = threading.Thread(
            target=lambda: (wait_for_first_result(cache), os.kill(worker_pid, signal.SIGKILL))
        )
        killer.start()
        mienspot.spot(videos, tmp_path / "events.csv", scheduler=cluster.scheduler_address)
        killer.join()
    assert not psutil.pid_exists(worker_pid)
    assert (tmp_path / "events.csv").read_text() == serial


@pytest.mark.slow
def test_compiling_run_gives_the_same_events_as_cached_runs(run, videos, serial, cache, tmp_path):
    variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "compiled")}
    for output in (tmp_path / "first.csv", tmp_path / "later.csv"):
        run("spot", videos, "-o", output, "--jobs", 1, "--fresh", env=variables)
        assert output.read_text() == serial


def test_extracted_motion_gives_the_same_events(stored, serial, tmp_path):
    mienspot.spot(stored, tmp_path / "events.csv", jobs=1)
    assert (tmp_path / "events.csv").read_text() == serial


def test_result_is_reused_only_if_input_model_and_settings_are_unchanged(stored, cache, tmp_path):
    directory = shutil.copytree(stored / "a", tmp_path / "motion")
    model = shutil.copy(resolve_spotter_path("default"), tmp_path / "model.npz")

    def get_reused(**options):
        return mienspot.spot(directory, jobs=1, **{"model": model, **options}).run.reused

    assert (get_reused(), get_reused(), get_reused(fresh=True), get_reused(end=2.0)) == (
        (),
        ("clip", "other"),
        (),
        (),
    )
    shutil.copy2(directory / "clip.npz", directory / "other.npz")
    assert get_reused() == ("clip",)
    with model.open("ab") as file:
        file.write(b"\0")
    assert get_reused() == ()


def test_batch_report_links_its_pages_and_rewrites_a_missing_one(stored, cache, tmp_path):
    mienspot.spot(stored / "a", report=tmp_path / "review.html", jobs=1)
    assert "review_pages/clip.html" in (tmp_path / "review.html").read_text(encoding="utf-8")
    (tmp_path / "review_pages" / "clip.html").unlink()
    assert mienspot.spot(stored / "a", report=tmp_path / "review.html", jobs=1).run.reused == ("other",)
    assert (tmp_path / "review_pages" / "clip.html").exists()


def test_extract_resumes_and_does_not_take_its_own_output_for_input(videos, cache, tmp_path):
    directory = shutil.copytree(videos / "a", tmp_path / "videos")
    first = mienspot.extract(directory, directory / "motion", jobs=1)
    second = mienspot.extract(directory, directory / "motion", jobs=1)
    assert (second.files, second.run.reused) == (first.files, ("clip", "other"))


def test_one_bad_file_is_named_and_the_rest_finish(run, stored, serial, tmp_path):
    (tmp_path / "broken.mp4").write_text("not a video")
    result = run("spot", stored, tmp_path / "broken.mp4", "-o", tmp_path / "events.csv", "--jobs", 1)
    assert (result.returncode, (tmp_path / "events.csv").read_text()) == (1, serial)
    assert result.stderr.splitlines()[-1] == "Error: 1 of 7 failed: broken."


def test_full_disk_keeps_the_old_output_and_the_cached_results(run, stored, cache, tmp_path):
    output = tmp_path / "out" / "events.json"
    mienspot.spot(stored, output, jobs=1)
    before = output.read_bytes()

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) // 2,) * 2)

    result = run("spot", stored, "-o", output, "--jobs", 1, "--fresh", preexec_fn=limit_file_size)
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1].startswith(f"Error: {output}: cannot be written")
    assert [path.read_bytes() for path in output.parent.iterdir()] == [before]
    assert len(mienspot.spot(stored, jobs=1).run.reused) == len(NAMES)


def test_unwritable_cache_is_a_warning(stored, cache):
    cache.touch()
    with pytest.warns(MienspotWarning, match="cannot be resumed"):
        assert len(mienspot.spot(stored, jobs=1).codings) == len(NAMES)


def make_jobs(directory, *names):
    """Everything is local, and so pickled by value: workers cannot import this module."""

    def read_number(path):
        return read_archive(path, "number", 1)[0]["value"]

    def write_number(path, value):
        write_archive(path, "number", 1, {"value": value}, {})

    @dataclass
    class NameLengthJob:
        name: str
        path: Path

        def get_cache_key(self):
            return ""

        def get_output_paths(self):
            return ()

        @property
        def cache(self):
            return Cache("results", ".npz", read_number, write_number)

        def run(self, threads, progress):
            if self.name == "fatal":
                os.kill(os.getpid(), signal.SIGKILL)
            if self.name == "limited":
                warnings.warn("a limit", MienspotWarning, stacklevel=1)
            return JobResult(len(self.name) // (self.name != "faulty"))

    for name in names:
        (directory / f"{name}.npy").touch()
    return [NameLengthJob(name, directory / f"{name}.npy") for name in names]


def test_crash_fails_only_its_own_recording(cache, tmp_path):
    values = {}
    with pytest.warns(MienspotWarning, match="killed each time|ZeroDivisionError"):
        run = run_batch(make_jobs(tmp_path, "fatal", "faulty", "fine"), values.__setitem__, jobs=2)
    assert "killed each time" in run.failures["fatal"]
    assert "ZeroDivisionError" in run.failures["faulty"]
    assert (values, run.completed) == ({"fine": 4}, ("fine",))


def test_job_warning_reaches_the_caller_also_when_the_result_is_reused(cache, tmp_path):
    batch = make_jobs(tmp_path, "limited", "fine")
    for expected_reused in ((), ("limited", "fine")):
        values = {}
        with pytest.warns(MienspotWarning, match="a limit"):
            run = run_batch(batch, values.__setitem__, jobs=1)
        assert (values, run.reused) == ({"limited": 7, "fine": 4}, expected_reused)


def test_failed_page_keeps_the_tables_and_is_retried(stored, serial, cache, tmp_path, monkeypatch, capsys):
    from mienspot.review import page

    def write_review(path, recording, *arguments, write_original=page.write_review, **options):
        if recording.name == "b/clip":
            raise MienspotError(f"{path}: no space")
        write_original(path, recording, *arguments, **options)

    events, report = tmp_path / "events.csv", tmp_path / "review.html"
    with monkeypatch.context() as patch:
        patch.setattr(page, "write_review", write_review)
        arguments = ["spot", stored, "-o", events, "--report", report, "--no-faces", "--jobs", 1]
        assert run_cli(list(map(str, arguments))) == 1
    stderr = capsys.readouterr().err
    assert "clip.html: no space" in stderr
    assert stderr.splitlines()[-1].startswith("Error: 1 output could not be written")
    assert events.read_text() == serial
    run = mienspot.spot(stored, events, report=report, faces=False, jobs=1).run
    assert (set(NAMES) - set(run.reused), run.output_errors) == ({"b/clip"}, ())


def test_signals_of_a_resumed_batch_equal_those_of_measure(stored, cache, tmp_path):
    mienspot.measure_signals(stored / "a", tmp_path / "measured.csv", jobs=1)
    for expected_reused in ((), ("clip", "other")):
        run = mienspot.spot(stored / "a", signals=tmp_path / "signals.csv", jobs=1).run
        assert run.reused == expected_reused
        assert (tmp_path / "signals.csv").read_text() == (tmp_path / "measured.csv").read_text()


def test_batch_writes_a_figure_and_a_video_for_each_recording_and_runs_twice(videos, cache, tmp_path):
    directory = shutil.copytree(videos / "a", tmp_path / "videos")
    outputs = {"plot": directory / "figures.png", "video": directory / "annotated.mp4"}
    mienspot.spot(directory, **outputs, end=1.0, jobs=1)
    assert sorted(path.relative_to(directory).as_posix() for path in directory.glob("*/*")) == [
        "annotated.mp4/clip.mp4",
        "annotated.mp4/other.mp4",
        "figures.png/clip.png",
        "figures.png/other.png",
    ]
    run = mienspot.spot(directory, **outputs, end=1.0, jobs=1).run
    assert tuple(run.inputs) == run.reused == ("clip", "other")


def test_name_that_is_not_utf8_gets_its_rows_and_its_page(stored, cache, tmp_path):
    directory = shutil.copytree(stored / "a", tmp_path / "motion")
    (directory / "other.npz").rename(directory / os.fsdecode(b"caf\xe9.npz"))
    outputs = {"output": tmp_path / "events.csv", "signals": tmp_path / "signals.csv"}
    run = mienspot.spot(directory, **outputs, report=tmp_path / "review.html", faces=False, jobs=1).run
    assert (run.failures, run.output_errors) == ({}, ())
    for table in outputs.values():
        assert len({row["recording"] for row in csv.DictReader(table.read_text().splitlines())}) == 2
    assert "review_pages/caf%E9.html" in (tmp_path / "review.html").read_text(encoding="utf-8")


def test_batch_fails_if_every_input_fails(tmp_path):
    with pytest.raises(MienspotError, match=r"(?s)a\.mp4.*b\.mp4"):
        mienspot.spot([tmp_path / "a.mp4", tmp_path / "b.mp4"], tmp_path / "events.csv", jobs=1)
    assert not list(tmp_path.iterdir())
