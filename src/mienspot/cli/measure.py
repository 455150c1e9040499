"""`mienspot measure`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from mienspot.cli import batch_options as options
from mienspot.cli.console import print_note, show_progress


def run_measure(
    inputs: Annotated[
        list[Path],
        typer.Argument(metavar="INPUT...", help="Videos, images, extracted motion, or directories of those."),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="SIGNALS.csv", help="The table, as .csv or .tsv.")
    ],
    layout: Annotated[
        Literal["native", "openface"],
        typer.Option(metavar="NAME", help="native, or openface for OpenFace 2's names, units and signs."),
    ] = "native",
    landmarks: Annotated[bool, typer.Option("--landmarks", help="Add the 68 landmarks, in pixels.")] = False,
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
    """Measure the face in every frame or image.

    Each row has action unit (AU) intensities from 0 to 5, eye openness, brow and mouth-corner positions,
    head pose, gaze and speech. Unknown cells are empty. Without --fps, each image in a directory is a
    recording of its own.
    """
    neutral_spans = options.parse_neutral(neutral)
    from mienspot.api.measuring import measure_signals
    from mienspot.cli.run_summary import format_measurement_summary

    with show_progress("Measuring") as progress:
        measurement = measure_signals(
            inputs,
            output,
            layout=layout,
            landmarks=landmarks,
            face=face,
            start=start,
            end=end,
            neutral=neutral_spans,
            fps=fps,
            jobs=jobs,
            scheduler=scheduler,
            fresh=fresh,
            overwrite=overwrite,
            progress=progress,
        )
    for line in format_measurement_summary(measurement):
        print_note(line)
    print_note(f"Wrote {output}.")
    options.finish_run(measurement.run)
