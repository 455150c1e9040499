"""Read the tiers that we write, with whatever coders have changed in them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from mienspot.core.events import Action, Coding, Expression, Span, classify_duration, sort_by_time
from mienspot.io.captions import apply_action_caption, apply_event_caption
from mienspot.io.elan.document import (
    ACTION_TYPE_PREFIX,
    CODED_TYPE,
    EXPRESSION_TYPE,
    Annotation,
    Document,
    Tier,
)
from mienspot.io.elan.links import MediaLink, find_link, get_main_link
from mienspot.io.elan.participants import StoredAnnotation, StoredParticipant, read_participants
from mienspot.io.media_clock import MediaClock

_APEX_TOLERANCE_S = 1e-3


def read_own_tiers(document: Document, tiers: Sequence[Tier], fallback: Coding) -> dict[str, Coding]:
    """Return a coding for each participant of `tiers`, by the participant's name.

    A participant that the header does not list takes the recording and video of `fallback`.
    """
    stored = _match_participants(document)
    by_participant = defaultdict(list)
    for tier in tiers:
        by_participant[tier.participant].append(tier)
    return {
        name: _read_participant(
            document,
            group,
            stored.get(name) or StoredParticipant(name, replace(fallback, subject=name), (), {}),
        )
        for name, group in by_participant.items()
    }


def find_participant_link(document: Document, coding: Coding) -> MediaLink:
    """Return the link whose clock the tiers of the stored `coding` follow."""
    link = find_link(document.links, (coding.media, coding.recording))
    return link or (get_main_link(document.links) if coding.media else MediaLink())


def _match_participants(document: Document) -> dict[str, StoredParticipant]:
    """Match by name. A renamed participant is matched by its tiers' names, or else by its annotation IDs."""
    own_tiers = [tier for tier in document.tiers if tier.is_own]
    names = {tier.participant for tier in own_tiers}
    participants = read_participants(document)
    matched = {participant.name: participant for participant in participants if participant.name in names}
    unmatched = [participant for participant in participants if participant.name not in names]
    for tier in own_tiers:
        for participant in unmatched:
            ids = (annotation.id for annotation in tier.annotations)
            if tier.name in participant.tier_names or not participant.annotations.keys().isdisjoint(ids):
                is_named_subject = participant.coding.subject == participant.name != ""
                coding = replace(participant.coding, subject=tier.participant)
                renamed = replace(participant, coding=coding) if is_named_subject else participant
                matched.setdefault(tier.participant, renamed)
    return matched


def _read_participant(document: Document, tiers: Sequence[Tier], participant: StoredParticipant) -> Coding:
    coding = participant.coding
    link = find_participant_link(document, coding)
    clock = MediaClock.from_coding(coding, link.origin_s)
    originals = _OriginalIndex(participant)
    expressions, actions, coded, action_names = [], [], [], set()
    for tier in tiers:
        name = (
            tier.type.removeprefix(ACTION_TYPE_PREFIX) if tier.type.startswith(ACTION_TYPE_PREFIX) else None
        )
        action_names.add(name)
        for annotation in tier.annotations:
            if not (span := clock.convert_span_from_clock(*document.get_span(tier, annotation))):
                continue
            if tier.type == CODED_TYPE:
                coded.append(span)
            elif name:
                actions.append(
                    _read_action(annotation, name, span, originals.find_original(annotation, name))
                )
            else:
                expressions.append(_read_event(annotation, span, originals.find_original(annotation, None)))
    has_events = any(tier.type == EXPRESSION_TYPE for tier in tiers)
    return replace(
        coding,
        expressions=sort_by_time(expressions),
        actions=sort_by_time(actions),
        coded=(None if coding.coded is None else tuple(coded)) if has_events else (),
        coded_action_spans={
            name: spans for name, spans in coding.action_spans.items() if name in action_names
        },
        media="" if link.is_audio else link.path,
    )


class _OriginalIndex:
    """Finds what an annotation stood for when it was written."""

    def __init__(self, participant: StoredParticipant) -> None:
        self._by_id = participant.annotations
        self._by_span = {
            (stored.span_ms, _get_action_name(stored.item)): stored
            for stored in participant.annotations.values()
        }

    def find_original(self, annotation: Annotation, action_name: str | None) -> StoredAnnotation | None:
        """Match by ID while the spans overlap, and otherwise by span, since merging files renumbers IDs."""
        span_ms = (annotation.start_ms or 0, annotation.end_ms or 0)
        stored = self._by_id.get(annotation.id)
        if stored and _get_action_name(stored.item) != action_name:
            stored = None
        if stored and stored.span_ms == span_ms:
            return stored
        is_overlapping = stored and stored.span_ms[0] < span_ms[1] and span_ms[0] < stored.span_ms[1]
        return self._by_span.get((span_ms, action_name)) or (stored if is_overlapping else None)


def _get_action_name(item: Expression | Action) -> str | None:
    return item.action if isinstance(item, Action) else None


def _read_event(annotation: Annotation, span: Span, original: StoredAnnotation | None) -> Expression:
    if original is None or not isinstance(original.item, Expression):
        return apply_event_caption(Expression(*span, classify_duration(span[1] - span[0])), annotation.value)
    event = _move_item(original.item, span)
    return event if annotation.value == original.value else apply_event_caption(event, annotation.value)


def _read_action(annotation: Annotation, name: str, span: Span, original: StoredAnnotation | None) -> Action:
    if original is None or not isinstance(original.item, Action):
        return apply_action_caption(Action(name, *span), annotation.value)
    action = _move_item(original.item, span)
    return action if annotation.value == original.value else apply_action_caption(action, annotation.value)


def _move_item[Item: (Expression, Action)](item: Item, span: Span) -> Item:
    """Return `item` with the onset and offset `span`, and without its apex if that is now outside."""
    onset_s, offset_s = span
    apex_s = item.apex_s
    if apex_s is not None:
        is_inside = onset_s - _APEX_TOLERANCE_S <= apex_s <= offset_s + _APEX_TOLERANCE_S
        apex_s = min(max(apex_s, onset_s), offset_s) if is_inside else None
    return replace(item, onset_s=onset_s, offset_s=offset_s, apex_s=apex_s)
