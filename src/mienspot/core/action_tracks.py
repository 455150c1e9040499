"""For each action of a coding: when it occurred, and when it could have been seen."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from mienspot.core.events import KINDS, MOVEMENT_ACTIONS, Action, Coding, Expression, Span
from mienspot.core.facs import find_unassessed_units, parse_action_units
from mienspot.core.intervals import get_judged_spans, intersect_spans, merge_spans, subtract_spans

EXPRESSIVITY = "expressivity"  # every event, whatever its AUs
_EVENT_TRACKS = (EXPRESSIVITY, *(f"{kind}_expression" for kind in KINDS))
_ACTION_UNIT_NAME = re.compile(r"AU(\d+)")
_NO_OBSERVED_TIME = "the table has no observed time: give the results as JSON"
_NO_CODED_SPAN = "no span was marked as coded"

type Occurrence = Action | Expression


@dataclass(frozen=True, slots=True)
class ActionTrack:
    """One action of one face.

    Attributes:
        occurrences: The accepted occurrences, ordered by onset.
        observed: Sorted, disjoint spans in which the action could be seen. None where the occurrences are
            known and the observed time is not. Empty where the action was not assessed.
        reason: Why `observed` is None or empty.
        is_complete: Whether time without occurrences is known to have none, even if `observed` is None.
    """

    occurrences: Sequence[Occurrence] = ()
    observed: Sequence[Span] | None = ()
    reason: str = ""
    is_complete: bool = True

    @property
    def active_spans(self) -> list[Span]:
        """The sorted, disjoint spans in which the action was both observed and active."""
        spans = [(occurrence.onset_s, occurrence.offset_s) for occurrence in self.occurrences]
        return merge_spans(spans) if self.observed is None else intersect_spans(spans, self.observed)


def get_track(tracks: Mapping[str, ActionTrack], name: str) -> ActionTrack:
    """Return the track `name`, or one that says that this action was not assessed."""
    return tracks.get(name) or ActionTrack(reason=f"{name} was not assessed")


def list_action_names(codings: Sequence[Coding]) -> list[str]:
    """Return every action that any of `codings` assessed or holds: AUs, movements, labels, then events."""
    names: set[str] = set()
    for coding in codings:
        names.update(coding.action_spans, (action.action for action in coding.actions))
        names.update(f"AU{unit}" for unit in coding.assessed_action_units)
        for text, label in {(event.action_units, event.label) for event in coding.events}:
            names.update(f"AU{unit}" for unit in parse_action_units(text).present)
            names.add(label)
    return [*sorted(names - {"", *_EVENT_TRACKS}, key=_get_sort_key), *_EVENT_TRACKS]


def _get_sort_key(name: str) -> tuple[int, int, str]:
    if match := _ACTION_UNIT_NAME.fullmatch(name):
        return 0, int(match[1]), name
    return (1, MOVEMENT_ACTIONS.index(name), name) if name in MOVEMENT_ACTIONS else (2, 0, name)


def build_tracks(
    coding: Coding, names: Iterable[str], known_spans: Sequence[Span] | None
) -> dict[str, ActionTrack]:
    """Return a track for each of the actions `names` that `coding` assessed.

    Args:
        coding: A model's result or a coder's labels. AUs without actions of their own are taken from events.
        names: As `list_action_names` returns them.
        known_spans: The time that the recording is known to cover, for labels that do not state it.
    """
    events = _build_event_track(coding, known_spans)
    actions = defaultdict(list)
    for action in coding.actions:
        if action.status == "accepted":
            actions[action.action].append(action)
    has_events = bool(coding.observation or coding.expressions) or coding.coded != ()
    tracks = {}
    for name in names:
        if name in coding.action_spans:
            spans = merge_spans(coding.action_spans[name])
            if coding.observation and coding.coded is not None:
                spans = intersect_spans(spans, coding.coded)
            tracks[name] = ActionTrack(actions[name], spans)
            continue
        track = _select_events(coding, events, name) if has_events else None
        if name in actions and not (track and track.observed):
            reason = _NO_CODED_SPAN if coding.coder else _NO_OBSERVED_TIME
            track = ActionTrack(actions[name], None, reason, is_complete=False)
        if track:
            tracks[name] = track
    return tracks


def _build_event_track(coding: Coding, known_spans: Sequence[Span] | None) -> ActionTrack:
    events, observed = coding.events, coding.observed_spans
    if coding.coded is not None:
        if not coding.coded:  # events judged one by one say nothing about the time between them
            return ActionTrack(events, None, _NO_CODED_SPAN, is_complete=False)
        judged = get_judged_spans(coding)
        return ActionTrack(events, judged if observed is None else intersect_spans(judged, observed))
    if observed is not None:
        return ActionTrack(events, merge_spans(observed))
    if (
        coding.assessed_action_units
        and len(events) == len(coding.expressions)
        and _has_only_scored_events(coding)
    ):
        return ActionTrack(events, None, _NO_OBSERVED_TIME, is_complete=False)
    if known_spans is None:
        return ActionTrack(events, None, "the recording's duration is unknown: give its video")
    return ActionTrack(events, merge_spans(known_spans))


def _has_only_scored_events(coding: Coding) -> bool:
    """Return whether a table is a model's output, which omits the time in which the face was not visible."""
    return not coding.coder and all(event.score is not None for event in coding.events)


def _select_events(coding: Coding, track: ActionTrack, name: str) -> ActionTrack | None:
    """Return the part of the event `track` that is action `name`, or None if events do not assess it."""
    if name == EXPRESSIVITY:
        return track
    events = coding.events
    if name in _EVENT_TRACKS:
        kind = name.removesuffix("_expression")
        if kind == "micro" and not coding.micro_assessed:
            return ActionTrack(reason="the frame rate is too low for micro-expressions")
        return replace(track, occurrences=[event for event in events if event.kind == kind])
    if match := _ACTION_UNIT_NAME.fullmatch(name):
        return _select_action_unit(coding, track, int(match[1]))
    labelled = [event for event in events if event.label == name]
    uses_labels = not coding.observation and (not events or any(event.label for event in events))
    if labelled or (uses_labels and name not in MOVEMENT_ACTIONS):
        return replace(track, occurrences=labelled)
    return None


def _select_action_unit(coding: Coding, track: ActionTrack, unit: int) -> ActionTrack | None:
    present, unknown = [], []
    for event in coding.events:
        units = parse_action_units(event.action_units)
        if unit in units.present:
            present.append(event)
        elif unit in units.unknown | find_unassessed_units(event, coding) or not (
            units.coded or coding.assessed_action_units
        ):
            unknown.append((event.onset_s, event.offset_s))
    if coding.assessed_action_units or coding.observation:
        is_assessed = unit in coding.assessed_action_units
    else:
        is_assessed = len(unknown) < len(coding.events) or not coding.events
    if not (is_assessed or present):
        return None
    if track.observed is None:
        return replace(track, occurrences=present)
    hidden = subtract_spans(unknown, ((event.onset_s, event.offset_s) for event in present))
    return ActionTrack(present, subtract_spans(track.observed, hidden))
