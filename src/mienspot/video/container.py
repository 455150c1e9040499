"""Video files, decoded with PyAV."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from mienspot.core.arrays import Floats
from mienspot.core.errors import MienspotError, UsageError
from mienspot.video.demuxing import (
    decode_pictures,
    iter_packet_times,
    list_video_streams,
    open_container,
    select_video_stream,
)
from mienspot.video.frame import Frame
from mienspot.video.source import DecodeError, OrientationCache, check_frame_size, should_keep_frame
from mienspot.video.timestamps import (
    FORMATS_WITHOUT_TIMESTAMPS,
    INDEXED_FORMATS,
    REORDER_DEPTH,
    TimedPicture,
    assign_timestamps,
    get_format_name,
    get_player_origin,
    measure_frame_rate,
    read_declared_duration,
)

_DURATION_TOLERANCE_S = 0.5  # headers are often wrong by a few frames
_CAPTURE_RATE_TAG = "com.android.capture.fps"
_NOMINAL_RATE_TOLERANCE = 0.002  # 30 is the usual name of 29.97 fps, and must not retime the video


class VideoFile:
    """A local video file, as `Video` describes it. Opening it reads the header and the first frames.

    Attributes:
        first_timestamp_s: The first frame's timestamp as the container stores it.
    """

    def __init__(self, path: Path, fps: float | None = None) -> None:
        self.path = path
        with open_container(path) as container:
            stream = select_video_stream(path, container)
            check_frame_size(path, stream.cctx.width, stream.cctx.height)
            self._format_name = get_format_name(container)
            container_fps = measure_frame_rate(container, stream)
        if self._format_name in FORMATS_WITHOUT_TIMESTAMPS or not container_fps:
            container_fps = fps or container_fps
        if not container_fps:
            raise UsageError(f"{path} has no timestamps: pass `fps`.")
        self._container_fps = self.fps = container_fps
        if fps and not math.isclose(fps, container_fps, rel_tol=_NOMINAL_RATE_TOLERANCE):
            self.fps = fps
        self.time_scale = self.fps / container_fps

        with open_container(path) as container:
            stream = select_video_stream(path, container)
            first = next(self._decode(container, stream, []), None)
            if first is None:
                raise MienspotError(f"{path}: no frame of its video can be decoded. Export or copy it again.")
            self.first_timestamp_s = first[0]
            self.media_start_s = round(self.first_timestamp_s - get_player_origin(container), 6) + 0.0
            self._pixel_aspect = float(stream.sample_aspect_ratio or 1)
            duration_s, self._is_duration_exact = read_declared_duration(container, stream, first[0])
            self.duration_s = duration_s and duration_s / self.time_scale
            self.warnings = tuple(self._iter_warnings(container, stream, fps))
        self.seeks_exactly = self._format_name in INDEXED_FORMATS and self.duration_s is not None

    def iter_frames(
        self, start_s: float = 0.0, threads: int = 1, *, subsample: bool = True
    ) -> Iterator[Frame]:
        """Yield the frames from `start_s` on, as `Video.iter_frames` describes."""
        previous_s, error_times = -math.inf, list[float]()
        orientations = OrientationCache(self.path, self._pixel_aspect)
        for index, (timestamp_s, picture) in self._decode_from(start_s, threads, error_times):
            time_s = self.convert_timestamp(timestamp_s)
            if time_s >= start_s and (not subsample or should_keep_frame(previous_s, time_s, self.fps)):
                damage = self._describe_damage(error_times)
                yield Frame(picture, time_s, orientations.get_orientation(picture), damage, index)
            previous_s = time_s
        end_s = previous_s + 1 / self.fps
        declared_s = self.duration_s if self._is_duration_exact else None
        tolerance_s = max(_DURATION_TOLERANCE_S / self.time_scale, 2 / self.fps)
        if declared_s and start_s < declared_s and end_s < declared_s - tolerance_s:
            raise DecodeError(f"it stops at {max(end_s, 0):.2f} s of a declared {declared_s:.2f} s")
        if error_times:
            raise DecodeError(self._describe_damage(error_times))

    def convert_timestamp(self, timestamp_s: float) -> float:
        """Convert the container's `timestamp_s` to seconds from the first frame."""
        return (timestamp_s - self.first_timestamp_s) / self.time_scale

    def _iter_warnings(
        self, container: InputContainer, stream: av.VideoStream, fps: float | None
    ) -> Iterator[str]:
        if self.time_scale != 1:
            yield (
                f"`fps`={self.fps:g} overrides the file's {self._container_fps:.4g} fps, "
                "so times differ from a player's."
            )
        tag = (container.metadata | stream.metadata).get(_CAPTURE_RATE_TAG, "")
        capture_fps = float(tag) if tag.replace(".", "", 1).isdecimal() else 0.0
        if not fps and capture_fps and not 2 / 3 < capture_fps / self.fps < 3 / 2:
            yield (
                f"It was captured at {capture_fps:g} fps and plays at {self.fps:.4g} fps. "
                f"For real durations, pass `fps`={capture_fps:g}."
            )
        streams = list_video_streams(container)
        if len(streams) > 1:
            yield f"It has {len(streams)} video tracks, and only track {streams.index(stream) + 1} was read."

    def _describe_damage(self, error_times: list[float]) -> str:
        return (
            f"it is damaged at {max(self.convert_timestamp(error_times[0]), 0):.2f} s" if error_times else ""
        )

    def _decode(
        self, container: InputContainer, stream: av.VideoStream, error_times: list[float]
    ) -> Iterator[TimedPicture]:
        pictures = decode_pictures(container, stream, error_times)
        return assign_timestamps(pictures, self._format_name, self._container_fps)

    def _decode_from(
        self, start_s: float, threads: int, error_times: list[float]
    ) -> Iterator[tuple[int, TimedPicture]]:
        """Decode from a key frame before `start_s`, and seek further back if a seek lands after it."""
        margin_s = 0.25 + REORDER_DEPTH / self._container_fps
        while True:
            offset_s = start_s * self.time_scale - margin_s
            with open_container(self.path) as container:
                stream = select_video_stream(self.path, container)
                stream.cctx.thread_type = "AUTO"
                stream.cctx.thread_count = threads + (threads > 1)
                if offset_s <= 0 or self._format_name in FORMATS_WITHOUT_TIMESTAMPS:
                    yield from enumerate(self._decode(container, stream, error_times))
                    return
                try:
                    ticks = int((self.first_timestamp_s + offset_s) / float(stream.time_base))
                    container.seek(ticks, stream=stream)
                except av.FFmpegError:
                    margin_s = math.inf
                    continue
                pictures = self._decode(container, stream, error_times)
                first = next(pictures, None)
                error_times.clear()  # frames that reference others before the seek point
                if first and self.convert_timestamp(first[0]) < start_s:
                    yield from enumerate(chain([first], pictures), self._count_frames_before(first[0]))
                    return
            margin_s *= 4

    def _count_frames_before(self, timestamp_s: float) -> int:
        limits = np.array([self.first_timestamp_s, timestamp_s]) - 0.1 / self._container_fps
        return int(np.diff(np.searchsorted(self._packet_times, limits))[0])

    @cached_property
    def _packet_times(self) -> Floats:
        with open_container(self.path) as container:
            stream = select_video_stream(self.path, container)
            return np.sort(np.fromiter(iter_packet_times(container, stream), np.float64))
