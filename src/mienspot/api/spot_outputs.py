"""The files that `spot` writes: their checks before the run, and the tables that are written after it."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from mienspot.api.spot_job import collect_error
from mienspot.core.errors import UsageError
from mienspot.core.events import Coding
from mienspot.core.outputs import check_output_directory, check_outputs, check_table_suffix
from mienspot.core.signals import FaceSignals
from mienspot.core.storage import is_unedited_output
from mienspot.io.actions_table import write_actions
from mienspot.io.events import check_output, get_output_paths, write_codings
from mienspot.io.signals_layout import SignalsLayout
from mienspot.io.signals_table import write_signals
from mienspot.io.summary import write_summary
from mienspot.io.transcript_options import TranscriptOptions
from mienspot.pipeline.job import Run


@dataclass(frozen=True, slots=True)
class SpotOutputs:
    """The output parameters of `spot`. A file that is None is not written."""

    events: Path | None
    summary: Path | None
    actions: Path | None
    signals: Path | None
    report: Path | None
    plot: Path | None
    video: Path | None
    fps: float | None
    transcript: TranscriptOptions
    shows_faces: bool
    overwrite: bool

    def check_formats(self) -> None:
        """Raise `UsageError` if the extension of a file names no format for its content."""
        if self.events:
            check_output(self.events, transcript=self.transcript)
        elif self.transcript != TranscriptOptions():
            raise UsageError("`people` and `behaviors` name a transcript's tiers. Give an `output` too.")
        for table in filter(None, (self.summary, self.actions, self.signals)):
            check_table_suffix(table)
        if self.report and self.report.suffix.lower() not in (".html", ".htm"):
            raise UsageError(f"{self.report}: a report is a web page. Name it .html.")
        if self.plot or self.video:
            from mienspot.plotting.output_formats import check_figure_path, check_video_path

            if self.plot:
                check_figure_path(self.plot)
            if self.video:
                check_video_path(self.video)

    def find_earlier_media(self) -> list[Path]:
        """Return the figures and videos of an earlier run, which a directory search must not find."""
        paths = filter(None, (self.plot, self.video))
        return [path for path in paths if path.is_dir() or (path.is_file() and is_unedited_output(path))]

    def get_page_path(self, name: str, is_batch: bool) -> Path | None:
        """Return the review page of the recording `name`. In a batch, `report` itself is the index."""
        if self.report is None or not is_batch:
            return self.report
        from mienspot.review.index import get_page_path

        return get_page_path(self.report, name)

    def check_files(self, names: Collection[str], inputs: Iterable[Path | None]) -> None:
        """Raise unless every file for the recordings `names` may be written. `inputs` are never replaced."""
        is_batch = len(names) > 1
        files = [*self._list_event_files(names), self.summary, self.actions, self.signals]
        files += [self.report] if is_batch else []
        for directory in filter(None, (self.plot, self.video)) if is_batch else ():
            check_output_directory(directory)
        for name in names:
            files.append(self.get_page_path(name, is_batch))
            files += [get_recording_path(path, name, is_batch) for path in (self.plot, self.video)]
        check_outputs(files, inputs, overwrite=self.overwrite)

    def write_files(
        self,
        run: Run,
        codings: Sequence[Coding],
        signals: Iterable[FaceSignals] | None,
        layout: SignalsLayout,
    ) -> list[str]:
        """Write the files that cover all recordings, and return a message for each that failed."""
        writers: list[tuple[Path | None, Callable[[Path], None]]] = [
            (self.events, partial(self._write_events, names=run.inputs, codings=codings)),
            (self.summary, partial(write_summary, codings=codings)),
            (self.actions, partial(write_actions, codings=codings)),
        ]
        if signals is not None:
            writers.append((self.signals, partial(write_signals, faces=signals, layout=layout)))
        if len(run.inputs) > 1:
            writers.append((self.report, partial(self._write_index, run=run, codings=codings)))
        errors: list[str] = []
        for path, write_file in writers:
            if path:
                with collect_error(errors, path):
                    # A person may have saved their work under this name while the recordings were measured.
                    files = self._list_event_files(run.inputs) if path is self.events else [path]
                    check_outputs(files, overwrite=self.overwrite)
                    write_file(path)
        return errors

    def _list_event_files(self, names: Collection[str]) -> list[Path]:
        return list(dict.fromkeys(get_output_paths(self.events, names).values())) if self.events else []

    def _write_events(self, path: Path, names: Collection[str], codings: Sequence[Coding]) -> None:
        if path not in self._list_event_files(names):  # a directory, even if only one recording succeeded
            path.mkdir(parents=True, exist_ok=True)
        write_codings(path, codings, fps=self.fps, transcript=self.transcript)

    def _write_index(self, path: Path, run: Run, codings: Sequence[Coding]) -> None:
        from mienspot.review.index import write_index

        write_index(path, codings, failures=run.failures, damage=run.damage, faces=self.shows_faces)


def get_recording_path(path: Path | None, name: str, is_batch: bool) -> Path | None:
    """Return the figure or video of the recording `name`. In a batch, `path` is a directory of them."""
    return path / f"{name}{path.suffix}" if path and (is_batch or path.is_dir()) else path
