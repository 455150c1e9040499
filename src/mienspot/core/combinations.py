"""Actions that users define from others, such as AU12 with AU6."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from mienspot.core.action_tracks import ActionTrack, Occurrence, get_track
from mienspot.core.arguments import convert_to_strings
from mienspot.core.errors import UsageError
from mienspot.core.events import MOVEMENT_ACTIONS, Span, sort_by_time
from mienspot.core.facs import ACTION_UNIT_NAMES
from mienspot.core.intervals import intersect_spans, merge_spans

Definitions = Mapping[str, str] | str | Sequence[str]

_OPERATOR = re.compile(r"\s*(\+|\b(?:with|without|and not|and)\b)\s*", re.IGNORECASE)
_ALTERNATIVE = re.compile(r"\s+or\s+", re.IGNORECASE)
_NEGATIONS = ("without", "and not")
_ACTION_UNIT = re.compile(r"(?:au)?\s*0?(\d{1,2})", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Combination:
    """The occurrences of `base` that overlap each of `required` and none of `excluded`.

    Each term is a tuple of action names, any of which satisfies it.
    """

    name: str
    base: tuple[str, ...]
    required: tuple[tuple[str, ...], ...]
    excluded: tuple[tuple[str, ...], ...]


def _split_definitions(definitions: Definitions) -> Iterator[tuple[str, str]]:
    if isinstance(definitions, Mapping):
        yield from definitions.items()
        return
    for definition in convert_to_strings(definitions):
        name, _, rule = (part.strip() for part in definition.partition("="))
        yield name, rule or name


def parse_combinations(definitions: Definitions, action_names: Sequence[str]) -> list[Combination]:
    """Parse `definitions`, whose terms are AUs, movement actions or among `action_names`.

    Args:
        definitions: Such as `{"social": "AU12 without AU6"}` or `"social=12 without 6"`. A rule without a
            name is its own name.
        action_names: The existing actions, whose names a combination may not take.
    """
    known = {name.casefold(): name for name in (*MOVEMENT_ACTIONS, *action_names)}

    def parse_action(text: str, definition: str) -> str:
        if (match := _ACTION_UNIT.fullmatch(text)) and int(match[1]) in ACTION_UNIT_NAMES:
            return f"AU{int(match[1])}"
        if text.casefold() not in known:
            raise UsageError(
                f"`combinations`: {text!r} in {definition!r} is not an action. Join AUs or "
                f"{', '.join(MOVEMENT_ACTIONS)} by 'with', 'without' and 'or', as in 'AU12 without AU6'."
            )
        return known[text.casefold()]

    combinations: list[Combination] = []
    for name, definition in _split_definitions(definitions):
        if not name.strip() or name in (*action_names, *(item.name for item in combinations)):
            raise UsageError(
                f"`combinations`: the name {name!r} is empty or already an action. Choose another."
            )
        parts = _OPERATOR.split(definition.strip())
        base, *terms = (
            tuple(parse_action(text, definition) for text in _ALTERNATIVE.split(part)) for part in parts[::2]
        )
        required, excluded = list[tuple[str, ...]](), list[tuple[str, ...]]()
        is_negated = False
        for operator, term in zip(map(str.casefold, parts[1::2]), terms, strict=True):
            if is_negated and operator in ("+", "and"):
                raise UsageError(
                    f"`combinations`: {operator!r} after 'without' is ambiguous in {definition!r}. "
                    "Put 'with' or 'without' before each action."
                )
            is_negated = operator in _NEGATIONS
            (excluded if is_negated else required).append(term)
        combinations.append(Combination(name, base, tuple(required), tuple(excluded)))
    return combinations


def build_combination_track(combination: Combination, tracks: Mapping[str, ActionTrack]) -> ActionTrack:
    """Return the track of `combination`, which is observed where all of its actions are.

    An occurrence is kept or dropped whole. So a smile that AU6 joins late is one smile with AU6, and its
    beginning is not counted as another without.
    """
    terms = (combination.base, *combination.required, *combination.excluded)
    parts = [get_track(tracks, name) for term in terms for name in term]
    if unassessed := next((part for part in parts if part.reason and part.observed is not None), None):
        return unassessed
    occurrences: Sequence[Occurrence] = _merge_occurrences([tracks[name] for name in combination.base])
    for group, must_overlap in ((combination.required, True), (combination.excluded, False)):
        for term in group:
            spans = merge_spans(span for name in term for span in tracks[name].active_spans)
            ends = [end for _, end in spans]
            occurrences = [item for item in occurrences if _overlaps(item, spans, ends) == must_overlap]
    observed = parts[0].observed or ()
    for part in parts:
        if part.observed is None:
            return replace(part, occurrences=occurrences)
        observed = intersect_spans(observed, part.observed)
    return ActionTrack(occurrences, observed)


def _overlaps(occurrence: Occurrence, spans: Sequence[Span], ends: Sequence[float]) -> bool:
    index = bisect_right(ends, occurrence.onset_s)
    return index < len(spans) and spans[index][0] < occurrence.offset_s


def _merge_occurrences(tracks: Sequence[ActionTrack]) -> Sequence[Occurrence]:
    """Return the occurrences of alternatives. Those that overlap become one, with the highest peak."""
    if len(tracks) == 1:
        return tracks[0].occurrences
    merged: list[Occurrence] = []
    for occurrence in sort_by_time(item for track in tracks for item in track.occurrences):
        if merged and occurrence.onset_s < merged[-1].offset_s:
            peak = max(
                (item.peak for item in (merged[-1], occurrence) if item.peak is not None), default=None
            )
            merged[-1] = replace(
                merged[-1], offset_s=max(merged[-1].offset_s, occurrence.offset_s), peak=peak
            )
        else:
            merged.append(occurrence)
    return merged
