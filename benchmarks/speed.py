"""Time `spot`, with events, signals and actions written, beside MediaPipe's FaceMesh and decoding alone."""

import argparse
import tempfile
import time
from pathlib import Path

import av
import cv2
import numpy as np
from peers import WORK_DIRECTORY, install_peer, run_peer
from timing import measure_command_cost, repeat_video

import mienspot
from mienspot.video.reader import open_video

FPS = 30
LOOP_S = 10
CLIPS = {"calm": "still.mp4", "talking": "smiles_in_speech.mp4"}
SIZES = {"640x480": (640, 480), "1080p": (1920, 1080)}
# Seconds of video. FaceMesh's rate does not depend on the length, so it gets a shorter loop.
DURATIONS_S = {"640x480": 160, "1080p": 80}
PEER_DURATION_S = 20
ROUND_COUNT = 3  # the programs take turns, and the table has the medians
OUTPUT_NAMES = {"output": "events.csv", "signals": "signals.csv", "actions": "actions.csv"}


def encode_loop(source: Path, size_name: str) -> Path:
    """Return a clip of `source` played forwards and then backwards, which can be repeated without a cut."""
    path, (width, height) = WORK_DIRECTORY / f"{source.stem}-{size_name}-loop.mp4", SIZES[size_name]
    if path.exists():
        return path
    frames = [
        frame for frame, _ in zip(open_video(source).iter_frames(), range(LOOP_S * FPS // 2), strict=False)
    ]
    scale = frames[0].size[1] / height
    view = np.array([[scale, 0, (frames[0].size[0] - scale * width) / 2], [0, scale, 0]])
    with av.open(partial_path := path.with_suffix(".partial.mp4"), "w") as container:
        stream = container.add_stream(
            "libx264", FPS, {"crf": "23", "preset": "fast"}, width=width, height=height
        )
        for frame in [*frames, *frames[::-1]]:
            planes = cv2.cvtColor(frame.crop_rgb(view, (width, height)), cv2.COLOR_RGB2YUV_I420)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))
        container.mux(stream.encode())
    return partial_path.replace(path)


def write_long_video(source: Path, size_name: str, duration_s: int, directory: Path) -> Path:
    return repeat_video(
        encode_loop(source, size_name), directory / f"{duration_s}s.mp4", duration_s // LOOP_S
    )


def measure_decoding_fps(video: Path) -> float:
    start_s = time.perf_counter()
    with av.open(video) as container:
        container.streams.video[0].cctx.thread_type = "AUTO"
        return sum(1 for _ in container.decode(video=0)) / (time.perf_counter() - start_s)


def measure_spot_fps(video: Path, frame_count: int, directory: Path) -> float:
    outputs = {parameter: directory / name for parameter, name in OUTPUT_NAMES.items()}
    mienspot.spot(video, **outputs, end=1, overwrite=True)  # start-up is excluded for every program
    start_s = time.perf_counter()
    mienspot.spot(video, **outputs, overwrite=True)
    return frame_count / (time.perf_counter() - start_s)


def measure_command(video: Path, directory: Path, *options: object) -> tuple[float, float]:
    outputs = [
        argument for flag, name in OUTPUT_NAMES.items() for argument in (f"--{flag}", directory / name)
    ]
    return measure_command_cost("spot", video, *outputs, "--overwrite", *options)


def print_rate_table(videos: Path, directory: Path) -> None:
    install_peer("face_mesh")
    print("| Size | Face | `spot` | FaceMesh | Ratio | Decoding alone | Of decoding |\n" + "|---" * 7 + "|")
    for size_name, duration_s in DURATIONS_S.items():
        for face, name in CLIPS.items():
            video = write_long_video(videos / name, size_name, duration_s, directory)
            peer_video = write_long_video(videos / name, size_name, PEER_DURATION_S, directory)
            rounds = np.array(
                [
                    (
                        measure_spot_fps(video, duration_s * FPS, directory),
                        run_peer("face_mesh", peer_video),
                        measure_decoding_fps(peer_video),
                    )
                    for _ in range(ROUND_COUNT)
                ]
            )
            spot_fps, peer_fps, decoding_fps = np.median(rounds, axis=0)
            low, ratio, high = np.percentile(rounds[:, 0] / rounds[:, 1], (0, 50, 100))
            print(
                f"| {size_name} | {face} | {spot_fps:.0f} | {peer_fps:.0f} "
                f"| {ratio:.1f}× ({low:.1f}–{high:.1f}) | {decoding_fps:.0f} "
                f"| {spot_fps / decoding_fps:.0%} |",
                flush=True,
            )
    loop = encode_loop(videos / CLIPS["talking"], "640x480")
    short_s = min(measure_command(loop, directory, "--end", 3)[0] for _ in range(3))
    print(f"3 s of 640x480 from the shell: {short_s:.2f} s")


def print_long_costs(videos: Path, hours: list[float], directory: Path) -> None:
    for duration_h in hours:
        video = write_long_video(videos / CLIPS["talking"], "640x480", round(3600 * duration_h), directory)
        elapsed_s, peak_mb = measure_command(video, directory)
        print(f"{duration_h:g} h of 640x480: {elapsed_s:.0f} s, {peak_mb:.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data directory, which holds video/")
    parser.add_argument(
        "--hours", type=float, nargs="+", help="measure time and memory at these lengths instead"
    )
    options = parser.parse_args()
    WORK_DIRECTORY.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=WORK_DIRECTORY) as directory:
        if options.hours:
            print_long_costs(options.data / "video", options.hours, Path(directory))
        else:
            print_rate_table(options.data / "video", Path(directory))


if __name__ == "__main__":
    main()
