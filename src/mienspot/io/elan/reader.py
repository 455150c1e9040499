"""Read codings from ELAN files and directories of them: select the tiers, and the video that they follow."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from mienspot.core.errors import MienspotError, MienspotWarning
from mienspot.core.events import Coding, sort_by_time
from mienspot.core.facs import BLINK
from mienspot.io.elan.coder_tiers import (
    find_detail_tiers,
    find_event_tiers,
    find_tier_units,
    read_coder_tiers,
)
from mienspot.io.elan.dependent_tiers import parse_detail
from mienspot.io.elan.document import (
    ACTION_TYPE_PREFIX,
    CODED_TYPE,
    EXPRESSION_TYPE,
    Document,
    Tier,
    format_tier_names,
    read_document,
)
from mienspot.io.elan.legacy_tiers import LEGACY_EVENT_TYPE, LEGACY_RECORDING_PROPERTY, read_legacy_tiers
from mienspot.io.elan.links import MediaLink, find_link, get_main_link
from mienspot.io.elan.own_tiers import find_participant_link, read_own_tiers
from mienspot.io.elan.participants import read_participants
from mienspot.io.media_clock import align_to_video


def find_elan_files(directory: Path) -> list[Path]:
    """Return the ELAN files under `directory` that are not hidden, in order."""
    paths = (path for path in directory.rglob("*") if path.suffix.lower() == ".eaf" and path.is_file())
    return sorted(path for path in paths if not path.name.startswith("."))


def read_elan_directory(
    directory: Path, tiers: Sequence[str] | None = None, merge: bool = True, videos: Sequence[str] = ()
) -> list[Coding]:
    """Return the codings of every ELAN file under `directory`. The options are those of `read_elan`."""
    codings: list[Coding] = []
    sources: dict[str, Path] = {}
    for path in find_elan_files(directory):
        for coding in read_elan(path, tiers, merge, videos, prefix=path.parent.relative_to(directory)):
            if (other := sources.setdefault(coding.recording, path)) != path:
                raise MienspotError(
                    f"{path}: it codes {coding.recording!r}, and so does {other.name}. Keep each coder's "
                    "files in a directory of their own."
                )
            codings.append(coding)
    return codings


def read_elan(
    path: Path,
    tiers: Sequence[str] | None = None,
    merge: bool = True,
    videos: Sequence[str] = (),
    prefix: Path = Path(),
) -> list[Coding]:
    """Return a coding for each person in the ELAN file `path`.

    Args:
        path: The file.
        tiers: Names or patterns of the tiers to read. By default ours, or else those named for AUs, or else
            all independent tiers.
        merge: Whether a coder's overlapping AUs become one event, and blinks are left out.
        videos: Paths or recording names. If the file links just one of them, a coder's tiers are about it.
        prefix: The directory part of the recording's name, where the video's name gives it.
    """
    document = read_document(path)
    selected = _select_named_tiers(document, tiers) if tiers else _select_default_tiers(document)
    own_tiers = list(filter(_holds_codings, selected))
    coder_tiers = [tier for tier in selected if not tier.is_own]
    is_legacy = any(tier.type == LEGACY_EVENT_TYPE for tier in document.tiers)
    link = get_main_link(document.links) if own_tiers else _select_link(document, videos)
    recording = (
        document.get_property(LEGACY_RECORDING_PROPERTY) if link == get_main_link(document.links) else ""
    )
    recording = recording or (prefix / (Path(link.path).stem or path.stem)).as_posix()
    if not own_tiers:
        is_blinks_only = bool(tiers) and all(find_tier_units(tier) == {BLINK} for tier in coder_tiers)
        return [read_coder_tiers(document, coder_tiers, recording, link, merge and not is_blinks_only)]
    if is_legacy:
        codings = {str(c.face): c for c in read_legacy_tiers(document, own_tiers, recording, link)}
    else:
        codings = read_own_tiers(
            document, own_tiers, Coding(recording, media=link.path, has_player_times=True)
        )
    for participant in dict.fromkeys(tier.participant for tier in coder_tiers) if len(codings) > 1 else ():
        if participant not in codings:
            name = next(tier.name for tier in coder_tiers if tier.participant == participant)
            raise MienspotError(
                f"{path}: tier {name!r} is not one of our participants'. Read it by itself, with `tiers`."
            )
    for participant, coding in codings.items():
        if group := [tier for tier in coder_tiers if len(codings) == 1 or tier.participant == participant]:
            codings[participant] = _add_coder_tiers(document, coding, group, merge)
    return list(codings.values())


def list_recordings(document: Document) -> dict[str, MediaLink]:
    """Return the names of the recordings that `document` may be about, each with the link that times it.

    The names that we stored come first, then those of the linked videos, and last the file's own.
    """
    main_link = get_main_link(document.links)
    stored = [participant.coding for participant in read_participants(document)]
    pairs = [(coding.recording, find_participant_link(document, coding)) for coding in stored]
    pairs.append((document.get_property(LEGACY_RECORDING_PROPERTY), main_link))
    pairs += [(Path(link.path).stem, link) for link in sorted(document.links, key=lambda link: link.is_audio)]
    recordings: dict[str, MediaLink] = {}
    for name, link in (*pairs, (document.path.stem, main_link)):
        if name:
            recordings.setdefault(name, link)
    return recordings


def _match_tier_name(tier: Tier, pattern: str) -> bool:
    """Return whether `pattern` is the name of `tier`, or matches it with wildcards in any letter case."""
    return pattern == tier.name or fnmatchcase(tier.name.casefold(), pattern.casefold())


def _add_coder_tiers(document: Document, coding: Coding, tiers: Sequence[Tier], merge: bool) -> Coding:
    added = read_coder_tiers(
        document, tiers, coding.recording, find_participant_link(document, coding), merge
    )
    added = align_to_video(added, coding.media_start_s, coding.time_scale)
    return replace(coding, expressions=sort_by_time(coding.expressions + added.expressions))


def _holds_codings(tier: Tier) -> bool:
    return tier.type in (EXPRESSION_TYPE, LEGACY_EVENT_TYPE, CODED_TYPE) or tier.type.startswith(
        ACTION_TYPE_PREFIX
    )


def _select_link(document: Document, videos: Sequence[str]) -> MediaLink:
    """Return the video that a coder's tiers are about. Warn where the choice changes the times."""
    links = [link for link in document.links if not link.is_audio]
    if len(links) > 1:
        matches = list(dict.fromkeys(filter(None, (find_link(links, [name]) for name in videos))))
        if link := matches[0] if len(matches) == 1 else find_link(links, [document.path.stem]):
            return link
    link = get_main_link(document.links)
    if others := [other for other in links if other.origin_s != link.origin_s]:
        warnings.warn(
            f"{document.path}: its videos start at different times, and it was read for "
            f"{Path(link.path).name!r}. For {Path(others[0].path).name!r}, convert it with that video as "
            "`media`.",
            MienspotWarning,
            stacklevel=2,
        )
    return link


