"""Time each output, from the command and from Python, on stills, short clips, a gallery and a 4K clip.

The command's time includes starting Python. The Python time is a call in a process that has already made one.
"""

import argparse
import os
import shutil
import tempfile
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from itertools import cycle, islice
from pathlib import Path

import av
import cv2
import numpy as np
from timing import measure_command_cost

import mienspot
from mienspot.face.model_store import get_models_directory

FPS = 30
GALLERY_FRAME_COUNT = 300
UHD_FRAME_COUNT = 150
GALLERY_SOURCES = ("long_address", "smiles_in_speech", "talking_face", "still", "posed_mouth")
# Each task's outputs, by parameter. `summarize` reads the JSON of the `--actions` task.
SPOT_OUTPUTS = {
    "spot": {"output": "events.csv"},
    "--actions": {"output": "results.json", "actions": "actions.csv", "signals": "signals.csv"},
    "--report": {"output": "events.csv", "report": "review.html"},
    "--video": {"output": "events.csv", "video": "annotated.mp4"},
}
TASKS = ("measure", *SPOT_OUTPUTS, "summarize")


def link_files(sources: Iterable[Path], directory: Path, count: int) -> Path:
    """Fill `directory` with `count` links to `sources`, which repeat if there are too few."""
    directory.mkdir()
    for index, source in enumerate(islice(cycle(sorted(sources)), count)):
        (directory / f"{index:04}{source.suffix}").symlink_to(source.resolve())
    return directory


def iter_images(path: Path, width: int, height: int) -> Iterator[np.ndarray]:
    """Yield the frames of `path` in an endless loop, scaled to fit `width` by `height` and padded."""
    while True:
        with av.open(path) as container:
            for frame in container.decode(video=0):
                scale = min(width / frame.width, height / frame.height)
                size = int(frame.width * scale), int(frame.height * scale)
                image = cv2.resize(frame.to_ndarray(format="rgb24"), size)
                yield np.pad(image, ((0, height - size[1]), (0, width - size[0]), (0, 0)))


def write_video(path: Path, images: Iterable[np.ndarray]) -> Path:
    """Encode the RGB `images` as H.264."""
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", FPS, {"preset": "veryfast"})
        for index, image in enumerate(images):
            if not index:
                stream.cctx.height, stream.cctx.width = image.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "rgb24")))
        container.mux(stream.encode())
    return path


def write_gallery(videos: Path, path: Path) -> Path:
    """Write a 1080p video with a face in each cell of a 3 by 3 grid."""
    cells = [iter_images(videos / f"{name}.mp4", 640, 360) for name in islice(cycle(GALLERY_SOURCES), 9)]
    grids = (
        np.vstack([np.hstack([next(cell) for cell in cells[row : row + 3]]) for row in (0, 3, 6)])
        for _ in range(GALLERY_FRAME_COUNT)
    )
    return write_video(path, grids)


def write_uhd_clip(videos: Path, path: Path) -> Path:
    """Write a 3840 by 2160 video of one face."""
    return write_video(path, islice(iter_images(videos / "hd_portrait.mp4", 3840, 2160), UHD_FRAME_COUNT))


def build_task(task: str, source: Path, directory: Path) -> tuple[list[object], Callable[[], object]]:
    """Return the command line and the equivalent Python call of `task`, with outputs in `directory`."""
    if task == "measure":
        table = directory / "signals.csv"
        return ["measure", source, "-o", table], lambda: mienspot.measure_signals(source, table)
    if task == "summarize":
        results, table = directory / "results.json", directory / "summary.csv"
        if not results.exists():
            mienspot.spot(source, results)
        return ["summarize", results, "-o", table], lambda: mienspot.summarize_actions(results, table)
    outputs = {parameter: directory / name for parameter, name in SPOT_OUTPUTS[task].items()}
    flags = [word for parameter, path in outputs.items() for word in (f"--{parameter}", path)]
    return ["spot", source, *flags], lambda: mienspot.spot(source, **outputs)


def time_task(task: str, source: Path, directory: Path) -> str:
    """Return the table's cells: the command's seconds and peak memory, and the Python call's seconds."""
    arguments, call = build_task(task, source, directory)
    cached_results = Path(os.environ["MIENSPOT_CACHE"], "results")
    shutil.rmtree(cached_results, ignore_errors=True)
    command_s, peak_mb = measure_command_cost(*arguments)
    shutil.rmtree(cached_results, ignore_errors=True)
    start_time = time.perf_counter()
    call()
    return f"{command_s:.1f} s | {peak_mb:.0f} MB | {time.perf_counter() - start_time:.1f} s"


def list_long_clips(study: Path) -> list[Path]:
    """Return the clips of `study` that last 1 s or more. A shorter one may fail the command."""
    import pandas as pd

    labels = pd.read_csv(study / "labels.csv")
    return [study / f"{name}.mp4" for name in labels.recording[labels.clip_length_s >= 1]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data directory, with portraits/, video/ and studies/")
    parser.add_argument("--count", type=int, default=1000, help="the number of stills and of short clips")
    input_names = ("stills", "clips", "gallery", "4k")
    parser.add_argument("--inputs", nargs="+", choices=input_names, default=input_names)
    parser.add_argument("--tasks", nargs="+", choices=[task.lstrip("-") for task in TASKS])
    options = parser.parse_args()
    data, videos = options.data, options.data / "video"
    builders: dict[str, Callable[[Path], Path]] = {
        "stills": lambda path: link_files((data / "portraits").glob("*.jpg"), path, options.count),
        "clips": lambda path: link_files(list_long_clips(data / "studies" / "pedfe"), path, options.count),
        "gallery": lambda path: write_gallery(videos, path.with_suffix(".mp4")),
        "4k": lambda path: write_uhd_clip(videos, path.with_suffix(".mp4")),
    }
    tasks = [task for task in TASKS if not options.tasks or task.lstrip("-") in options.tasks]
    warnings.simplefilter("ignore", mienspot.MienspotWarning)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"MIENSPOT_MODELS": str(get_models_directory()), "MIENSPOT_CACHE": scratch}
        for task in TASKS:  # compiles and imports everything
            build_task(task, videos / "smile_30fps.mp4", Path(scratch, "warm-up"))[1]()
        print("| Input | Task | Command | Largest process | Python |\n" + "|---" * 5 + "|")
        for name in options.inputs:
            source = builders[name](Path(scratch, name))
            for task in (task for task in tasks if name != "stills" or task == "measure"):
                cells = time_task(task, source, Path(scratch, f"{name}-outputs"))
                print(f"| {name} | `{task}` | {cells} |", flush=True)


if __name__ == "__main__":
    main()
