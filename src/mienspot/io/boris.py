"""BORIS projects, format 7.0: JSON with an ethogram, subjects, and one observation for each recording.

A state is two events with one subject, behaviour and modifier, so states that overlap need behaviours of
their own. BORIS opens the file in the computer's own encoding, so it is kept to ASCII.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from mienspot.core.events import KINDS, Expression
from mienspot.core.facs import parse_action_units
from mienspot.core.storage import write_text
from mienspot.core.version import __version__
from mienspot.io.captions import format_assessed_note
from mienspot.io.transcript import Interval, Person, assign_lanes, select_accepted

_UNOBSERVED = "unobserved"
_PLAYERS = "12345678"
_MULTIPLE_SELECTION = 1
_UNKNOWN_FRAME_INDEX = "NA"  # BORIS fills it in from the video
_COLORS = {"macro": "#0072b2", "micro": "#d55e00", _UNOBSERVED: "#999999"}
_BEHAVIOR_COLOR = "#009e73"
_DESCRIPTIONS = {
    "macro": "A macro-expression",
    "micro": "A micro-expression",
    _UNOBSERVED: "The face could not be measured",
}
_SHORTCUT_KEYS = {"macro": "a", "micro": "i"}


@dataclass(frozen=True, slots=True)
class _Lane:
    """One person's states of one behaviour. `code` is `title`, with a number if it holds overlaps."""

    person: Person
    title: str
    code: str
    intervals: Sequence[Interval]


def write_boris(path: Path, people: Sequence[Person], durations: Mapping[str, float]) -> None:
    """Write the accepted events and behaviours of `people`. `durations` has each recording's, in seconds."""
    codings = [person.coding for person in people]
    units = {unit for coding in codings for unit in coding.assessed_action_units}
    units |= {
        unit for c in codings for event in c.events for unit in parse_action_units(event.action_units).present
    }
    recordings = defaultdict(list)
    titles: dict[str, str] = {kind: kind for kind in KINDS}
    for person in people:
        for lane in _iter_lanes(person):
            recordings[person.coding.recording].append(lane)
            titles[lane.code] = lane.title
    now = datetime.now().isoformat(timespec="seconds")
    subjects = sorted(set(map(_format_subject, people)) - {""})
    project = {
        "project_format_version": "7.0",
        "project_name": path.stem,
        "project_date": now,
        "project_description": f"Written by mienspot {__version__}. {format_assessed_note(codings)}".strip(),
        "time_format": "hh:mm:ss",
        "subjects_conf": {
            str(index): {"key": "", "name": name, "description": ""} for index, name in enumerate(subjects)
        },
        "behaviors_conf": {
            str(index): _define_behavior(code, title, sorted(units))
            for index, (code, title) in enumerate(titles.items())
        },
        "observations": {
            name: _build_observation(lanes, durations[name], bool(units), now)
            for name, lanes in recordings.items()
        },
        "behavioral_categories": [],
        "behavioral_categories_config": {},
        "independent_variables": {},
        "coding_map": {},
        "behaviors_coding_map": [],
        "converters": {},
    }
    write_text(path, json.dumps(project, indent=1) + "\n")


def _iter_lanes(person: Person) -> Iterator[_Lane]:
    events = select_accepted(person.events)
    groups: dict[str, Sequence[Interval]] = {
        kind: [event for event in events if isinstance(event.item, Expression) and event.item.kind == kind]
        for kind in KINDS
    }
    groups |= {behavior.name: select_accepted(behavior.intervals) for behavior in person.behaviors}
    groups |= {_UNOBSERVED: person.gaps} if person.gaps else {}
    for title, intervals in groups.items():
        yield from (_Lane(person, title, code, lane) for code, lane in assign_lanes(title, intervals).items())


def _define_behavior(code: str, title: str, units: Sequence[int]) -> dict[str, Any]:
    choices = {"name": "action units", "type": _MULTIPLE_SELECTION, "values": [f"AU{unit}" for unit in units]}
    return {
        "type": "State event",
        "key": _SHORTCUT_KEYS.get(code, ""),
        "code": code,
        "description": _DESCRIPTIONS.get(title, ""),
        "color": _COLORS.get(title, _BEHAVIOR_COLOR),
        "category": "",
        "modifiers": {"0": choices} if units and title in KINDS else {},
        "excluded": "",
        "coding map": "",
    }


def _build_observation(
    lanes: Sequence[_Lane], duration_s: float, has_units: bool, now: str
) -> dict[str, Any]:
    person = lanes[0].person
    coding = person.coding
    events = sorted(
        (event for lane in lanes for event in _iter_events(lane, has_units)), key=lambda event: event[0]
    )
    observation: dict[str, Any] = {
        "type": "LIVE",  # the only type that opens without a video
        "file": {},
        "date": now,
        "description": format_assessed_note(lane.person.coding for lane in lanes),
        "time offset": 0.0,
        "observation time interval": [0, 0],
        "events": events,
        "independent_variables": {},
        "scan_sampling_time": 0,
        "visualize_spectrogram": False,
        "visualize_waveform": False,
        "close_behaviors_between_videos": False,
    }
    if media := coding.media:
        observation["type"] = "MEDIA"
        observation["events"] = [(*event, _UNKNOWN_FRAME_INDEX) for event in events]
        observation["file"] = {player: [media] if player == "1" else [] for player in _PLAYERS}
        observation["media_info"] = {
            "length": {media: round(person.clock.convert_to_clock(duration_s), 3)},
            "fps": {media: (coding.frame_rate or 0) / coding.time_scale},
            "hasVideo": {media: True},
            "hasAudio": {media: True},  # not known here, and False would lock the sound plots
            "offset": {"1": 0.0},
            "display": {media: "Nothing"},
        }
    return observation


def _iter_events(lane: _Lane, has_units: bool) -> Iterator[tuple[float, str, str, str, str]]:
    """Yield the time, subject, behaviour, modifiers and comment of each state's start and stop."""
    subject = _format_subject(lane.person)
    for interval in lane.intervals:
        comment, modifiers, item = interval.text, "", interval.item
        if item and item.apex_s is not None:
            comment += f"; apex at {lane.person.clock.convert_to_clock(item.apex_s):.3f} s"
        if isinstance(item, Expression):
            comment += "" if item.score is None else f"; score {item.score:.2f}"
            units = sorted(parse_action_units(item.action_units).present)
            modifiers = (",".join(f"AU{unit}" for unit in units) or "None") if has_units else ""
        yield interval.start_ms / 1000, subject, lane.code, modifiers, comment
        yield interval.end_ms / 1000, subject, lane.code, modifiers, ""


def _format_subject(person: Person) -> str:
    face = f"face {person.coding.face}" if person.coding.face else ""
    return person.name or " ".join(filter(None, (person.coding.subject, face)))
