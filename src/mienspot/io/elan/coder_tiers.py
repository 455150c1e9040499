"""Read events from a coder's tiers, by their names and values."""

import re
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace

from mienspot.core.errors import MienspotError, MienspotWarning
from mienspot.core.events import Coding, Expression, Side, classify_duration, sort_by_time
from mienspot.core.facs import BLINK, format_action_units, parse_action_units
from mienspot.io.captions import KIND_PREFIX, apply_coder_value
from mienspot.io.elan.dependent_tiers import DetailIndex, Details
from mienspot.io.elan.document import Document, Tier, format_tier_names
from mienspot.io.elan.links import MediaLink

_UNIT = r"[ _-]?[LR]?0*[1-9]\d?(?!\d)"
_UNIT_LIST = re.compile(rf"(?<![a-z])AU{_UNIT}(?:\s*(?:[+&]\s*(?:AU)?|,\s*AU){_UNIT})*", re.IGNORECASE)
_MODIFIERS = re.compile(r"([LR]?)\s*([A-E]?)\s*(\??)")
_UNIT_CODE = re.compile(r"(?<![\w(/])([LR]?)(\d{1,2})([A-E]?)(?![\w(/])")
_SIDES: dict[str, Side] = {"L": "left", "R": "right"}


def find_tier_units(tier: Tier) -> frozenset[int]:
    """Return the AUs that the name of `tier` gives, as `AU12 smile` and `AU6+12` do."""
    match = _UNIT_LIST.search(tier.name)
    return frozenset(map(int, re.findall(r"\d+", match[0]))) if match else frozenset()


def find_event_tiers(document: Document, tiers: Sequence[Tier]) -> list[Tier]:
    """Return `tiers` without those that only describe another of them, as `AU12 phase` does `AU12`."""
    event_tiers = []
    for tier in tiers:
        ancestors = [ancestor for ancestor in document.iter_ancestors(tier) if ancestor in tiers]
        if not any(find_tier_units(tier) <= find_tier_units(ancestor) for ancestor in ancestors):
            event_tiers.append(tier)
    return event_tiers


def find_detail_tiers(document: Document, tier: Tier) -> list[Tier]:
    """Return the descendants of `tier` that describe its annotations. One named for another AU does not."""
    units = find_tier_units(tier)
    return [
        other
        for other in document.tiers
        if tier in document.iter_ancestors(other)
        and all(
            find_tier_units(member) <= units
            for member in (other, *document.iter_ancestors(other))
            if tier in document.iter_ancestors(member)
        )
    ]


def read_coder_tiers(
    document: Document, tiers: Sequence[Tier], recording: str, link: MediaLink, merge: bool
) -> Coding:
    """Return the events of one person's `tiers`, on the player's clock of the video `link`.

    With `merge`, AUs that overlap become one event, and blinks are left out.
    """
    participants = sorted({tier.participant for tier in tiers} - {""})
    if len(participants) > 1:
        raise MienspotError(
            f"{document.path}: its tiers are about {' and '.join(map(repr, participants))}. "
            f"Choose one person's among {format_tier_names(tiers)} with `tiers`."
        )
    if len(annotators := sorted({tier.annotator for tier in tiers} - {""})) > 1:
        message = f"tiers by {' and '.join(map(repr, annotators))} were read as one coding"
        warnings.warn(f"{document.path}: {message}. Choose with `tiers`.", MienspotWarning, stacklevel=2)
    unit_events: list[Expression] = []
    whole_events: list[Expression] = []
    for tier in find_event_tiers(document, tiers):
        units = find_tier_units(tier)
        index = DetailIndex(find_detail_tiers(document, tier))
        for annotation in tier.annotations:
            if units and annotation.value == "0":  # an intensity of zero
                continue
            onset_s, offset_s = document.get_span(tier, annotation, link.origin_s)
            details = index.find_details(annotation)
            apex_s = None if details.apex_ms is None else round(details.apex_ms / 1000 + link.origin_s, 6)
            event = Expression(
                onset_s, offset_s, details.kind or classify_duration(offset_s - onset_s), apex_s
            )
            if units:
                event = replace(event, action_units=_format_unit_codes(units, annotation.value))
            else:
                event = apply_coder_value(event, annotation.value, tier.name)
            has_kind = details.kind or KIND_PREFIX.match(annotation.value) or KIND_PREFIX.match(tier.name)
            is_whole = details.kind or (not units and (has_kind or not event.action_units))
            (whole_events if is_whole else unit_events).append(_apply_details(event, details))
    if merge:
        unit_events = _merge_overlapping(
            event for event in unit_events if parse_action_units(event.action_units).present != {BLINK}
        )
    return Coding(
        recording,
        sort_by_time(unit_events + whole_events),
        subject=participants[0] if participants else "",
        media=link.path,
        has_player_times=True,
    )


def _format_unit_codes(units: frozenset[int], value: str) -> str:
    """Return FACS text for a `value` on the tier of `units`, which may repeat them or give modifiers."""
    parsed = parse_action_units(value)
    if units <= parsed.present | parsed.unknown and not parsed.not_understood:
        return re.sub(r"(?i)AU[ _-]?0*|^0+", "", value)
    if modifiers := _MODIFIERS.fullmatch(value.upper()):
        return "+".join(f"{modifiers[1]}{unit}{modifiers[2]}{modifiers[3]}" for unit in sorted(units))
    return format_action_units(units)


def _apply_details(event: Expression, details: Details) -> Expression:
    """Add the AUs, side and intensity of dependent tiers, where the annotation's own value lacks them."""
    text = _UNIT_CODE.sub(
        lambda code: f"{code[1] or details.side}{code[2]}{code[3] or details.intensity}",
        event.action_units or details.action_units,
    )
    return replace(event, action_units=text, side=_SIDES.get(details.side, ""))


def _merge_overlapping(events: Iterable[Expression]) -> list[Expression]:
    groups: list[list[Expression]] = []
    offsets: list[float] = []
    for event in sort_by_time(events):
        if not groups or event.onset_s >= offsets[-1]:
            groups.append([])
            offsets.append(0.0)
        groups[-1].append(event)
        offsets[-1] = max(offsets[-1], event.offset_s)
    merged = []
    for group, offset_s in zip(groups, offsets, strict=True):
        codes = sorted({event.action_units for event in group}, key=_get_code_order)
        onset_s, sides = group[0].onset_s, {event.side for event in group}
        merged.append(
            Expression(
                onset_s,
                offset_s,
                classify_duration(offset_s - onset_s),
                apex_s=next((event.apex_s for event in group if event.apex_s is not None), None),
                action_units="+".join(codes),
                side=sides.pop() if len(sides) == 1 else "",
            )
        )
    return merged


def _get_code_order(code: str) -> tuple[int, str]:
    parsed = parse_action_units(code)
    return min(parsed.present | parsed.unknown), code
