"""Tiny videos in which each frame's brightness encodes its index."""

from fractions import Fraction

import av
import numpy as np

AUDIO_RATE = 48_000


def make_counter_frame(index, size=(64, 48)):
    planes = np.full((size[1] * 3 // 2, size[0]), 128, np.uint8)
    planes[: size[1]] = 20 + 4 * (index % 50)
    return av.VideoFrame.from_ndarray(planes, "yuv420p")


def read_counter(frame):
    """Return the index, modulo 50, that a decoded `Frame` shows."""
    return round((frame.crop_gray(np.eye(2, 3), (8, 8)).mean() - 20) / 4)


def add_counter_stream(container, codec="libx264", fps=25, size=(64, 48)):
    options = {"g": "12", "bf": "2"} | ({"qp": "4"} if codec == "libx264" else {"b": "2M"})
    stream = container.add_stream(codec, fps, options)
    stream.cctx.width, stream.cctx.height = size
    return stream


def mux_counter_frames(container, stream, times_s, time_base=None):
    time_base = time_base or 1 / Fraction(stream.cctx.framerate.numerator, stream.cctx.framerate.denominator)
    for index, time_s in enumerate(times_s):
        frame = make_counter_frame(index, (stream.cctx.width, stream.cctx.height))
        frame.time_base, frame.pts = time_base, round(time_s / time_base)
        container.mux(stream.encode(frame))
    container.mux(stream.encode())


def add_click_stream(container, codec="aac"):
    return container.add_stream(codec, AUDIO_RATE, layout="stereo")


def mux_click(container, stream, span_s, click_s):
    """Mux silence over `span_s`, with a 20 ms tone at `click_s`."""
    times = np.arange(round(span_s[0] * AUDIO_RATE), round(span_s[1] * AUDIO_RATE)) / AUDIO_RATE
    tone = 0.8 * np.sin(2000 * np.pi * times) * ((times >= click_s) & (times < click_s + 0.02))
    frame = av.AudioFrame.from_ndarray(np.tile(tone, (2, 1)).astype(np.float32), "fltp", "stereo")
    frame.sample_rate, frame.time_base = AUDIO_RATE, Fraction(1, AUDIO_RATE)
    frame.pts = round(span_s[0] * AUDIO_RATE)
    container.mux(stream.encode(frame))
    container.mux(stream.encode())


def find_click(samples, sample_rate=16_000):
    return np.argmax(np.abs(samples) > 0.3) / sample_rate


def write_counter_video(path, frame_count=50, start_s=0.0, sound=None, metadata=None, **stream_options):
    """`sound` is `(codec, span_s, click_s)` on the container's clock."""
    options = {"movflags": "use_metadata_tags"} if metadata else {}
    with av.open(path, "w", options=options) as container:
        container.metadata.update(metadata or {})
        stream = add_counter_stream(container, **stream_options)
        audio = sound and add_click_stream(container, sound[0])
        mux_counter_frames(
            container, stream, start_s + np.arange(frame_count) / stream_options.get("fps", 25)
        )
        if sound:
            mux_click(container, audio, *sound[1:])
    return path
