"""`mienspot score`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mienspot.cli.console import print_note, print_table
from mienspot.core.facs import ACTION_UNIT_NAMES
from mienspot.core.messages import format_count
from mienspot.metrics.rules import Rule

if TYPE_CHECKING:
    from mienspot.metrics.agreement import Agreement


def run_score(
    predicted: Annotated[Path, typer.Argument(help="Events: CSV, workbook, JSON, ELAN, MEGC or a study.")],
    true: Annotated[Path, typer.Argument(help="The truth, or a second coder, in any of those formats.")],
    rule: Annotated[
        Rule, typer.Option(help="Under megc2020, one prediction may hit several true events.")
    ] = "one-to-one",
    any_kind: Annotated[
        bool, typer.Option("--any-kind", help="Let macro and micro match each other.")
    ] = False,
    action_units: Annotated[
        bool, typer.Option("--action-units", help="Add agreement on action units to the JSON.")
    ] = False,
    fps: Annotated[
        float | None, typer.Option(metavar="RATE", help="Frame rate, to compare a MEGC table with seconds.")
    ] = None,
    tier: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="An ELAN tier to read. Repeat it, or use *.")
    ] = None,
    true_tier: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="The tiers of TRUE, where they differ.")
    ] = None,
    coder: Annotated[
        str | None, typer.Option(metavar="NAME", help="Read only this coder's rows of PREDICTED.")
    ] = None,
    true_coder: Annotated[
        str | None, typer.Option(metavar="NAME", help="Read only this coder's rows of TRUE.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Count hits, false alarms and misses.

    A hit shares with a true event at least half of the time that either covers.
    """
    from mienspot.api.scoring import score

    result = score(
        predicted,
        true,
        rule=rule,
        any_kind=any_kind,
        fps=fps,
        tiers=tier,
        true_tiers=true_tier,
        coder=coder,
        true_coder=true_coder,
    )
    figures: dict[str, Any] = result.as_dict()
    if action_units and result.agreement is None:
        print_note("Warning: no matched event has an action unit that both sides assessed.")
    if as_json:
        if action_units or (any_kind and result.agreement):
            figures["action_units"] = result.agreement and result.agreement.as_dict()
        print(json.dumps(figures, indent=2))
        return
    rows = ((kind, *map(_format_figure, row.values())) for kind, row in figures.items())
    print_table(("kind", *figures["overall"]), rows)
    if result.agreement:
        _print_agreement(result.agreement)


def _print_agreement(agreement: Agreement) -> None:
    event_count = format_count(agreement.events, "matched event")
    print(f"\nAgreement on action units: {agreement.ratio:.3f}, over {event_count}")
    rows = (
        (
            f"{unit} {ACTION_UNIT_NAMES.get(unit, '')}",
            *map(_format_figure, (row.counts.tp, row.counts.fp, row.counts.fn, row.counts.f1, row.kappa)),
        )
        for unit, row in agreement.units.items()
    )
    print_table(("AU", "both", "predicted only", "true only", "f1", "kappa"), rows)
    if agreement.unassessed:
        counts = (
            f"AU{unit} in {format_count(count, 'event')}" for unit, count in agreement.unassessed.items()
        )
        print(f"Left out, as the other side doubts it or did not assess it: {', '.join(counts)}")


def _format_figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
