"""Write our tiers to a new ELAN file, or to a copy of a user's transcript.

Each person has a tier of events and one for each behaviour, with further lanes only for overlaps.
"""

import math
import mimetypes
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

from mienspot.core.errors import MienspotError
from mienspot.core.events import Action, Coding, Expression, Span
from mienspot.core.facs import find_unassessed_units
from mienspot.core.intervals import intersect_spans, merge_spans
from mienspot.core.version import __version__
from mienspot.io.elan.document import (
    ACTION_TYPE_PREFIX,
    CODED_TYPE,
    EXPRESSION_TYPE,
    UNOBSERVED_TYPE,
    Document,
)
from mienspot.io.elan.legacy_tiers import LEGACY_EVENT_TYPE
from mienspot.io.elan.links import MediaLink, resolve_link, set_link_target, set_relative_address
from mienspot.io.elan.participants import (
    PARTICIPANTS_PROPERTY,
    StoredAnnotation,
    StoredParticipant,
    format_participants,
    read_participants,
)
from mienspot.io.elan.tier_builder import TierBuilder
from mienspot.io.elan.time_series import SignalIndex, add_time_series, index_signals
from mienspot.io.elan.xml_output import SCHEMA_ATTRIBUTE, format_current_time, write_xml
from mienspot.io.transcript import Interval, Person, assign_lanes, build_intervals
from mienspot.io.transcript_options import EVENT_TIER, TranscriptOptions

_ELEMENT_ORDER = (
    *("LICENSE", "HEADER", "TIME_ORDER", "TIER", "LINGUISTIC_TYPE", "LOCALE", "LANGUAGE", "CONSTRAINT"),
    *("CONTROLLED_VOCABULARY", "LEXICON_REF", "REF_LINK_SET", "EXTERNAL_REF"),
)
_LINK_TAGS = ("MEDIA_DESCRIPTOR", "LINKED_FILE_DESCRIPTOR")
_LAST_ID_PROPERTY = "lastUsedAnnotationId"


def write_elan_files(people_by_file: Mapping[Path, Sequence[Person]], options: TranscriptOptions) -> None:
    """Write a new ELAN file for each group of people, with the origins and signals of `options`."""
    signals = index_signals(
        options.signals, [person for group in people_by_file.values() for person in group]
    )
    for path, people in people_by_file.items():
        media = {person.coding.recording: person.coding.media for person in people}
        links = {name: MediaLink(video, options.origins.get(name, 0.0)) for name, video in media.items()}
        write_elan(path, people, links, signals=signals)


def write_elan(
    path: Path,
    people: Sequence[Person],
    links: Mapping[str, MediaLink],
    base: Document | None = None,
    signals: SignalIndex | None = None,
) -> None:
    """Write the tiers of `people`.

    Args:
        path: The ELAN file to write.
        people: The faces of one or more recordings.
        links: The link of each recording. Those that `base` lacks are added.
        base: A transcript whose tiers and links come first. Its XML is modified.
        signals: If given, each person's channels are linked as time series.
    """
    root = _create_root() if base is None else _prepare_copy(base, path)
    header = root.findall("HEADER")[0]
    for link in dict.fromkeys(links.values()):
        if link.path and not (base and link in base.links):
            _add_media_link(header, link, path)
    participants = _read_remaining_participants(base) if base else []
    builder = TierBuilder(root)
    added = []
    for person in people:
        added.append(_disambiguate_person(person, participants, base.path if base else path))
        participants.append(_add_person(builder, added[-1], links[person.coding.recording]))
    if signals is not None:
        add_time_series(path, header, added, signals)

    properties = {
        PARTICIPANTS_PROPERTY: format_participants(participants),
        _LAST_ID_PROPERTY: str(builder.last_annotation_number),
    }
    header[:] = [element for element in header if element.get("NAME") not in properties]
    for name, text in properties.items():
        SubElement(header, "PROPERTY", NAME=name).text = text
    _sort_children(header, _LINK_TAGS)
    _sort_children(root, _ELEMENT_ORDER)
    write_xml(path, root)


def _create_root() -> Element:
    root = Element("ANNOTATION_DOCUMENT", AUTHOR=f"mienspot {__version__}", DATE=format_current_time())
    root.attrib |= {
        "FORMAT": "3.0",
        "VERSION": "3.0",
        SCHEMA_ATTRIBUTE: "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
    }
    SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    return root


def _prepare_copy(base: Document, path: Path) -> Element:
    """Return the root of `base`, with its links relative to `path`."""
    if legacy := [tier.name for tier in base.tiers if tier.type == LEGACY_EVENT_TYPE]:
        raise MienspotError(
            f"{base.path}: it already has the tier {legacy[0]!r} of mienspot 0.1.0. "
            "Add to the file without it."
        )
    if not re.match(r"\d{4}-\d\d-\d\dT", base.root.get("DATE", "")):
        base.root.set("DATE", format_current_time())
    for element in base.root.iterfind("HEADER/*"):
        if element.tag in _LINK_TAGS and os.path.isfile(target := resolve_link(base.path, element)):  # noqa: PTH113
            set_relative_address(element, Path(target), path)
    return base.root


