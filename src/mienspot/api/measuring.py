"""Measure the face in every frame of videos, and in still images."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mienspot.api.inputs import Neutral, apply_neutral_spans, get_neutral_table, resolve_inputs
from mienspot.core.arguments import Location, convert_to_path
from mienspot.core.messages import format_names
from mienspot.core.outputs import check_outputs, check_table_suffix
from mienspot.core.progress import Progress, ignore_progress
from mienspot.core.signals import FaceSignals
from mienspot.core.spool import Spool
from mienspot.io.signals_layout import LayoutName, SignalsLayout
from mienspot.io.signals_table import build_signals_dataframe, write_signals
from mienspot.pipeline.batch import run_batch
from mienspot.pipeline.faces import FaceChoice
from mienspot.pipeline.job import Run
from mienspot.pipeline.measure_job import MeasureJob
from mienspot.pipeline.signals import build_layout
from mienspot.pipeline.spotting import SpotSettings

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Measurement:
    """What `measure_signals` measured. Iterating over it yields a `FaceSignals` for each recording and face.

    A large batch is held in a temporary file, and is read one recording at a time.

    Attributes:
        run: The recordings that failed, were damaged or were reused.
    """

    run: Run
    _layout: SignalsLayout
    _faces: Spool[tuple[FaceSignals, ...]]

    def __iter__(self) -> Iterator[FaceSignals]:
        return (face for name in self.run.completed for face in self._faces[name])

    def __repr__(self) -> str:
        return f"<Measurement: {format_names(self.run.completed)}>"

    def to_dataframe(self) -> "DataFrame":
        """Return the signals table, unrounded and with NaN where a value is unknown."""
        return build_signals_dataframe(self, self._layout)

    def save(self, path: Location, *, overwrite: bool = False) -> None:
        """Write the signals table.

        Args:
            path: A .csv or .tsv file.
            overwrite: Whether to replace a file that was edited, or that mienspot did not write.
        """
        path = convert_to_path(path)
        check_table_suffix(path)
        check_outputs([path], self.run.inputs.values(), overwrite=overwrite)
        write_signals(path, self, self._layout)


def measure_signals(
    inputs: Location | Iterable[Location],
    output: Location | None = None,
    *,
    layout: LayoutName = "native",
    landmarks: bool = False,
    face: FaceChoice = "all",
    start: float = 0.0,
    end: float | None = None,
    neutral: Neutral | None = None,
    fps: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    fresh: bool = False,
    overwrite: bool = False,
    progress: Progress = ignore_progress,
) -> Measurement:
    """Measure AU intensities, eye openness, brows, mouth corners, head pose, gaze and speech in every frame.

    Args:
        inputs: Videos, images, motion files from `extract`, or directories to search for them. Without `fps`,
            each image in a directory is a recording of its own. With it, numbered images are one video.
        output: A .csv or .tsv file for the table.
        layout: `native`, or `openface` for the names, units and signs of OpenFace 2.
        landmarks: Whether to add the 68 landmarks in pixels. The `openface` layout always has them.
        face: Which of several people: `all`, `largest`, `left` or `right`. Sides are the image's.
        start: Seconds to skip. Times still count from the first frame.
        end: The second at which to stop.
        neutral: The start and end, in seconds, of a span in which the face is neutral. For a span in each
            recording, a mapping by name, or a table with the columns `recording`, `onset_s` and `offset_s`.
        fps: The capture frame rate. Directories of frames need it, and it overrides a video's.
        jobs: How many cores to use. By default, all.
        scheduler: The address of a Dask scheduler, whose workers see the same files.
        fresh: Whether to redo the recordings that an earlier batch finished.
        overwrite: Whether to replace a file that was edited, or that mienspot did not write.
        progress: Receives the completed and the total amount of work.

    Returns:
        The signals. In a batch, an input that fails is a warning, and is listed in `run.failures`.

    Raises:
        MienspotError: No input gave a result, or `output` could not be written.
    """
    output = convert_to_path(output)
    settings = SpotSettings(face=face, start_s=start, end_s=end, fps=fps)
    table_layout = build_layout(layout, landmarks=landmarks)
    if output:
        check_table_suffix(output)
    paths = resolve_inputs(inputs, scheduler=scheduler, stills=fps is None)
    check_outputs([output], [*paths.values(), get_neutral_table(neutral)], overwrite=overwrite)
    settings_by_name = apply_neutral_spans(settings, neutral, paths)
    batch = [
        MeasureJob(name, path, settings_by_name[name], table_layout.has_landmarks)
        for name, path in paths.items()
    ]
    spool: Spool[tuple[FaceSignals, ...]] = Spool()
    run = run_batch(batch, spool.add_item, jobs=jobs, scheduler=scheduler, fresh=fresh, progress=progress)
    measurement = Measurement(run, table_layout, spool)
    if output:
        measurement.save(output, overwrite=overwrite)
    return measurement
