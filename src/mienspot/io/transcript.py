"""Arrange codings as a transcript: people, each with events and behaviours on one clock."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from mienspot.core.action_tracks import ActionTrack, build_tracks
from mienspot.core.combinations import Combination, build_combination_track
from mienspot.core.errors import MienspotWarning, UsageError
from mienspot.core.events import Action, Coding, Expression, Span
from mienspot.core.facs import ACTION_UNIT_NAMES
from mienspot.core.messages import format_names
from mienspot.io.captions import format_action_caption, format_event_caption
from mienspot.io.media_clock import MediaClock
from mienspot.io.transcript_options import TranscriptOptions, assign_names, get_action_name


@dataclass(frozen=True, slots=True)
class Interval:
    """One annotation, in whole milliseconds on the transcript's clock, and the `item` that it stands for."""

    start_ms: int
    end_ms: int
    text: str
    item: Expression | Action | None = None


@dataclass(frozen=True, slots=True)
class Behavior:
    """One person's occurrences of one action or combination.

    Attributes:
        name: The tier's title.
        action: The action that it reads back as.
        base: The actions whose occurrences these are.
        intervals: Those of any status.
        observed: The spans in which it was assessed, in seconds from the first frame, or None if unknown.
    """

    name: str
    action: str
    base: tuple[str, ...]
    intervals: Sequence[Interval]
    observed: Sequence[Span] | None


@dataclass(frozen=True, slots=True)
class Person:
    """One face of one recording in a transcript.

    Attributes:
        name: The name that the user gave, or an empty string.
        default_name: What tells this face from the transcript's others. Empty if it is the only one.
        coding: The source. Its `subject` defaults to `name`.
        clock: The transcript's clock.
        events: Events of any status.
        behaviors: The behaviours that were assessed.
        gaps: The unobserved intervals, with their reasons.
    """

    name: str
    default_name: str
    coding: Coding
    clock: MediaClock
    events: Sequence[Interval]
    behaviors: Sequence[Behavior]
    gaps: Sequence[Interval]

    def format_title(self, title: str) -> str:
        """Return `title` after this person's name, as in `P1: smile`."""
        return ": ".join(filter(None, (self.name or self.default_name, title)))


def build_people(
    codings: Sequence[Coding], options: TranscriptOptions, origins: Mapping[str, float] | None = None
) -> list[Person]:
    """Return a person for each of `codings`.

    Args:
        codings: The faces of all recordings.
        options: Their names and behaviours.
        origins: If given, all recordings share one transcript, which starts at these times on their players'
            clocks. Otherwise each recording has its own.
    """
    names = assign_names(codings, options, is_shared=origins is not None)
    face_counts = Counter(coding.recording for coding in codings)
    unassessed: dict[str, list[str]] = defaultdict(list)
    people = []
    for coding, name in zip(codings, names, strict=True):
        clock = MediaClock.from_coding(coding, (origins or {}).get(coding.recording, 0.0))
        behaviors = list(_iter_behaviors(coding, options, clock))
        assessed = {behavior.action for behavior in behaviors}
        for requested in options.behaviors:
            if get_action_name(requested) not in assessed:
                unassessed[requested.name].append(coding.recording)
        recording = coding.recording if origins is not None and len(face_counts) > 1 else ""
        face = f"face {coding.face}" if face_counts[coding.recording] > 1 and coding.face else ""
        gaps = coding.observation.unobserved if coding.observation else ()
        people.append(
            Person(
                name=name,
                default_name=" ".join(filter(None, (recording, face))),
                coding=replace(coding, subject=coding.subject or name),
                clock=clock,
                events=build_intervals(
                    clock, ((e.onset_s, e.offset_s, format_event_caption(e), e) for e in coding.expressions)
                ),
                behaviors=behaviors,
                gaps=build_intervals(clock, ((gap.start_s, gap.end_s, gap.reason, None) for gap in gaps)),
            )
        )
        if early_count := sum(clock.convert_to_clock(event.onset_s) < -1e-3 for event in coding.events):
            message = f"{early_count} event(s) start before the transcript does, and are cut or left out."
            warnings.warn(f"{coding.recording}: {message}", MienspotWarning, stacklevel=2)
    for behavior, recordings in sorted(unassessed.items()):
        message = f"{behavior!r} has no tier, since it was not assessed or the source holds no actions."
        warnings.warn(f"{format_names(recordings)}: {message}", MienspotWarning, stacklevel=2)
    _check_distinct_names(people, is_shared=origins is not None)
    return people


