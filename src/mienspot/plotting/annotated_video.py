"""An annotated copy of a recording, with its sound."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from mienspot.core.errors import MienspotError
from mienspot.core.events import Coding, Span
from mienspot.core.progress import Progress, ignore_progress
from mienspot.core.recording import Recording
from mienspot.core.storage import write_atomically
from mienspot.pipeline.overview import get_analysed_span, get_face
from mienspot.plotting.canvas import Canvas
from mienspot.plotting.face_overlay import BACKGROUND, HEADER_ROW_COUNT, PANEL_WIDTH_IN_ROWS, FaceOverlay
from mienspot.plotting.output_formats import check_video_path
from mienspot.signals.neutral import remove_neutral
from mienspot.video.audio import iter_audio_chunks
from mienspot.video.digest import compute_media_digest
from mienspot.video.frame import Frame, Size
from mienspot.video.reader import open_video
from mienspot.video.source import DecodeError, Video
from mienspot.video.writer import AUDIO_SAMPLE_RATE, VideoWriter

_MIN_ROW_HEIGHT = 14  # pixels: smaller text is illegible
_ROWS_PER_PICTURE_SIDE = 32  # along the shorter side
_MAX_PANEL_COUNT = 4  # further faces are marked on the picture alone
_TIME_TOLERANCE_S = 1e-4


def write_annotated_video(
    path: Path,
    recording: Recording,
    codings: Sequence[Coding],
    neutral_span: Span | None = None,
    *,
    threads: int = 1,
    progress: Progress = ignore_progress,
) -> None:
    """Write the analysed part of the video of `recording` to `path`, with a panel for each face.

    Args:
        path: An .mp4, .mov or .mkv file.
        recording: The measurements. Its `media` must still exist.
        codings: The results of the faces to annotate.
        neutral_span: The span that shows the neutral face, or None to estimate it.
        threads: The number of decoder and encoder threads.
        progress: Receives the seconds written and the total.
    """
    check_video_path(path)
    video = _open_source(recording)
    overlays = []
    for coding in codings:
        face = get_face(recording, coding)
        if face.track:
            signals = remove_neutral(face, neutral_span) if face.signals else None
            overlays.append(FaceOverlay(face.number, face.track, signals, coding))
    # Slow motion keeps its playback speed, so the source is read on its own clock.
    scale = recording.time_scale
    start_s, end_s = (time_s * scale for time_s in get_analysed_span(codings))
    frames = _iter_frames(video, start_s, end_s, threads)
    first = next(frames, None)
    if first is None:
        raise MienspotError(f"{video.path}: it has no frames after {start_s:g} s. Measure this video again.")
    renderer = _FrameRenderer(first.size, overlays)
    audio = iter_audio_chunks(
        video, first.time_s, end_s + 1 / video.fps, sample_rate=AUDIO_SAMPLE_RATE, channel_count=2
    )
    with write_atomically(path) as temporary, av.open(temporary.absolute(), "w") as container:
        writer = VideoWriter(container, renderer.size, video.fps, first.color_tags, audio, threads)
        for index, frame in enumerate(chain([first], frames)):
            writer.write_frame(
                renderer.render_frame(frame, frame.time_s / scale).data, frame.time_s - first.time_s
            )
            if index % 30 == 0:
                progress(frame.time_s - start_s, end_s - start_s)
        writer.flush()


def _open_source(recording: Recording) -> Video:
    source = Path(recording.media)
    if not recording.media or not source.exists():
        problem = f"its video, {source}, is missing" if recording.media else "it has no video"
        raise MienspotError(
            f"{recording.name}: {problem}. Give the video itself as the input, or omit `video`."
        )
    if recording.media_digest and recording.media_digest != compute_media_digest(source):
        raise MienspotError(
            f"{source}: it has changed since it was measured. Give the video itself as the input."
        )
    return open_video(source, recording.fps if source.is_dir() else None)


def _iter_frames(video: Video, start_s: float, end_s: float, threads: int) -> Iterator[Frame]:
    with suppress(DecodeError):  # the damage was reported when the video was measured
        for frame in video.iter_frames(max(start_s - _TIME_TOLERANCE_S, 0), threads, subsample=False):
            if frame.time_s > end_s + _TIME_TOLERANCE_S:
                return
            yield frame


def _assign_panel_slots(overlays: Sequence[FaceOverlay]) -> dict[int, int]:
    """Return each face number's slot. A slot is reused once its face has left for good."""
    slots: dict[int, int] = {}
    slot_ends: list[float] = []
    for overlay in sorted(overlays, key=lambda overlay: (overlay.span_s[0], overlay.number)):
        slot = next(
            (index for index, end_s in enumerate(slot_ends) if end_s < overlay.span_s[0]), len(slot_ends)
        )
        if slot < _MAX_PANEL_COUNT:
            slot_ends[slot : slot + 1] = [overlay.span_s[1]]
            slots[overlay.number] = slot
    return slots


