"""Read the tiers that mienspot 0.1.0 wrote: an event's value is its kind, with details on child tiers."""

import json
import re
import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from mienspot.core.errors import MienspotError, MienspotWarning
from mienspot.core.events import Coding, Expression, Span, sort_by_time
from mienspot.io.captions import apply_coder_value
from mienspot.io.elan.document import CODED_TYPE, OWN_TYPE_PREFIX, Annotation, Document, Tier
from mienspot.io.elan.links import MediaLink
from mienspot.io.label_rows import parse_expression
from mienspot.io.media_clock import MediaClock, migrate_media_start
from mienspot.io.rows import Header, Row

LEGACY_EVENT_TYPE = "mienspot-event"
LEGACY_RECORDING_PROPERTY = "mienspot:recording"

_FACES_PROPERTY = "mienspot:faces"
_APEX_TOLERANCE_S = 1e-3
_MAX_UNREPORTED_DELAY_S = 0.04  # one frame


def read_legacy_tiers(
    document: Document, tiers: Sequence[Tier], recording: str, link: MediaLink
) -> list[Coding]:
    """Return a coding for each face of `tiers`, which 0.1.0 timed by the video `link`."""
    details: dict[str, dict[str, str]] = defaultdict(dict)
    for tier in filter(lambda tier: tier.is_own, document.tiers):
        for annotation in filter(lambda annotation: annotation.parent, tier.annotations):
            details[annotation.parent][tier.type.removeprefix(OWN_TYPE_PREFIX)] = annotation.value
    by_participant = defaultdict(list)
    for tier in tiers:
        by_participant[tier.participant].append(tier)
    return [
        _read_face(document, group, details, _read_metadata(document, participant, recording, link), link)
        for participant, group in by_participant.items()
    ]


def _read_face(
    document: Document,
    tiers: Sequence[Tier],
    details: dict[str, dict[str, str]],
    coding: Coding,
    link: MediaLink,
) -> Coding:
    """0.1.0 added the container's raw timestamp. What a coder timed is on the player's clock."""
    media_start_s = migrate_media_start(link.path, coding.media_start_s)
    written_clock = MediaClock(coding.media_start_s - link.origin_s)
    player_clock = MediaClock(media_start_s - link.origin_s)
    has_scores = any("score" in values for values in details.values())
    expressions, coded, retimed_count = [], [], 0
    for tier in tiers:
        for annotation in tier.annotations:
            readings = document.get_span(tier, annotation)
            row = _build_row(document, tier, readings, details.get(annotation.id, {}))
            apex = row.parse_number("apex")
            is_moved = apex is not None and not _contains(readings, apex)  # dragging leaves the apex behind
            is_added = has_scores and tier.type != CODED_TYPE and not row.get_text("score")
            clock = player_clock if is_moved or is_added else written_clock
            retimed_count += is_moved or is_added
            if not (span := clock.convert_span_from_clock(*readings)):
                continue
            if tier.type == CODED_TYPE:
                coded.append(span)
                continue
            event = _parse_event(row, span, annotation)
            if apex is not None and not is_moved:
                event = replace(event, apex_s=min(max(clock.convert_from_clock(apex), span[0]), span[1]))
            expressions.append(event)
    if (delay_s := round(coding.media_start_s - media_start_s, 3)) > _MAX_UNREPORTED_DELAY_S:
        warnings.warn(
            f"{document.path}: mienspot 0.1.0 wrote its annotations {delay_s:g} s late. That is "
            f"corrected, except in {retimed_count} that were added or moved past their apex. Check any "
            "that were moved less.",
            MienspotWarning,
            stacklevel=2,
        )
    return replace(
        coding,
        expressions=sort_by_time(expressions),
        coded=None if coding.coded is None else tuple(coded),
        media_start_s=media_start_s,
    )


def _contains(span: Span, time_s: float) -> bool:
    return span[0] - _APEX_TOLERANCE_S <= time_s <= span[1] + _APEX_TOLERANCE_S


def _build_row(document: Document, tier: Tier, readings: Span, details: dict[str, str]) -> Row:
    """The child tiers are named for the event table's columns, so they are parsed as a row of it."""
    header = Header.from_names(document.path, tuple(details))
    return Row(header, 0, list(details.values()), location=f"tier {tier.name!r} at {readings[0]:.3f} s")


def _parse_event(row: Row, span: Span, annotation: Annotation) -> Expression:
    event = parse_expression(row, span)
    typed = apply_coder_value(event, annotation.value)  # coders type into the event itself, too
    return replace(
        typed, action_units=event.action_units or typed.action_units, label=event.label or typed.label
    )


def _read_metadata(document: Document, participant: str, recording: str, link: MediaLink) -> Coding:
    try:
        faces: dict[str, Any] = json.loads(document.get_property(_FACES_PROPERTY) or "{}")
        entry = faces.get(participant) or (next(iter(faces.values())) if len(faces) == 1 else None)
        if entry is None:
            number = re.fullmatch(r"face ([1-9]\d{0,5})", participant)
            return Coding(recording, face=int(number[1]) if number else None, media=link.path)
        return Coding(
            recording,
            face=entry["face"],
            subject=entry["subject"],
            fps=entry["fps"],
            label=entry["label"],
            coded=() if entry["partly_coded"] else None,
            assessed_action_units=tuple(entry["assessed_action_units"]),
            media=link.path,
            media_start_s=float(entry["media_start_s"]),
        )
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise MienspotError(f"{document.path}: property {_FACES_PROPERTY} is damaged. Delete it.") from error
