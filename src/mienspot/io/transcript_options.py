"""What users choose for ELAN, BORIS, TextGrid and WebVTT output: people's names, behaviours and origins."""

import math
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mienspot.core.arguments import convert_to_strings
from mienspot.core.combinations import Combination, Definitions, parse_combinations
from mienspot.core.errors import MienspotWarning, UsageError
from mienspot.core.events import KINDS, MAX_TIME_S, Coding
from mienspot.core.messages import format_names
from mienspot.io.label_rows import find_standard_action
from mienspot.io.labels import group_by_recording

People = Mapping[str, str] | Mapping[int, str] | Sequence[str] | str
Origins = Mapping[str, float] | Sequence[str] | str

EVENT_TIER = "expressions"
_ALL_ACTIONS = "all"
_RESERVED_NAMES = (EVENT_TIER, *KINDS, "unobserved", "coded", "apex")


@dataclass(frozen=True, slots=True)
class TranscriptOptions:
    """The parsed options of a transcript.

    Attributes:
        people: Pairs of a selector and a name. A selector is a recording, a face number, or
            `recording:face`. Names with an empty selector go to the faces in order.
        behaviors: Each gets a tier for each person.
        includes_all_actions: Whether every action that occurs gets a tier too.
        origins: For each recording, the time on its player's clock at which the transcript starts. If there
            are any, all recordings share one transcript.
        signals: A signals table, whose channels become ELAN time series.
    """

    people: tuple[tuple[str, str], ...] = ()
    behaviors: tuple[Combination, ...] = ()
    includes_all_actions: bool = False
    origins: Mapping[str, float] = field(default_factory=dict, hash=False)
    signals: Path | None = None


def parse_transcript_options(
    people: People | None = None,
    behaviors: Definitions | None = None,
    origins: Origins | None = None,
    signals: Path | None = None,
) -> TranscriptOptions:
    """Validate the parameters of these names that `convert` documents."""
    if isinstance(behaviors, Mapping):
        definitions = [f"{name}={rule}" for name, rule in behaviors.items()]
    else:
        definitions = list(convert_to_strings(behaviors) or ())
    return TranscriptOptions(
        people=_parse_people(people or ()),
        behaviors=_parse_behaviors([text for text in definitions if text != _ALL_ACTIONS]),
        includes_all_actions=_ALL_ACTIONS in definitions,
        origins={name: _parse_origin(name, text) for name, text in _split_pairs(origins or ())},
        signals=signals,
    )


def get_action_name(behavior: Combination) -> str:
    """Return the action that the tier of `behavior` reads back as: its only action, or else its own name."""
    is_single = len(behavior.base) == 1 and not behavior.required and not behavior.excluded
    return behavior.base[0] if is_single else behavior.name


def assign_names(codings: Sequence[Coding], options: TranscriptOptions, is_shared: bool) -> list[str]:
    """Return the name of the person in each of `codings`, or an empty string where none was given.

    Args:
        codings: The faces of all recordings.
        options: Its `people` are the names.
        is_shared: Whether all recordings go into one transcript.
    """
    faces = format_names(map(_format_selector, codings), 10)
    ordered = [name for selector, name in options.people if not selector]
    if is_shared or len(ordered) == len(codings):
        if ordered and len(ordered) != len(codings):
            raise UsageError(
                f"`people` has {len(ordered)} name(s) for the faces {faces}. "
                f"Give one for each, or say whose it is, as in '{_format_selector(codings[0])}={ordered[0]}'."
            )
        names = ordered or [""] * len(codings)
    else:
        positions = {id(c): i for group in group_by_recording(codings).values() for i, c in enumerate(group)}
        names = [dict(enumerate(ordered)).get(positions[id(coding)], "") for coding in codings]
    selected = dict(options.people)
    for index, coding in enumerate(codings):
        selectors = (_format_selector(coding), coding.recording, str(coding.face or 1))
        names[index] = next(
            (selected[selector] for selector in selectors if selector in selected), names[index]
        )
    if unused := [name for _, name in options.people if name not in names]:
        message = f"`people`: no face is {format_names(map(repr, unused))}. The faces are {faces}."
        warnings.warn(message, MienspotWarning, stacklevel=2)
    return names


def _format_selector(coding: Coding) -> str:
    return f"{coding.recording}:{coding.face or 1}"


def _split_pairs(values: People | Origins) -> Iterable[tuple[str, str]]:
    if isinstance(values, Mapping):
        return [(str(key), str(value).strip()) for key, value in values.items()]
    return [
        (key.strip(), value.strip())
        for key, _, value in (text.rpartition("=") for text in convert_to_strings(values))
    ]


def _parse_people(people: People) -> tuple[tuple[str, str], ...]:
    pairs = tuple(_split_pairs(people))
    if not all(name for _, name in pairs):
        raise UsageError("`people`: a name is empty. Give one such as 'P1', '2=P2' or 'camera_b=P2'.")
    return pairs


def _parse_behaviors(definitions: Sequence[str]) -> tuple[Combination, ...]:
    try:
        behaviors = parse_combinations(definitions, ())
    except UsageError as error:
        raise UsageError(str(error).replace("`combinations`", "`behaviors`")) from error
    actions = [get_action_name(behavior) for behavior in behaviors]
    for behavior, action in zip(behaviors, actions, strict=True):
        is_misleading = (
            action == behavior.name and behavior.base != (action,) and find_standard_action(action)
        )
        if behavior.name.casefold() in _RESERVED_NAMES or is_misleading:
            raise UsageError(f"`behaviors`: the name {behavior.name!r} has another meaning. Choose another.")
        if actions.count(action) > 1:
            raise UsageError(f"`behaviors`: {action} is named twice. Keep one name.")
    return tuple(behaviors)


def _parse_origin(recording: str, text: str) -> float:
    try:
        origin_s = float(text)
    except ValueError:
        origin_s = math.nan
    if not recording or not 0 <= origin_s < MAX_TIME_S:
        raise UsageError(
            f"`origins`: {text!r} for recording {recording!r} is not understood. Give a recording and "
            "0 or more seconds, as in 'camera_b=2.5'."
        )
    return origin_s
