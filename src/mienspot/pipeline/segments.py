"""Load segments from a table, an ELAN file or a directory of ELAN files."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from mienspot.analysis.segments import RecordingIndex
from mienspot.core.errors import MienspotError, UsageError
from mienspot.core.events import Coding
from mienspot.core.segments import Segment
from mienspot.io.elan.document import Document, Tier, read_document
from mienspot.io.elan.links import MediaLink
from mienspot.io.elan.reader import find_elan_files, list_recordings
from mienspot.io.media_clock import MediaClock
from mienspot.io.segments import read_segments_table, select_segment_tier
from mienspot.pipeline.codings import probe_media


def load_segments(
    path: Path, tier: str | None, codings: Sequence[Coding], *, require_offsets: bool = True
) -> list[Segment]:
    """Return the segments at `path`, in seconds from each recording's first frame.

    Args:
        path: A table, an ELAN file, or a directory that is searched for ELAN files.
        tier: The ELAN tier whose annotations are the segments. It may be None if there is only one.
        codings: The recordings that the segments are for, with their players' clocks where known.
        require_offsets: Whether a table must give each segment's end.
    """
    if not path.is_dir() and path.suffix.lower() != ".eaf":
        if tier is not None:
            raise UsageError(f"{path}: `segment_tier` is for ELAN files, and this is a table. Omit it.")
        return read_segments_table(path, require_offsets=require_offsets)
    paths = find_elan_files(path) if path.is_dir() else [path]
    if not paths:
        raise MienspotError(f"{path}: it holds no ELAN files. Give a table of segments or an ELAN file.")
    by_recording = {coding.recording: coding for coding in codings}
    index = RecordingIndex(by_recording)
    segments: list[Segment] = []
    for file in paths:
        document = read_document(file)
        segment_tier = select_segment_tier(document, tier)
        prefix = file.parent.relative_to(path) if path.is_dir() else Path()
        for recording, link in _match_recordings(document, prefix, index).items():
            coding = by_recording.get(recording) or Coding(recording)
            segments += _iter_tier_segments(document, segment_tier, link, coding)
    return segments


def _match_recordings(document: Document, prefix: Path, index: RecordingIndex) -> dict[str, MediaLink]:
    """Return each recording of `index` that `document` links, or else the name of its first."""
    links = list_recordings(document)
    matches: dict[str, MediaLink] = {}
    for name, link in links.items():
        recording = index.find_recording((prefix / name).as_posix()) or index.find_recording(name)
        if recording and link not in matches.values():
            matches.setdefault(recording, link)
    return matches or dict([next(iter(links.items()))])


def _iter_tier_segments(document: Document, tier: Tier, link: MediaLink, coding: Coding) -> Iterator[Segment]:
    """Yield the annotations of `tier`, converted from the transcript's clock to that of `coding`."""
    video = None if coding.observation else probe_media(Path(link.path), coding.fps)
    clock = MediaClock(video.start_s, video.time_scale) if video else MediaClock.from_coding(coding)
    for annotation in tier.annotations:
        onset_s, offset_s = map(clock.convert_from_clock, document.get_span(tier, annotation, link.origin_s))
        yield Segment(annotation.value or tier.name, onset_s, offset_s, coding.recording)
