"""Measure videos once, and store the measurements for other functions to read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from mienspot.api.inputs import resolve_inputs
from mienspot.core.arguments import Location, convert_to_path
from mienspot.core.errors import UsageError
from mienspot.core.outputs import check_output_directory, check_outputs
from mienspot.core.progress import Progress, ignore_progress
from mienspot.core.storage import read_archive, write_archive
from mienspot.io.events import TRANSCRIPT_SUFFIXES
from mienspot.io.motion import write_motion
from mienspot.io.table import TABLE_SUFFIXES
from mienspot.pipeline.batch import run_batch
from mienspot.pipeline.cache import Cache
from mienspot.pipeline.job import JobResult, Run
from mienspot.pipeline.recording_job import RecordingJob
from mienspot.pipeline.spotting import SpotSettings

_FILE_SUFFIXES = (*TABLE_SUFFIXES, *TRANSCRIPT_SUFFIXES, ".json", ".html", ".npy", ".npz")


@dataclass(frozen=True, slots=True)
class Extraction:
    """What `extract` wrote.

    Attributes:
        files: The motion file of each recording that has one, by name.
        run: The recordings that failed, were damaged or were reused.
    """

    files: Mapping[str, Path]
    run: Run


def _read_marker(path: Path) -> bool:
    read_archive(path, "marker", 1)
    return True


def _write_marker(path: Path, _: bool) -> None:
    write_archive(path, "marker", 1, {}, {})


@dataclass(frozen=True, slots=True)
class _ExtractJob(RecordingJob):
    """Its result is the file `output`, so the cache holds only a marker that the file is current."""

    output: Path

    @property
    def cache(self) -> Cache[bool]:
        return Cache("results", ".marker.npz", _read_marker, _write_marker)

    def get_output_paths(self) -> list[Path]:
        return [self.output]

    def run(self, threads: int, progress: Progress) -> JobResult[bool]:
        recording = self.load_recording(threads, progress)
        write_motion(self.output, recording)
        return JobResult(True, recording.damage)


def extract(
    inputs: Location | Iterable[Location],
    output: Location,
    *,
    start: float = 0.0,
    end: float | None = None,
    fps: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    fresh: bool = False,
    overwrite: bool = False,
    progress: Progress = ignore_progress,
) -> Extraction:
    """Store each recording's motion, landmarks and signals, which other functions take instead of video.

    Args:
        inputs: Videos, directories of frames, or directories to search for them.
        output: A directory that gets a `.npz` file for each recording. For one, it may be that file.
        start: Seconds to skip. Times still count from the first frame.
        end: The second at which to stop.
        fps: The capture frame rate. Directories of frames need it, and it overrides a video's.
        jobs: How many cores to use. By default, all.
        scheduler: The address of a Dask scheduler, whose workers see the same files.
        fresh: Whether to redo the recordings that an earlier batch finished.
        overwrite: Whether to replace files that mienspot did not write.
        progress: Receives the completed and the total amount of work.

    Returns:
        The files that were written, and how the run went.
    """
    output, settings = convert_to_path(output), SpotSettings(start_s=start, end_s=end, fps=fps)
    # An output directory inside an input directory holds the last run's files, which are not inputs.
    paths = resolve_inputs(inputs, scheduler=scheduler, without=[output])
    files = _get_motion_paths(output, list(paths))
    check_outputs(files.values(), paths.values(), overwrite=overwrite)
    batch = [_ExtractJob(name, path, settings, files[name].absolute()) for name, path in paths.items()]
    run = run_batch(batch, lambda *_: None, jobs=jobs, scheduler=scheduler, fresh=fresh, progress=progress)
    return Extraction({name: files[name] for name in run.completed}, run)


def _get_motion_paths(output: Path, names: list[str]) -> dict[str, Path]:
    if output.suffix.lower() in _FILE_SUFFIXES and not output.is_dir():
        if output.suffix.lower() == ".npz" and len(names) == 1:
            return {names[0]: output}
        raise UsageError(
            f"{output}: extraction writes a .npz file for each recording, so name a directory. "
            "For a table of signals, run `mienspot measure`."
        )
    check_output_directory(output)
    return {name: output / f"{name}.npz" for name in names}
