"""`mienspot extract`."""

from pathlib import Path
from typing import Annotated

import typer

from mienspot.cli.batch_options import End, Fps, Fresh, Inputs, Jobs, Overwrite, Scheduler, Start, finish_run
from mienspot.cli.console import print_note, show_progress
from mienspot.core.messages import format_count


def run_extract(
    inputs: Inputs,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="Gets a .npz file for each recording.")
    ],
    start: Start = 0.0,
    end: End = None,
    fps: Fps = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    fresh: Fresh = False,
    overwrite: Overwrite = False,
) -> None:
    """Measure videos once, for other commands to reuse.

    The files hold motion, landmarks and signals, and no images. Other commands take them instead of video.
    """
    from mienspot.api.extraction import extract

    with show_progress("Extracting") as progress:
        extraction = extract(
            inputs,
            output,
            start=start,
            end=end,
            fps=fps,
            jobs=jobs,
            scheduler=scheduler,
            fresh=fresh,
            overwrite=overwrite,
            progress=progress,
        )
    contents = f": {format_count(len(extraction.files), 'file')}" if output.is_dir() else ""
    print_note(f"Wrote {output}{contents}.")
    finish_run(extraction.run)
