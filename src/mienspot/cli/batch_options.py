"""The options that `spot`, `measure` and `extract` share, and how their runs end."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from mienspot.cli.console import print_note
from mienspot.core.arguments import convert_to_path
from mienspot.core.errors import MienspotError, UsageError
from mienspot.core.messages import format_count, format_names

if TYPE_CHECKING:
    from mienspot.pipeline.job import Run

_MAX_NAMED_COUNT = 50
_SECONDS = r"\s*(\d*\.?\d+)\s*"

Inputs = Annotated[
    list[Path],
    typer.Argument(
        metavar="INPUT...", help="Videos, directories of frames, extracted motion, or directories of those."
    ),
]
FaceOption = Annotated[
    Literal["all", "largest", "left", "right"],
    typer.Option(metavar="WHICH", help="Of several people: all, largest, or left or right in the image."),
]
Start = Annotated[
    float,
    typer.Option(
        metavar="SECONDS", help="Where to start. Times still count from the first frame.", show_default=False
    ),
]
End = Annotated[float | None, typer.Option(metavar="SECONDS", help="Where to stop.")]
Neutral = Annotated[
    str | None,
    typer.Option(
        metavar="SPAN|TABLE",
        help="Seconds in which the face is neutral, such as 0-1.5, or a table with a span for each "
        "recording (recording, onset_s, offset_s).",
    ),
]
Fps = Annotated[
    float | None,
    typer.Option(
        metavar="RATE",
        help="The capture frame rate. Directories of frames need it, and it overrides a video's, "
        "as slow motion requires.",
    ),
]
Jobs = Annotated[int | None, typer.Option(metavar="N", help="Cores to use.  [default: all]")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler, whose workers see the same files.")
]
Fresh = Annotated[bool, typer.Option("--fresh", help="Redo the recordings that an earlier batch finished.")]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace outputs that were edited, or not written by mienspot.")
]


def parse_neutral(text: str | None) -> tuple[float, float] | Path | None:
    """Return the span in seconds, or the path of the table, that the value `text` of --neutral gives."""
    if text is None:
        return None
    if match := re.fullmatch(f"{_SECONDS}[-–]{_SECONDS}", text):
        return float(match[1]), float(match[2])
    path = convert_to_path(text)
    if not path.is_file() and not path.suffix[1:].isalpha():
        raise UsageError(f"--neutral {text}: give a start and an end in seconds, such as 0-1.5, or a table.")
    return path


def finish_run(run: Run) -> None:
    """Exit with 1 if anything failed. A batch's failures are named again, since the last line is read."""
    input_count = len(run.inputs)
    if run.reused:
        print_note(f"Reused {len(run.reused)} of {input_count} recordings from an earlier run.")
    if input_count == 1 and run.damage:
        raise typer.Exit(1)
    sentences = [
        f"{len(names)} of {input_count} {outcome}: {format_names(names, _MAX_NAMED_COUNT)}."
        for outcome, names in (("failed", run.failures), ("could be read only in part", run.damage))
        if names
    ]
    if run.output_errors:
        sentences.append(f"{format_count(len(run.output_errors), 'output')} could not be written: see above.")
    if sentences:
        raise MienspotError(" ".join(sentences))
