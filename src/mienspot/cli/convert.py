"""`mienspot convert`."""

from pathlib import Path
from typing import Annotated

import typer

from mienspot.cli.batch_options import Overwrite
from mienspot.cli.console import print_note
from mienspot.cli.transcript_options import Behaviors, People
from mienspot.core.messages import format_count, format_names


def run_convert(
    source: Annotated[
        Path, typer.Argument(metavar="IN", help="CSV, workbook, JSON, ELAN, MEGC, or a study's directory.")
    ],
    output: Annotated[
        Path,
        typer.Argument(
            metavar="OUT", help="Ends in .csv, .tsv, .json, .eaf, .boris, .TextGrid, .vtt or .megc.csv."
        ),
    ],
    fps: Annotated[
        float | None, typer.Option(metavar="RATE", help="Frame rate, for MEGC to or from seconds.")
    ] = None,
    tier: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="An ELAN tier to read. Repeat it, or use *.")
    ] = None,
    merge: Annotated[
        bool, typer.Option(help="Join overlapping AUs on ELAN tiers into one event, and leave blinks out.")
    ] = True,
    coder: Annotated[str | None, typer.Option(metavar="NAME", help="Read only this coder's rows.")] = None,
    media: Annotated[
        Path | None,
        typer.Option(metavar="VIDEO", help="The video, or a directory of them, if not beside IN."),
    ] = None,
    people: People = None,
    behaviors: Behaviors = None,
    add_to: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.eaf", help="OUT is a copy of this file, with tiers for each video that it links."
        ),
    ] = None,
    origins: Annotated[
        list[str] | None,
        typer.Option(
            "--origin",
            metavar="RECORDING=S",
            help="The second of a video at which the transcript starts. With it, all recordings share one.",
        ),
    ] = None,
    signals: Annotated[
        Path | None, typer.Option(metavar="SIGNALS.csv", help="A signals table to link as ELAN time series.")
    ] = None,
    summary: Annotated[
        bool, typer.Option("--summary", help="Write counts, rates and durations for each recording and face.")
    ] = False,
    overwrite: Overwrite = False,
) -> None:
    """Write events in another format."""
    from mienspot.api.conversion import convert

    files = convert(
        source,
        output,
        fps=fps,
        tiers=tier,
        merge=merge,
        media=media,
        add_to=add_to,
        summary=summary,
        coder=coder,
        people=people,
        behaviors=behaviors,
        origins=origins,
        signals=signals,
        overwrite=overwrite,
    )
    if output.is_dir():
        print_note(f"Wrote {output}, a directory of {format_count(len(files), 'file')}.")
    else:
        print_note(f"Wrote {format_names(map(str, files), 5)}.")
