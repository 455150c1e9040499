"""Load codings from any file or study, and attach their videos where those are available."""

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mienspot.core.errors import MienspotError, MienspotWarning, UsageError
from mienspot.core.events import Coding
from mienspot.io.coders import select_coder
from mienspot.io.events import read_codings
from mienspot.io.media_clock import align_to_video
from mienspot.io.study import find_labels_table, find_videos, read_study_codings

_AUDIO_SUFFIXES = (".wav", ".mp3", ".m4a", ".flac")


@dataclass(frozen=True, slots=True)
class Media:
    """A video's path, and the attributes of `video.source.Video` that exports need."""

    path: Path
    start_s: float
    duration_s: float | None
    fps: float
    time_scale: float


def load_codings(
    source: Path,
    *,
    fps: float | None = None,
    tiers: Sequence[str] | None = None,
    merge: bool = True,
    videos: Sequence[str] = (),
    media: Path | None = None,
    coder: str | None = None,
    coder_parameter: str = "coder",
) -> list[Coding]:
    """Return the codings of a file or a study, timed from the first frame.

    Args:
        source: A table, results JSON, an ELAN file, a directory of ELAN files, or a study.
        fps: The frame rate of a MEGC table.
        tiers: The ELAN tiers to read.
        merge: Whether a coder's overlapping AUs become one event.
        videos: The recordings of interest, which select among the videos that an ELAN file links.
        media: The video, or a directory of videos, to use instead of the linked one.
        coder: Whose rows to read. Without it, two coders of one face are an error.
        coder_parameter: The caller's name for `coder`, for errors.
    """
    if source.is_dir() and find_labels_table(source):
        codings = read_study_codings(source, tiers)
    else:
        if media is not None:
            videos = [*map(str, sorted(media.iterdir()) if media.is_dir() else [media]), *videos]
        codings = read_codings(source, fps=fps, tiers=tiers, merge=merge, videos=videos, all_coders=True)
    codings = select_coder(source, codings, coder, coder_parameter)
    unaligned = [coding for coding in codings if coding.has_player_times]
    found = find_media(unaligned, source, media) if unaligned else {}
    return [attach_media([coding], found)[0] if coding.has_player_times else coding for coding in codings]


def find_media(codings: Sequence[Coding], source: Path, media: Path | None) -> dict[str, Media]:
    """Return each recording's video: `media` or one in that directory, or else linked or beside `source`."""
    frame_rates = {coding.recording: coding.fps for coding in codings}
    names = list(frame_rates)
    if media is None:
        paths = find_videos(source if source.is_dir() else source.parent, names)
        paths |= {coding.recording: Path(coding.media) for coding in codings if os.path.isfile(coding.media)}  # noqa: PTH113
    elif media.is_dir():
        paths = find_videos(media, names)
    elif len(names) > 1:
        raise UsageError(f"{media}: one video cannot be all {len(names)} recordings. Give their directory.")
    else:
        return {name: _open_media(media, frame_rates[name]) for name in names}
    return {name: video for name, path in paths.items() if (video := probe_media(path, frame_rates[name]))}


def attach_media(codings: Sequence[Coding], videos: Mapping[str, Media]) -> list[Coding]:
    """Return `codings` with the path and the clock of their recordings' `videos`."""
    attached = []
    for coding in codings:
        if video := videos.get(coding.recording):
            time_scale = video.time_scale if coding.fps else coding.time_scale
            coding = replace(
                align_to_video(coding, video.start_s, time_scale), media=str(video.path.absolute())
            )
        attached.append(coding)
    return attached


def probe_media(path: Path, fps: float | None) -> Media | None:
    """Return the video `path` as read at `fps`, or None if it is absent or, with a warning, unreadable."""
    if not os.path.isfile(path) or path.suffix.lower() in _AUDIO_SUFFIXES:  # noqa: PTH113 (never raises)
        return None
    try:
        return _open_media(path, fps)
    except MienspotError as error:
        warnings.warn(f"{error} Its first frame is taken to be at 0 s.", MienspotWarning, stacklevel=2)
        return None


def _open_media(path: Path, fps: float | None) -> Media:
    from mienspot.video.reader import open_video

    video = open_video(path, fps)
    return Media(path, video.media_start_s, video.duration_s, video.fps, video.time_scale)
