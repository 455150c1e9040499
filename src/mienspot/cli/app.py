"""The `mienspot` command. Each command imports its work only when run, so that `--help` is quick."""

import gc
import io
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated

import typer

from mienspot.cli import (
    convert,
    demo,
    evaluate,
    extract,
    importing,
    measure,
    recognize,
    score,
    spot,
    statistics,
    train,
)
from mienspot.cli.console import print_note
from mienspot.cli.flags import replace_parameters_with_flags
from mienspot.cli.help_format import apply_help_format
from mienspot.core.errors import MienspotError, UsageError
from mienspot.core.version import __version__

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
app.command("spot")(spot.run_spot)
app.command("measure")(measure.run_measure)
app.command("summarize")(statistics.run_summarize)
app.command("epochs")(statistics.run_epochs)
app.command("dyads")(statistics.run_dyads)
app.command("extract")(extract.run_extract)
app.command("score")(score.run_score)
app.command("convert")(convert.run_convert)
app.command("import")(importing.run_import)
app.command("train")(train.run_train)
app.command("evaluate")(evaluate.run_evaluate)
app.add_typer(recognize.command, name="recognize")
app.command("demo")(demo.run_demo_command)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"mienspot {__version__}")
        raise typer.Exit


@app.callback()
def apply_global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Find when facial expressions happen in a video, and which action units (AUs) moved."""


apply_help_format(app)


def run_cli(arguments: Sequence[str]) -> int:
    """Run the command line `arguments`, print its warnings and errors, and return the exit code."""
    command = typer.main.get_command(app)

    def print_message(level: str, message: object) -> None:
        print_note(f"{level}: {replace_parameters_with_flags(str(message), command, arguments)}")

    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: print_message("Warning", message)
        try:
            command.main(list(arguments), prog_name="mienspot")
        except SystemExit as request:
            return int(request.code or 0)
        except (MienspotError, OSError) as error:
            print_message("Error", error)
            return 2 if isinstance(error, UsageError) else 1
    return 0


def main() -> None:
    """Run the command of `sys.argv`, and exit."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name or a help text must not fail in a narrow encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    if sys.argv[1:2] in (["spot"], ["measure"], ["extract"]):
        # These divide the work themselves, and the threads of BLAS would spin while the libraries load.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # imports and large tables allocate many objects, and few cycles
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # clean up, as after Ctrl-C
    exit_code = run_cli(sys.argv[1:])
    if "torch" not in sys.modules:  # Triton, which PyTorch loads, reports uncollected objects as leaks
        gc.freeze()  # a final collection, of all that numba loaded, would add a quarter to a short run
    sys.exit(exit_code)
