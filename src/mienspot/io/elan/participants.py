"""The header property that holds what our annotations do not show, such as scores, apexes and face numbers.

ELAN keeps header properties and annotation IDs when it saves, so the details need no tiers of their own.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from mienspot.core.errors import MienspotError
from mienspot.core.events import Action, Coding, Expression
from mienspot.io.elan.document import Document
from mienspot.io.json_schema import (
    Entry,
    decode_action,
    decode_coding,
    decode_expression,
    encode_action,
    encode_coding,
    encode_expression,
)

PARTICIPANTS_PROPERTY = "mienspot:participants"

_FORMAT_VERSION = 1


@dataclass(frozen=True, slots=True)
class StoredAnnotation:
    """An annotation as it was written: its milliseconds, its value, and the `item` that it stands for."""

    span_ms: tuple[int, int]
    value: str
    item: Expression | Action


@dataclass(frozen=True, slots=True)
class StoredParticipant:
    """One face's tiers as they were written.

    Attributes:
        name: The tiers' `PARTICIPANT`.
        coding: Its metadata, without events or actions. `media` is the file name of its link.
        tier_names: The tiers' names.
        annotations: By annotation ID.
    """

    name: str
    coding: Coding
    tier_names: tuple[str, ...]
    annotations: Mapping[str, StoredAnnotation]


def format_participants(participants: Iterable[StoredParticipant]) -> str:
    """Return the property's text for `participants`."""
    entries = [
        {
            "name": participant.name,
            "coding": encode_coding(participant.coding),
            "tiers": participant.tier_names,
            "annotations": {
                annotation_id: [*annotation.span_ms, annotation.value, _encode_item(annotation.item)]
                for annotation_id, annotation in participant.annotations.items()
            },
        }
        for participant in participants
    ]
    document = {"format_version": _FORMAT_VERSION, "participants": entries}
    return json.dumps(document, separators=(",", ":"), default=lambda scalar: scalar.item())


def read_participants(document: Document) -> list[StoredParticipant]:
    """Return the participants that the header of `document` lists."""
    if not (text := document.get_property(PARTICIPANTS_PROPERTY)):
        return []
    try:
        stored = json.loads(text)
        if (version := stored["format_version"]) > _FORMAT_VERSION:
            raise MienspotError(
                f"{document.path}: format {version} is from a later mienspot. Upgrade to open it."
            )
        return list(map(_decode_participant, stored["participants"]))
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise MienspotError(
            f"{document.path}: property {PARTICIPANTS_PROPERTY} is damaged ({error}). Delete it."
        ) from error


def _decode_participant(entry: Entry) -> StoredParticipant:
    annotations = {
        annotation_id: StoredAnnotation(
            (int(start_ms), int(end_ms)),
            str(value),
            decode_action(item) if "action" in item else decode_expression(item),
        )
        for annotation_id, (start_ms, end_ms, value, item) in entry["annotations"].items()
    }
    return StoredParticipant(
        str(entry["name"]), decode_coding(entry["coding"]), tuple(entry["tiers"]), annotations
    )


def _encode_item(item: Expression | Action) -> Entry:
    """Empty fields are left out, since the decoders default to them."""
    entry = (
        encode_action(item)
        if isinstance(item, Action)
        else encode_expression(replace(item, au_probabilities={}))
    )
    return {key: value for key, value in entry.items() if value or (value == 0 and value is not False)}
