"""Compare head pose and gaze with OpenFace's: `python benchmarks/pose_and_gaze.py DATA_DIRECTORY`."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from mienspot.core.resampling import resample_linear
from mienspot.io.signals_layout import OPENFACE_ANGLES
from mienspot.pipeline.inputs import load_recording


def read_reference(path: Path) -> pd.DataFrame:
    """Read OpenFace's angles in degrees. An early release has only each eye's gaze vector."""
    table = pd.read_csv(path)
    for axis in "xy":
        if f"gaze_angle_{axis}" not in table:
            lateral = table[f"gaze_0_{axis}"] + table[f"gaze_1_{axis}"]
            table[f"gaze_angle_{axis}"] = np.arctan2(lateral, -table.gaze_0_z - table.gaze_1_z)
    return np.degrees(table[list(OPENFACE_ANGLES)]).where(table.success == 1).set_index(table.timestamp)


def main(data_directory: Path) -> None:
    print("Correlation (mean difference, OpenFace's standard deviation), in degrees\n")
    print(f"| Video | {' | '.join(OPENFACE_ANGLES.values())} |\n{'|---' * (len(OPENFACE_ANGLES) + 1)}|")
    for path in sorted((data_directory / "openface").glob("*.csv")):
        signals = load_recording(data_directory / "video" / f"{path.stem}.mp4", cached=True).faces[0].signals
        reference = read_reference(path)
        cells = []
        for column, channel in OPENFACE_ANGLES.items():
            expected = resample_linear(
                reference.index.to_numpy(), reference[column].to_numpy(), signals.times
            )
            is_valid = signals.is_valid(channel) & np.isfinite(expected)
            actual, expected = signals[channel][is_valid], expected[is_valid]
            correlation = np.corrcoef(actual, expected)[0, 1]
            cells.append(f"{correlation:.2f} ({np.mean(actual - expected):+.0f}, {expected.std():.0f})")
        print(f"| `{path.stem}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