class _FrameRenderer:
    """Lays out a picture of `picture_size` and, to its right, a clock above the faces' panels."""

    def __init__(self, picture_size: Size, overlays: Sequence[FaceOverlay]) -> None:
        self._overlays = sorted(overlays, key=lambda overlay: overlay.span_s[0])
        self._bounds = (picture_size[0] // 2 * 2, picture_size[1] // 2 * 2)
        self._row_height = max(_MIN_ROW_HEIGHT, min(picture_size) // _ROWS_PER_PICTURE_SIDE // 2 * 2)
        self._panels = {overlay.number: overlay.render_panel(self._row_height) for overlay in overlays}
        self._slots = _assign_panel_slots(overlays)
        self._panel_width = PANEL_WIDTH_IN_ROWS * self._row_height
        row_count = HEADER_ROW_COUNT + max((len(overlay.channels) for overlay in overlays), default=0) + 1
        self._panel_height = row_count * self._row_height
        self._panels_per_column = max(1, (self._bounds[1] - self._row_height) // self._panel_height)
        column_count = max(self._slots.values(), default=0) // self._panels_per_column + 1
        self.size = (
            self._bounds[0] + column_count * self._panel_width,
            max(self._bounds[1], self._row_height + self._panel_height),
        )
        self._canvas = Canvas(self.size)
        self._reformatter = VideoReformatter()

    def render_frame(self, frame: Frame, time_s: float) -> Canvas:
        """Return `frame` annotated for the recording's `time_s`. The next call overwrites the canvas."""
        canvas, bounds, row_height = self._canvas, self._bounds, self._row_height
        canvas.fill_rectangle(0, 0, *self.size, BACKGROUND)
        # A frame of another size than the first is fitted into the picture's area.
        factor = min((bounds[axis] + 1) / frame.size[axis] for axis in (0, 1))
        width, height = (
            min(max(int(frame.size[axis] * factor), 2), bounds[axis]) // 2 * 2 for axis in (0, 1)
        )
        left, top = (bounds[0] - width) // 4 * 2, (bounds[1] - height) // 4 * 2
        canvas.paste_planes(frame.convert_to_yuv((width, height), self._reformatter), left, top)
        scale, shift = np.divide((width, height), frame.size), np.array([left, top])
        slot_contents = {}
        for overlay in self._overlays:
            index = overlay.find_frame(time_s)
            if index is not None:
                overlay.draw_marks(canvas, index, scale, shift, bounds, row_height)
            slot = self._slots.get(overlay.number)
            if slot is not None and (slot not in slot_contents or overlay.span_s[0] <= time_s):
                slot_contents[slot] = overlay, index
        for slot, (overlay, index) in slot_contents.items():
            column, row = divmod(slot, self._panels_per_column)
            position = bounds[0] + column * self._panel_width, row_height + row * self._panel_height
            canvas.paste_planes(self._panels[overlay.number].planes, *position)
            overlay.draw_panel(canvas, index, time_s, *position, row_height)
        canvas.draw_text(
            f"{time_s:.1f} s", bounds[0] + row_height // 2, 0, row_height, max_width=self._panel_width
        )
        return canvas
