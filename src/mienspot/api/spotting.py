"""Find expressions and actions in videos."""

import warnings
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from mienspot.api.inputs import Neutral, apply_neutral_spans, get_neutral_table, resolve_inputs
from mienspot.api.result import Result
from mienspot.api.spot_job import SpotJob, SpotValue
from mienspot.api.spot_outputs import SpotOutputs, get_recording_path
from mienspot.core.arguments import Location, convert_to_path
from mienspot.core.combinations import Definitions
from mienspot.core.errors import MienspotError, MienspotWarning
from mienspot.core.events import THRESHOLD, Coding
from mienspot.core.messages import format_names
from mienspot.core.progress import Progress, ignore_progress
from mienspot.core.signals import FaceSignals
from mienspot.core.spool import Spool
from mienspot.io.transcript_options import People, parse_transcript_options
from mienspot.pipeline.batch import run_batch
from mienspot.pipeline.cache import compute_fingerprint
from mienspot.pipeline.faces import FaceChoice
from mienspot.pipeline.signals import build_layout
from mienspot.pipeline.spotting import SpotSettings
from mienspot.spotting.spotter import SHIPPED_SPOTTERS, load_spotter, resolve_spotter_path


def spot(
    inputs: Location | Iterable[Location],
    output: Location | None = None,
    *,
    model: Location = "default",
    face: FaceChoice = "all",
    start: float = 0.0,
    end: float | None = None,
    neutral: Neutral | None = None,
    fps: float | None = None,
    report: Location | None = None,
    faces: bool = True,
    summary: Location | None = None,
    actions: Location | None = None,
    signals: Location | None = None,
    plot: Location | None = None,
    video: Location | None = None,
    threshold: float = THRESHOLD,
    people: People | None = None,
    behaviors: Definitions | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    fresh: bool = False,
    overwrite: bool = False,
    progress: Progress = ignore_progress,
) -> Result:
    """Find every macro- and micro-expression, and every action, such as an AU's activation or a blink.

    Args:
        inputs: Videos, directories of frames, motion files from `extract`, or directories to search for them.
        output: A file for the events, in the format that its extension names.
        model: `default`, `paper`, `simulated`, or a file from `train_spotter`. AUs are reported only with a
            model that is marked research-only.
        face: Which of several people: `all`, `largest`, `left` or `right`. Sides are the image's.
        start: Seconds to skip. Times still count from the first frame.
        end: The second at which to stop.
        neutral: The start and end, in seconds, of a span in which the face is neutral. For a span in each
            recording, a mapping by name, or a table with the columns `recording`, `onset_s` and `offset_s`.
        fps: The capture frame rate. Directories of frames need it, and it overrides a video's.
        report: An HTML page for reviewing the events. For a batch, an index of such pages.
        faces: Whether the report shows the faces.
        summary: A CSV of counts, rates and durations, with a row for each recording and face.
        actions: A CSV with a row for each action.
        signals: A CSV with a row for each frame and face, as `measure_signals` writes it.
        plot: A PNG, SVG or PDF figure of the signals and events. For a batch, a directory of that name.
        video: An annotated copy of the video. For a batch, a directory of that name.
        threshold: The score, from 0 to 1, that an event needs. A lower one finds more, and more false ones.
        people: For ELAN, BORIS, TextGrid and VTT `output`: the names on each face's tiers, as in `convert`.
        behaviors: For those formats: the actions that get a tier for each person, as in `{"smile": "12"}`.
        jobs: How many cores to use. By default, all.
        scheduler: The address of a Dask scheduler, whose workers see the same files.
        fresh: Whether to redo the recordings that an earlier batch finished.
        overwrite: Whether to replace files that were edited, or that mienspot did not write.
        progress: Receives the completed and the total amount of work.

    Returns:
        The events. In a batch, an input that fails is a warning, and is listed in `run.failures`. So is a
        recording's page, figure or video that cannot be written, in `run.output_errors`.

    Raises:
        MienspotError: No input gave a result, or an output could not be written. The others are written.
    """
    model = str(model) if str(model) in SHIPPED_SPOTTERS else convert_to_path(model).absolute()
    settings = SpotSettings(model=model, face=face, start_s=start, end_s=end, fps=fps, threshold=threshold)
    outputs = SpotOutputs(
        events=convert_to_path(output),
        summary=convert_to_path(summary),
        actions=convert_to_path(actions),
        signals=convert_to_path(signals),
        report=convert_to_path(report),
        plot=convert_to_path(plot),
        video=convert_to_path(video),
        fps=fps,
        transcript=parse_transcript_options(people, behaviors),
        shows_faces=faces,
        overwrite=overwrite,
    )
    outputs.check_formats()
    paths = resolve_inputs(inputs, scheduler=scheduler, without=outputs.find_earlier_media())
    outputs.check_files(paths, [*paths.values(), resolve_spotter_path(model), get_neutral_table(neutral)])
    has_action_units = load_spotter(model).research_only  # a bad model is one error, not one a recording
    batch = _build_batch(paths, apply_neutral_spans(settings, neutral, paths), outputs, has_action_units)

    values: dict[str, SpotValue] = {}
    spool: Spool[tuple[FaceSignals, ...]] = Spool()

    def store_value(name: str, value: SpotValue) -> None:
        values[name] = replace(value, signals=())
        if value.signals:
            spool.add_item(name, value.signals)

    run = run_batch(batch, store_value, jobs=jobs, scheduler=scheduler, fresh=fresh, progress=progress)
    codings = tuple(coding for name in run.completed for coding in values[name].codings)
    _warn_of_limits(codings)
    rows = (rows for name in run.completed for rows in spool.get(name, ())) if spool else None
    errors = outputs.write_files(run, codings, rows, build_layout(has_action_units=has_action_units))
    if len(batch) == 1:
        errors += run.output_errors
    else:
        for message in run.output_errors:
            warnings.warn(message, MienspotWarning, stacklevel=2)
    if errors:
        raise MienspotError("\n".join(errors))
    return Result(codings, run, {job.name: job for job in batch}, values[run.completed[0]].recording)


def _build_batch(
    paths: dict[str, Path], settings: dict[str, SpotSettings], outputs: SpotOutputs, has_action_units: bool
) -> list[SpotJob]:
    is_batch = len(paths) > 1
    model_fingerprint = compute_fingerprint(resolve_spotter_path(next(iter(settings.values())).model))
    return [
        SpotJob(
            name,
            path,
            settings[name],
            model_fingerprint,
            has_action_units,
            is_batch,
            writes_signals=outputs.signals is not None,
            page=_make_absolute(outputs.get_page_path(name, is_batch)),
            index=_make_absolute(outputs.report) if is_batch else None,
            shows_faces=outputs.shows_faces,
            plot=_make_absolute(get_recording_path(outputs.plot, name, is_batch)),
            video=_make_absolute(get_recording_path(outputs.video, name, is_batch)),
        )
        for name, path in paths.items()
    ]


def _make_absolute(path: Path | None) -> Path | None:
    return path and path.absolute()


def _warn_of_limits(codings: Iterable[Coding]) -> None:
    """Issue each warning of the observations once, with the names of the recordings that have it."""
    names_by_warning = defaultdict(list)
    for coding in codings:
        for warning in coding.observation.warnings if coding.observation else ():
            names_by_warning[warning].append(coding.recording)
    for warning, names in names_by_warning.items():
        warnings.warn(f"{format_names(names)}: {warning}", MienspotWarning, stacklevel=3)
