"""The keys of results JSON. Every key is spelt out here, so a renamed field does not change the format.

Decoders raise `KeyError` for a missing key, and `ValueError` or `TypeError` for a wrong value.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import product
from typing import Any, get_args

from mienspot.core.events import (
    KINDS,
    MAX_TIME_S,
    MIN_MICRO_FPS,
    Action,
    Coding,
    Cut,
    Expression,
    Gap,
    Observation,
    Side,
    Span,
    Status,
    sort_by_time,
)

type Entry = dict[str, Any]

_STATUSES, _CUTS, _SIDES = get_args(Status), get_args(Cut), get_args(Side)
_VALID_CHOICES = frozenset(product(_SIDES, _CUTS, _STATUSES))


def encode_coding(coding: Coding) -> Entry:
    """Return the JSON object of one face in one recording."""
    entry: Entry = {
        "recording": coding.recording,
        "face": coding.face,
        "subject": coding.subject,
        "label": coding.label,
        "coder": coding.coder,
        "coded": coding.coded,
        "assessed_action_units": coding.assessed_action_units,
        "media": coding.media,
        "media_start_s": coding.media_start_s,
        "time_scale": coding.time_scale,
        "has_player_times": coding.has_player_times,
        "micro_assessed": coding.micro_assessed,
        "given_fps": coding.fps,  # `fps` is the frame rate that the model observed
        "events": list(map(encode_expression, coding.expressions)),
        "actions": list(map(encode_action, coding.actions)),
        "action_spans": _encode_action_spans(coding.action_spans),
    }
    if coding.source_observed is not None:
        entry["observed"] = coding.source_observed
    return entry if coding.observation is None else entry | _encode_observation(coding.observation)


def decode_coding(entry: Entry) -> Coding:
    """Return the coding of a JSON object of format 1 or 2."""
    if not entry["recording"]:
        raise ValueError("the name is empty")
    action_spans = _decode_action_spans(entry.get("action_spans", ()))
    observation = _decode_observation(entry, action_spans) if "model" in entry else None
    return Coding(
        recording=str(entry["recording"]),
        expressions=sort_by_time(map(decode_expression, entry["events"])),
        face=None if entry["face"] is None else int(entry["face"]),
        subject=str(entry["subject"]),
        fps=None if entry["given_fps"] is None else _decode_rate(entry["given_fps"]),
        label=str(entry["label"]),
        coded=None if entry["coded"] is None else _decode_spans(entry["coded"]),
        assessed_action_units=tuple(map(int, entry["assessed_action_units"])),
        media=str(entry["media"]),
        media_start_s=_decode_time(entry["media_start_s"]),
        observation=observation,
        actions=sort_by_time(map(decode_action, entry.get("actions", ()))),
        coder=str(entry.get("coder") or ""),
        coded_action_spans={} if observation else action_spans,
        micro_coded=observation is not None or bool(entry.get("micro_assessed", True)),
        time_scale=_decode_rate(entry.get("time_scale", 1.0)),
        has_player_times=bool(entry.get("has_player_times")),
        source_observed=_decode_spans(entry["observed"]) if "observed" in entry and not observation else None,
    )


def _encode_observation(observation: Observation) -> Entry:
    return {
        "duration_s": observation.duration_s,
        "fps": observation.fps,
        "observed": observation.observed,
        "unobserved": [
            {"start_s": gap.start_s, "end_s": gap.end_s, "reason": gap.reason}
            for gap in observation.unobserved
        ],
        "eye_span_px": _encode_number(observation.eye_span_px),
        "noise_percent": _encode_number(observation.noise_percent),
        "model": observation.model,
        "settings": {
            name: _encode_number(value) if isinstance(value, float) else value
            for name, value in observation.settings.items()
        },
        "candidates": list(map(encode_expression, observation.candidates)),
        "warnings": observation.warnings,
    }


def _decode_observation(entry: Entry, action_spans: Mapping[str, tuple[Span, ...]]) -> Observation:
    fps = _decode_rate(entry["fps"])
    return Observation(
        duration_s=_decode_time(entry["duration_s"]),
        fps=fps,
        observed=_decode_spans(entry["observed"]),
        unobserved=tuple(
            Gap(_decode_time(gap["start_s"]), _decode_time(gap["end_s"]), str(gap["reason"]))
            for gap in entry["unobserved"]
        ),
        eye_span_px=_decode_number(entry["eye_span_px"]),
        noise_percent=math.nan if entry["noise_percent"] is None else float(entry["noise_percent"]),
        model=str(entry["model"]),
        settings=dict(entry["settings"]),
        candidates=tuple(map(decode_expression, entry["candidates"])),
        warnings=tuple(map(str, entry["warnings"])),
        action_spans=action_spans,
        micro_assessed=bool(entry.get("micro_assessed", fps >= MIN_MICRO_FPS)),
    )


def encode_expression(event: Expression) -> Entry:
    """Return the JSON object of `event`."""
    return {
        "onset_s": event.onset_s,
        "offset_s": event.offset_s,
        "kind": event.kind,
        "apex_s": _encode_number(event.apex_s),
        "score": _encode_number(event.score),
        "action_units": event.action_units,
        "au_probabilities": {
            str(unit): value for unit, value in event.au_probabilities.items() if math.isfinite(value)
        },
        "label": event.label,
        "status": event.status,
        "cut": event.cut,
        "during_speech": event.during_speech,
        "peak": _encode_number(event.peak),
        "side": event.side,
        "rejection_reason": event.rejection_reason,
        "unassessed_action_units": event.unassessed_action_units,
    }


def decode_expression(entry: Entry) -> Expression:
    """Return the event of a JSON object. Only its times and kind are required, so a script can add one."""
    onset_s, apex_s, offset_s = _decode_times(entry)
    probabilities = entry.get("au_probabilities", {})
    return Expression(
        onset_s=onset_s,
        offset_s=offset_s,
        kind=_check_choice(entry, entry["kind"], KINDS),
        apex_s=apex_s,
        score=_decode_number(entry.get("score")),
        action_units=str(entry.get("action_units") or ""),
        au_probabilities=dict(zip(map(int, probabilities), map(float, probabilities.values()), strict=True)),
        label=str(entry.get("label") or ""),
        status=_check_choice(entry, entry.get("status", "accepted"), _STATUSES),
        cut=_check_choice(entry, entry.get("cut", ""), _CUTS),
        during_speech=bool(entry.get("during_speech")),
        peak=_decode_number(entry.get("peak")),
        side=_check_choice(entry, entry.get("side", ""), _SIDES),
        rejection_reason=str(entry.get("rejection_reason") or ""),
        unassessed_action_units=tuple(map(int, entry.get("unassessed_action_units", ()))),
    )


def encode_action(action: Action) -> Entry:
    """Return the JSON object of `action`."""
    return {
        "action": action.action,
        "onset_s": action.onset_s,
        "apex_s": _encode_number(action.apex_s),
        "offset_s": action.offset_s,
        "peak": _encode_number(action.peak),
        "side": action.side,
        "onset_velocity": _encode_number(action.onset_velocity),
        "during_speech": action.during_speech,
        "cut": action.cut,
        "status": action.status,
    }


def decode_action(entry: Entry) -> Action:
    """Return the action of a JSON object. Only its name and times are required."""
    onset_s, apex_s, offset_s = _decode_times(entry)
    peak, velocity = entry.get("peak"), entry.get("onset_velocity")
    side, cut, status = entry.get("side", ""), entry.get("cut", ""), entry.get("status", "accepted")
    if (side, cut, status) not in _VALID_CHOICES:
        for value, choices in ((side, _SIDES), (cut, _CUTS), (status, _STATUSES)):
            _check_choice(entry, value, choices)
    # A study holds a million actions, so this avoids helper calls and keyword arguments.
    return Action(
        str(entry["action"]),
        onset_s,
        offset_s,
        apex_s,
        None if peak is None else float(peak),
        side,
        None if velocity is None else float(velocity),
        bool(entry.get("during_speech")),
        cut,
        status,
    )


def _encode_action_spans(action_spans: Mapping[str, tuple[Span, ...]]) -> list[Entry]:
    """Actions of one face part have the same spans, which are stored once."""
    groups = defaultdict(list)
    for action, spans in action_spans.items():
        groups[tuple(spans)].append(action)
    return [{"actions": actions, "spans": spans} for spans, actions in groups.items()]


def _decode_action_spans(groups: Iterable[Entry]) -> dict[str, tuple[Span, ...]]:
    action_spans: dict[str, tuple[Span, ...]] = {}
    for group in groups:
        action_spans |= dict.fromkeys(map(str, group["actions"]), _decode_spans(group["spans"]))
    return action_spans


def _decode_times(entry: Entry) -> tuple[float, float | None, float]:
    onset_s, offset_s, apex_s = float(entry["onset_s"]), float(entry["offset_s"]), entry.get("apex_s")
    if not 0 <= onset_s < offset_s < MAX_TIME_S:
        raise ValueError(f"an event runs from {onset_s:g} to {offset_s:g} s")
    return onset_s, None if apex_s is None else _decode_time(apex_s), offset_s


def _decode_time(value: Any) -> float:
    if not abs(time_s := float(value)) < MAX_TIME_S:
        raise ValueError(f"{time_s:g} s is not a time in a recording")
    return time_s


def _decode_spans(pairs: Iterable[list[Any]]) -> tuple[Span, ...]:
    return tuple([(_decode_time(start), _decode_time(end)) for start, end in pairs])


def _decode_rate(value: Any) -> float:
    if not 0 < (rate := float(value)) < 1e6:
        raise ValueError(f"{rate:g} is not a frame rate or a time scale")
    return rate


def _check_choice(entry: Entry, value: Any, choices: Collection[str]) -> Any:
    if value not in choices:
        raise ValueError(f"the event at {entry['onset_s']} s has {value!r}, which is not one of {choices}")
    return value


def _encode_number(value: float | None) -> float | None:
    return None if value is None or not math.isfinite(value) else value


def _decode_number(value: Any) -> float | None:
    return None if value is None else float(value)
