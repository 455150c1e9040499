"""The review page: one file in which a coder checks, corrects and saves the results for a recording."""

import json
import warnings
from collections.abc import Sequence
from pathlib import Path

from mienspot.core.errors import MienspotError, MienspotWarning
from mienspot.core.events import Coding
from mienspot.core.recording import Face, Recording
from mienspot.pipeline.overview import collect_warnings, get_analysed_span, get_face, get_proposals
from mienspot.review.clip_encoder import Clip, encode_face_clips
from mienspot.review.clip_selection import select_clips
from mienspot.review.media import open_measured_video
from mienspot.review.page_data import add_clip_index, build_page_data
from mienspot.review.rendering import make_relative_url, write_page

_MAX_DATA_BYTES = 48_000_000  # of data and clips, so that with its scripts a page stays under 50 MB


def write_review(
    path: Path,
    recording: Recording,
    codings: Sequence[Coding],
    *,
    faces: bool = True,
    index: Path | None = None,
) -> None:
    """Write the review page of `recording` to `path`.

    Args:
        path: The HTML file.
        recording: The measurements. Clips are taken from its video, if that is the one that was measured.
            Otherwise the page has none, and a `MienspotWarning` says why.
        codings: The results, one for each face.
        faces: Whether to embed clips of the faces and link to the video.
        index: The index of the study that the page belongs to.
    """
    media = Path(recording.media)
    coded_faces = [get_face(recording, coding) for coding in codings]
    clips: list[list[Clip]] = [[] for _ in codings]
    notices = collect_warnings(codings)
    if faces and recording.media:
        try:
            clips = _encode_clips(recording, coded_faces)
        except MienspotError as error:
            notices.append(f"The review page shows no pictures. {error}")
            warnings.warn(notices[-1], MienspotWarning, stacklevel=2)

    data = build_page_data(coded_faces, codings, clips)
    data["indexUrl"] = index and make_relative_url(path, index)
    data["video"] = None
    if any(clips) and media.is_file():
        urls = [make_relative_url(path, media), media.resolve().as_uri()]
        data["video"] = {"urls": urls, "start": recording.media_start_s, "timeScale": recording.time_scale}
    budget_bytes = (_MAX_DATA_BYTES - len(json.dumps(data))) * 3 // 4  # base64 takes four bytes for three
    clips = select_clips(list(zip(clips, map(get_proposals, codings), strict=True)), budget_bytes)
    for face_data, face_clips in zip(data["faces"], clips, strict=True):
        add_clip_index(face_data, face_clips)
    write_page(
        path,
        "review.html",
        recording=recording,
        span=get_analysed_span(codings),
        data=data,
        clips={face.number: face_clips for face, face_clips in zip(coded_faces, clips, strict=True)},
        has_faces=any(clips) or data["video"] is not None,
        warnings=notices,
    )


def _encode_clips(recording: Recording, faces: Sequence[Face]) -> list[list[Clip]]:
    tracks = [face.track for face in faces if face.track]
    if len(tracks) < len(faces):
        return [[] for _ in faces]
    return encode_face_clips(open_measured_video(recording), tracks)
