"""The options that name people and behaviours in ELAN, BORIS, TextGrid and WebVTT output."""

from typing import Annotated

import typer

People = Annotated[
    list[str] | None,
    typer.Option(
        "--person",
        metavar="[WHO=]NAME",
        help="A person's name on their tiers. Repeat it in face order, or say whose: 2=P2, camera_b=P2.",
    ),
]
Behaviors = Annotated[
    list[str] | None,
    typer.Option(
        "--behavior",
        metavar="[NAME=]RULE",
        help="A tier for each person: blink, speech, smile=12, 'polite=12 without 6' or all. Repeat it.",
    ),
]
