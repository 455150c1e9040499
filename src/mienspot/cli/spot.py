"""`mienspot spot`."""

from pathlib import Path
from typing import Annotated

import typer

from mienspot.cli import batch_options as options
from mienspot.cli.console import print_note, show_progress
from mienspot.cli.transcript_options import Behaviors, People
from mienspot.core.events import THRESHOLD


def run_spot(
    inputs: options.Inputs,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="EVENTS",
            help="The events, as .csv, .tsv, .json, .eaf, .boris, .TextGrid, .vtt or .megc.csv. "
            "Without it, they are printed.",
        ),
    ] = None,
    actions: Annotated[
        Path | None,
        typer.Option(
            metavar="ACTIONS.csv", help="Each AU activation, blink, wink, nod, shake and utterance."
        ),
    ] = None,
    signals: Annotated[
        Path | None, typer.Option(metavar="SIGNALS.csv", help="Every frame's values, as measure writes them.")
    ] = None,
    summary: Annotated[
        Path | None,
        typer.Option(metavar="SUMMARY.csv", help="Counts, rates and durations of each recording's events."),
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="PAGE.html", help="A page for reviewing the events.")
    ] = None,
    faces: Annotated[bool, typer.Option(help="Show faces in the report.")] = True,
    plot: Annotated[
        Path | None,
        typer.Option(
            metavar="FIGURE",
            help="Signals and events, as .png, .svg or .pdf. A batch gets a directory of this name.",
        ),
    ] = None,
    video: Annotated[
        Path | None,
        typer.Option(
            metavar="COPY.mp4", help="An annotated copy of the video. A batch gets a directory of this name."
        ),
    ] = None,
    people: People = None,
    behaviors: Behaviors = None,
    model: Annotated[
        str, typer.Option(metavar="NAME|FILE", help="default, paper, simulated, or a file from train.")
    ] = "default",
    threshold: Annotated[
        float,
        typer.Option(metavar="SCORE", help="The score, from 0 to 1, that an event needs. Lower finds more."),
    ] = THRESHOLD,
    face: options.FaceOption = "all",
    start: options.Start = 0.0,
    end: options.End = None,
    neutral: options.Neutral = None,
    fps: options.Fps = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    fresh: options.Fresh = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Find expressions, with their times and action units.

    An action unit (AU) is one muscle movement of the Facial Action Coding System. A micro-expression lasts
    up to 0.5 s, and a macro-expression longer.
    """
    neutral_spans = options.parse_neutral(neutral)
    from mienspot.api.spotting import spot
    from mienspot.cli.event_table import print_events
    from mienspot.cli.run_summary import format_run_summary

    with show_progress("Spotting") as progress:
        result = spot(
            inputs,
            output,
            model=model,
            face=face,
            start=start,
            end=end,
            neutral=neutral_spans,
            fps=fps,
            report=report,
            faces=faces,
            summary=summary,
            actions=actions,
            signals=signals,
            plot=plot,
            video=video,
            threshold=threshold,
            people=people,
            behaviors=behaviors,
            jobs=jobs,
            scheduler=scheduler,
            fresh=fresh,
            overwrite=overwrite,
            progress=progress,
        )
    if output is None:
        print_events(result.codings)
    for line in format_run_summary(result.codings):
        print_note(line)
    paths = (output, actions, signals, summary, report, plot, video)
    if written := [f"{path}/" if path.is_dir() else str(path) for path in paths if path and path.exists()]:
        shows_faces = report and faces and any(coding.media for coding in result.codings)
        print_note(f"Wrote {', '.join(written)}." + (" The report shows faces." if shows_faces else ""))
    options.finish_run(result.run)
