"""Frame rates, durations and frame timestamps of containers, in the container's own seconds."""

import heapq
from collections import deque
from collections.abc import Iterator
from itertools import islice

import av
import numpy as np
from av.container import InputContainer

from mienspot.video.demuxing import iter_packet_times

INDEXED_FORMATS = ("mov", "matroska", "avi", "mxf")
FORMATS_WITHOUT_TIMESTAMPS = ("h264", "hevc")
REORDER_DEPTH = 8
# Players show these formats' timestamps unchanged. They count all others from the container's start time.
_ABSOLUTE_TIME_FORMATS = ("mov", "avi")
_RATE_PROBE_PACKET_COUNT = 150
_MAX_HEADER_RATE_RATIO = 1.5  # a header rate this far above the measured one is a time base

type TimedPicture = tuple[float, av.VideoFrame]


def get_format_name(container: InputContainer) -> str:
    """Return the short name of the demuxer of `container`, such as `mov`."""
    return container.format.name.split(",")[0]


def get_player_origin(container: InputContainer) -> float:
    """Return the timestamp, in seconds, that a player shows as zero."""
    if get_format_name(container) in (*_ABSOLUTE_TIME_FORMATS, *FORMATS_WITHOUT_TIMESTAMPS):
        return 0.0
    return (container.start_time or 0) / av.time_base


def measure_frame_rate(container: InputContainer, stream: av.VideoStream) -> float | None:
    """Return the frame rate of `stream`, or None if the file has none. Consumes packets of `container`."""
    format_name = get_format_name(container)
    if format_name in FORMATS_WITHOUT_TIMESTAMPS:
        return float(stream.cctx.framerate or 0) or None
    if format_name == "avi":  # its average rate counts empty slots as frames
        return float(stream.guessed_rate or 0) or None
    if format_name == "mov" and stream.average_rate:  # the frame count over the duration
        return float(stream.average_rate)
    header_rates = [float(rate) for rate in (stream.average_rate, stream.guessed_rate) if rate]
    intervals = np.diff(
        np.unique(list(islice(iter_packet_times(container, stream), _RATE_PROBE_PACKET_COUNT)))
    )
    if not len(intervals):
        return min(header_rates, default=None)
    measured = float(1 / intervals[intervals < 4 * np.median(intervals)].mean())  # without dropouts
    return next(
        (rate for rate in header_rates if rate < _MAX_HEADER_RATE_RATIO * measured), round(measured, 3)
    )


def read_declared_duration(
    container: InputContainer, stream: av.VideoStream, first_timestamp_s: float
) -> tuple[float | None, bool]:
    """Return the declared duration in seconds, and whether it is exact for `stream`: audio may be longer."""
    format_name = get_format_name(container)
    if format_name == "avi" and stream.frames and stream.time_base:
        return stream.frames * float(stream.time_base) - first_timestamp_s, True
    if stream.duration and stream.time_base:
        return stream.duration * float(stream.time_base), format_name in INDEXED_FORMATS
    if tag := stream.metadata.get("DURATION"):
        hours, minutes, seconds = map(float, tag.split(":"))
        return hours * 3600 + minutes * 60 + seconds - first_timestamp_s, True
    if container.duration:
        is_exact = len(container.streams) == 1 and format_name in INDEXED_FORMATS
        return container.duration / av.time_base - first_timestamp_s * is_exact, is_exact
    return None, False


def assign_timestamps(
    pictures: Iterator[av.VideoFrame], format_name: str, fps: float
) -> Iterator[TimedPicture]:
    """Yield `pictures` with strictly increasing timestamps. `fps` spaces those that have none."""
    interval_s = 1 / fps
    previous_s, shift_s = None, 0.0
    for timestamp_s, picture in _sort_timestamps(pictures, REORDER_DEPTH if format_name == "avi" else 0):
        if timestamp_s is None or format_name in FORMATS_WITHOUT_TIMESTAMPS:
            time_s = 0.0 if previous_s is None else previous_s + interval_s
        else:
            time_s = timestamp_s + shift_s
        if previous_s is not None and time_s <= previous_s:
            if time_s > previous_s - 2 * interval_s:
                continue
            shift_s += previous_s + interval_s - time_s  # timestamps restart in concatenated files
            time_s = previous_s + interval_s
        previous_s = time_s
        yield time_s, picture


def _sort_timestamps(
    pictures: Iterator[av.VideoFrame], depth: int
) -> Iterator[tuple[float | None, av.VideoFrame]]:
    """Sort timestamps within `depth` pictures: AVI gives them in decoding order."""
    pending: deque[av.VideoFrame] = deque()
    timestamps: list[float] = []
    for picture in pictures:
        pending.append(picture)
        if picture.time is not None:
            heapq.heappush(timestamps, picture.time)
        if len(pending) > depth:
            yield heapq.heappop(timestamps) if timestamps else None, pending.popleft()
    for picture in pending:
        yield heapq.heappop(timestamps) if timestamps else None, picture
