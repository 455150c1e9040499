"""Score the whole path from pixels to events on held-out people.

Each recording is measured by an AU model, and judged by a scorer, that have not seen its person.
"""

import csv
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from event_corpus import EXPECTED_ACTION_UNITS, FOLD_COUNT, Corpus, CorpusEntry
from fit_detector import attach_parameters, fit_parameters, parse_corpus, prepare_entries

from mienspot.core.events import Coding, Expression
from mienspot.core.facs import parse_action_units
from mienspot.core.intervals import intersect_spans, sum_durations
from mienspot.core.recording import Face
from mienspot.metrics.counts import Counts
from mienspot.metrics.matching import match_events
from mienspot.pipeline.spotting import spot_face
from mienspot.spotting.spotter import Spotter, load_spotter

Result = tuple[CorpusEntry, Coding]
# The planted one-sided movements, and the person's own side on which they lie.
PLANTED_SIDES = {"one brow raised": "left", "one-sided smile": "right"}


def fit_fold_spotters(corpus: Corpus, faces: Sequence[tuple[CorpusEntry, Face]]) -> list[Spotter]:
    """Return, for each fold, the default spotter with a detector that was fitted on the other folds."""
    entries = [(corpus.get_fold(item[0]), item) for item in prepare_entries(faces, "appearance")]
    return [
        attach_parameters(
            load_spotter(), fit_parameters([item for own, item in entries if own != fold], "appearance")
        )
        for fold in range(FOLD_COUNT)
    ]


def collect_units(events: Sequence[Expression]) -> set[int]:
    return {unit for event in events for unit in parse_action_units(event.action_units).present}


def count_hits(results: Sequence[Result], any_kind: bool) -> Counts:
    hits = sum(
        len(match_events(found.events, entry.truth.events, any_kind=any_kind)) for entry, found in results
    )
    predicted = sum(len(found.events) for _, found in results)
    return Counts(hits, predicted - hits, sum(len(entry.truth.events) for entry, _ in results) - hits)


def format_counts(counts: Counts) -> str:
    return f"{counts.f1:.2f} | {counts.tp} of {counts.tp + counts.fn} | {counts.fp}"


def format_event(event: Expression) -> str:
    return f"{event.onset_s:.2f}-{event.offset_s:.2f} s AU {event.action_units}"


def print_pedfe(results: Sequence[Result]) -> None:
    named = [(entry.truth.label, collect_units(found.events)) for entry, found in results]
    print("\n| PEDFE, clear clips | Clips | Expected AU | AU12 | AU4 | AUs a clip |")
    groups = {label: [label] for label in EXPECTED_ACTION_UNITS}
    groups |= {
        "anger, disgust and sadness": ["anger", "disgust", "sadness"],
        "all": list(EXPECTED_ACTION_UNITS),
    }
    for name, labels in groups.items():
        rows = [
            (bool(units & EXPECTED_ACTION_UNITS[label]), 12 in units, 4 in units, len(units))
            for label, units in named
            if label in labels
        ]
        expected, smile, frown, unit_count = np.mean(rows, axis=0)
        print(f"| {name} | {len(rows)} | {expected:.1%} | {smile:.1%} | {frown:.1%} | {unit_count:.1f} |")


def print_labelled(results: Sequence[Result]) -> None:
    print(
        f"\nLabelled videos, any kind: F1, found, false: {format_counts(count_hits(results, any_kind=True))}"
    )
    for entry, found in results:
        pairs = match_events(found.events, entry.truth.events, any_kind=True)
        for index, (label, events) in enumerate((("false", found.events), ("missed", entry.truth.events))):
            for event in events:
                if all(event is not pair[index] for pair in pairs):
                    print(f"  {entry.name}: {label} {format_event(event)}")


def print_neutral(groups: dict[str, list[Result]]) -> None:
    rows = {
        "Speech, and a still face with sway": [
            *groups["sentences"],
            *groups["planted neutral"],
            *(result for result in groups["labelled"] if result[0].name.startswith("speech_")),
        ],
        "Head turns and blinks": groups["head turns and blinks"],
    }
    print("\n| Neutral footage | Minutes observed | Events | A minute |")
    for name, results in rows.items():
        observed_s, events = 0.0, []
        for entry, found in results:
            spans = entry.truth.coded or [(0, np.inf)]
            observed_s += sum_durations(intersect_spans(found.observation.observed, spans))
            events += [
                f"{entry.name} {format_event(event)}"
                for event in found.events
                if any(start <= event.onset_s < end for start, end in spans)
            ]
        print(f"| {name} | {observed_s / 60:.1f} | {len(events)} | {60 * len(events) / observed_s:.2f} |")
        print("".join(f"  {event}\n" for event in events), end="")
    ((_, address),) = groups["address"]
    smiles = [format_event(event) for event in address.events if 12 in collect_units([event])]
    print(f"long_address: {len(address.events)} events, of which {len(smiles)} are smiles: {smiles}")


def print_planted(groups: dict[str, list[Result]], data_directory: Path) -> None:
    rows = {
        name: results
        for name, results in groups.items()
        if name.startswith("planted") and "neutral" not in name
    }
    people = csv.DictReader((data_directory / "portraits" / "subjects.csv").read_text().splitlines())
    attributes = {f"portrait/{row['subject']}": (row["gender"], row["ethnicity"]) for row in people}
    for column in range(2):
        for result in groups["planted portraits"]:
            rows.setdefault(f"portraits, {attributes[result[0].person][column]}", []).append(result)
    print("\n| Simulated | Videos | F1 | Found | False |")
    for name, results in rows.items():
        print(f"| {name} | {len(results)} | {format_counts(count_hits(results, any_kind=False))} |")
    sides = defaultdict(list)
    for entry, found in groups["planted portraits"]:
        for event, truth in match_events(found.events, entry.truth.events, any_kind=True):
            sides[truth.label in PLANTED_SIDES].append(event.side == PLANTED_SIDES.get(truth.label, "both"))
    named = [
        bool(collect_units([event]) & collect_units([truth]))
        for entry, found in groups["planted portraits"]
        for event, truth in match_events(found.events, entry.truth.events, any_kind=True)
    ]
    print(f"A planted AU is named: {sum(named)} of {len(named)}")
    for is_one_sided, correct in sides.items():
        print(f"Correct side, {'one' if is_one_sided else 'two'}-sided: {sum(correct)} of {len(correct)}")


def print_tables(results: Sequence[Result], data_directory: Path) -> None:
    groups = defaultdict(list)
    for result in results:
        groups[result[0].group].append(result)
    print_pedfe(groups["pedfe"])
    print_labelled(groups["labelled"])
    print_neutral(groups)
    print_planted(groups, data_directory)


def main() -> None:
    corpus = parse_corpus(__doc__)
    loaded = [(entry, corpus.load_face(entry)) for entry in corpus.list_entries()]
    spotters = fit_fold_spotters(corpus, [(entry, face) for entry, face in loaded if face])
    is_measured = [
        face is not None
        for entry, face in loaded
        if entry.group.startswith("pedfe") and entry.truth.events[0].offset_s > 0.5
    ]
    print(f"PEDFE clips longer than 0.5 s: {sum(is_measured)} of {len(is_measured)} measured")
    results = [
        (entry, spot_face(face, spotters[corpus.get_fold(entry)]) if face else Coding(entry.name))
        for entry, face in loaded
        if entry.group != "pedfe unclear"
    ]
    print_tables(results, corpus.data_directory)


if __name__ == "__main__":
    main()
