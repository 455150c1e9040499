"""Readable text for an event or an action, and the parsing of such text after a coder has typed or edited it.

A caption's parts are joined by semicolons: `AU 6+12: cheek raiser, lip corner puller; micro; during speech`.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from mienspot.core.events import Action, Coding, Expression, classify_duration
from mienspot.core.facs import ACTION_UNIT_NAMES, format_action_units, parse_action_units
from mienspot.io.label_rows import KIND_WORDS

KIND_PREFIX = re.compile(r"(macro|micro)(?:[ -]?expressions?)?\b[\s,:;]*", re.IGNORECASE)

# The field and value that each qualifier stands for.
_QUALIFIERS: dict[str, tuple[str, Any]] = {
    "left": ("side", "left"),
    "right": ("side", "right"),
    "during speech": ("during_speech", True),
    "cut at start": ("cut", "start"),
    "cut at end": ("cut", "end"),
    "cut at both ends": ("cut", "both"),
    "rejected": ("status", "rejected"),
    "unreviewed": ("status", "unreviewed"),
}
_NAMED_UNITS = re.compile(r"AU\s+([^:]*)(?::.*)?", re.DOTALL)
_PEAK = re.compile(r"peak (\d+(?:[.,]\d+)?)", re.IGNORECASE)


def format_event_caption(event: Expression) -> str:
    """Return the label, the AUs with their names, and the qualifiers of `event`."""
    units = sorted(parse_action_units(event.action_units).present & ACTION_UNIT_NAMES.keys())
    names = ", ".join(ACTION_UNIT_NAMES[unit] for unit in units)
    parts = [event.label, event.action_units and f"AU {event.action_units}" + (names and f": {names}")]
    if not any(parts):
        parts.append(f"{event.kind}-expression")
    elif "micro" in (event.kind, classify_duration(event.duration_s)):
        parts.append(event.kind)
    return "; ".join(filter(None, [*parts, *_list_qualifiers(event)]))


def format_action_caption(action: Action, name: str, shows_peak: bool) -> str:
    """Return `name`, the peak intensity if `shows_peak`, and the qualifiers of `action`."""
    peak = [f"peak {action.peak:.1f}"] if shows_peak and action.peak is not None else []
    if action.action == "speech":
        action = replace(action, during_speech=False)
    return "; ".join([name, *peak, *_list_qualifiers(action)])


def format_assessed_note(codings: Iterable[Coding]) -> str:
    """Return a note that lists the assessed AUs of `codings`, or an empty string if any AU may occur."""
    units = format_action_units(unit for coding in codings for unit in coding.assessed_action_units)
    return units and f"AUs assessed: {units}"


def apply_event_caption(event: Expression, caption: str) -> Expression:
    """Return `event` with the kind, AUs, label and qualifiers that `caption` states."""
    fields, parts = _split_caption(event, caption)
    event = replace(event, kind=classify_duration(event.duration_s), action_units="", label="", **fields)
    units, labels = [], []
    for part in parts:
        described = apply_coder_value(event, part)
        if named := _NAMED_UNITS.fullmatch(described.action_units or described.label):
            described = replace(described, action_units=named[1].strip(), label="")
        event = replace(event, kind=described.kind)
        units.append(described.action_units)
        labels.append(described.label)
    return replace(event, action_units="+".join(filter(None, units)), label="; ".join(filter(None, labels)))


def apply_action_caption(action: Action, caption: str) -> Action:
    """Return `action` with the qualifiers that `caption` states, and its peak if it states one."""
    fields, parts = _split_caption(action, caption)
    fields["during_speech"] |= action.action == "speech" and action.during_speech  # its caption omits that
    for match in filter(None, map(_PEAK.fullmatch, parts)):
        fields["peak"] = float(match[1].replace(",", "."))
    return replace(action, **fields)


def apply_coder_value(event: Expression, value: str, tier_name: str = "") -> Expression:
    """Return `event` with what a coder typed: a kind, FACS text, a kind and then FACS text, or a label.

    `tier_name` may give the kind, and is the label where `value` is empty.
    """
    stated = KIND_PREFIX.match(value)
    if kind := stated or KIND_PREFIX.match(tier_name):
        event = replace(event, kind=KIND_WORDS[kind[1].lower()])
    remainder = value[stated.end() :] if stated else value
    parsed = parse_action_units(remainder)
    if parsed.present | parsed.unknown and (not parsed.not_understood or "+" in remainder):
        return replace(event, action_units=remainder)
    return replace(event, label=remainder or ("" if kind else tier_name))


def _list_qualifiers(item: Expression | Action) -> list[str]:
    return [text for text, (field, value) in _QUALIFIERS.items() if getattr(item, field) == value]


def _split_caption(item: Expression | Action, caption: str) -> tuple[dict[str, Any], list[str]]:
    """Return the fields that the qualifiers of `caption` set or leave unset, and its other parts."""
    side = "both" if item.side == "both" else ""  # captions omit it
    fields: dict[str, Any] = {"side": side, "during_speech": False, "cut": "", "status": "accepted"}
    parts = []
    for part in filter(None, map(str.strip, caption.split(";"))):
        if qualifier := _QUALIFIERS.get(part.casefold()):
            fields[qualifier[0]] = qualifier[1]
        elif part.casefold() != "accepted":
            parts.append(part)
    return fields, parts
