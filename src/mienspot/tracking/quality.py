"""Detection of the frames in which a part of the face cannot be measured, and repair of flow outliers."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mienspot.core.arrays import Bools, Floats
from mienspot.core.recording import find_runs
from mienspot.face.occlusion import MAX_VISIBLE_LOGITS
from mienspot.tracking.repeated_frames import detect_duplicate_frames
from mienspot.tracking.tracklet import Tracklet

_MAX_YAW_DEG = 40.0
_MAX_PITCH_DEG = 32.0
_MIN_OCCLUDED_LOGIT = 1.0
_MIN_LOGIT_RISE = 5.0
_LOGIT_HYSTERESIS = 2.0
_MIN_OCCLUDED_FRACTION = 0.25  # of the fits in a run of raised logits
_MIN_OCCLUSION_S = 0.2  # motion blur raises the logits for a shorter time
_MIN_SPLICE_RESIDUAL = 0.0005
_SPLICE_RATIO = 6.0


def detect_extreme_pose(pose: Floats) -> Bools:
    """Return a mask of the rows of `pose` (yaw, pitch and roll in degrees) that are too far from frontal."""
    return (np.abs(pose[:, 0]) > _MAX_YAW_DEG) | (np.abs(pose[:, 1]) > _MAX_PITCH_DEG)


def compute_occlusion_thresholds(logits: Floats) -> Floats:
    """Return the `(3,)` logits above which the brows, the eyes and the mouth are occluded.

    They are lower for a person whose `(fits, 3)` `logits` are usually low, to detect a passing hand.
    """
    baseline = np.percentile(logits, 25, axis=0)
    return np.asarray(np.clip(baseline + _MIN_LOGIT_RISE, _MIN_OCCLUDED_LOGIT, MAX_VISIBLE_LOGITS))


def detect_occlusion(tracklet: Tracklet, thresholds: Floats) -> Bools:
    """Return a `(frames, 3)` mask of the occluded parts. An occlusion extends to the nearest clear fits."""
    is_occluded = np.zeros((len(tracklet.times), len(thresholds)), bool)
    rows = np.concatenate([[-1], tracklet.fit_rows, [len(tracklet.times)]])
    for part, (logits, threshold) in enumerate(zip(tracklet.occlusion_logits.T, thresholds, strict=True)):
        for start, end in find_runs(logits > threshold - _LOGIT_HYSTERESIS):
            frames = slice(rows[start] + 1, rows[end + 1])
            is_interior = start > 0 and end < len(logits)
            if is_interior and np.ptp(tracklet.times[frames]) < _MIN_OCCLUSION_S:
                continue
            is_occluded[frames, part] = np.mean(logits[start:end] > threshold) >= _MIN_OCCLUDED_FRACTION
    return is_occluded


def _stack_neighbors(values: Floats, radius: int) -> Floats:
    """Return the neighbors of each row of `values` within `radius`, without itself, on a new last axis."""
    padding = [(radius, radius)] + [(0, 0)] * (values.ndim - 1)
    windows = sliding_window_view(np.pad(values, padding, "reflect"), 2 * radius + 1, axis=0)
    return np.delete(windows, radius, axis=-1)


def remove_flow_outliers(tracklet: Tracklet) -> Floats:
    """Return the flow without the jumps at key frames and splices, spread evenly over duplicate frames."""
    flow = tracklet.flow.copy()
    if len(flow) < 4:
        return flow
    is_duplicate = detect_duplicate_frames(tracklet.pixel_change)
    distinct = np.flatnonzero(~is_duplicate)
    residual = tracklet.match_residual[distinct]
    baseline = _stack_neighbors(residual, 3).max(axis=-1)
    is_splice = residual > np.maximum(_MIN_SPLICE_RESIDUAL, _SPLICE_RATIO * baseline)
    is_outlier = is_splice | tracklet.enters_key_frame[distinct]
    neighbors, outliers = _stack_neighbors(flow[distinct], 1)[is_outlier], distinct[is_outlier]
    flow[outliers] = np.clip(flow[outliers], neighbors.min(axis=-1), neighbors.max(axis=-1))
    for start, end in find_runs(is_duplicate):
        flow[start : end + 1] = flow[start : end + 1].mean(axis=0)
    return flow
