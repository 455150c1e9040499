"""A recogniser's training targets, read from a study: 1 for present, 0 for absent, NaN for unknown."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.events import Coding, Expression, Span
from mienspot.core.facs import find_unassessed_units, parse_action_units
from mienspot.core.recording import MODEL_FPS

Target = Literal["label", "action_units"]

NO_CLASS = "(none)"


@dataclass(frozen=True, slots=True)
class Targets:
    """The labels that a recogniser learns.

    Attributes:
        column: The column of `labels.csv` that holds them.
        names: Their names.
        whole_clip: Whether each recording has exactly one of them as its class.
    """

    column: Target
    names: tuple[str, ...]
    whole_clip: bool

    def map_names(self, values: Floats) -> dict[str, float | None]:
        """Return `values` by label name, with None for NaN."""
        return {
            name: None if np.isnan(value) else float(value)
            for name, value in zip(self.names, values, strict=True)
        }

    def encode_event(self, coding: Coding, expression: Expression) -> Floats:
        """Return the target of each label for `expression`, an event of `coding`."""
        if self.column == "label":
            return self._encode_class(expression.label or coding.label)
        units = parse_action_units(expression.action_units)
        assessed = coding.assessed_action_units
        unknown = units.unknown | find_unassessed_units(expression, coding)
        values = np.zeros(len(self.names))
        for index, unit in enumerate(map(parse_unit_name, self.names)):
            if unit in units.present:
                values[index] = 1
            elif not units.coded or unit in unknown or (assessed and unit not in assessed):
                values[index] = np.nan
        return values

    def encode_frames(self, coding: Coding, times: Floats) -> Floats:
        """Return `(times, labels)` targets. In overlaps, present outranks unknown, which outranks absent."""
        if self.whole_clip:
            label = coding.label or (NO_CLASS if coding.coded is None else "")
            return np.tile(self._encode_class(label if label in self.names else ""), (len(times), 1))
        values = np.full((len(times), len(self.names)), 0.0 if coding.coded is None else np.nan)
        for span in coding.coded or ():
            values[_find_rows(times, span)] = 0
        # Judged spans come last, so that they outrank an unreviewed candidate that overlaps them.
        for expression in sorted(coding.expressions, key=lambda event: event.status != "unreviewed"):
            rows = _find_rows(times, (expression.onset_s, expression.offset_s))
            values[rows] = np.nan if expression.status == "unreviewed" else 0
        if self.column == "action_units" and coding.assessed_action_units:
            values[:, [parse_unit_name(name) not in coding.assessed_action_units for name in self.names]] = (
                np.nan
            )
        if self.column == "label" and coding.label in self.names:
            values[:, self.names.index(coding.label)] = 1
        for expression in coding.events:
            during, event = (
                values[_find_rows(times, (expression.onset_s, expression.offset_s))],
                self.encode_event(coding, expression),
            )
            during[:] = np.where((during == 1) | (event == 1), 1, during + event)
        return values

    def _encode_class(self, label: str) -> Floats:
        return np.array([name == label if label else np.nan for name in self.names], float)


def parse_unit_name(name: str) -> int:
    """Return the number of the action unit that the label `name`, such as `AU12`, stands for."""
    return int(name.removeprefix("AU"))


def count_labels(codings: Sequence[Coding], column: Target) -> dict[str, int]:
    """Return how many events or recordings have each label of `column`, in the labels' natural order."""
    events = [event for coding in codings for event in coding.events]
    if column == "action_units":
        units = Counter(unit for event in events for unit in parse_action_units(event.action_units).present)
        return {f"AU{unit}": units[unit] for unit in sorted(units)}
    labels = Counter([event.label for event in events] + [coding.label for coding in codings])
    return {label: labels[label] for label in sorted(labels) if label}


def _find_rows(times: Floats, span: Span) -> slice:
    """Return the rows of `times` within `span`. A span that is shorter than a step gets the nearest row."""
    first, last = np.searchsorted(times, np.array(span) - 0.25 / MODEL_FPS)
    if first < last:
        return slice(first, last)
    distances = np.abs(times - span[0])
    nearest = distances.argmin()
    return slice(nearest, nearest + (distances[nearest] <= 1 / MODEL_FPS))
