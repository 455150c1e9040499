"""`mienspot import`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from mienspot.cli.batch_options import Overwrite
from mienspot.cli.console import print_note
from mienspot.core.messages import format_count


def run_import(
    data_set: Annotated[
        Literal["casme2", "samm", "casme3", "ckplus", "disfa"],
        typer.Argument(help="casme2 is CAS(ME)², and samm is SAMM Long Videos."),
    ],
    root: Annotated[Path, typer.Argument(help="The data set's directory, unpacked as its owners ship it.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="STUDY", help="The study's directory.")],
    min_intensity: Annotated[
        int, typer.Option(min=1, max=5, help="DISFA: the intensity from which an action unit is present.")
    ] = 2,
    overwrite: Overwrite = False,
) -> None:
    """Make a study of a public data set.

    Its recordings are linked, not copied.
    """
    from mienspot.datasets.importing import import_data_set

    codings = import_data_set(data_set, root, output, min_intensity=min_intensity, overwrite=overwrite)
    recordings = format_count(len(codings), "recording")
    subjects = format_count(len({coding.subject for coding in codings}), "subject")
    labels = format_count(sum(len(coding.events) for coding in codings), "label")
    print_note(f"Wrote {output}: {recordings} of {subjects}, {labels}.")
