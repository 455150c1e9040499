"""Count the events that stay the same when a video is stored differently. It needs the ffmpeg command."""

import argparse
import subprocess
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import mienspot
from mienspot.core.facs import parse_action_units
from mienspot.metrics.matching import match_events

VIDEOS = (
    "smile_25fps",
    "smile_30fps",
    "posed_mouth",
    "smiles_in_speech",
    "jerky_laughter",
    "many_expressions",
    "eyes_and_brows",
    "talking_face",
)
FILTERS = {
    "re-encoded": "null",
    "mirrored": "hflip",
    "scaled to 75%": "scale=trunc(iw*3/8)*2:-2",
    "frame rate doubled": "fps=2*source_fps",
}
TOLERANCE_S = 0.1


def write_copy(source: Path, video_filter: str, path: Path) -> Path:
    """Encode `source` through `video_filter` as H.264 at CRF 20, unless `path` exists."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        encoding = ["-c:v", "libx264", "-preset", "veryfast", "-crf", "20", "-c:a", "copy"]
        subprocess.run(
            ["ffmpeg", "-v", "error", "-i", source, "-vf", video_filter, *encoding, path], check=True
        )
    return path


def spot_cached(video: Path, work_directory: Path) -> tuple[mienspot.Expression, ...]:
    """Return the events of `video`, whose motion is kept in `work_directory`."""
    motion_path = work_directory / "motion" / f"{video.stem}.npz"
    if not motion_path.exists():
        mienspot.extract(video, motion_path.parent, jobs=1)
    return mienspot.spot(motion_path).events


def compare_events(copy: mienspot.Expression, original: mienspot.Expression) -> list[float]:
    """Return 1 for the match, whether the bounds, the AUs and both agree, and the AUs' Jaccard index."""
    error_s = max(abs(copy.onset_s - original.onset_s), abs(copy.offset_s - original.offset_s))
    first, second = (parse_action_units(event.action_units).present for event in (copy, original))
    is_on_time = error_s <= TOLERANCE_S + 1e-6
    jaccard = len(first & second) / len(first | second) if first | second else 1
    return [1, is_on_time, first == second, is_on_time and first == second, jaccard]


def list_rated_clips(directory: Path) -> list[Path]:
    """Return one clip of 2-6 s for each person of PEDFE, drawn with a fixed seed."""
    clips = pd.read_csv(directory / "labels.csv").query("2 <= clip_length_s <= 6")
    return [directory / f"{name}.mp4" for name in clips.groupby("subject").sample(random_state=0).recording]


def print_table(sources: list[Path], work_directory: Path) -> None:
    originals = {source: spot_cached(source, work_directory) for source in sources}
    event_count = sum(map(len, originals.values()))
    columns = "Found | Within 0.1 s | Same AUs | Both | AU Jaccard | Extra"
    print(f"| {len(sources)} clips, {event_count} events | {columns} |")
    for index, (name, video_filter) in enumerate(FILTERS.items()):
        rows, copy_count = [], 0
        for source, events in originals.items():
            path = write_copy(source, video_filter, work_directory / f"{index}_{source.name}")
            copies = spot_cached(path, work_directory)
            rows += [compare_events(*pair) for pair in match_events(copies, events, any_kind=True)]
            copy_count += len(copies)
        *counts, jaccard = np.sum(rows, axis=0)
        cells = " | ".join(f"{count / event_count:.0%}" for count in counts)
        print(f"| {name} | {cells} | {jaccard / len(rows):.2f} | {copy_count - len(rows)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("--work-directory", type=Path, default=Path("benchmarks/work/invariance"))
    options = parser.parse_args()
    warnings.simplefilter("ignore", mienspot.MienspotWarning)
    sources = [options.data_directory / "video" / f"{name}.mp4" for name in VIDEOS]
    print_table(sources, options.work_directory)
    print_table(list_rated_clips(options.data_directory / "studies" / "pedfe"), options.work_directory)


if __name__ == "__main__":
    main()
