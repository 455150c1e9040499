"""`mienspot summarize`, `mienspot epochs` and `mienspot dyads`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mienspot.cli.batch_options import Overwrite
from mienspot.cli.console import print_note

if TYPE_CHECKING:
    from pandas import DataFrame

Results = Annotated[
    list[Path],
    typer.Argument(
        metavar="RESULTS...", help="The JSON that spot wrote, or labels: a table, ELAN or a study."
    ),
]
Output = Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="The table: .csv or .tsv.")]
SegmentTier = Annotated[
    str | None, typer.Option(metavar="NAME", help="The ELAN tier that holds the segments.")
]
Combinations = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME=RULE", help="A further action, such as 'social=AU12 without AU6'. Repeatable."
    ),
]
Tiers = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="An ELAN tier of RESULTS to read. Repeat it, or use *."),
]
Coder = Annotated[str | None, typer.Option(metavar="NAME", help="Whose labels to read, of several coders.")]
Media = Annotated[
    Path | None,
    typer.Option(metavar="PATH", help="The labels' video, or a directory of them, if not beside them."),
]


def run_summarize(
    results: Results,
    output: Output,
    segments: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A table of segment, onset_s and offset_s, or ELAN files."),
    ] = None,
    segment_tier: SegmentTier = None,
    by_speaking: Annotated[
        bool, typer.Option("--by-speaking", help="Divide into speaking and listening time.")
    ] = False,
    combination: Combinations = None,
    tier: Tiers = None,
    media: Media = None,
    coder: Coder = None,
    overwrite: Overwrite = False,
) -> None:
    """Count actions by participant and task segment.

    Each rate is per minute in which that action could be observed.
    """
    from mienspot.api.statistics import summarize_actions

    table = summarize_actions(
        results,
        output,
        segments=segments,
        segment_tier=segment_tier,
        by_speaking=by_speaking,
        combinations=combination,
        tiers=tier,
        media=media,
        coder=coder,
        overwrite=overwrite,
    )
    _report_table(output, table, "per_minute", "rate")


def run_dyads(
    results: Results,
    output: Output,
    pairs: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A table of first_recording, second_recording and offset_s."),
    ] = None,
    offset: Annotated[
        float | None,
        typer.Option(metavar="S", help="For two cameras: the time in the first at which the second starts."),
    ] = None,
    max_lag: Annotated[
        float, typer.Option(metavar="S", help="The greatest lag between onsets that match.")
    ] = 2.0,
    combination: Combinations = None,
    tier: Tiers = None,
    media: Media = None,
    coder: Coder = None,
    overwrite: Overwrite = False,
) -> None:
    """Measure overlap and lag between two people.

    Each action is compared with a chance level from time-shifted copies.
    """
    from mienspot.api.statistics import compare_dyads

    table = compare_dyads(
        results,
        output,
        pairs=pairs,
        offset=offset,
        max_lag=max_lag,
        combinations=combination,
        tiers=tier,
        media=media,
        coder=coder,
        overwrite=overwrite,
    )
    _report_table(output, table, "overlap_s", "overlap")


def run_epochs(
    signals: Annotated[list[Path], typer.Argument(metavar="SIGNALS...", help="Tables that measure wrote.")],
    segments: Annotated[
        Path, typer.Option(metavar="FILE", help="A table of segment and onset_s, or ELAN files.")
    ],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="The means: .csv or .tsv.")],
    channel: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A signal, such as au12. Repeatable.  [default: all]"),
    ] = None,
    before: Annotated[float, typer.Option(metavar="S", help="Seconds before each onset.")] = 1.0,
    after: Annotated[float, typer.Option(metavar="S", help="Seconds after each onset.")] = 3.0,
    rate: Annotated[float, typer.Option(metavar="HZ", help="Samples per second of the curves.")] = 30.0,
    baseline: Annotated[
        bool, typer.Option("--baseline", help="Subtract each trial's mean before its onset.")
    ] = False,
    segment_tier: SegmentTier = None,
    trials: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Each trial's curve: .csv or .tsv.")
    ] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="A figure: .png, .svg or .pdf.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Average signals around stimulus onsets.

    Segments of one name are the trials of one condition.
    """
    from mienspot.api.epochs import extract_epochs

    extract_epochs(
        signals,
        segments,
        output,
        channels=channel,
        before=before,
        after=after,
        rate=rate,
        baseline=baseline,
        segment_tier=segment_tier,
        trials=trials,
        plot=plot,
        overwrite=overwrite,
    )
    print_note(f"Wrote {', '.join(str(path) for path in (output, trials, plot) if path)}.")


def _report_table(path: Path, table: DataFrame, column: str, quantity: str) -> None:
    print_note(f"Wrote {path}: {len(table)} rows.")
    for reason, count in table.loc[table[column].isna(), "reason"].value_counts().head(5).items():
        print_note(f"  No {quantity} in {count} row(s): {reason}.")
