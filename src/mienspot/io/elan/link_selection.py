"""Decide which recordings are added to a user's transcript, and which of its media links times each."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from mienspot.core.errors import MienspotError, UsageError
from mienspot.core.events import Coding
from mienspot.core.messages import format_names
from mienspot.io.elan.document import Document
from mienspot.io.elan.links import MediaLink, find_link, get_main_link
from mienspot.io.elan.own_tiers import find_participant_link
from mienspot.io.elan.participants import read_participants


def select_links(
    document: Document, codings: Sequence[Coding], origins: Mapping[str, float]
) -> dict[str, MediaLink]:
    """Return the link of each recording of `codings` that belongs in `document`.

    A recording belongs if `document` links its video, or if `origins` gives it a new link. Failing that,
    the only recording, or the one named like `document`, follows the transcript's only video.
    """
    media = {coding.recording: coding.media for coding in codings}
    matches = {name: find_link(document.links, (path, name)) for name, path in media.items()}
    links = {}
    for name, link in matches.items():
        rivals = [other for other, other_link in matches.items() if other_link == link]
        if link and not link.is_audio and name == _select_closest(link, rivals, media):
            if abs(origins.get(name, link.origin_s) - link.origin_s) > 1e-3:
                raise UsageError(
                    f"{document.path}: it links {name!r} with the origin {link.origin_s:g} s. Leave it "
                    "out of `origins`, or change it in ELAN."
                )
            links[name] = link
        elif name in origins:
            links[name] = MediaLink(media[name], origins[name])
    return links or _select_unlinked(document, media, matches)


def _select_closest(link: MediaLink, names: Sequence[str], media: Mapping[str, str]) -> str | None:
    """Of recordings whose videos have the same file name, return the one in the link's directory."""
    if len(names) == 1:
        return names[0]
    closest = find_link([MediaLink(media[name] or f"{name}.video") for name in names], [link.path])
    return next((name for name in names if closest and closest.path in (media[name], f"{name}.video")), None)


def _select_unlinked(
    document: Document, media: Mapping[str, str], matches: Mapping[str, MediaLink | None]
) -> dict[str, MediaLink]:
    names = [
        name
        for name in media
        if len(media) == 1 or matches[name] or name.rpartition("/")[2] == document.path.stem
    ]
    videos = [link for link in document.links if not link.is_audio]
    used = [
        find_participant_link(document, stored.coding)
        for stored in read_participants(document)
        if stored.coding.recording not in names
    ]
    if len(names) != 1 or len(videos) > 1 or any(video in used for video in videos):
        linked = format_names(repr(Path(link.path).name) for link in videos) or "no video"
        raise MienspotError(
            f"{document.path}: it links {linked}, and not {format_names(map(repr, media))}. Link the video "
            "in ELAN, or give the second of it at which the transcript starts with `origins`, as in "
            f"'{next(iter(media), 'name')}=0'."
        )
    name = names[0]
    sound = matches[name] or get_main_link(document.links)
    return {name: videos[0] if videos else MediaLink(media[name], sound.origin_s)}
