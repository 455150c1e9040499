"""What the batch runner needs of a job, and what it reports about a run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from mienspot.core.progress import Progress
from mienspot.pipeline.cache import Cache


@dataclass(frozen=True, slots=True)
class JobResult[Value]:
    """What a job made of one recording. It is cached unless `damage` or `output_errors` is set.

    Attributes:
        value: The result, which is sent between processes.
        damage: Where and why decoding stopped early, as in `Recording.damage`.
        output_errors: A message for each of the job's own files that could not be written.
    """

    value: Value
    damage: str = ""
    output_errors: tuple[str, ...] = ()


class Job[Value](Protocol):
    """The work on one recording. It is sent to other processes, so it holds settings and little data."""

    @property
    def name(self) -> str:
        """The recording's name, which is unique in the batch."""

    @property
    def path(self) -> Path:
        """The input. Every path in a job must be absolute if it is to run on a cluster."""

    @property
    def cache(self) -> Cache[Value]:
        """Where finished values are kept."""

    def get_cache_key(self) -> str:
        """Return everything that decides the value, except the input and mienspot itself."""

    def get_output_paths(self) -> Sequence[Path]:
        """Return the files that the job itself writes. If one changes, the job runs again."""

    def run(self, threads: int, progress: Progress) -> JobResult[Value]:
        """Process the recording on `threads` threads."""


@dataclass(frozen=True, slots=True)
class Run:
    """How a run over one or more recordings went. Mappings are keyed by recording name.

    Attributes:
        inputs: The path of every recording, in input order.
        failures: The error message of every recording that has no results.
        damage: Where decoding stopped, for recordings that have results for their first part only.
        reused: The recordings that an earlier run had finished.
        output_errors: A message for each page, figure or video that could not be written.
    """

    inputs: Mapping[str, Path]
    failures: Mapping[str, str] = field(default_factory=dict)
    damage: Mapping[str, str] = field(default_factory=dict)
    reused: tuple[str, ...] = ()
    output_errors: tuple[str, ...] = ()

    @property
    def completed(self) -> tuple[str, ...]:
        """The recordings that have results, in input order."""
        return tuple(name for name in self.inputs if name not in self.failures)
