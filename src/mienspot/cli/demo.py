"""`mienspot demo`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mienspot.cli.batch_options import Overwrite
from mienspot.cli.console import print_note, print_table, show_progress

if TYPE_CHECKING:
    from mienspot.core.events import Expression


def run_demo_command(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="Where the video and its review page go.")
    ] = Path("mienspot-demo"),
    overwrite: Overwrite = False,
) -> None:
    """Plant expressions on a portrait, spot them, and compare."""
    from mienspot.api.demo import run_demo

    print_note(
        "Planting expressions on a portrait. The very first run also compiles, for about half a minute."
    )
    with show_progress("Spotting") as progress:
        demo = run_demo(output, overwrite=overwrite, progress=progress)
    pairs = demo.pairs()
    print_table(
        ("movement", "planted", "AUs", "found", "AUs"),
        (
            (planted.label if planted else "-", *_format_event(planted), *_format_event(found))
            for planted, found in pairs
        ),
    )
    hit_count = sum(all(pair) for pair in pairs)
    extra_count = len(demo.result) - hit_count
    print(f"\nFound {hit_count} of {len(demo.planted)} planted expressions, and {extra_count} extra.")
    print_note("These are simulated: they show that the program works, not how accurate it is on people.")
    print_note(f"Open {demo.report} to review them. The video is {demo.video}.")


def _format_event(event: Expression | None) -> tuple[str, str]:
    if event is None:
        return "-", "-"
    return f"{event.onset_s:5.2f}-{event.offset_s:5.2f} s {event.kind}", event.action_units or "-"
