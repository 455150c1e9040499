"""Add tiers and annotations to an ELAN document's XML, with IDs and names that it does not hold yet."""

import re
from collections.abc import Iterable
from itertools import count
from xml.etree.ElementTree import Element, SubElement

from mienspot.io.transcript import Interval


class TierBuilder:
    """Appends time-aligned tiers to the document `root`.

    Attributes:
        last_annotation_number: The highest number in any annotation ID so far.
    """

    def __init__(self, root: Element) -> None:
        self._root = root
        time_order = root.find("TIME_ORDER")
        self._time_order = SubElement(root, "TIME_ORDER") if time_order is None else time_order
        self._slot_numbers = count(
            _find_max_number(slot.get("TIME_SLOT_ID", "") for slot in self._time_order) + 1
        )
        annotations = root.findall("TIER/ANNOTATION/*")
        self.last_annotation_number = _find_max_number(
            element.get("ANNOTATION_ID", "") for element in annotations
        )
        used_ids = set()
        for element in annotations:  # ELAN would lose all but one of the annotations that share an ID
            if element.get("ANNOTATION_ID") in used_ids:
                element.set("ANNOTATION_ID", self._make_annotation_id())
            used_ids.add(element.get("ANNOTATION_ID"))

    def add_tier(
        self, name: str, linguistic_type: str, participant: str, intervals: Iterable[Interval]
    ) -> tuple[str, dict[str, Interval]]:
        """Add a tier of `intervals`, and return its name, made unique, and the intervals by annotation ID."""
        used_names = {tier.get("TIER_ID") for tier in self._root.iterfind("TIER")}
        while name in used_names:
            name += "'"
        tier = SubElement(self._root, "TIER", LINGUISTIC_TYPE_REF=linguistic_type, TIER_ID=name)
        if participant:
            tier.set("PARTICIPANT", participant)
        types = {element.get("LINGUISTIC_TYPE_ID") for element in self._root.iterfind("LINGUISTIC_TYPE")}
        if linguistic_type not in types:
            attributes = {"GRAPHIC_REFERENCES": "false", "TIME_ALIGNABLE": "true"}
            SubElement(self._root, "LINGUISTIC_TYPE", attributes, LINGUISTIC_TYPE_ID=linguistic_type)
        return name, {self._add_annotation(tier, interval): interval for interval in intervals}

    def _add_annotation(self, tier: Element, interval: Interval) -> str:
        annotation_id = self._make_annotation_id()
        attributes = {"ANNOTATION_ID": annotation_id}
        for attribute, time_ms in (
            ("TIME_SLOT_REF1", interval.start_ms),
            ("TIME_SLOT_REF2", interval.end_ms),
        ):
            slot_id = attributes[attribute] = f"ts{next(self._slot_numbers)}"
            SubElement(self._time_order, "TIME_SLOT", TIME_SLOT_ID=slot_id, TIME_VALUE=str(time_ms))
        annotation = SubElement(SubElement(tier, "ANNOTATION"), "ALIGNABLE_ANNOTATION", attributes)
        SubElement(annotation, "ANNOTATION_VALUE").text = interval.text
        return annotation_id

    def _make_annotation_id(self) -> str:
        self.last_annotation_number += 1
        return f"a{self.last_annotation_number}"


def _find_max_number(ids: Iterable[str]) -> int:
    return max((int(digits) for text in ids for digits in re.findall(r"\d{1,18}", text)), default=0)
