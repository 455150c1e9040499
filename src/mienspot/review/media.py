"""Open a recording's video again, if it is still the one that was measured."""

from pathlib import Path

import numpy as np

from mienspot.core.errors import MienspotError
from mienspot.core.landmarks import LANDMARKS_68
from mienspot.core.recording import FaceTrack, Recording
from mienspot.review.clip_encoder import TIME_TOLERANCE_S
from mienspot.video.digest import compute_media_digest
from mienspot.video.reader import open_video
from mienspot.video.source import Video

_SAMPLE_COUNT = 6
_MAX_LANDMARK_ERROR = 0.04  # of the inter-ocular distance
_INNER_LANDMARKS = slice(17, 68)  # the jaw line is the least repeatable
_SEEK_MARGIN_S = 0.1


def open_measured_video(recording: Recording) -> Video:
    """Return the video or the directory of frames at `recording.media`.

    It is identified by `recording.media_digest`. Version-1 motion has none, so the landmarks of a few frames
    are measured again and compared with the stored ones.

    Raises:
        MienspotError: It is missing, unreadable, or not the one that was measured.
    """
    path = Path(recording.media)
    is_retimed = path.is_dir() or recording.time_scale != 1
    video = open_video(path, recording.fps if is_retimed else None)
    if recording.media_digest:
        is_same = compute_media_digest(path) == recording.media_digest
    else:
        errors = [measure_landmark_error(video, face.track) for face in recording.faces if face.track]
        is_same = all(error < _MAX_LANDMARK_ERROR for error in errors)
    if not is_same:
        raise MienspotError(
            f"{path}: this is not the video that was measured as {recording.name!r}. Restore that video, or "
            "measure this one."
        )
    return video


def measure_landmark_error(video: Video, track: FaceTrack) -> float:
    """Return the median distance between `track`'s landmarks and those in a few frames of `video`.

    The unit is the inter-ocular distance. A frame without the face counts as infinitely far.
    """
    from mienspot.face.mesh import MeshFitter, compute_mesh_view

    fitter = MeshFitter()
    seen_indices = np.flatnonzero(track.seen)
    errors = []
    for index in seen_indices[np.linspace(0, len(seen_indices) - 1, _SAMPLE_COUNT).astype(int)]:
        time_s, stored = track.times[index], track.points[index]
        frames = video.iter_frames(max(0.0, time_s - _SEEK_MARGIN_S))
        frame = next((frame for frame in frames if frame.time_s > time_s - TIME_TOLERANCE_S), None)
        view = compute_mesh_view(np.column_stack([stored, np.zeros(len(stored))]))
        if frame is None or (mesh := fitter.fit_iteratively(frame, view)) is None:
            errors.append(np.inf)
            continue
        distances = np.linalg.norm(mesh.points[LANDMARKS_68, :2] - stored, axis=1)[_INNER_LANDMARKS]
        errors.append(float(distances.mean() / np.linalg.norm(stored[45] - stored[36])))
    return float(np.median(errors))
