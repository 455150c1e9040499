"""The shipped action unit model's recipe on held-out people: on true intervals, and on spotted events."""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from recognition_accuracy import print_methods

from mienspot.api.recognize import evaluate_recognizer
from mienspot.core.facs import ACTION_UNIT_NAMES, parse_action_units
from mienspot.io.events import read_codings
from mienspot.metrics.matching import match_events
from mienspot.pipeline.studies import load_study
from mienspot.recognition.anatomy import compute_plausibility
from mienspot.recognition.event_path import EventPath
from mienspot.recognition.event_units import ActionUnitModel, load_action_unit_model
from mienspot.recognition.examples import compute_label_aucs
from mienspot.recognition.targets import parse_unit_name

STUDIES = ("casme2", "samm")
TWELVE = [f"AU{unit}" for unit in (1, 2, 4, 5, 6, 7, 10, 12, 14, 17, 24, 25)]
MIN_EVENTS_IN_STUDY = 5
COLUMNS = (
    *("AU", "Events", "AUC", "After the check", "In `casme2`", "In `samm`"),
    *("Precision on hits", "Recall on hits", "Precision, all spotted", "Recall, all true"),
)


def predict_true_events(study, held_out):
    """Each event's probabilities as `spot` gives them, with the check against anatomy, and its truth."""
    units, rows = list(map(parse_unit_name, held_out.targets.names)), []
    for sample in study.samples:
        for event in sample.coding.events:
            path = EventPath(sample.face.motion, event)
            plain = held_out.recognizers[sample.coding.subject].predict_events([path])[0]
            rows.append(
                (
                    plain * compute_plausibility(path, units),
                    held_out.targets.encode_event(sample.coding, event),
                )
            )
    return np.array(rows).transpose(1, 0, 2)


def compute_checked_aucs(studies, held_out):
    """Pooled, then within each study, where knowing which study an event is from earns nothing."""
    parts = [predict_true_events(study, held_out) for study in studies]
    return [
        np.where(
            (truth == 1).sum(axis=0) >= MIN_EVENTS_IN_STUDY, compute_label_aucs(probabilities, truth), np.nan
        )
        for probabilities, truth in (np.concatenate(parts, axis=1), *parts)
    ]


def count_spotted(study, spotted, models, counts):
    """Add to `counts[unit, what]`. Units that a true event's coder left unknown count for nothing."""
    found = {
        coding.recording: coding.events for coding in read_codings(spotted / f"{study.name}.predictions.csv")
    }
    for sample in study.samples:
        model = models[sample.coding.subject]
        events = model.assign_action_units(sample.face.motion, found.get(sample.coding.recording, ()))
        hits = {
            id(event): true for event, true in match_events(events, sample.coding.events, "one-to-one", True)
        }
        for true in sample.coding.events:
            counts.update((unit, "true") for unit in parse_action_units(true.action_units).present)
        for event in events:
            named = parse_action_units(event.action_units).present
            if id(event) not in hits:
                counts.update((unit, "named on a false alarm") for unit in named)
            elif (coded := parse_action_units(hits[id(event)].action_units)).coded:
                counts.update((unit, "named on a hit") for unit in named - coded.unknown)
                counts.update((unit, "true on a hit") for unit in coded.present)
                counts.update((unit, "right") for unit in named & coded.present)


def format_ratio(part, total):
    return f"{part / total:.2f} ({part}/{total})" if total else "-"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "spotted", type=Path, help="the directory that `mienspot evaluate casme2 samm -o` wrote"
    )
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    arguments = parser.parse_args()
    directories = [arguments.data / "studies" / name for name in STUDIES]
    evaluation, studies = evaluate_recognizer(directories), list(map(load_study, directories))
    print_methods("`casme2` and `samm`, true events", evaluation.methods, TWELVE, by_label=False)

    held_out, shipped, counts = evaluation.methods["sparse_crf"], load_action_unit_model(), Counter()
    models = {  # each subject's own fold, naming the units that the shipped model names
        subject: ActionUnitModel(replace(recognizer, held_out_auc=shipped.recognizer.held_out_auc))
        for subject, recognizer in held_out.recognizers.items()
    }
    for study in studies:
        count_spotted(study, arguments.spotted, models, counts)
    aucs = np.column_stack([held_out.auc, *compute_checked_aucs(studies, held_out)])
    twelve = np.isin(held_out.targets.names, TWELVE)
    print(f"\nMean AUC of the twelve after the check: {aucs[twelve, 1].mean():.3f}\n")
    print("|", " | ".join(COLUMNS), "|\n" + "|---" * len(COLUMNS) + "|")
    for unit, row in zip(map(parse_unit_name, held_out.targets.names), aucs, strict=True):
        right, named = counts[unit, "right"], counts[unit, "named on a hit"]
        totals = (
            named,
            counts[unit, "true on a hit"],
            named + counts[unit, "named on a false alarm"],
            counts[unit, "true"],
        )
        cells = (
            [format_ratio(right, total) for total in totals]
            if unit in shipped.assessed
            else ["not assessed", "", "", ""]
        )
        shown = ("-" if np.isnan(value) else f"{value:.3f}" for value in row)
        print(
            f"| {unit} {ACTION_UNIT_NAMES[unit]} | {counts[unit, 'true']} |",
            " | ".join([*shown, *cells]),
            "|",
        )


if __name__ == "__main__":
    main()
