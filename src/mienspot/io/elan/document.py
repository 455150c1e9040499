"""An ELAN file's links, tiers and annotations. Times are milliseconds on the transcript's clock.

Files from other programs often break the schema, with repeated IDs or elements out of order, and are read
all the same.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from mienspot.core.errors import MienspotError
from mienspot.core.events import Span
from mienspot.io.elan.links import MediaLink, resolve_link
from mienspot.io.table import translate_read_errors

# Our tiers are identified by their linguistic types, so that users can rename them.
OWN_TYPE_PREFIX = "mienspot-"
EXPRESSION_TYPE = "mienspot-expression"
ACTION_TYPE_PREFIX = "mienspot-action-"
CODED_TYPE = "mienspot-coded"
UNOBSERVED_TYPE = "mienspot-unobserved"

_MAX_ELEMENT_DEPTH = 50  # the schema's is 5, and serialising is recursive


@dataclass(frozen=True, slots=True)
class Annotation:
    """One value on a tier.

    Attributes:
        start_ms: Its start, or None if it is not aligned. A symbolic annotation has its parent's times.
        end_ms: Its end, likewise.
        value: Its text.
        id: Its `ANNOTATION_ID`.
        parent: The ID that a symbolic annotation refers to.
    """

    start_ms: int | None
    end_ms: int | None
    value: str
    id: str
    parent: str = ""


@dataclass(frozen=True, slots=True, eq=False)
class Tier:
    """One tier, with its linguistic `type` and the name of its `parent` tier, if it depends on one."""

    name: str
    type: str
    participant: str
    annotator: str
    parent: str
    annotations: tuple[Annotation, ...]

    @property
    def is_own(self) -> bool:
        """Whether its linguistic type is one of mienspot's."""
        return self.type.startswith(OWN_TYPE_PREFIX)


@dataclass(frozen=True, slots=True)
class Document:
    """A parsed ELAN file, with its XML `root` and its media `links`."""

    path: Path
    root: Element
    tiers: tuple[Tier, ...]
    links: tuple[MediaLink, ...]

    def get_property(self, name: str) -> str:
        """Return the text of the header property `name`, or an empty string."""
        elements = (
            element for element in self.root.iterfind("HEADER/PROPERTY") if element.get("NAME") == name
        )
        return next((element.text or "" for element in elements), "")

    def get_span(self, tier: Tier, annotation: Annotation, origin_s: float = 0.0) -> Span:
        """Return the times of `annotation` in seconds, plus `origin_s`. Raises if it has no valid times."""
        start_ms, end_ms = annotation.start_ms, annotation.end_ms
        if start_ms is not None and end_ms is not None and start_ms < end_ms:
            return round(start_ms / 1000 + origin_s, 6), round(end_ms / 1000 + origin_s, 6)
        location = f"{self.path}, tier {tier.name!r}: annotation {annotation.value!r}"
        if start_ms is None or end_ms is None:
            raise MienspotError(f"{location} has no times. Align it in ELAN, or choose other `tiers`.")
        raise MienspotError(f"{location} starts at {start_ms} ms and ends at {end_ms} ms. Correct it.")

    def iter_ancestors(self, tier: Tier) -> Iterator[Tier]:
        """Yield the tiers that `tier` depends on, its parent first."""
        remaining = {other.name: other for other in self.tiers} if tier.parent else {}
        while parent := remaining.pop(tier.parent, None):
            yield (tier := parent)


def format_tier_names(tiers: Iterable[Tier]) -> str:
    """Return the quoted names of `tiers`, for a message."""
    return ", ".join(repr(tier.name) for tier in tiers)


def read_document(path: Path) -> Document:
    """Parse the ELAN file `path`."""
    root = read_xml(path, "an ELAN file")
    header = root.find("HEADER")
    if root.tag != "ANNOTATION_DOCUMENT" or header is None:
        raise MienspotError(f"{path}: this XML is not an ELAN document. Give a file that ELAN saved.")
    if (units := header.get("TIME_UNITS", "milliseconds").strip()) != "milliseconds":
        raise MienspotError(f"{path}: its times are in {units}. Save it again from ELAN, in milliseconds.")
    links = tuple(
        MediaLink(
            resolve_link(path, element),
            origin_s=(_parse_time(path, element, "TIME_ORIGIN") or 0) / 1000,
            is_audio=element.get("MIME_TYPE", "").startswith("audio"),
        )
        for element in header.iterfind("MEDIA_DESCRIPTOR")
    )
    return Document(path, root, _parse_tiers(path, root), links)


def read_xml(path: Path, description: str) -> Element:
    """Return the root element of `path`. Errors say that it is not `description`."""
    with translate_read_errors(path):
        try:
            root = ElementTree.parse(path).getroot()
        except (ElementTree.ParseError, LookupError, ValueError) as error:
            raise MienspotError(f"{path}: not {description}, or damaged ({error}). Save it again.") from error
    level = [root]
    for _ in range(_MAX_ELEMENT_DEPTH):
        level = [child for element in level for child in element]
    if level:
        raise MienspotError(
            f"{path}: not {description}: its elements nest over {_MAX_ELEMENT_DEPTH} deep. Save it again."
        )
    return root


def _parse_time(path: Path, element: Element, attribute: str) -> int | None:
    text = element.get(attribute)
    if text is None:
        return None
    if not re.fullmatch(r"\s*\+?\d{1,12}(\.0*)?\s*", text):
        raise MienspotError(
            f"{path}: {attribute} is {text[:40]!r}. ELAN's times are whole milliseconds from 0."
        )
    return int(float(text))


def _parse_tiers(path: Path, root: Element) -> tuple[Tier, ...]:
    slots = {
        slot.get("TIME_SLOT_ID"): _parse_time(path, slot, "TIME_VALUE")
        for slot in root.iterfind("TIME_ORDER/*")
    }
    by_id = {element.get("ANNOTATION_ID"): element for element in root.iterfind("TIER/ANNOTATION/*")}
    tiers = root.findall("TIER")

    def parse_annotation(element: Element) -> Annotation:
        aligned = element
        for _ in tiers:  # each reference goes up one tier, so this bounds a cycle
            if (parent := by_id.get(aligned.get("ANNOTATION_REF", ""))) is None:
                break
            aligned = parent
        return Annotation(
            slots.get(aligned.get("TIME_SLOT_REF1", "")),
            slots.get(aligned.get("TIME_SLOT_REF2", "")),
            element.findtext("ANNOTATION_VALUE", "").strip(),
            element.get("ANNOTATION_ID", ""),
            element.get("ANNOTATION_REF", ""),
        )

    return tuple(
        Tier(
            name=tier.get("TIER_ID", "").strip(),
            type=tier.get("LINGUISTIC_TYPE_REF", ""),
            participant=tier.get("PARTICIPANT", "").strip(),
            annotator=tier.get("ANNOTATOR", "").strip(),
            parent=tier.get("PARENT_REF", "").strip(),
            annotations=tuple(map(parse_annotation, tier.iterfind("ANNOTATION/*"))),
        )
        for tier in tiers
    )
