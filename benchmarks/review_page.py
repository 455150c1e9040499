"""The review page for an hour of video: its size, opening time and key latency, and the cost of writing one.

The hour is one short clip of a face, measured once and repeated. A face that never rests is the hardest case.
It has more than 500 events an hour, so only the best 500 count as events and the rest as candidates.
Chromium must be on PATH.
"""

import argparse
import shutil
import statistics
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright
from timing import repeat_video

from mienspot.core.events import THRESHOLD, Coding, sort_by_time
from mienspot.core.recording import Face, FaceTrack, Motion, Recording
from mienspot.core.signals import FrameSignals
from mienspot.pipeline.inputs import load_recording
from mienspot.pipeline.spotting import SpotSettings, spot_recording
from mienspot.review.page import write_review
from mienspot.video.digest import compute_media_digest

HOUR_S, EVENT_COUNT, RUN_COUNT = 3600, 500, 3
KEY_INTERVAL_MS = 120  # a fast typist
# Editing, then the same fully zoomed out with every candidate, then the lanes of actions.
KEYS = [*"arj2.mcu[]xz", "ArrowRight"] * 4 + [*"0a[[r"] * 4 + [*"lar", "Shift+A", "u"] * 3

IS_OPEN = "document.querySelector('#loop')?.dataset.time && document.readyState === 'complete'"
# From each key press to the end of the frame that shows its effect.
RECORD_LATENCIES = """() => {
  window.latencies = [];
  addEventListener("keydown", ({ key, timeStamp }) => key === "Shift" ||
    requestAnimationFrame(() => setTimeout(() => latencies.push(performance.now() - timeStamp))));
}"""


def repeat_face(face: Face, count: int, period_s: float) -> Face:
    """Return the measurements of `face`, repeated `count` times at intervals of `period_s`."""
    times = np.concatenate([face.track.times + index * period_s for index in range(count)])
    flow = np.concatenate([face.motion.flow, np.zeros_like(face.motion.flow[:1])] * count)[:-1]
    arrays = (face.track.points, face.track.alignment)
    channels = {name: np.tile(values, count) for name, values in face.signals.channels.items()}
    track = FaceTrack(times, *(np.concatenate([array] * count) for array in arrays))
    return Face(face.number, Motion(times, flow), track, signals=FrameSignals(times, channels))


def build_hour(recording: Recording, directory: Path) -> Recording:
    """Return `recording` repeated to an hour, with its video in `directory`."""
    count = round(HOUR_S / recording.duration_s)
    video = repeat_video(Path(recording.media), directory / "hour.mp4", count)
    faces = tuple(repeat_face(face, count, recording.duration_s) for face in recording.faces)
    duration_s, digest = count * recording.duration_s, compute_media_digest(video)
    return Recording("hour", faces, duration_s, recording.fps, str(video), media_digest=digest)


def keep_best_events(coding: Coding) -> Coding:
    ranked = sorted(coding.events, key=lambda event: -event.score)
    demoted = [
        replace(event, score=0.99 * THRESHOLD * event.score, status="unreviewed")
        for event in ranked[EVENT_COUNT:]
    ]
    observation = replace(coding.observation, candidates=(*coding.observation.candidates, *demoted))
    return replace(coding, expressions=sort_by_time(ranked[:EVENT_COUNT]), observation=observation)


def print_writing_cost(clip: Path, path: Path) -> None:
    """Print the processor time of `write_review`, relative to that of measuring and spotting `clip`."""
    ratios = []
    for _ in range(RUN_COUNT):
        start_s = time.process_time()
        recording = load_recording(clip)
        codings = spot_recording(recording, SpotSettings())
        spotted_s = time.process_time()
        write_review(path, recording, codings)
        ratios.append((time.process_time() - spotted_s) / (spotted_s - start_s))
    print(f"| Processor time that the page adds to spotting | {statistics.median(ratios):.0%} |")


def measure_opening_s(page: Page, path: Path) -> float:
    start_s = time.perf_counter()
    page.goto(f"{path.as_uri()}#coder=benchmark", wait_until="commit")
    page.wait_for_function(IS_OPEN, polling=20)
    return time.perf_counter() - start_s


def print_latencies(path: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        opening_times_s = []
        for _ in range(RUN_COUNT):
            for context in browser.contexts:
                context.close()
            page = browser.new_page(viewport={"width": 1366, "height": 700})
            opening_times_s.append(measure_opening_s(page, path))
        page.evaluate(RECORD_LATENCIES)
        for key in KEYS:
            page.keyboard.press(key)
            page.wait_for_timeout(KEY_INTERVAL_MS)
        latencies = page.evaluate("latencies")
    print(f"| Opening, until all is loaded and a face shows | {statistics.median(opening_times_s):.2f} s |")
    figures = f"{statistics.median(latencies):.0f} ms, {max(latencies):.0f} ms"
    print(f"| Key to drawn frame, median and worst of {len(latencies)} | {figures} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path, help="an MP4 in which a face is tracked in every frame")
    clip = parser.parse_args().clip
    print("| Measure | Result |\n|---|---|")
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "review.html")
        hour = build_hour(load_recording(clip), path.parent)
        print_writing_cost(clip, path)
        (coding,) = map(keep_best_events, spot_recording(hour, SpotSettings()))
        write_review(path, hour, [coding])
        counts = f"{len(coding.events)} events, {len(coding.observation.candidates)} candidates"
        print(
            f"| Size, with {counts} and {len(coding.actions)} actions | {path.stat().st_size / 1e6:.1f} MB |"
        )
        print_latencies(path)


if __name__ == "__main__":
    main()
