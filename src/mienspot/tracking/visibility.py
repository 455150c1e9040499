"""For one person, which parts of the face are measurable in each step, and the reason where they are not."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from mienspot.core.arrays import Floats, Ints
from mienspot.core.events import Gap
from mienspot.core.recording import find_runs
from mienspot.face.occlusion import detect_cropped_parts
from mienspot.tracking import quality
from mienspot.tracking.repeated_frames import detect_frozen_frames
from mienspot.tracking.storage import StoredTracklet

_MIN_OBSERVED_S = 0.4
_MAX_CUT_S = 0.3  # a face that takes longer to return after a shot boundary was absent


class GapReason(IntEnum):
    """Why a part was not measured in a step. A name, in lower case with spaces, is a `Gap.reason`."""

    NONE = 0
    TOO_BRIEF = 1
    COVERED = 2
    OUT_OF_FRAME = 3
    TURNED_AWAY = 4
    FROZEN = 5
    CUT = 6
    NO_FACE = 7
    MISSING_FRAMES = 8


def classify_steps(person: Sequence[StoredTracklet], times: Floats, max_frame_gap_s: float) -> Ints:
    """Return a `GapReason` for each step of the recording and each of the brows, the eyes and the mouth.

    Args:
        person: One person's tracklets, in time order.
        times: The times of all frames of the recording.
        max_frame_gap_s: A longer step has missing frames.
    """
    step_s = np.diff(times)
    reasons = np.full((len(step_s), 3), GapReason.NO_FACE, np.int8)
    change = np.full(len(step_s), np.nan, np.float32)
    thresholds = quality.compute_occlusion_thresholds(
        np.concatenate([stored.occlusion_logits for stored in person])
    )
    for tracklet in (stored.load() for stored in person):
        start = int(np.searchsorted(times, tracklet.times[0]))
        preceding = reasons[np.searchsorted(times, times[start] - _MAX_CUT_S) : start]
        if tracklet.follows_cut and (preceding != GapReason.NO_FACE).any():
            preceding[preceding == GapReason.NO_FACE] = GapReason.CUT
        frame_reasons = np.zeros((len(tracklet.times), 3), np.int8)
        frame_reasons[quality.detect_occlusion(tracklet, thresholds)] = GapReason.COVERED
        frame_reasons[detect_cropped_parts(tracklet.points, tracklet.frame_size)] = GapReason.OUT_OF_FRAME
        frame_reasons[quality.detect_extreme_pose(tracklet.head_pose)] = GapReason.TURNED_AWAY
        steps = slice(start, start + len(tracklet.flow))
        reasons[steps] = np.maximum(frame_reasons[:-1], frame_reasons[1:])
        change[steps] = tracklet.pixel_change
    tracked = np.flatnonzero(np.isfinite(change))
    reasons[tracked[detect_frozen_frames(step_s[tracked], change[tracked])]] = GapReason.FROZEN
    reasons[step_s > max_frame_gap_s] = GapReason.MISSING_FRAMES
    for part_reasons in reasons.T:
        # On the way into or out of a profile, the head hides its own far side.
        for start, end in find_runs(part_reasons != GapReason.NONE):
            if GapReason.TURNED_AWAY in (gap := part_reasons[start:end]):
                gap[gap == GapReason.COVERED] = GapReason.TURNED_AWAY
        for start, end in find_runs(part_reasons == GapReason.NONE):
            if times[end] - times[start] < _MIN_OBSERVED_S:
                part_reasons[start:end] = GapReason.TOO_BRIEF
    return reasons


def list_gaps(reasons: Ints, times: Floats) -> tuple[Gap, ...]:
    """Return, in time order, the runs of the `(steps,)` `reasons` between the frames at `times`."""
    gaps = [
        Gap(float(times[start]), float(times[end]), reason.name.lower().replace("_", " "))
        for reason in GapReason
        if reason != GapReason.NONE
        for start, end in find_runs(reasons == reason)
    ]
    return tuple(sorted(gaps, key=lambda gap: gap.start_s))
