"""Decide which two faces form each dyad."""

from collections.abc import Sequence
from itertools import combinations

from mienspot.analysis.segments import RecordingIndex
from mienspot.core.errors import MienspotError, UsageError
from mienspot.core.events import Coding
from mienspot.core.messages import format_names
from mienspot.io.labels import group_by_recording
from mienspot.io.pairs import Pair

type Dyad = tuple[Coding, Coding, float]  # the two people, and `Pair.offset_s`


def infer_dyads(codings: Sequence[Coding], offset_s: float | None) -> list[Dyad]:
    """Pair the faces within each recording or, given `offset_s`, two recordings of one face each."""
    recordings = group_by_recording(codings)
    is_two_cameras = len(recordings) == len(codings) == 2
    if offset_s is not None:
        if not is_two_cameras:
            raise UsageError(
                f"`offset` is for two recordings of one face each, and the results hold {len(codings)} faces "
                f"in {len(recordings)}. Pass `pairs`."
            )
        return [(codings[0], codings[1], offset_s)]
    dyads = [
        (first, second, 0.0) for faces in recordings.values() for first, second in combinations(faces, 2)
    ]
    if is_two_cameras:
        first_name, second_name = recordings
        raise UsageError(f"Pass `offset`: the time in {first_name!r} at which {second_name!r} starts, or 0.")
    if not dyads:
        raise UsageError(
            "No recording shows two faces. Pass `pairs`, a table of the recordings that go together."
        )
    return dyads


def resolve_pairs(codings: Sequence[Coding], pairs: Sequence[Pair]) -> list[Dyad]:
    """Return the codings that each of `pairs` names."""
    recordings = group_by_recording(codings)
    index = RecordingIndex(recordings)

    def find_coding(name: str, face: int | None) -> Coding:
        recording = index.find_recording(name)
        if recording is None:
            raise MienspotError(f"`pairs` names {name!r}, and the results hold {format_names(recordings)}.")
        matches = [coding for coding in recordings[recording] if face in (None, coding.face or 1)]
        if len(matches) != 1:
            raise MienspotError(
                f"`pairs`: {name!r} has {len(matches)} faces{f' numbered {face}' if face else ''}. "
                "Name one face in first_face and second_face."
            )
        return matches[0]

    return [
        (
            find_coding(pair.first_recording, pair.first_face),
            find_coding(pair.second_recording, pair.second_face),
            pair.offset_s,
        )
        for pair in pairs
    ]
