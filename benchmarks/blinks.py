"""Score blinks against `video/blinks.csv`: `python benchmarks/blinks.py DATA_DIRECTORY`."""

import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd

from mienspot.core.events import Action
from mienspot.metrics.counts import Counts
from mienspot.pipeline.inputs import load_recording
from mienspot.signals.eye_actions import EYE_CONFIG, detect_eye_actions
from mienspot.signals.neutral import remove_neutral

ONSET_THRESHOLDS = (0.15, 0.2, 0.25, 0.3, 0.35, 0.4)


def count_blinks(actions: list[Action], labels: pd.DataFrame) -> Counts:
    """Match by overlap, one to one. An unmatched blink whose apex is in an unlabelled span is not scored."""
    unmatched = [action for action in actions if action.action == "blink"]
    blinks, unlabelled = (labels[labels.action == name] for name in ("blink", "unlabelled"))
    hit_count = 0
    for label in blinks.itertuples():
        overlapping = [
            action
            for action in unmatched
            if action.onset_s < label.offset_s and label.onset_s < action.offset_s
        ]
        if overlapping:
            unmatched.remove(overlapping[0])
            hit_count += 1
    false_count = sum(
        not ((unlabelled.onset_s <= action.apex_s) & (action.apex_s < unlabelled.offset_s)).any()
        for action in unmatched
    )
    return Counts(hit_count, false_count, len(blinks) - hit_count)


def main(data_directory: Path) -> None:
    directory = data_directory / "video"
    recordings = [
        (remove_neutral(load_recording(directory / f"{name}.mp4", cached=True).faces[0]), labels)
        for name, labels in pd.read_csv(directory / "blinks.csv").groupby("recording")
    ]
    print("| Depth threshold | Found | Extra | Missed | F1 |\n|---|---|---|---|---|")
    for threshold in ONSET_THRESHOLDS:
        config = replace(EYE_CONFIG, blink=replace(EYE_CONFIG.blink, onset_threshold=threshold))
        counts = sum(
            (count_blinks(detect_eye_actions(signals, config), labels) for signals, labels in recordings),
            Counts(),
        )
        note = " (shipped)" if config == EYE_CONFIG else ""
        print(f"| {threshold}{note} | {counts.tp} | {counts.fp} | {counts.fn} | {counts.f1:.3f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
