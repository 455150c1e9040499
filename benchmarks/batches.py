"""Time a batch of short clips against the same frames in one video."""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

from timing import measure_command_cost, repeat_video

from mienspot.face.model_store import get_models_directory
from mienspot.synthetic.footage import load_portrait
from mienspot.synthetic.movements import PlantedMovement
from mienspot.synthetic.planting import CaptureConditions, write_planted

CLIP_DURATION_S = 3.0


def time_command(*arguments: object) -> float:
    """Return the seconds that `mienspot` takes with `arguments`, from the shell."""
    return measure_command_cost(*arguments)[0]


def time_batch(clip: Path, clip_count: int, directory: Path) -> list[str]:
    """Return the table's cells for `clip_count` copies of `clip`, made in the empty `directory`."""
    clips, joined, output = directory / "clips", directory / "joined.mp4", directory / "events.csv"
    clips.mkdir()
    for index in range(clip_count):
        shutil.copy(clip, clips / f"{index}.mp4")
    repeat_video(clip, joined, clip_count)
    joined_s = time_command("spot", joined, "-o", output)
    batch_s = time_command("spot", clips, "-o", output)
    later_s = (
        time_command("spot", clips, "-o", output),
        time_command("extract", clips, "-o", directory / "motion"),
        time_command("spot", directory / "motion", "-o", output),
    )
    ratio = f"{batch_s / joined_s:.2f}"
    return [f"{joined_s:.1f} s", f"{batch_s:.1f} s", ratio, *(f"{seconds:.1f} s" for seconds in later_s)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", type=int, nargs="*", default=[20, 100, 1000], help="numbers of clips")
    clip_counts = parser.parse_args().counts
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"MIENSPOT_MODELS": str(get_models_directory()), "MIENSPOT_CACHE": scratch}
        clip = Path(scratch, "clip.mp4")
        smile = PlantedMovement("smile", 0.6, 1.8, 0.05)
        write_planted(
            clip, load_portrait(), [smile], CLIP_DURATION_S, CaptureConditions(noise=2.0, sway=0.02)
        )
        time_command("spot", clip)  # compiles, if necessary
        single_s = sorted(time_command("spot", clip) for _ in range(5))[2]
        print(f"One {CLIP_DURATION_S:g} s clip from the shell, median of 5: {single_s:.2f} s\n")
        print("| Clips | As one video | As clips | Ratio | Again, reused | `extract` | `spot` on that |")
        print("|---" * 7 + "|")
        for clip_count in clip_counts:
            cells = time_batch(clip, clip_count, Path(tempfile.mkdtemp(dir=scratch)))
            print(f"| {clip_count} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
