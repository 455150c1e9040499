"""Compare two sets of codings: pair recordings and faces, and score only what both sides assessed."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any
from unicodedata import normalize

from mienspot.core.events import Coding, Expression
from mienspot.core.intervals import get_judged_spans, merge_spans, subtract_spans
from mienspot.metrics.agreement import Agreement, UnitCodes, compute_agreement, iter_unit_codes
from mienspot.metrics.counts import Scores
from mienspot.metrics.matching import HIT_IOU, Pair, count_outcomes, match_events
from mienspot.metrics.rules import Rule


@dataclass(frozen=True, slots=True)
class Comparison:
    """The result of scoring predictions against a reference.

    Attributes:
        scores: Hits, false alarms and misses by kind.
        agreement: Agreement on AUs, or None if no hit has AUs on both sides.
        unlabelled: Recordings and faces that are left out, since the reference does not list them.
        unpredicted: Those with true events and no entry among the predictions. All their events are misses.
        pooled: Recordings with several faces on one side, and none named on the other.
        uncoded: Predictions that are left out, where the reference is uncoded or unreviewed.
        unassessed_micro: Micro-expressions that are left out, since the other side did not assess that kind.
        micro_assessed: Whether both sides assessed micro-expressions in any recording.
    """

    scores: Scores
    agreement: Agreement | None
    unlabelled: tuple[str, ...]
    unpredicted: tuple[str, ...]
    pooled: tuple[str, ...]
    uncoded: int
    unassessed_micro: int = 0
    micro_assessed: bool = True

    def as_dict(self) -> dict[str, dict[str, Any]]:
        """Return `scores` as JSON values. Those of `micro` are None if that kind was never assessed."""
        figures: dict[str, dict[str, Any]] = self.scores.as_dict()
        if not self.micro_assessed and not self.scores.micro.tp:
            figures["micro"] = dict.fromkeys(figures["micro"])
        return figures


def score_codings(
    predicted: Iterable[Coding], true: Iterable[Coding], rule: Rule = "one-to-one", any_kind: bool = False
) -> Scores:
    """Return the `scores` of `compare_codings`."""
    return compare_codings(predicted, true, rule, any_kind).scores


def compare_codings(
    predicted: Iterable[Coding], true: Iterable[Coding], rule: Rule = "one-to-one", any_kind: bool = False
) -> Comparison:
    """Score the accepted events of `predicted` against those of `true`, as `match_events` pairs them."""
    predictions, references = _group_by_recording(predicted), _group_by_recording(true)
    unlabelled = [name for name in predictions if name not in references]
    unpredicted, pooled = [], []
    codes: list[tuple[UnitCodes, UnitCodes]] = []
    total, uncoded_count, unassessed_count = Scores(), 0, 0
    micro_assessed = not references
    for name, recording_references in references.items():
        for title, first, second in _pair_faces(name, predictions.get(name, []), recording_references):
            if not second:
                unlabelled.append(title)
                continue
            pooled += [name] if max(len(first), len(second)) > 1 else []
            events, targets = (
                [event for coding in side for event in coding.events] for side in (first, second)
            )
            unpredicted += [title] if targets and not first else []
            coded = filter_coded_events(events, second)
            pairs = match_events(coded, targets, rule, any_kind) if coded and targets else []
            coded = _drop_unreviewed_matches(coded, pairs, second)
            uncoded_count += len(events) - len(coded)
            if all(coding.micro_assessed for coding in (*first, *second)):
                micro_assessed = True
            else:
                event_count = len(coded) + len(targets)
                coded, targets = (
                    _drop_unmatched_micro(coded, pairs, second),
                    _drop_unmatched_micro(targets, pairs, first),
                )
                unassessed_count += event_count - len(coded) - len(targets)
            total += count_outcomes(coded, targets, pairs)
            codes += iter_unit_codes(pairs, first, second)
    return Comparison(
        Scores(*(replace(counts, fp=max(0, counts.fp)) for counts in (total.macro, total.micro))),
        compute_agreement(codes),
        tuple(unlabelled),
        tuple(unpredicted),
        tuple(pooled),
        uncoded_count,
        unassessed_count,
        micro_assessed,
    )


def filter_coded_events(events: Sequence[Expression], references: Sequence[Coding]) -> Sequence[Expression]:
    """Return the `events` that lie at least half in time that `references` judged. Every possible hit does.

    An unreviewed event's time is not judged, even within a coded span, unless a judged event covers it.
    """
    expressions = [event for coding in references for event in coding.expressions]
    unreviewed = [(event.onset_s, event.offset_s) for event in expressions if event.status == "unreviewed"]
    if any(coding.coded is None for coding in references):
        if not unreviewed:
            return events
        spans = [(0.0, math.inf)]
    else:
        spans = [span for coding in references for span in get_judged_spans(coding)]
    judged = [(event.onset_s, event.offset_s) for event in expressions if event.status != "unreviewed"]
    spans = merge_spans([*subtract_spans(spans, unreviewed), *judged])
    starts = [start for start, _ in spans]
    totals = [0.0, *accumulate(end - start for start, end in spans)]

    def sum_judged_before(time_s: float) -> float:
        index = bisect_right(starts, time_s) - 1
        return totals[index] + min(time_s, spans[index][1]) - starts[index] if index >= 0 else 0.0

    return [
        event
        for event in events
        if sum_judged_before(event.offset_s) - sum_judged_before(event.onset_s) >= HIT_IOU * event.duration_s
    ]


def normalize_recording_name(recording: str) -> str:
    """Return one spelling of `recording`: macOS decomposes accents, and Windows has its own separator."""
    return normalize("NFC", recording).replace("\\", "/")


def _group_by_recording(codings: Iterable[Coding]) -> dict[str, list[Coding]]:
    groups = defaultdict(list)
    for coding in codings:
        groups[normalize_recording_name(coding.recording)].append(coding)
    return groups


def _pair_faces(
    name: str, predictions: list[Coding], references: list[Coding]
) -> Iterator[tuple[str, list[Coding], list[Coding]]]:
    """Yield a title and both sides' codings for each face, or once for all if any coding names no face."""
    faces = dict.fromkeys(coding.face for coding in (*references, *predictions))
    if None in faces:
        yield name, predictions, references
        return
    for face in faces:
        title = name if len(references) == 1 and not predictions else f"{name} (face {face})"
        yield title, [c for c in predictions if c.face == face], [c for c in references if c.face == face]


def _drop_unreviewed_matches(
    events: Sequence[Expression], pairs: Sequence[Pair], references: Sequence[Coding]
) -> Sequence[Expression]:
    """Return `events` without those that match an unreviewed event and no judged one."""
    expressions = [event for coding in references for event in coding.expressions]
    if not (unreviewed := [event for event in expressions if event.status == "unreviewed"]):
        return events
    matched = {id(event) for event, _ in pairs}
    rejected = [event for event in expressions if event.status == "rejected"]
    unmatched = [event for event in events if id(event) not in matched]
    matches = match_events(unmatched, [*rejected, *unreviewed], any_kind=True)
    dropped = {id(event) for event, target in matches if target.status == "unreviewed"}
    return [event for event in events if id(event) not in dropped]


def _drop_unmatched_micro(
    events: Sequence[Expression], pairs: Sequence[Pair], others: Sequence[Coding]
) -> list[Expression]:
    """Return `events` without their unmatched micro-expressions, unless `others` assessed that kind."""
    if all(coding.micro_assessed for coding in others):
        return list(events)
    matched = {id(event) for pair in pairs for event in pair}
    return [event for event in events if event.kind != "micro" or id(event) in matched]