def _select_named_tiers(document: Document, patterns: Sequence[str]) -> list[Tier]:
    """A pattern need not match, so that one list serves files that each use some of the AUs."""
    selected = [
        tier for tier in document.tiers if any(_match_tier_name(tier, pattern) for pattern in patterns)
    ]
    if not selected:
        raise MienspotError(
            f"{document.path}: no tier is named {' or '.join(map(repr, patterns))}. "
            f"Choose among {format_tier_names(document.tiers)}."
        )
    for pattern in patterns:
        if not any(_match_tier_name(tier, pattern) for tier in selected):
            warnings.warn(f"{document.path}: no tier is named {pattern!r}.", MienspotWarning, stacklevel=2)
    # Our overflow tiers and coded spans belong to the selected tier, whatever their names.
    keys = {(tier.participant, tier.type) for tier in selected if tier.is_own}
    keys |= {
        (participant, CODED_TYPE)
        for participant, kind in keys
        if kind in (EXPRESSION_TYPE, LEGACY_EVENT_TYPE)
    }
    return [tier for tier in document.tiers if tier in selected or (tier.participant, tier.type) in keys]


def _select_default_tiers(document: Document) -> list[Tier]:
    """Return our tiers, or else those named for AUs, or else all independent ones. Warn of the rest."""
    own_tiers = list(filter(_holds_codings, document.tiers))
    used = [tier for tier in document.tiers if tier.annotations and not tier.is_own]
    unit_tiers = [tier for tier in used if find_tier_units(tier)]
    selected = own_tiers or find_event_tiers(
        document, unit_tiers or [tier for tier in used if not tier.parent]
    )
    read = set(selected)
    for tier in () if own_tiers else selected:
        for child in find_detail_tiers(document, tier):
            if any(parse_detail(child, annotation) for annotation in child.annotations):
                read.add(child)
    message = ""
    if unread := [tier for tier in used if tier not in read]:
        message = f"tiers {format_tier_names(unread)} were left out"
    elif not own_tiers and not unit_tiers and len(selected) > 1:
        message = f"all of {format_tier_names(selected)} were read as expressions"
    if message:
        warnings.warn(f"{document.path}: {message}. Choose with `tiers`.", MienspotWarning, stacklevel=2)
    return selected
