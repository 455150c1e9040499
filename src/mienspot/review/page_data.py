"""The measurements that a review page shows: `PageData` in `scripts/model/types.js`."""

import base64
import zlib
from collections.abc import Sequence

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.events import Coding
from mienspot.core.facs import ACTION_UNIT_NAMES
from mienspot.core.recording import Face, FaceTrack
from mienspot.core.regions import MIRROR_ORDER, REGION_NAMES, REGION_POINTS, UNITS_PER_EYE_SPAN
from mienspot.core.signals import ACTION_UNIT_PARTS, FrameSignals, format_channel_name
from mienspot.pipeline.overview import get_neutral_span, get_observation
from mienspot.review.clip_encoder import CLIP_BOX, CLIP_CODEC, Clip
from mienspot.review.clip_selection import LOOP_MARGIN_S
from mienspot.review.summary import Json, build_summary
from mienspot.signals.activity import compute_activity
from mienspot.signals.neutral import remove_neutral

_TIME_STEP_S = 1e-4
_POSITION_STRIDE = 5  # frames. Arrows and face markers need only approximate positions.
_TRACE_STRIDE = 3  # frames. A trace keeps the maximum of each group, so that no blink is lost.
_UNOBSERVED = -1.0


def build_page_data(
    faces: Sequence[Face], codings: Sequence[Coding], clips: Sequence[Sequence[Clip]]
) -> Json:
    """Return a page's data, given a coding and all clips for each of `faces`.

    The clips that fit in the page are added afterwards, by `add_clip_index`.
    """
    return {
        "summary": build_summary(codings),
        "faces": [_describe_face(*parts) for parts in zip(faces, codings, clips, strict=True)],
        "unitNames": ACTION_UNIT_NAMES,
        "regionNames": [REGION_NAMES[index] for index in MIRROR_ORDER],  # with the person's own sides
        "clipFormat": {"box": CLIP_BOX, "codec": CLIP_CODEC, "loopMargin": LOOP_MARGIN_S},
    }


def add_clip_index(face_data: Json, clips: Sequence[Clip]) -> None:
    """Add to `face_data` what the page needs to find a frame in the embedded `clips`."""
    face_data["clipLengths"] = [len(clip.times) for clip in clips]
    times = np.concatenate([[], *(clip.times for clip in clips)])
    face_data["series"]["clipTimes"] = pack_series(times, _TIME_STEP_S)


def pack_series(series: Floats, step: float) -> Json:
    """Return `series` quantised to `step`, delta-coded by rows and deflated. `series.js` unpacks it."""
    deltas = np.diff(np.rint(series / step), axis=0, prepend=0).astype("<i4")
    data = base64.b64encode(zlib.compress(deltas.tobytes(), 1)).decode()
    return {"width": int(np.prod(series.shape[1:])), "step": step, "data": data}


def _describe_face(face: Face, coding: Coding, clips: Sequence[Clip]) -> Json:
    assert face.motion is not None
    series = {
        "times": pack_series(face.motion.times, _TIME_STEP_S),
        "displacement": pack_series(face.motion.compute_displacement() / UNITS_PER_EYE_SPAN, 5e-4),
        "speeds": pack_series(np.nan_to_num(compute_activity(face.motion), nan=_UNOBSERVED), 0.1),
    }
    traces: dict[str, Floats] = {}
    if face.signals and (traces := _select_traces(remove_neutral(face, get_neutral_span(coding)), coding)):
        starts = np.arange(0, len(face.signals.times), _TRACE_STRIDE)
        values = np.fmax.reduceat(np.column_stack(list(traces.values())), starts)
        centers = np.minimum(starts + _TRACE_STRIDE // 2, len(face.signals.times) - 1)
        series["traceTimes"] = pack_series(face.signals.times[centers], _TIME_STEP_S)
        series["traces"] = pack_series(np.nan_to_num(values, nan=_UNOBSERVED), 0.05)
    if clips and face.track:
        series |= _pack_positions(face.track, clips)
    gaps = get_observation(coding).unobserved
    return {
        "number": face.number,
        "gaps": [{"start_s": gap.start_s, "end_s": gap.end_s, "reason": gap.reason} for gap in gaps],
        "traceNames": list(traces),
        "series": series,
    }


def _select_traces(signals: FrameSignals, coding: Coding) -> dict[str, Floats]:
    """Return a non-negative signal for each assessed action that has one. Eyes are shown as closure."""
    channels = {f"AU{unit}": format_channel_name(unit) for unit in ACTION_UNIT_PARTS} | {"speech": "speaking"}
    traces = {action: signals[name] for action, name in channels.items() if name in signals}
    if eyes := [name for name in ("eye_openness_left", "eye_openness_right") if name in signals]:
        closure = (1 - np.fmin.reduce(signals.stack_channels(eyes), axis=1)).clip(0, 1)
        traces |= dict.fromkeys(("blink", "eye_closure", "wink"), closure)
    return {action: values for action, values in traces.items() if action in coding.action_spans}


def _pack_positions(track: FaceTrack, clips: Sequence[Clip]) -> Json:
    """Pack the regions' positions in the aligned face, and the face's box in fractions of the frame."""
    assert track.alignment is not None
    frames = np.flatnonzero(track.seen & np.isfinite(track.alignment[:, 0, 0]))[::_POSITION_STRIDE]
    times, alignment = track.times[frames], track.alignment[frames]
    offsets = track.points[frames][:, REGION_POINTS] - alignment[:, None, :, 2]
    positions = np.linalg.solve(alignment[:, :, :2], offsets.transpose(0, 2, 1)).transpose(0, 2, 1)

    left, top, width, height = CLIP_BOX
    centers = alignment @ np.array([left + width / 2, top + height / 2, 1])
    sizes = np.linalg.norm(alignment[:, :, 0], axis=1)[:, None] * np.array([width, height])
    clip_frames = np.concatenate([clip.times for clip in clips])[1:].searchsorted(times, "right")
    frame_sizes = np.concatenate([clip.frame_sizes for clip in clips])[clip_frames]
    top_left, bottom_right = (((centers + sign * sizes / 2) / frame_sizes).clip(0, 1) for sign in (-1, 1))
    boxes = np.hstack([top_left, bottom_right - top_left])
    return {
        "positionTimes": pack_series(times, _TIME_STEP_S),
        "positions": pack_series(positions, 0.01),
        "boxes": pack_series(boxes, 0.002),
    }
