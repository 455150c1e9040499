"""Assembly of tracklets into one `Face` for each person."""

from collections.abc import Sequence

import numpy as np

from mienspot.core.arrays import Bools, Floats
from mienspot.core.recording import Face, FaceTrack, Motion
from mienspot.core.regions import BROWS, MOUTH, NOSE, REGION_COUNT
from mienspot.core.signals import FrameSignals
from mienspot.face.head_pose import POSE_CHANNELS
from mienspot.face.measurement import MESH_CHANNELS
from mienspot.tracking.identity import group_by_person
from mienspot.tracking.quality import remove_flow_outliers
from mienspot.tracking.storage import RowWriter, StoredTracklet
from mienspot.tracking.visibility import GapReason, classify_steps, list_gaps

_MIN_DETECTED_FRACTION = 0.5
_VISIBILITY_CHANNELS = ("brows_visible", "eyes_visible", "mouth_visible")
# The lid on the image's left is the person's right.
_STEP_CHANNELS = ("lid_flow_right", "lid_flow_left", "match_residual", "pixel_change")


def assemble_faces(
    tracklets: Sequence[StoredTracklet], times: Floats, max_frame_gap_s: float
) -> tuple[Face, ...]:
    """Return the people in order of appearance, then from left to right.

    Args:
        tracklets: All tracklets of a recording.
        times: The times of all frames.
        max_frame_gap_s: A longer step has missing frames.
    """
    groups = group_by_person([tracklet.descriptor for tracklet in tracklets])
    people = [[tracklets[index] for index in group] for group in groups]
    people = [person for person in people if _is_real_face(person)]
    people.sort(
        key=lambda person: (round(person[0].descriptor.start_s), person[0].descriptor.first_position[0])
    )
    faces: list[Face] = []
    for person in people:
        if face := _assemble_face(len(faces) + 1, person, times, max_frame_gap_s):
            faces.append(face)
    return tuple(faces)


def _is_real_face(person: Sequence[StoredTracklet]) -> bool:
    """The mesh also tracks drawings and patterns, but the detector confirms only a real face repeatedly."""
    scores = np.concatenate([tracklet.detection_scores for tracklet in person])
    is_confirmed = any(tracklet.is_confirmed for tracklet in person)
    return is_confirmed and bool(np.mean(scores > 0) >= _MIN_DETECTED_FRACTION)


def _convert_steps_to_frames(step_mask: Bools) -> Bools:
    """Return a mask of the frames at either end of a step in `step_mask`."""
    frame_mask = np.zeros((len(step_mask) + 1, *step_mask.shape[1:]), bool)
    frame_mask[:-1] = step_mask
    frame_mask[1:] |= step_mask
    return frame_mask


def _assemble_face(
    number: int, person: Sequence[StoredTracklet], times: Floats, max_frame_gap_s: float
) -> Face | None:
    """Return the face in the tracklets `person`, or None if no part is ever measurable."""
    reasons = classify_steps(person, times, max_frame_gap_s)
    is_measured = reasons == GapReason.NONE
    if not is_measured.any():
        return None
    is_visible = _convert_steps_to_frames(is_measured)
    is_seen = is_visible.any(axis=1)
    # One row of NaN stands for each absence, so that a crowd of passers-by takes little memory.
    is_row = is_seen | np.append(False, is_seen[:-1])
    row_by_frame, row_count = is_row.cumsum() - 1, int(is_row.sum())

    points, depth = RowWriter((row_count, 68, 2), np.float32), RowWriter((row_count, 68), np.float16)
    alignment = np.full((row_count, 2, 3), np.nan, np.float32)
    pose = np.full((len(POSE_CHANNELS), row_count), np.nan, np.float32)
    flow = np.full((row_count - 1, REGION_COUNT, 2), np.nan, np.float32)
    step_values = np.full((len(_STEP_CHANNELS), row_count), np.nan, np.float32)
    fit_frames, measurements = [], []
    for tracklet in (stored.load() for stored in person):
        start = int(np.searchsorted(times, tracklet.times[0]))
        frames = np.flatnonzero(is_seen[start : start + len(tracklet.times)])
        rows = row_by_frame[start + frames]
        points.write_rows(rows, tracklet.points[frames])
        depth.write_rows(rows, tracklet.depth[frames])
        alignment[rows], pose[:, rows] = tracklet.alignment[frames], tracklet.head_pose[frames].T
        steps = np.flatnonzero(is_measured[start : start + len(tracklet.flow)].any(axis=1))
        rows = row_by_frame[start + steps]
        brows, eyes, mouth = is_measured[start + steps].T
        tracklet_flow = remove_flow_outliers(tracklet)[steps]
        tracklet_flow[~brows, BROWS] = tracklet_flow[~mouth, MOUTH] = np.nan
        tracklet_flow[~(brows & mouth), NOSE] = np.nan
        flow[rows] = tracklet_flow
        step_values[:2, rows + 1] = np.where(eyes, tracklet.lid_flow[steps].T, np.nan)
        step_values[2:, rows + 1] = tracklet.match_residual[steps], tracklet.pixel_change[steps]
        fit_frames.append(start + tracklet.fit_rows)
        measurements.append(tracklet.measurements)

    # The frame at a section boundary was fitted twice.
    frames, fits = np.unique(np.concatenate(fit_frames), return_index=True)
    fit_values = np.concatenate(measurements)[fits[is_seen[frames]]].T.copy()
    row_times = times[is_row]
    channels = (
        dict(zip(_STEP_CHANNELS, step_values, strict=True))
        | dict(zip(_VISIBILITY_CHANNELS, is_visible[is_row].T.astype(np.float32, order="C"), strict=True))
        | dict(zip(POSE_CHANNELS, pose, strict=True))
    )
    return Face(
        number,
        Motion(row_times, flow),
        FaceTrack(row_times, points.finish(), alignment, depth.finish()),
        list_gaps(np.maximum(reasons[:, 0], reasons[:, 2]), times),
        signals=FrameSignals(row_times, channels),
        mesh_signals=FrameSignals(
            times[frames[is_seen[frames]]], dict(zip(MESH_CHANNELS, fit_values, strict=True))
        ),
    )
