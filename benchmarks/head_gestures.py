"""Score nods and shakes on BUHMAP's classes: `python benchmarks/head_gestures.py DATA_DIRECTORY`."""

import sys
import tarfile
import tempfile
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from mienspot.core.signals import FrameSignals
from mienspot.pipeline.inputs import load_recording
from mienspot.signals.head_gestures import NOD_CONFIG, SHAKE_CONFIG, detect_nods, detect_shakes

GESTURES = {
    "nod": (detect_nods, NOD_CONFIG, ["head-ud", "happy-ud"]),
    "shake": (detect_shakes, SHAKE_CONFIG, ["head-lr"]),
}
SPEEDS_DEG_S = (6, 12, 20, 40)
STROKES_DEG = (1, 2, 3, 4, 8)


def load_clips(data_directory: Path) -> tuple[pd.DataFrame, list[FrameSignals]]:
    with tempfile.TemporaryDirectory() as temporary:
        with tarfile.open(data_directory / "studies" / "buhmap.tar.xz") as archive:
            archive.extractall(temporary)
        directory = Path(temporary) / "buhmap"
        labels = pd.read_csv(directory / "labels.csv")
        return labels, [
            load_recording(directory / f"{name}.csv").faces[0].signals for name in labels.recording
        ]


def predict_held_out(predictions: np.ndarray, expected: np.ndarray, subjects: pd.Series) -> np.ndarray:
    """Give each person the row of `predictions` `(settings, clips)` that scores best on the other people."""
    held_out = np.zeros_like(expected)
    for subject in subjects.unique():
        is_own = (subjects == subject).to_numpy()
        scores = [f1_score(expected[~is_own], row[~is_own]) for row in predictions]
        held_out[is_own] = predictions[np.argmax(scores), is_own]
    return held_out


def main(data_directory: Path) -> None:
    labels, clips = load_clips(data_directory)
    print("| Gesture | Thresholds | Found | Extra | Missed | F1 |\n|---|---|---|---|---|---|")
    for gesture, (detect, shipped, classes) in GESTURES.items():
        expected = labels.label.isin(classes).to_numpy()
        grid = [
            replace(shipped, min_speed_deg_s=speed, min_stroke_deg=stroke)
            for speed, stroke in product(SPEEDS_DEG_S, STROKES_DEG)
        ]
        predictions = np.array([[bool(detect(signals, config)) for signals in clips] for config in grid])
        for name, predicted in (
            ("Chosen on the other people", predict_held_out(predictions, expected, labels.subject)),
            ("Shipped", predictions[grid.index(shipped)]),
        ):
            counts = (
                (predicted & expected).sum(),
                (predicted & ~expected).sum(),
                (~predicted & expected).sum(),
            )
            f1 = f1_score(expected, predicted)
            print(f"| {gesture} | {name} | {' | '.join(map(str, counts))} | {f1:.3f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
