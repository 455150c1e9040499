"""The names of the matching rules. `--help` imports them, so this module imports nothing heavy."""

from typing import Literal

Rule = Literal["one-to-one", "megc2020"]

RULES: tuple[Rule, Rule] = ("one-to-one", "megc2020")
