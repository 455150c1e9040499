"""Build ELAN files as coders make them, and edit saved ones as ELAN does."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from mienspot.io.elan.document import read_document


def write_coder_file(path, tiers, videos=(("clip.mp4", 0),), **tier_attributes):
    """Write `tiers`, which maps names to annotations, and return `path`.

    An annotation is `(start_ms, end_ms, value)`, or `(index, value)` for one that refers to that annotation
    of the parent tier. `videos` holds file names with their origins in ms. Each keyword is a tier attribute,
    and maps tier names to its values.
    """
    root = Element("ANNOTATION_DOCUMENT", AUTHOR="", DATE="2027-01-08T10:00:00Z", FORMAT="3.0", VERSION="3.0")
    header, time_order = SubElement(root, "HEADER"), SubElement(root, "TIME_ORDER")
    for name, origin_ms in videos:
        mime_type = "audio/x-wav" if name.endswith(".wav") else "video/mp4"
        url = f"file:///C:/work/{name}"
        SubElement(header, "MEDIA_DESCRIPTOR", MEDIA_URL=url, MIME_TYPE=mime_type, TIME_ORIGIN=str(origin_ms))
    tier_numbers = {name: number for number, name in enumerate(tiers)}
    for name, annotations in tiers.items():
        attributes = {key: values[name] for key, values in tier_attributes.items() if name in values}
        tier = SubElement(root, "TIER", attributes, TIER_ID=name, LINGUISTIC_TYPE_REF="default")
        for index, (*times, value) in enumerate(annotations):
            annotation_id = f"t{tier_numbers[name]}_{index}"
            if len(times) == 1:
                parent_id = f"t{tier_numbers[attributes['PARENT_REF']]}_{times[0]}"
                element = SubElement(
                    SubElement(tier, "ANNOTATION"), "REF_ANNOTATION", ANNOTATION_REF=parent_id
                )
                element.set("ANNOTATION_ID", annotation_id)
                SubElement(element, "ANNOTATION_VALUE").text = value
            else:
                add_annotation(time_order, tier, annotation_id, times, value)
    SubElement(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="default")
    ElementTree.ElementTree(root).write(path, encoding="utf-8")
    return path


def add_annotation(time_order, tier, annotation_id, times_ms, value):
    element = SubElement(SubElement(tier, "ANNOTATION"), "ALIGNABLE_ANNOTATION", ANNOTATION_ID=annotation_id)
    for side, time_ms in enumerate(times_ms, 1):
        slot = SubElement(time_order, "TIME_SLOT", TIME_SLOT_ID=f"{annotation_id}_slot{side}")
        if time_ms is not None:
            slot.set("TIME_VALUE", str(time_ms))
        element.set(f"TIME_SLOT_REF{side}", slot.get("TIME_SLOT_ID"))
    SubElement(element, "ANNOTATION_VALUE").text = value


def read_tiers(path):
    """Return each tier's annotations as `(start_ms, end_ms, value)`, by its name."""
    return {
        tier.name: [
            (annotation.start_ms, annotation.end_ms, annotation.value) for annotation in tier.annotations
        ]
        for tier in read_document(path).tiers
    }


class ElanEditor:
    """Edits the file `path`, and saves it on leaving the `with` block."""

    def __init__(self, path):
        self._path = path
        self._tree = ElementTree.parse(path)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._tree.write(self._path, encoding="utf-8")

    def get_tier(self, name):
        return next(tier for tier in self._tree.iterfind("TIER") if tier.get("TIER_ID") == name)

    def set_value(self, tier_name, index, value):
        self.get_tier(tier_name)[index][0][0].text = value

    def set_times(self, tier_name, index, *times_ms):
        for side, time_ms in enumerate(times_ms, 1):
            slot_id = self.get_tier(tier_name)[index][0].get(f"TIME_SLOT_REF{side}")
            self._tree.find(f"TIME_ORDER/*[@TIME_SLOT_ID='{slot_id}']").set("TIME_VALUE", str(time_ms))

    def add_annotation(self, tier_name, start_ms, end_ms, value):
        time_order = self._tree.find("TIME_ORDER")
        add_annotation(
            time_order, self.get_tier(tier_name), f"new{len(time_order)}", (start_ms, end_ms), value
        )

    def delete_annotation(self, tier_name, index):
        del self.get_tier(tier_name)[index]

    def reverse_annotation_ids(self):
        annotations = self._tree.findall("TIER/ANNOTATION/*")
        ids = [annotation.get("ANNOTATION_ID") for annotation in annotations]
        for annotation, annotation_id in zip(annotations, reversed(ids), strict=True):
            annotation.set("ANNOTATION_ID", annotation_id)
