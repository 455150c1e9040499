"""Choose among the people in a recording."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from mienspot.core.events import Span
from mienspot.core.recording import Face
from mienspot.face.registration import register_landmarks

FaceChoice = Literal["all", "largest", "left", "right"]
_MIN_PRESENCE_FRACTION = 0.25  # of the frames in which the most present face is observed
_MAX_SAMPLE_COUNT = 2000


def choose_faces(faces: Sequence[Face], choice: FaceChoice) -> Sequence[Face]:
    """Return all `faces`, or the one that `choice` names. Sides are the image's. Bystanders are skipped."""
    if choice == "all" or len(faces) == 1:
        return faces
    min_frame_count = _MIN_PRESENCE_FRACTION * max(map(count_observed_frames, faces))
    candidates = [face for face in faces if count_observed_frames(face) >= min_frame_count]
    index, sign = {"largest": (1, 1), "left": (0, -1), "right": (0, 1)}[choice]
    return [max(candidates, key=lambda face: sign * (locate_face(face) or (0.0, 0.0))[index])]


def count_observed_frames(face: Face) -> int:
    """Return the number of frames in which `face` was measured."""
    return int(face.track.seen.sum() if face.track else face.motion.observed.sum() if face.motion else 0)


def is_tracked_during(face: Face, span: Span) -> bool:
    """Return whether the landmarks of `face` were measured in at least one frame of `span`."""
    track = face.track
    return bool(track and (track.seen & (track.times >= span[0]) & (track.times <= span[1])).any())


def locate_face(face: Face) -> tuple[float, float] | None:
    """Return the median x coordinate and inter-ocular distance of `face` in pixels, if it has landmarks."""
    if face.track is None:
        return None
    rows = np.flatnonzero(face.track.seen)
    rows = rows[:: 1 + len(rows) // _MAX_SAMPLE_COUNT]
    transforms = (
        register_landmarks(face.track.points[rows])[1]
        if face.track.alignment is None
        else face.track.alignment[rows]
    )
    scales = np.hypot(transforms[:, 0, 0], transforms[:, 1, 0])
    return float(np.median(transforms[:, 0, 2])), float(np.median(scales))
