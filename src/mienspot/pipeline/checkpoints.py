"""The finished recordings of a batch, kept in the cache so that running the batch again resumes it."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from mienspot.core.errors import MienspotError
from mienspot.core.storage import read_archive, write_archive
from mienspot.pipeline.cache import Cache, compute_cache_key, compute_fingerprint
from mienspot.pipeline.job import Job


def _read_warnings(path: Path) -> tuple[str, ...]:
    return tuple(read_archive(path, "warnings", 1)[0]["messages"])


def _write_warnings(path: Path, messages: tuple[str, ...]) -> None:
    write_archive(path, "warnings", 1, {"messages": messages}, {})


_WARNINGS = Cache("results", ".warnings.npz", _read_warnings, _write_warnings)


class Checkpoints[Value]:
    """The cached values of jobs. One is valid while its input, its job and the job's files are unchanged."""

    def __init__(self, jobs: Sequence[Job[Value]]) -> None:
        self._is_writable = True
        self._fingerprints = {}  # taken now, so that an input that changes during the run is not trusted
        for job in jobs:
            with suppress(MienspotError):
                self._fingerprints[job.name] = compute_fingerprint(job.path)

    def load(self, job: Job[Value]) -> tuple[Value, tuple[str, ...]] | None:
        """Return the value of `job` and the warnings that came with it, or None."""
        key = self._compute_key(job)
        if key is None or (value := job.cache.load(key)) is None:
            return None
        return value, _WARNINGS.load(key) or ()

    def save(self, job: Job[Value], value: Value, warnings: tuple[str, ...]) -> None:
        """Store `value` and its `warnings`. After one failure, nothing more is stored."""
        if self._is_writable and (key := self._compute_key(job)):
            self._is_writable = (not warnings or _WARNINGS.save(key, warnings)) and job.cache.save(key, value)

    def _compute_key(self, job: Job[Value]) -> str | None:
        """Return None if the input or one of the job's files is missing."""
        if job.name not in self._fingerprints:
            return None
        try:
            outputs = [compute_fingerprint(path) for path in job.get_output_paths()]
        except MienspotError:
            return None
        return compute_cache_key(job.name, self._fingerprints[job.name], job.get_cache_key(), outputs)
