"""Run a job for each recording. A failure does not stop the others, and finished ones are not redone."""

import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass
from pathlib import Path

from threadpoolctl import threadpool_limits

from mienspot.core.errors import MienspotError, MienspotWarning, UsageError
from mienspot.core.progress import Progress, ignore_progress
from mienspot.io.input_types import get_input_type
from mienspot.parallel.mapping import map_parallel, resolve_core_count
from mienspot.parallel.progress import share_progress
from mienspot.parallel.workers import WorkerLost, get_available_cores
from mienspot.pipeline.checkpoints import Checkpoints
from mienspot.pipeline.inputs import FOOTAGE
from mienspot.pipeline.job import Job, JobResult, Run

_KILLED = "its worker was killed each time, perhaps for lack of memory. Run again with a lower `jobs`."


@dataclass(frozen=True, slots=True)
class _Attempt[Value]:
    outcome: JobResult[Value] | MienspotError
    warnings: tuple[str, ...] = ()
    is_reused: bool = False


def run_batch[Value](
    batch: Sequence[Job[Value]],
    on_result: Callable[[str, Value], None],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    fresh: bool = False,
    progress: Progress = ignore_progress,
) -> Run:
    """Run every job, and warn of the recordings that failed or are damaged.

    A single job runs in this process on `jobs` threads, and is not cached.

    Args:
        batch: One job for each recording.
        on_result: Receives each recording's name and value, in order of completion. The runner keeps none.
        jobs: How many cores to use. By default, all.
        scheduler: The address of a Dask scheduler, which replaces the local cores.
        fresh: Whether to ignore cached values.
        progress: Receives the completed and the total amount of work.

    Raises:
        MienspotError: No input gave a result.
    """
    inputs = {job.name: job.path for job in batch}
    core_count = resolve_core_count(jobs)
    errors: dict[str, MienspotError] = {}
    damage: dict[str, str] = {}
    output_errors: dict[str, tuple[str, ...]] = {}
    job_warnings: dict[str, tuple[str, ...]] = {}
    reused = set()
    attempts = _iter_attempts(batch, core_count, scheduler, fresh, progress)
    # Without the limit, BLAS takes every core.
    with threadpool_limits(jobs) if jobs else nullcontext(), closing(attempts):
        for job, attempt in attempts:
            name = job.name
            job_warnings[name] = attempt.warnings
            if isinstance(attempt.outcome, MienspotError):
                errors[name] = attempt.outcome
                continue
            on_result(name, attempt.outcome.value)
            damage[name], output_errors[name] = attempt.outcome.damage, attempt.outcome.output_errors
            if attempt.is_reused:
                reused.add(name)
    if len(errors) == len(inputs):
        if all(isinstance(error, UsageError) for error in errors.values()):
            raise errors[next(iter(inputs))]  # one wrong parameter is reported once
        raise MienspotError("\n".join(str(errors[name]) for name in inputs))
    run = Run(
        inputs,
        {name: str(errors[name]) for name in inputs if name in errors},
        {name: damage[name] for name in inputs if damage.get(name)},
        tuple(name for name in inputs if name in reused),
        tuple(message for name in inputs for message in output_errors.get(name, ())),
    )
    messages = [
        *(message for name in inputs for message in job_warnings[name]),
        *run.failures.values(),
        *(f"{inputs[n]}: {text}. The results are for what could be read." for n, text in run.damage.items()),
    ]
    for message in dict.fromkeys(messages):
        warnings.warn(message, MienspotWarning, stacklevel=3)
    return run


def _iter_attempts[Value](
    batch: Sequence[Job[Value]], core_count: int, scheduler: str | None, fresh: bool, progress: Progress
) -> Generator[tuple[Job[Value], _Attempt[Value]]]:
    if len(batch) == 1 and scheduler is None:
        yield batch[0], _Attempt(batch[0].run(core_count, progress))
        return
    checkpoints = Checkpoints(batch)
    pending = []
    for job in batch:
        if not fresh and (checkpoint := checkpoints.load(job)):
            yield job, _Attempt(JobResult(checkpoint[0]), checkpoint[1], is_reused=True)
        else:
            pending.append(job)
    for job, attempt in _map_jobs(pending, core_count, scheduler, progress):
        outcome = attempt.outcome
        if isinstance(outcome, JobResult) and not outcome.damage and not outcome.output_errors:
            checkpoints.save(job, outcome.value, attempt.warnings)
        yield job, attempt


def _map_jobs[Value](
    batch: Sequence[Job[Value]], core_count: int, scheduler: str | None, progress: Progress
) -> Iterator[tuple[Job[Value], _Attempt[Value]]]:
    if scheduler is None and any(get_input_type(job.path) in FOOTAGE for job in batch):
        from mienspot.face.model_store import get_models_directory

        get_models_directory()  # downloads once, not in every worker
    size_by_name = {job.name: _get_size(job.path) for job in batch}
    # Largest first, so that the run does not end with one core on a long video.
    batch = sorted(batch, key=lambda job: size_by_name[job.name], reverse=True)
    sizes = [size_by_name[job.name] for job in batch]
    with share_progress(sizes, progress) as callbacks:
        tasks = zip(batch, callbacks, strict=True)
        attempts = map_parallel(_run_task, tasks, jobs=core_count, scheduler=scheduler, sizes=sizes)
        try:
            for index, attempt in attempts:
                callbacks[index](1, 1)
                yield batch[index], attempt
        except WorkerLost as lost:
            for index in lost.indices:
                yield batch[index], _Attempt(MienspotError(f"{batch[index].path}: {_KILLED}"))


def _get_size(path: Path) -> int:
    """Return the input's size in bytes, at least 1. It estimates the work without opening the video."""
    try:
        return 1 + sum(file.stat().st_size for file in (path.iterdir() if path.is_dir() else [path]))
    except OSError:
        return 1


def _run_task[Value](task: tuple[Job[Value], Progress]) -> _Attempt[Value]:
    """Run a job in a worker. Its warnings are returned, since the worker's stderr may be on another host."""
    job, progress = task
    outcome: JobResult[Value] | MienspotError
    with warnings.catch_warnings(record=True, action="always", category=MienspotWarning) as caught:
        try:
            outcome = job.run(get_available_cores(), progress)
        except MienspotError as error:
            outcome = type(error)(*error.args)  # without the traceback, whose frames hold the recording
        except Exception as error:  # a bug in one recording must not lose the others
            outcome = MienspotError(f"{job.path}: {error!r}. Run this input alone to see the traceback.")
    return _Attempt(outcome, tuple(str(warning.message) for warning in caught))
