"""What a review page and the index both know about a recording: `RecordingSummary` in `model/types.js`."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mienspot.core.events import THRESHOLD, Action, Coding, Expression, Span
from mienspot.core.facs import find_unassessed_units, format_action_units
from mienspot.core.intervals import subtract_spans
from mienspot.core.recording import MODEL_FPS
from mienspot.io.labels import round_value
from mienspot.pipeline.overview import get_analysed_span, get_gap_spans, get_observation, get_proposals

type Json = dict[str, Any]

_SAMPLE_BYTES = 4096


def build_summary(codings: Sequence[Coding]) -> Json:
    """Return the faces and proposals of one recording's `codings`, and the ids that reviews are stored by."""
    observation = get_observation(codings[0])
    span = get_analysed_span(codings)
    proposals = [
        {key: value for key, value in proposal.items() if value is not False and value not in (None, "", {})}
        for coding in codings
        for proposal in (
            *(_describe_event(event, coding) for event in get_proposals(coding)),
            *(_describe_action(action, coding) for action in coding.actions),
        )
    ]
    threshold = observation.settings.get("threshold")
    identities = [
        [
            proposal.get(key)
            for key in ("face", "action", "kind", "action_units", "onset_s", "offset_s", "score")
        ]
        for proposal in proposals
    ]
    return {
        "name": escape_undecodable(codings[0].recording),
        "recordingId": compute_recording_id(codings[0]),
        "resultsId": _compute_digest(identities, [coding.face for coding in codings], _round_spans([span])),
        "duration": round_value(observation.duration_s),
        "start": round_value(span[0]),
        "end": round_value(span[1]),
        "frameInterval": 1 / min(observation.fps, MODEL_FPS),
        "threshold": THRESHOLD if threshold is None else threshold,
        "faces": [_describe_face(coding, span) for coding in codings],
        "proposals": proposals,
    }


def compute_recording_id(coding: Coding) -> str:
    """Return a digest that tells recordings of one name apart, and survives moving or copying the video.

    Browsers hold reviews from every release under this id, so its definition must not change.
    """
    media = Path(coding.media)
    if not media.is_file():
        return _compute_digest(coding.recording, round_value(get_observation(coding).duration_s))
    size = media.stat().st_size
    with media.open("rb") as file:
        file.seek(size // 2)
        return _compute_digest(coding.recording, (size, file.read(_SAMPLE_BYTES).hex()))


def escape_undecodable(text: str) -> str:
    """Return `text` with the bytes of a file name that are not UTF-8 as escapes, as tables have them."""
    return text.encode("utf-8", "backslashreplace").decode()


def _describe_face(coding: Coding, analysed_span: Span) -> Json:
    # The analysed span lasts to the end of the last frame, which is observed only if the step before it is.
    last_observed_s = max((end_s for _, end_s in get_observation(coding).observed), default=0.0)
    observed = [
        span for span in subtract_spans([analysed_span], get_gap_spans(coding)) if span[0] < last_observed_s
    ]
    return {
        "number": coding.face,
        "subject": coding.subject,
        "fps": coding.fps,
        "assessedUnits": coding.assessed_action_units,
        "isMicroAssessed": coding.micro_assessed,
        "observed": _round_spans(observed),
        "actions": {action.action: [] for action in coding.actions}
        | {
            name: _round_spans(subtract_spans(spans, observed)) for name, spans in coding.action_spans.items()
        },
    }


def _describe_annotation(annotation: Expression | Action, coding: Coding) -> Json:
    return {
        "face": coding.face,
        "onset_s": round_value(annotation.onset_s),
        "apex_s": round_value(annotation.apex_s),
        "offset_s": round_value(annotation.offset_s),
        "peak": round_value(annotation.peak),
        "side": annotation.side,
        "cut": annotation.cut,
        "during_speech": bool(annotation.during_speech),
    }


def _describe_event(event: Expression, coding: Coding) -> Json:
    return _describe_annotation(event, coding) | {
        "kind": event.kind,
        "score": round_value(event.score),
        "action_units": event.action_units,
        "unassessed_action_units": format_action_units(find_unassessed_units(event, coding)),
        "label": event.label,
        "rejectionReason": event.rejection_reason,
        "probabilities": {
            int(unit): round(float(value), 2) for unit, value in event.au_probabilities.items()
        },
    }


def _describe_action(action: Action, coding: Coding) -> Json:
    cells = {"action": action.action, "onset_velocity": round_value(action.onset_velocity)}
    return _describe_annotation(action, coding) | cells


def _round_spans(spans: Sequence[Span]) -> list[list[float | None]]:
    return [[round_value(start_s), round_value(end_s)] for start_s, end_s in spans]


def _compute_digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:20]
