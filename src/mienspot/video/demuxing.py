"""Open local media files with PyAV, and select their streams."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition, Stream

from mienspot.core.errors import MienspotError

# Playlist formats are excluded: they can reference other files and URLs.
_FORMAT_WHITELIST = (
    "mov,matroska,avi,mpeg,mpegts,mpegvideo,asf,flv,ogg,mxf,dv,nut,gif,yuv4mpegpipe,ivf,h264,hevc,m4v"
)
_CONTAINER_OPTIONS = {"protocol_whitelist": "file", "format_whitelist": _FORMAT_WHITELIST}
_NOT_FOOTAGE = Disposition.attached_pic | Disposition.timed_thumbnails


def open_container(path: Path) -> InputContainer:
    """Open the media file at `path`, or raise `MienspotError` with the cause."""
    try:
        return av.open(path.absolute(), container_options=_CONTAINER_OPTIONS)
    except av.FFmpegError as error:
        raise MienspotError(f"{path}: {_explain_open_error(path, error)}") from error


def _explain_open_error(path: Path, error: av.FFmpegError) -> str:
    if isinstance(error, PermissionError):
        return "no permission to read it. Change its permissions or copy it."
    with path.open("rb") as file:
        header = file.read(16)
    if header[4:8] == b"ftyp":
        return "an MP4 or MOV without its index: it was cut short. Copy or export it again."
    if header.startswith((b"#EXTM3U", b"ffconcat")):
        return "a playlist, and only local video files are opened. Give the video itself."
    return "not a video that can be read. Give a video file, such as MP4, MOV, MKV or AVI."


def list_video_streams(container: InputContainer) -> list[av.VideoStream]:
    """Return the video streams of `container`, without cover art and thumbnails."""
    return [stream for stream in container.streams.video if not stream.disposition & _NOT_FOOTAGE]


def select_default_stream[S: Stream](streams: Sequence[S]) -> S:
    """Return the first of `streams` that is flagged as the default, or else the first."""
    return next((stream for stream in streams if stream.disposition & Disposition.default), streams[0])


def select_video_stream(path: Path, container: InputContainer) -> av.VideoStream:
    """Return the video stream that a player shows, or raise `MienspotError` that names `path`."""
    streams = list_video_streams(container)
    if not streams:
        content = "only sound" if container.streams.audio else "no pictures"
        raise MienspotError(f"{path}: it holds {content}. Give a file with video.")
    stream = select_default_stream(streams)
    if stream.cctx is None:
        raise MienspotError(f"{path}: its video codec is unknown. Convert it to H.264.")
    return stream


def select_audio_stream(container: InputContainer) -> av.AudioStream | None:
    """Return the audio stream that a player plays, or None if `container` has no decodable one."""
    streams = [stream for stream in container.streams.audio if stream.cctx is not None]
    return select_default_stream(streams) if streams else None


def iter_packet_times(container: InputContainer, stream: av.VideoStream) -> Iterator[float]:
    """Yield the timestamp, in seconds, of each displayed packet of `stream`, up to the first read error."""
    try:
        for packet in container.demux(stream):
            ticks = packet.dts if packet.pts is None else packet.pts
            if ticks is not None and packet.size and not packet.is_discard:
                yield ticks * float(stream.time_base)
    except av.FFmpegError:
        return


def decode_pictures(
    container: InputContainer, stream: av.VideoStream, error_times: list[float]
) -> Iterator[av.VideoFrame]:
    """Yield the intact pictures of `stream`, and append the timestamp of each error to `error_times`.

    After an error, the pictures up to the next key frame have corrupt references and are skipped.
    Errors before the first picture are normal in a stream that starts between key frames.
    """
    last_s, is_corrupt, has_started = 0.0, False, False

    def iter_packets() -> Iterator[av.Packet[av.VideoStream] | None]:
        try:
            yield from container.demux(stream)
        except av.FFmpegError:
            error_times.append(last_s)
            yield None  # drains the decoder

    for packet in iter_packets():
        try:
            pictures = stream.decode(packet)
        except av.FFmpegError:
            pictures, is_corrupt = [], True
            error_times.extend([last_s] * has_started)
        for picture in pictures:
            if picture.is_corrupt:
                is_corrupt = True
                error_times.extend([last_s] * has_started)
            elif picture.key_frame or not is_corrupt:
                last_s, is_corrupt, has_started = picture.time or last_s, False, True
                yield picture
