"""Expressions, and what a coder or a model says about a recording.

Times are seconds from the first frame, and intervals are half-open.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Literal

Span = tuple[float, float]
Kind = Literal["macro", "micro"]
Status = Literal["accepted", "rejected", "unreviewed"]
Side = Literal["", "left", "right", "both"]  # the person's own; empty where unknown
Cut = Literal["", "start", "end", "both"]

KINDS: tuple[Kind, Kind] = ("macro", "micro")
MOVEMENT_ACTIONS = ("blink", "eye_closure", "wink", "nod", "shake", "speech")  # the actions that are not AUs
MAX_MICRO_DURATION_S = 0.5
MIN_MICRO_FPS = 20.0  # micro-expressions are not assessed below this frame rate
MAX_TIME_S = 1e10  # a bound on stored times, which keeps milliseconds exact
THRESHOLD = 0.5  # models scale their scores so that events reach this and weaker candidates do not


def classify_cut(is_start_cut: bool, is_end_cut: bool) -> Cut:
    """Return the name for which ends of an interval lie outside what was observed."""
    if is_start_cut:
        return "both" if is_end_cut else "start"
    return "end" if is_end_cut else ""


def classify_duration(duration_s: float) -> Kind:
    """Return the kind of an event of `duration_s` seconds whose coder named none."""
    return "micro" if duration_s <= MAX_MICRO_DURATION_S + 1e-6 else "macro"


@dataclass(frozen=True, slots=True)
class Expression:
    """One facial expression, from leaving the neutral face to returning to it.

    Attributes:
        onset_s: Its start, in seconds from the first frame.
        offset_s: Its end, which is excluded.
        kind: `macro` or `micro`.
        apex_s: The time of its highest intensity, or None.
        score: The model's score from 0 to 1, or None for a coder's event.
        action_units: FACS text, such as `6+12`, as typed or as recognised.
        au_probabilities: The model's probability of each AU that it assessed for this event.
        label: A class for recognition.
        status: `accepted`, `rejected` or `unreviewed`.
        cut: Which ends lie outside what was observed: `start`, `end`, `both` or empty.
        during_speech: Whether the person was speaking.
        peak: The highest intensity among its AUs, from 0 to 5, or None if not measured.
        side: The person's own `left`, `right` or `both`. Empty if unknown.
        rejection_reason: Why the detector left a candidate below the threshold.
        unassessed_action_units: AUs that speech or occlusion hid, where a table lists them. Those of a
            model's event are the ones that `au_probabilities` lacks.
    """

    onset_s: float
    offset_s: float
    kind: Kind
    apex_s: float | None = None
    score: float | None = None
    action_units: str = ""
    au_probabilities: Mapping[int, float] = field(default_factory=dict, hash=False)
    label: str = ""
    status: Status = "accepted"
    cut: Cut = ""
    during_speech: bool = False
    peak: float | None = None
    side: Side = ""
    rejection_reason: str = ""
    unassessed_action_units: tuple[int, ...] = ()

    @property
    def duration_s(self) -> float:
        return self.offset_s - self.onset_s


@dataclass(frozen=True, slots=True)
class Action:
    """One activation of one AU, or one blink, eye closure, wink, nod, shake or utterance.

    Attributes:
        action: `AU12` and so on, `blink`, `eye_closure`, `wink`, `nod`, `shake` or `speech`. A combination
            of AUs has the name that the user gave it.
        peak: The signal's extreme, in its channel's unit.
        onset_velocity: The steepest rise before the apex, in that unit per second. None if not observed.
        cut: Which ends lie outside what was observed.
    """

    action: str
    onset_s: float
    offset_s: float
    apex_s: float | None = None
    peak: float | None = None
    side: Side = ""
    onset_velocity: float | None = None
    during_speech: bool = False
    cut: Cut = ""
    status: Status = "accepted"


def sort_by_time[Timed: Expression | Action](items: Iterable[Timed]) -> tuple[Timed, ...]:
    """Return events or actions ordered by onset, then by offset."""
    return tuple(sorted(items, key=attrgetter("onset_s", "offset_s")))


@dataclass(frozen=True, slots=True)
class Gap:
    """An interval in which the face could not be measured, in seconds, with the `reason`."""

    start_s: float
    end_s: float
    reason: str


@dataclass(frozen=True, slots=True)
class Observation:
    """What a model observed of one face, and how it was run.

    Attributes:
        duration_s: The recording's length in seconds.
        fps: Its frame rate.
        observed: The spans in which the face was measured.
        unobserved: The remaining intervals, with their reasons.
        eye_span_px: The inter-ocular distance in pixels. None for bare region motion.
        noise_percent: A region's median step, in per cent of the inter-ocular distance.
        model: The spotter's name and digest.
        settings: The options of the run.
        candidates: Unreviewed events that scored below the threshold.
        warnings: Limits that apply to this face.
        action_spans: For each assessed action, the spans in which it was visible. Other actions are unknown.
        micro_assessed: False where the frame rate is too low for micro-expressions.
    """

    duration_s: float
    fps: float
    observed: tuple[Span, ...]
    unobserved: tuple[Gap, ...]
    eye_span_px: float | None
    noise_percent: float
    model: str
    settings: Mapping[str, str | float | None] = field(default_factory=dict, hash=False)
    candidates: tuple[Expression, ...] = ()
    warnings: tuple[str, ...] = ()
    action_spans: Mapping[str, tuple[Span, ...]] = field(default_factory=dict, hash=False)
    micro_assessed: bool = True


@dataclass(frozen=True, slots=True)
class Coding:
    """Everything that one coder or model says about one face in one recording.

    Attributes:
        recording: The recording's name.
        expressions: Events of any status, in time order.
        face: The face's number from 1, or None if the source names none.
        subject: Who is shown.
        fps: The frame rate that the user gave for the input.
        label: A class for the whole recording.
        coded: None if the whole recording is coded. Otherwise only these spans and the judged events are.
        assessed_action_units: The only AUs that were looked for. Empty if the coder could name any.
        media: The video's path, where known.
        media_start_s: The first frame's time on a player's clock.
        observation: Present only in a model's results.
        actions: Actions of any status, in time order.
        coder: Who reviewed it, where the source says.
        coded_action_spans: `action_spans`, for a coding without an observation.
        micro_coded: `micro_assessed`, for a coding without an observation.
        source_observed: `observed_spans`, for a coding that was read back from one of our transcripts.
        time_scale: A player shows time `t` at `media_start_s + t * time_scale`. It is 1 except in slow
            motion.
        has_player_times: Whether the times are still a player's, since the video has not been opened.
    """

    recording: str
    expressions: tuple[Expression, ...] = ()
    face: int | None = None
    subject: str = ""
    fps: float | None = None
    label: str = ""
    coded: tuple[Span, ...] | None = None
    assessed_action_units: tuple[int, ...] = ()
    media: str = ""
    media_start_s: float = 0.0
    observation: Observation | None = None
    actions: tuple[Action, ...] = ()
    coder: str = ""
    coded_action_spans: Mapping[str, tuple[Span, ...]] = field(default_factory=dict, hash=False)
    micro_coded: bool = True
    time_scale: float = 1.0
    has_player_times: bool = False
    source_observed: tuple[Span, ...] | None = None

    @property
    def events(self) -> tuple[Expression, ...]:
        """The accepted expressions."""
        return tuple(event for event in self.expressions if event.status == "accepted")

    @property
    def action_spans(self) -> Mapping[str, tuple[Span, ...]]:
        """The spans in which each action was assessed. An action that is not a key is unknown."""
        return self.observation.action_spans if self.observation else self.coded_action_spans

    @property
    def observed_spans(self) -> tuple[Span, ...] | None:
        """The spans in which the model measured the face, or None if the source does not say."""
        return self.observation.observed if self.observation else self.source_observed

    @property
    def frame_rate(self) -> float | None:
        """The frames per second that the user gave, or else that the model observed."""
        return self.fps or (self.observation.fps if self.observation else None)

    @property
    def micro_assessed(self) -> bool:
        """Whether micro-expressions were looked for."""
        return self.observation.micro_assessed if self.observation else self.micro_coded