def _read_remaining_participants(base: Document) -> list[StoredParticipant]:
    """A participant whose tiers were all deleted in ELAN is dropped, so that it can be added again."""
    own_tiers = [tier for tier in base.tiers if tier.is_own]
    return [
        participant
        for participant in read_participants(base)
        if any(
            tier.participant == participant.name or tier.name in participant.tier_names for tier in own_tiers
        )
    ]


def _add_media_link(header: Element, link: MediaLink, path: Path) -> None:
    mime_type = mimetypes.guess_file_type(link.path)[0] or ""
    is_video_type = mime_type.startswith("video/")  # the registry gives `.ts` and `.mts` other meanings
    element = SubElement(header, "MEDIA_DESCRIPTOR", MIME_TYPE=mime_type if is_video_type else "video/*")
    set_link_target(element, Path(link.path), path)
    if link.origin_s:
        element.set("TIME_ORIGIN", str(round(link.origin_s * 1000)))


def _disambiguate_person(person: Person, participants: Sequence[StoredParticipant], path: Path) -> Person:
    """Return `person` with a default name that tells it from the `participants` of other recordings."""
    coding = person.coding
    if any(
        (other.coding.recording, other.coding.face) == (coding.recording, coding.face)
        for other in participants
    ):
        raise MienspotError(
            f"{path}: it already has our tiers for face {coding.face or 1} of {coding.recording!r}. "
            "Delete them, or add to the file without them."
        )
    if any(
        other.coding.recording != coding.recording for other in participants
    ) and not person.default_name.startswith(coding.recording):
        person = replace(person, default_name=f"{coding.recording} {person.default_name}".strip())
    if any(other.name == _get_participant_name(person) for other in participants):
        raise MienspotError(
            f"{path}: it already has our tiers for {_get_participant_name(person)!r}. "
            "Give another name with `people`."
        )
    return person


def _get_participant_name(person: Person) -> str:
    return person.name or person.default_name or (f"face {person.coding.face}" if person.coding.face else "")


def _add_person(builder: TierBuilder, person: Person, link: MediaLink) -> StoredParticipant:
    coding, participant = person.coding, _get_participant_name(person)
    tier_names, annotations = [], {}
    for title, linguistic_type, intervals in _iter_tiers(person):
        for lane_name, lane in assign_lanes(title, intervals).items():
            tier_name, added = builder.add_tier(lane_name, linguistic_type, participant, lane)
            tier_names.append(tier_name)
            for annotation_id, interval in added.items():
                if interval.item:
                    span_ms, item = (
                        (interval.start_ms, interval.end_ms),
                        _keep_unassessed_units(interval.item, coding),
                    )
                    annotations[annotation_id] = StoredAnnotation(span_ms, interval.text.strip(), item)
    metadata = replace(
        coding,
        expressions=(),
        actions=(),
        observation=None,
        coded=None if coding.coded is None else (),
        media="/".join(Path(link.path).parts[-2:]).lstrip("/"),
        media_start_s=coding.media_start_s
        - (0.0 if link.path else link.origin_s),  # no link holds the origin
        micro_coded=coding.micro_assessed,
        coded_action_spans={
            behavior.action: _clip_spans(behavior.observed, person)
            for behavior in person.behaviors
            if behavior.observed is not None
        },
        source_observed=None if coding.observed_spans is None else _clip_spans(coding.observed_spans, person),
    )
    return StoredParticipant(participant, metadata, tuple(tier_names), annotations)


def _clip_spans(spans: Sequence[Span], person: Person) -> tuple[Span, ...]:
    """Return `spans` without the time before the transcript starts, whose annotations are lost."""
    return tuple(intersect_spans(spans, [(person.clock.convert_from_clock(0.0), math.inf)]))


def _keep_unassessed_units(item: Expression | Action, coding: Coding) -> Expression | Action:
    """AU probabilities are not stored, so an event lists the AUs that they lack."""
    if isinstance(item, Action):
        return item
    return replace(item, unassessed_action_units=tuple(sorted(find_unassessed_units(item, coding))))


def _iter_tiers(person: Person) -> Iterator[tuple[str, str, Sequence[Interval]]]:
    """Yield each tier's name, linguistic type and intervals. An unnamed person's start with `mienspot`."""
    prefix = person.name or f"mienspot {person.default_name}".strip()
    yield f"{prefix}: {EVENT_TIER}" if person.name else prefix, EXPRESSION_TYPE, person.events
    for behavior in person.behaviors:
        yield f"{prefix}: {behavior.name}", ACTION_TYPE_PREFIX + behavior.action, behavior.intervals
    if person.gaps:
        yield f"{prefix}: unobserved", UNOBSERVED_TYPE, person.gaps
    if (coded := person.coding.coded) is not None:
        entries = ((start_s, end_s, "coded", None) for start_s, end_s in merge_spans(coded))
        yield f"{prefix}: coded", CODED_TYPE, build_intervals(person.clock, entries)


def _sort_children(parent: Element, tags: Sequence[str]) -> None:
    parent[:] = sorted(parent, key=lambda child: (*tags, child.tag).index(child.tag))
