"""What a coder's dependent tiers add to an annotation: intensity, side, apex, kind and AUs."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from mienspot.core.events import Kind
from mienspot.core.facs import parse_action_units
from mienspot.io.elan.document import Annotation, Tier
from mienspot.io.label_rows import KIND_WORDS

_SIDE_TIER = re.compile(r"side|lateral|symmetr", re.IGNORECASE)
_INTENSITY_TIER = re.compile(r"intens", re.IGNORECASE)
_FACS_TIER = re.compile(r"\b(?:AUs?|FACS|action[ _]units?)\b", re.IGNORECASE)
_INTENSITIES = "ABCDE"


@dataclass(frozen=True, slots=True)
class Details:
    """The details of one annotation. Each is empty or None where no dependent tier gives it.

    Attributes:
        intensity: The highest intensity, from `A` to `E`.
        side: `L` or `R`.
        apex_ms: The middle of its apex phase, on the transcript's clock.
        kind: `macro` or `micro`.
        action_units: FACS text.
    """

    intensity: str = ""
    side: str = ""
    apex_ms: float | None = None
    kind: Kind | None = None
    action_units: str = ""


class DetailIndex:
    """The interpretable annotations of some dependent tiers, ordered by time."""

    def __init__(self, tiers: Iterable[Tier]) -> None:
        entries = [
            (annotation.start_ms, detail)
            for tier in tiers
            for annotation in tier.annotations
            if annotation.start_ms is not None and (detail := parse_detail(tier, annotation))
        ]
        self._entries = sorted(entries, key=lambda entry: entry[0])
        self._starts = [start_ms for start_ms, _ in self._entries]

    def find_details(self, parent: Annotation) -> Details:
        """Return the details of the dependent annotations that start within the aligned `parent`."""
        first, last = (
            bisect_left(self._starts, time_ms or 0) for time_ms in (parent.start_ms, parent.end_ms)
        )
        fields: dict[str, Any] = {}
        for _, (name, value) in self._entries[first:last]:
            if name == "action_units" and name in fields:
                fields[name] += f"+{value}"
            elif name == "intensity":
                fields[name] = max(fields.get(name, ""), value)
            else:
                fields.setdefault(name, value)
        return Details(**fields)


def parse_detail(tier: Tier, annotation: Annotation) -> tuple[str, Any] | None:
    """Return the field of `Details` that `annotation` sets, with its value, or None if it sets none."""
    value = annotation.value.upper()
    if value in ("L", "R", "LEFT", "RIGHT"):
        return "side", value[0]
    if len(value) == 1 and value in _INTENSITIES and not _SIDE_TIER.search(tier.name):
        return "intensity", value
    if len(value) == 1 and value in "12345" and _INTENSITY_TIER.search(tier.name):
        return "intensity", _INTENSITIES[int(value) - 1]
    if value in ("APEX", "PEAK"):
        if annotation.parent or annotation.start_ms is None or annotation.end_ms is None:
            return None
        return "apex_ms", (annotation.start_ms + annotation.end_ms) / 2
    if kind := KIND_WORDS.get(value.lower()):
        return "kind", kind
    units = parse_action_units(annotation.value)
    is_facs = "AU" in value or "+" in value or _FACS_TIER.search(tier.name)
    return ("action_units", annotation.value) if is_facs and units.present | units.unknown else None
