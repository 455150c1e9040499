"""Measure simulated movements of known size: `python benchmarks/displacements.py DATA_DIRECTORY`."""

import sys
from pathlib import Path

import numpy as np
from planted_videos import PlantedVideo

from mienspot.core.signals import FrameSignals
from mienspot.pipeline.inputs import load_recording
from mienspot.signals.neutral import remove_neutral
from mienspot.synthetic.movements import PlantedMovement
from mienspot.synthetic.planting import CaptureConditions

WORK_DIRECTORY = Path(__file__).parent / "work" / "displacements"
PORTRAIT_STRIDE = 8
DURATION_S = 13.0
# Each movement with the stem of the channels that it moves. Sizes are 5% of the inter-ocular distance.
MOVEMENTS = {
    PlantedMovement("one-sided smile", 1.0, 3.0, 0.05, hold=0.6): "mouth_corner",
    PlantedMovement("smile", 4.0, 6.0, 0.05, hold=0.6): "mouth_corner",
    PlantedMovement("one brow raised", 7.0, 9.0, 0.05, hold=0.6): "brow",
    PlantedMovement("brow raise", 10.0, 12.0, 0.05, hold=0.6): "brow",
}


def write_videos(data_directory: Path) -> list[Path]:
    plan, conditions = list(MOVEMENTS), CaptureConditions(sway=0.02, noise=2.0)
    return [
        PlantedVideo(path.stem, "portraits", path, plan, DURATION_S, conditions).write_video(WORK_DIRECTORY)
        for path in sorted((data_directory / "portraits").glob("*_neutral.jpg"))[::PORTRAIT_STRIDE]
    ]


def print_scores(people: list[FrameSignals]) -> None:
    print(f"Mean and standard deviation of {len(people)} people, in % of the inter-ocular distance\n")
    print("| Movement | Side | Left | Right |\n|---|---|---|---|")
    for planted, stem in MOVEMENTS.items():
        apex_s = planted.expression.apex_s
        cells = []
        for side in ("left", "right"):
            values = [np.interp(apex_s, signals.times, signals[f"{stem}_{side}"]) for signals in people]
            cells.append(f"{np.mean(values):.1f} ± {np.std(values):.1f}")
        print(f"| {planted.movement} | {planted.side} | {' | '.join(cells)} |")


def main(data_directory: Path) -> None:
    print_scores([remove_neutral(load_recording(path).faces[0]) for path in write_videos(data_directory)])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
