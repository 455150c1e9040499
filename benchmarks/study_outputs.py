"""Time `summarize` on simulated results, and the annotated video against transcoding alone.

python benchmarks/study_outputs.py summary --hours 100
python benchmarks/study_outputs.py video VIDEO...
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import av
import numpy as np

from mienspot.core.events import Action, Coding, Expression, Observation, sort_by_time
from mienspot.core.signals import ACTION_UNIT_PARTS
from mienspot.io.events import write_codings
from mienspot.video.writer import AUDIO_ENCODER_OPTIONS, ENCODER_OPTIONS

ACTIONS_PER_MINUTE = {f"AU{unit}": 2 for unit in ACTION_UNIT_PARTS}
ACTIONS_PER_MINUTE |= {"blink": 18, "eye_closure": 0.2, "wink": 0.1, "nod": 2, "shake": 1, "speech": 8}
EVENTS_PER_MINUTE = 8
SEGMENT_COUNT = 4


def simulate_spans(random, per_minute, duration_s):
    onsets = np.sort(random.uniform(0, duration_s - 2, random.poisson(per_minute * duration_s / 60)))
    offsets = np.minimum(onsets + random.uniform(0.2, 2, len(onsets)), np.append(onsets[1:], duration_s))
    return list(zip(onsets.tolist(), offsets.tolist(), strict=True))


def simulate_coding(index, duration_s):
    """Return one face's results, in which one second of every minute is unobserved."""
    random = np.random.default_rng(index)
    observed = tuple((float(start_s), start_s + 59.0) for start_s in range(0, int(duration_s), 60))
    actions = [
        Action(name, onset_s, offset_s, (onset_s + offset_s) / 2, 2.0, "both", 5.0)
        for name, rate in ACTIONS_PER_MINUTE.items()
        for onset_s, offset_s in simulate_spans(random, rate, duration_s)
    ]
    probabilities = dict.fromkeys(ACTION_UNIT_PARTS, 0.1)
    events = [
        Expression(*span, "macro", sum(span) / 2, 0.9, "6+12", probabilities, peak=2.0)
        for span in simulate_spans(random, EVENTS_PER_MINUTE, duration_s)
    ]
    spans = dict.fromkeys(ACTIONS_PER_MINUTE, observed)
    observation = Observation(duration_s, 30.0, observed, (), 100.0, 0.1, "simulated", action_spans=spans)
    return Coding(f"p{index}", tuple(events), 1, observation=observation, actions=sort_by_time(actions))


def time_summary(hours, recording_minutes, directory):
    duration_s = 60.0 * recording_minutes
    codings = [simulate_coding(index, duration_s) for index in range(round(hours * 60 / recording_minutes))]
    write_codings(directory / "results.json", codings)
    step_s = duration_s / SEGMENT_COUNT
    rows = (f"phase {index},{index * step_s},{(index + 1) * step_s}\n" for index in range(SEGMENT_COUNT))
    (directory / "segments.csv").write_text("segment,onset_s,offset_s\n" + "".join(rows))
    command = "summarize results.json --segments segments.csv --by-speaking -o summary.csv".split()  # noqa: SIM905
    combinations = ["--combination", "AU12 with AU6", "--combination", "AU12 without AU6"]
    start_s, cpu_start_s = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run([sys.executable, "-m", "mienspot", *command, *combinations], cwd=directory, check=True)
    print(
        f"{len(codings)} recordings of {recording_minutes:g} min, "
        f"{sum(len(coding.actions) for coding in codings)} actions: "
        f"{time.perf_counter() - start_s:.1f} s ({sum(os.times()[2:4]) - cpu_start_s:.1f} s of CPU)"
    )


def transcode_video(source, output):
    """Decode and encode picture and sound on one thread, with the annotated video's codecs and settings."""
    with av.open(source) as reader, av.open(output, "w") as writer:
        video = reader.streams.video[0]
        video.cctx.thread_count = 1
        encoders = {video.index: writer.add_stream("libx264", video.average_rate, ENCODER_OPTIONS)}
        codec = encoders[video.index].cctx
        codec.width, codec.height, codec.thread_count = video.cctx.width, video.cctx.height, 1
        codec.time_base = video.time_base
        for audio in reader.streams.audio[:1]:
            encoders[audio.index] = writer.add_stream("aac", audio.cctx.sample_rate, AUDIO_ENCODER_OPTIONS)
        for packet in reader.demux(video, *reader.streams.audio[:1]):
            for frame in packet.decode():
                if packet.stream is video:
                    frame.pict_type = av.video.frame.PictureType.NONE
                writer.mux(encoders[packet.stream.index].encode(frame))
        for encoder in encoders.values():
            writer.mux(encoder.encode())


def time_video(source, directory):
    """Print the best CPU time of three for each. Measuring the faces is not included."""
    from mienspot import extract, spot
    from mienspot.pipeline.inputs import load_recording
    from mienspot.plotting.annotated_video import write_annotated_video

    (motion,) = extract(source, directory).files.values()
    recording, codings = load_recording(motion), spot(motion).codings
    transcode_s, annotate_s = (
        min(timeit.repeat(function, timer=time.process_time, number=1, repeat=3))
        for function in (
            lambda: transcode_video(source, directory / "plain.mp4"),
            lambda: write_annotated_video(directory / "annotated.mp4", recording, codings),
        )
    )
    print(
        f"{source.name}: transcoding {transcode_s:.2f} s, annotating {annotate_s:.2f} s, "
        f"ratio {annotate_s / transcode_s:.2f}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    summary = commands.add_parser("summary")
    summary.add_argument("--hours", type=float, default=100)
    summary.add_argument("--recording-minutes", type=float, default=20)
    commands.add_parser("video").add_argument("videos", type=Path, nargs="+")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        if arguments.command == "summary":
            time_summary(arguments.hours, arguments.recording_minutes, Path(directory))
        else:
            for source in arguments.videos:
                time_video(source, Path(directory))


if __name__ == "__main__":
    main()