def build_intervals(
    clock: MediaClock, entries: Iterable[tuple[float, float, str, Expression | Action | None]]
) -> list[Interval]:
    """Return an interval for each onset, offset, text and item that ends after `clock` has started."""
    return [
        Interval(*clock.convert_span_to_ms(onset_s, offset_s), text, item)
        for onset_s, offset_s, text, item in entries
        if clock.convert_to_clock(offset_s) > 0
    ]


def select_accepted(intervals: Iterable[Interval]) -> list[Interval]:
    """Return `intervals` without the rejected and unreviewed ones."""
    return [interval for interval in intervals if not interval.item or interval.item.status == "accepted"]


def assign_lanes(title: str, intervals: Iterable[Interval]) -> dict[str, list[Interval]]:
    """Return the fewest lanes without overlap, and at least one, as `title`, `title (2)` and so on."""
    lanes: list[list[Interval]] = [[]]
    for interval in sorted(intervals, key=lambda interval: interval.start_ms):
        lane = next((lane for lane in lanes if not lane or lane[-1].end_ms <= interval.start_ms), None)
        if lane is None:
            lanes.append(lane := [])
        lane.append(interval)
    return {f"{title} ({index + 1})" if index else title: lane for index, lane in enumerate(lanes)}


def _iter_behaviors(coding: Coding, options: TranscriptOptions, clock: MediaClock) -> Iterator[Behavior]:
    """A coder's actions are always included, so that converting a review loses nothing."""
    combinations = {get_action_name(behavior): behavior for behavior in options.behaviors}
    if options.includes_all_actions or coding.observation is None:
        names = {action.action for action in coding.actions} | coding.coded_action_spans.keys()
        for name in sorted(names, key=lambda name: (not name.startswith("AU"), len(name), name)):
            combinations.setdefault(name, Combination(name, (name,), (), ()))
    for action, combination in combinations.items():
        if (track := _build_track(coding, combination, action)) is None:
            continue
        title = _format_behavior_title(combination, action)
        shows_peak = all(name.startswith("AU") for name in combination.base)
        entries = (
            (item.onset_s, item.offset_s, format_action_caption(item, title, shows_peak), item)
            for item in _list_actions(coding, action, track)
        )
        yield Behavior(title, action, combination.base, build_intervals(clock, entries), track.observed)


def _build_track(coding: Coding, combination: Combination, action: str) -> ActionTrack | None:
    """Return the accepted occurrences of `combination`, or None if `coding` did not assess it."""
    if combination.base == (action,) and (rows := [item for item in coding.actions if item.action == action]):
        return ActionTrack([row for row in rows if row.status == "accepted"], coding.action_spans.get(action))
    terms = (combination.base, *combination.required, *combination.excluded)
    tracks = build_tracks(coding, {name for term in terms for name in term}, None)
    track = build_combination_track(combination, tracks)
    return track if track.observed is None or track.observed or track.occurrences else None


def _list_actions(coding: Coding, name: str, track: ActionTrack) -> list[Action]:
    """Return the occurrences of `track` as actions called `name`, with those that a coder did not accept."""
    actions = [
        replace(item, action=name)
        if isinstance(item, Action)
        else Action(
            name,
            item.onset_s,
            item.offset_s,
            item.apex_s,
            side=item.side,
            during_speech=item.during_speech,
            cut=item.cut,
        )
        for item in track.occurrences
    ]
    return actions + [
        action for action in coding.actions if action.action == name and action.status != "accepted"
    ]


def _format_behavior_title(combination: Combination, action: str) -> str:
    """An AU that the user did not name gets its FACS name."""
    number = action.removeprefix("AU")
    if number.isdecimal() and combination.name.upper().removeprefix("AU").strip(" 0") == number.strip("0"):
        return f"{action} {ACTION_UNIT_NAMES.get(int(number), '')}".strip()
    return combination.name


def _check_distinct_names(people: Sequence[Person], is_shared: bool) -> None:
    keys = Counter(
        ("" if is_shared else person.coding.recording, person.name) for person in people if person.name
    )
    if repeated := [name for (_, name), count in keys.items() if count > 1]:
        raise UsageError(
            f"`people`: {repeated[0]!r} names two faces of one transcript. "
            f"Name one, as in 'recording:1={repeated[0]}'."
        )
