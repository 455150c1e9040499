"""The work of `spot` on one recording: its codings, its signals, and its own page, figure and video."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from mienspot.core.errors import MienspotError
from mienspot.core.events import Coding
from mienspot.core.progress import Progress, ignore_progress, scale_progress
from mienspot.core.recording import Recording
from mienspot.core.signals import FaceSignals
from mienspot.io.input_types import InputType, get_input_type
from mienspot.io.results_json import read_json, write_json
from mienspot.io.signals_archive import read_signals_archive, write_signals_archive
from mienspot.pipeline.cache import Cache
from mienspot.pipeline.job import JobResult
from mienspot.pipeline.recording_job import RecordingJob
from mienspot.pipeline.signals import build_face_signals, remove_action_units
from mienspot.pipeline.spotting import spot_recording

_INPUTS_WITHOUT_TIMESTAMPS = (InputType.FRAMES, InputType.BARE_MOTION)


@dataclass(frozen=True, slots=True, eq=False)
class SpotValue:
    """What was found in one recording.

    Attributes:
        codings: One for each chosen face.
        signals: The rows of the signals table. Empty unless that table is written.
        recording: The measurements. They are kept only for a single input, and never cached.
    """

    codings: tuple[Coding, ...]
    signals: tuple[FaceSignals, ...] = ()
    recording: Recording | None = None


def _read_value(path: Path) -> SpotValue:
    return SpotValue(tuple(read_json(path)))


def _write_value(path: Path, value: SpotValue) -> None:
    write_json(path, value.codings)


def _read_value_with_signals(path: Path) -> SpotValue:
    return replace(_read_value(path), signals=read_signals_archive(path.with_suffix(".npz")))


def _write_value_with_signals(path: Path, value: SpotValue) -> None:
    write_signals_archive(path.with_suffix(".npz"), value.signals)
    _write_value(path, value)


@contextmanager
def collect_error(messages: list[str], path: Path) -> Iterator[None]:
    """Append to `messages` a failure to write `path`, so that the other outputs are still written."""
    try:
        yield
    except MienspotError as error:
        messages.append(str(error))
    except Exception as error:  # a bug in one renderer must not lose the events
        messages.append(f"{path}: cannot be written ({error!r}).")


@dataclass(frozen=True, slots=True)
class SpotJob(RecordingJob):
    """Spot one recording.

    Attributes:
        model_fingerprint: Changes with the spotter's file, so that results of an older one are not reused.
        has_action_units: Whether the spotter is research-only, and so may be given AU intensities.
        is_batch: Whether there are other recordings. The measurements are then not kept.
        writes_signals: Whether the value holds the rows of the signals table.
        page: The review page to write.
        index: The batch's index, which the page links to.
        shows_faces: Whether the page shows the faces.
        plot: The figure to write.
        video: The annotated video to write.
    """

    model_fingerprint: str
    has_action_units: bool
    is_batch: bool = False
    writes_signals: bool = False
    page: Path | None = None
    index: Path | None = None
    shows_faces: bool = True
    plot: Path | None = None
    video: Path | None = None

    @property
    def cache(self) -> Cache[SpotValue]:
        if self.writes_signals:
            return Cache("results", ".json", _read_value_with_signals, _write_value_with_signals)
        return Cache("results", ".json", _read_value, _write_value)

    def get_output_paths(self) -> list[Path]:
        return [path for path in (self.page, self.plot, self.video) if path]

    def load_recording(self, threads: int, progress: Progress = ignore_progress) -> Recording:
        recording = super().load_recording(threads, progress)
        return recording if self.has_action_units else remove_action_units(recording)

    def run(self, threads: int, progress: Progress) -> JobResult[SpotValue]:
        measuring_fraction = 0.5 if self.video else 1.0
        recording = self.load_recording(threads, scale_progress(progress, 0.0, measuring_fraction))
        codings = tuple(spot_recording(recording, self.settings))
        # The times depend on `fps`, so the table keeps it and serves as a study's labels.
        if get_input_type(self.path) in _INPUTS_WITHOUT_TIMESTAMPS or recording.time_scale != 1:
            codings = tuple(replace(coding, fps=self.settings.fps) for coding in codings)
        errors: list[str] = []
        signals: tuple[FaceSignals, ...] = ()
        if self.writes_signals:
            with collect_error(errors, self.path):
                signals = build_face_signals(self.path, recording, self.settings, landmarks=False)
        self._write_outputs(
            recording, codings, errors, threads, scale_progress(progress, measuring_fraction, 1.0)
        )
        value = SpotValue(codings, signals, None if self.is_batch else recording)
        return JobResult(value, recording.damage, tuple(errors))

    def _write_outputs(
        self,
        recording: Recording,
        codings: Sequence[Coding],
        errors: list[str],
        threads: int,
        progress: Progress,
    ) -> None:
        neutral = self.settings.neutral
        if self.page:
            from mienspot.review.page import write_review

            with collect_error(errors, self.page):
                write_review(self.page, recording, codings, faces=self.shows_faces, index=self.index)
        if self.plot:
            from mienspot.plotting.timeline import write_timeline

            with collect_error(errors, self.plot):
                write_timeline(self.plot, recording, codings, neutral)
        if self.video:
            from mienspot.plotting.annotated_video import write_annotated_video

            with collect_error(errors, self.video):
                write_annotated_video(
                    self.video, recording, codings, neutral, threads=threads, progress=progress
                )
