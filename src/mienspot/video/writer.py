"""Encode H.264 video with the sound of another video."""

from collections.abc import Iterator
from fractions import Fraction

import av
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import ColorRange

from mienspot.core.arrays import Floats, Pixels
from mienspot.video.frame import Size

AUDIO_SAMPLE_RATE = 48_000
ENCODER_OPTIONS = {"preset": "veryfast", "crf": "21"}
# Above 1440p, encoding would take most of the time of a run.
_LARGE_ENCODER_OPTIONS = {"preset": "superfast", "crf": "24"}
_LARGE_AREA = 4_000_000  # pixels
AUDIO_ENCODER_OPTIONS = {"aac_coder": "fast"}
_TIME_BASE = Fraction(1, 90_000)


class VideoWriter:
    """Adds an H.264 stream to `container`, and an AAC stream if `audio` yields any samples.

    Args:
        container: The open output file.
        size: The even width and height of the frames.
        fps: The nominal frame rate. Each frame keeps its own time.
        color_tags: As `Frame.color_tags` returns them.
        audio: Consecutive `(samples, 2)` chunks at `AUDIO_SAMPLE_RATE`, from time 0.
        threads: The number of encoder threads.
    """

    def __init__(
        self,
        container: OutputContainer,
        size: Size,
        fps: float,
        color_tags: tuple[int, int, int],
        audio: Iterator[Floats],
        threads: int,
    ) -> None:
        self._container = container
        options = _LARGE_ENCODER_OPTIONS if size[0] * size[1] > _LARGE_AREA else ENCODER_OPTIONS
        stream = container.add_stream("libx264", Fraction(fps).limit_denominator(1001), options)
        assert isinstance(stream, av.VideoStream)
        codec = stream.cctx
        codec.width, codec.height = size
        codec.time_base, codec.thread_type, codec.thread_count = _TIME_BASE, "AUTO", threads
        codec.color_range = ColorRange.MPEG
        if color_tags[0]:  # matrix 0 is RGB, which the frames no longer are
            codec.colorspace, codec.color_primaries, codec.color_trc = color_tags
        self._video_stream = stream
        self._interval_s = 1 / fps
        self._audio, self._next_chunk, self._sample_count = audio, next(audio, None), 0
        self._audio_stream = None
        if self._next_chunk is not None:
            self._audio_stream = container.add_stream(
                "aac", AUDIO_SAMPLE_RATE, AUDIO_ENCODER_OPTIONS, layout="stereo"
            )

    def write_frame(self, planes: Pixels, time_s: float) -> None:
        """Encode the `(height * 3 / 2, width)` I420 `planes` at `time_s`, with the sound up to their end."""
        frame = av.VideoFrame.from_ndarray(planes, "yuv420p")
        frame.time_base, frame.pts = _TIME_BASE, round(time_s / _TIME_BASE)
        self._container.mux(self._video_stream.encode(frame))
        end = (time_s + self._interval_s) * AUDIO_SAMPLE_RATE
        while self._audio_stream and self._next_chunk is not None and self._sample_count < end:
            sound = av.AudioFrame.from_ndarray(
                np.ascontiguousarray(self._next_chunk.T, np.float32), "fltp", "stereo"
            )
            sound.sample_rate, sound.time_base = AUDIO_SAMPLE_RATE, Fraction(1, AUDIO_SAMPLE_RATE)
            sound.pts = self._sample_count
            self._container.mux(self._audio_stream.encode(sound))
            self._sample_count += sound.samples
            self._next_chunk = next(self._audio, None)

    def flush(self) -> None:
        """Write what the encoders have buffered."""
        self._container.mux(self._video_stream.encode())
        if self._audio_stream:
            self._container.mux(self._audio_stream.encode())
