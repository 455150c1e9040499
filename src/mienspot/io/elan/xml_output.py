"""Serialise the XML of an ELAN file or of one of its companions."""

import re
from datetime import datetime
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from mienspot.core.storage import write_text

SCHEMA_ATTRIBUTE = "{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation"

_INVALID_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_xml(path: Path, root: Element) -> None:
    """Write `root` indented, as UTF-8. Characters that XML forbids become U+FFFD."""
    ElementTree.indent(root, "    ")
    text = _INVALID_CHARACTER.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    write_text(path, f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n')


def format_current_time() -> str:
    """Return the local time in ISO 8601, with its UTC offset."""
    return datetime.now().astimezone().isoformat(timespec="seconds")
