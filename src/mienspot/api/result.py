"""What `spot` returns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, overload

from mienspot.api.spot_job import SpotJob
from mienspot.core.arguments import Location, convert_to_path
from mienspot.core.combinations import Definitions
from mienspot.core.errors import UsageError
from mienspot.core.events import Coding, Expression
from mienspot.core.messages import format_count, format_names
from mienspot.core.outputs import check_outputs
from mienspot.core.recording import Recording
from mienspot.io.actions_table import build_action_rows
from mienspot.io.events import check_output, list_output_files, write_codings
from mienspot.io.labels import build_event_rows
from mienspot.io.signals_table import build_signals_dataframe
from mienspot.io.summary import build_summary_rows
from mienspot.io.table import Cell
from mienspot.io.transcript_options import People, parse_transcript_options
from mienspot.parallel.workers import get_available_cores
from mienspot.pipeline.job import Run
from mienspot.pipeline.signals import build_face_signals, build_layout

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

_FLOAT_COLUMNS = ("onset_s", "apex_s", "offset_s", "score", "peak", "onset_velocity")


@dataclass(frozen=True, eq=False, repr=False)
class Result(Sequence[Expression]):
    """The sequence of events that `spot` found, by recording, face and time.

    Attributes:
        codings: For each face of each recording, its events, its actions, and what was observed.
        run: The recordings that failed, were damaged or were reused.
    """

    codings: tuple[Coding, ...]
    run: Run
    _jobs: Mapping[str, SpotJob]
    _recording: Recording | None = None  # the measurements of a single input

    @cached_property
    def events(self) -> tuple[Expression, ...]:
        """The events of all recordings and faces."""
        return tuple(event for coding in self.codings for event in coding.events)

    def __len__(self) -> int:
        return len(self.events)

    def __iter__(self) -> Iterator[Expression]:
        return iter(self.events)

    @overload
    def __getitem__(self, index: int) -> Expression: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Expression]: ...
    def __getitem__(self, index: int | slice) -> Expression | Sequence[Expression]:
        return self.events[index]

    def __repr__(self) -> str:
        return f"<Result: {format_count(len(self), 'event')} in {format_names(self.run.completed)}>"

    def _repr_html_(self) -> str:
        from mienspot.review.notebook import render_result_html

        return render_result_html(self.codings)

    def to_dataframe(self) -> "DataFrame":
        """Return the event table: one row for each event, with the columns of the CSV."""
        return _build_dataframe(*build_event_rows(self.codings))

    def actions_to_dataframe(self) -> "DataFrame":
        """Return the actions table: one row for each AU activation, blink, nod and so on."""
        return _build_dataframe(*build_action_rows(self.codings))

    def signals_to_dataframe(self, recording: str | None = None) -> "DataFrame":
        """Return the signals table: one row for each analysed frame of each face, with NaN where unknown.

        A batch keeps no measurements, so its recordings are measured again.

        Args:
            recording: The name of one recording. By default, all.
        """
        jobs = [self._get_job(name) for name in (self.run.completed if recording is None else [recording])]
        faces = (
            face
            for job in jobs
            for face in build_face_signals(job.path, self._load_recording(job), job.settings, landmarks=False)
        )
        return build_signals_dataframe(faces, build_layout(has_action_units=jobs[0].has_action_units))

    def summary(self) -> "DataFrame":
        """Return one row for each recording and face: the time observed, and counts, rates and durations."""
        return _build_dataframe(*build_summary_rows(self.codings))

    def save(
        self,
        path: Location,
        *,
        fps: float | None = None,
        people: People | None = None,
        behaviors: Definitions | None = None,
        overwrite: bool = False,
    ) -> None:
        """Write the events.

        Args:
            path: The file, whose extension names the format.
            fps: The frame rate of a MEGC table. By default, each recording's own.
            people: For ELAN, BORIS, TextGrid and WebVTT: the names on each face's tiers, as in `convert`.
            behaviors: For those formats: the actions that get a tier for each person.
            overwrite: Whether to replace a file that was edited, or that mienspot did not write.
        """
        path, transcript = convert_to_path(path), parse_transcript_options(people, behaviors)
        check_output(path, transcript=transcript)
        check_outputs(list_output_files(path, self.codings), self.run.inputs.values(), overwrite=overwrite)
        fps = fps or self._jobs[self.run.completed[0]].settings.fps
        write_codings(path, self.codings, fps=fps, transcript=transcript)

    def plot(self, recording: str | None = None) -> "Figure":
        """Return a figure of one recording's signals and events.

        Args:
            recording: Its name, which a batch needs. A batch's recording is measured again.
        """
        from mienspot.plotting.timeline import plot_timeline

        job = self._get_job(recording)
        codings = [coding for coding in self.codings if coding.recording == job.name]
        return plot_timeline(self._load_recording(job), codings, job.settings.neutral)

    def _get_job(self, name: str | None) -> SpotJob:
        if name is None and len(self.run.completed) == 1:
            name = self.run.completed[0]
        if name is None or name not in self.run.completed:
            raise UsageError(f"`recording`={name!r}: give one of {format_names(self.run.completed)}.")
        return self._jobs[name]

    def _load_recording(self, job: SpotJob) -> Recording:
        return self._recording or job.load_recording(get_available_cores())


def _build_dataframe(names: Sequence[str], rows: Sequence[Sequence[Cell]]) -> "DataFrame":
    from pandas import DataFrame

    return DataFrame(rows, columns=list(names)).astype(
        {name: float for name in _FLOAT_COLUMNS if name in names}
    )
