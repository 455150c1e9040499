"""Bounds from the optical flow, which times a clean movement more exactly than the signals or the network."""

import numpy as np

from mienspot.core.events import MAX_MICRO_DURATION_S
from mienspot.core.integration import integrate_flow
from mienspot.core.intervals import compute_event_iou
from mienspot.signals.activations import locate_bounds
from mienspot.spotting.detection.candidates import Candidate
from mienspot.spotting.detection.evidence import PART_REGIONS, Evidence

_MARGIN_S = 0.25
_MAX_DURATION_S = 3.0  # flow drifts over longer events
_MAX_ACTION_DURATION_S = 1.0  # a longer action spans enough mesh fits to bound itself
_MAX_DRIFT = 0.4  # of the amplitude
_MAX_ROUGHNESS = 0.08  # the median second difference, as a fraction of the amplitude
_MIN_IOU = 0.35
_MICRO_TOLERANCE_S = 0.08  # measured bounds are a frame or two wide


def refine_bounds(evidence: Evidence, candidate: Candidate) -> Candidate:
    """Return `candidate` with the bounds of its flow, if the face clearly left and came all the way back."""
    event = candidate.expression
    frames = evidence.find_frames(event.onset_s - _MARGIN_S, event.offset_s + _MARGIN_S)
    flow = evidence.motion.flow[frames.start : frames.stop - 1, PART_REGIONS[candidate.part]]
    max_duration_s = _MAX_ACTION_DURATION_S if candidate.units else _MAX_DURATION_S
    if event.cut or event.duration_s > max_duration_s or len(flow) < 8 or not np.isfinite(flow).all():
        return candidate
    path = integrate_flow(flow.reshape(len(flow), -1))
    drift = path[-1].copy()
    path -= np.linspace(0, 1, len(path))[:, None] * drift
    distances = np.linalg.norm(path, axis=1)
    if not distances.any():
        return candidate
    direction = path[distances > 0.7 * distances.max()].mean(axis=0)
    direction /= direction @ direction
    heights = path @ direction
    if abs(drift @ direction) > _MAX_DRIFT or np.median(np.abs(np.diff(heights, 2))) > _MAX_ROUGHNESS:
        return candidate
    times, apex = evidence.times[frames], int(heights.argmax())
    onset_s, offset_s = locate_bounds(times, heights, apex)
    if offset_s <= onset_s:
        return candidate
    is_micro = offset_s - onset_s <= MAX_MICRO_DURATION_S + _MICRO_TOLERANCE_S
    refined = candidate.update_expression(
        onset_s=onset_s, apex_s=float(times[apex]), offset_s=offset_s, kind="micro" if is_micro else "macro"
    )
    return refined if compute_event_iou(refined.expression, event) > _MIN_IOU else candidate
