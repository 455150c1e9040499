"""Assign segments to the faces of recordings."""

import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import PurePosixPath
from unicodedata import normalize

from mienspot.core.errors import MienspotError, MienspotWarning
from mienspot.core.messages import format_names
from mienspot.core.segments import Segment
from mienspot.metrics.comparison import normalize_recording_name
from mienspot.video.suffixes import VIDEO_SUFFIXES

type FaceKey = tuple[str, int | None]  # the recording's name and the face's number

_MAX_NAMED_COUNT = 20


class RecordingIndex:
    """Resolves recording names as people type them: in another letter case, or as a file's name or path."""

    def __init__(self, recordings: Iterable[str]) -> None:
        self._recordings = set(recordings)
        self._by_key: dict[str, set[str]] = defaultdict(set)
        self._by_file_name: dict[str, set[str]] = defaultdict(set)
        for recording in self._recordings:
            key = _make_key(recording)
            self._by_key[key].add(recording)
            self._by_file_name[key.rpartition("/")[2]].add(recording)

    def find_recording(self, name: str) -> str | None:
        """Return the recording that `name` means, or None. Raise `MienspotError` if it is ambiguous."""
        if name in self._recordings:
            return name
        key = _make_key(name)
        matches = self._by_key.get(key) or self._by_file_name.get(key, set())
        if len(matches) > 1:
            raise MienspotError(
                f"Recording {name!r} could be {format_names(sorted(matches))}. Give its full name."
            )
        return next(iter(matches), None)


def _make_key(name: str) -> str:
    key = normalize_recording_name(name).casefold()
    suffix = PurePosixPath(key).suffix
    return key.removesuffix(suffix) if suffix in VIDEO_SUFFIXES else key


def assign_segments(segments: Sequence[Segment], faces: Collection[FaceKey]) -> dict[FaceKey, list[Segment]]:
    """Return the segments of each of `faces`, and warn of faces and segments that have no counterpart.

    Raises:
        MienspotError: No segment belongs to any of `faces`.
    """
    _warn_of_similar_names(segments)
    index = RecordingIndex(recording for recording, _ in faces)
    by_recording: dict[str | None, list[Segment]] = defaultdict(list)
    for segment in segments:
        by_recording[segment.recording and index.find_recording(segment.recording)].append(segment)
    assigned = {
        (recording, face): [
            segment
            for segment in (*by_recording[""], *by_recording[recording])
            if segment.face in (None, face or 1)
        ]
        for recording, face in faces
    }
    unknown = format_names((segment.recording for segment in by_recording[None]), _MAX_NAMED_COUNT)
    unassigned = format_names((_format_face(key) for key in faces if not assigned[key]), _MAX_NAMED_COUNT)
    if not any(assigned.values()):
        raise MienspotError(
            f"`segments` names {unknown or 'other faces'}, and the results hold {unassigned}. "
            "Use the same names."
        )
    if unknown:
        warnings.warn(
            f"These recordings have segments but no results: {unknown}.", MienspotWarning, stacklevel=3
        )
    if unassigned:
        warnings.warn(
            f"These have no segments, and are left out: {unassigned}.", MienspotWarning, stacklevel=3
        )
    return assigned


def _warn_of_similar_names(segments: Sequence[Segment]) -> None:
    """Warn where a typing variant, such as `Rest.` beside `rest`, would split one condition in two."""
    spellings: dict[str, str] = {}
    for name in dict.fromkeys(segment.name for segment in segments):
        first = spellings.setdefault(" ".join(normalize("NFKC", name).casefold().strip(".,;:").split()), name)
        if first != name:
            message = f"Segments {first!r} and {name!r} are kept apart. If they are one, spell them alike."
            warnings.warn(message, MienspotWarning, stacklevel=4)


def _format_face(key: FaceKey) -> str:
    recording, face = key
    return recording if face in (None, 1) else f"{recording} (face {face})"


def get_subject(segments: Sequence[Segment], key: FaceKey) -> str:
    """Return the subject that the `segments` of face `key` name, or an empty string."""
    subjects = sorted({segment.subject for segment in segments} - {""})
    if len(subjects) > 1:
        raise MienspotError(
            f"`segments` gives {_format_face(key)} the subjects {format_names(subjects)}. "
            "Add the columns recording and face, so that each face has one."
        )
    return subjects[0] if subjects else ""
