"""The files that an ELAN file links: their addresses, and which video is a given recording's."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path, PurePosixPath
from unicodedata import normalize
from urllib.parse import unquote
from xml.etree.ElementTree import Element

# The absolute and the relative address of each kind of link.
_URL_ATTRIBUTES = {
    "MEDIA_DESCRIPTOR": ("MEDIA_URL", "RELATIVE_MEDIA_URL"),
    "LINKED_FILE_DESCRIPTOR": ("LINK_URL", "RELATIVE_LINK_URL"),
}


@dataclass(frozen=True, slots=True)
class MediaLink:
    """A linked video or sound.

    Attributes:
        path: Where the file is, or else where the link says that it was. Empty for no file.
        origin_s: Its `TIME_ORIGIN`: the time on its player's clock at which the transcript starts.
        is_audio: Whether it is a sound file.
    """

    path: str = ""
    origin_s: float = 0.0
    is_audio: bool = False


def find_link(links: Sequence[MediaLink], names: Iterable[str]) -> MediaLink | None:
    """Return the link for the first of `names` that has one, preferring video to sound.

    A name is a video's path or file name, or a recording's name. Cameras often use the same file names, so
    the link that shares the most parent directories with the name is chosen.
    """
    for name in filter(None, names):
        parts = _split_path(name)
        stem_parts = (*parts[:-1], PurePosixPath(parts[-1]).stem)
        scores = {}
        for link in filter(lambda link: link.path, links):
            *parents, file_name = _split_path(link.path)
            with_suffix = _count_shared_tail((*parents, file_name), parts)
            link_parts = (*parents, PurePosixPath(file_name).stem)
            without_suffix = max(_count_shared_tail(link_parts, option) for option in (parts, stem_parts))
            if with_suffix or without_suffix:
                scores[link] = (not link.is_audio, without_suffix, with_suffix)
        if scores:
            return max(scores, key=scores.__getitem__)
    return None


def get_main_link(links: Sequence[MediaLink]) -> MediaLink:
    """Return the first video link, or else the first link, or else an empty one."""
    return next((link for link in links if not link.is_audio), links[0] if links else MediaLink())


def resolve_link(document_path: Path, element: Element) -> str:
    """Return the file that a link `element` means. Like ELAN, try both addresses and then beside the file.

    ELAN does not percent-encode addresses, but other programs and 0.1.0 do, so both forms are tried.
    """
    addresses = []
    for attribute in _URL_ATTRIBUTES[element.tag]:
        address = element.get(attribute, "").strip().replace("\\", "/")
        # Drop the scheme, any host, and the slash before a drive letter or a dot.
        if address := re.sub(r"^(?:[a-zA-Z]{2,}:)?//[^/]*|^file:", "", address):
            address = re.sub(r"^/(?=[A-Za-z]:|\.\.?/)", "", address)
            addresses += [unquote(address, errors="surrogateescape"), address]
    candidates = [document_path.parent / address for address in addresses]
    candidates += [document_path.parent / PurePosixPath(address).name for address in addresses]
    found = next(filter(os.path.isfile, candidates), None)  # `os.path.isfile` never raises
    return os.path.abspath(found or candidates[0]) if candidates else ""  # noqa: PTH100 (keeps symbolic links)


def set_link_target(element: Element, target: Path, document_path: Path) -> None:
    """Point both addresses of the link `element`, in a file to be saved at `document_path`, at `target`."""
    element.set(_URL_ATTRIBUTES[element.tag][0], format_file_url(target))
    set_relative_address(element, target, document_path)


def set_relative_address(element: Element, target: Path, document_path: Path) -> None:
    """Set the relative address alone, since other links and `_tsconf.xml` refer to the absolute one."""
    if target.absolute().anchor == document_path.absolute().anchor:  # no relative path crosses drives
        relative = Path(os.path.relpath(target, document_path.parent)).as_posix()
        element.set(
            _URL_ATTRIBUTES[element.tag][1], relative if relative.startswith("../") else f"./{relative}"
        )


def format_file_url(path: Path) -> str:
    """Return `path` as ELAN writes a URL, which is without percent-encoding."""
    address = Path(os.path.abspath(path)).as_posix()  # noqa: PTH100
    return f"file:{address}" if address.startswith("//") else f"file:///{address.lstrip('/')}"


def _split_path(path: str) -> list[str]:
    return normalize("NFC", path).replace("\\", "/").split("/")


def _count_shared_tail(first: Sequence[str], second: Sequence[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, reversed(first), reversed(second), strict=False)))
