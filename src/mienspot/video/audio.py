"""The sound of a video file, aligned to its frames."""

import math
from collections.abc import Iterator
from itertools import chain, groupby

import av
import numpy as np

from mienspot.core.arrays import Floats
from mienspot.video.container import VideoFile
from mienspot.video.demuxing import open_container, select_audio_stream
from mienspot.video.source import Video

SAMPLE_RATE = 16_000
_SYNC_TOLERANCE_S = 0.03  # timestamps may differ from the sample count by this much
_MIN_RESTART_S = 1.0  # a larger backward jump is a timestamp restart in concatenated files


def iter_audio_chunks(
    video: Video,
    start_s: float = 0.0,
    end_s: float = math.inf,
    *,
    sample_rate: int = SAMPLE_RATE,
    channel_count: int = 1,
) -> Iterator[Floats]:
    """Yield the default audio track of `video` as consecutive float32 chunks of at most about a second.

    Sample `i` of the concatenated chunks is at `start_s + i / sample_rate` seconds from the first video
    frame. A late start and dropouts are filled with silence. The chunks stop at `end_s` or at the end
    of the track, and there are none if `video` has no sound.

    Yields:
        `(samples,)` arrays if `channel_count` is 1, and `(samples, 2)` arrays if it is 2.
    """
    if not isinstance(video, VideoFile):
        return
    first, last = round(start_s * sample_rate), end_s * sample_rate
    position = 0
    for chunk in _iter_aligned_chunks(video, sample_rate, channel_count):
        selected = chunk[max(first - position, 0) : round(min(last - position, len(chunk)))]
        if len(selected):
            yield selected[:, 0] if channel_count == 1 else selected
        position += len(chunk)
        if position >= last:
            return


def _iter_aligned_chunks(video: VideoFile, sample_rate: int, channel_count: int) -> Iterator[Floats]:
    """Yield `(samples, channel_count)` chunks whose first sample is at the first video frame."""
    position, shift = 0, 0
    for timestamp_s, samples in _iter_resampled(video, round(sample_rate / video.time_scale), channel_count):
        lag = 0
        if timestamp_s is not None:
            lag = round(video.convert_timestamp(timestamp_s) * sample_rate) + shift - position
        if position and lag < -_MIN_RESTART_S * sample_rate:
            shift, lag = shift - lag, 0
        if position and abs(lag) < _SYNC_TOLERANCE_S * sample_rate:
            lag = 0
        for start in range(0, lag, sample_rate):
            yield np.zeros((min(sample_rate, lag - start), channel_count), np.float32)
        chunk = samples[max(-lag, 0) :]
        yield chunk
        position += max(lag, 0) + len(chunk)


def _iter_resampled(
    video: VideoFile, sample_rate: int, channel_count: int
) -> Iterator[tuple[float | None, Floats]]:
    layout = "mono" if channel_count == 1 else "stereo"
    # A resampler accepts one input format, and broadcast streams change theirs.
    for _, frames in groupby(
        _decode_audio(video), lambda frame: (frame.format.name, frame.layout.name, frame.sample_rate)
    ):
        resampler = av.AudioResampler("flt", layout, sample_rate, options={"rematrix_maxval": "1"})
        for frame in chain(frames, [None]):
            for resampled in resampler.resample(frame):
                yield (
                    resampled.time,
                    np.asarray(resampled.to_ndarray(), np.float32).reshape(-1, channel_count),
                )


def _decode_audio(video: VideoFile) -> Iterator[av.AudioFrame]:
    """Yield the decodable audio frames. Damage is reported by the video decoder."""
    with open_container(video.path) as container:
        if (stream := select_audio_stream(container)) is None:
            return
        try:
            for packet in container.demux(stream):
                try:
                    yield from packet.decode()
                except av.FFmpegError:
                    continue
        except av.FFmpegError:
            return
