"""Extraction of a `Recording` from a video, in chunks on several threads if it is long."""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from mienspot.core.errors import MienspotError
from mienspot.core.progress import Progress, ignore_progress
from mienspot.core.recording import Recording
from mienspot.core.resampling import compute_median_step
from mienspot.core.signals import FrameSignals
from mienspot.tracking.assembly import assemble_faces
from mienspot.tracking.multi_face_tracker import (
    MIN_EYE_SPAN_PX,
    SECTION_S,
    MultiFaceTracker,
    get_section_index,
)
from mienspot.tracking.storage import StoredTracklet
from mienspot.video.digest import compute_media_digest
from mienspot.video.reader import open_video
from mienspot.video.source import DecodeError, Video

_MAX_FRAME_GAP_S = 0.25  # a longer step has missing frames
_MAX_CHUNK_COUNT = 8  # more would contend for the GIL, so further cores only decode


@dataclass(frozen=True, slots=True)
class _Chunk:
    """The results of a `MultiFaceTracker` on one time range, and the first decoding error in it."""

    times: Sequence[float]
    frame_indices: Sequence[float]
    tracklets: list[StoredTracklet]
    max_rejected_eye_span_px: float
    damage: str


class _OpenCVThreadLimit:
    """Limits OpenCV's process-wide thread pool to one thread while any extraction runs."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._user_count = 0
        self._saved_thread_count = 0

    @contextmanager
    def apply(self) -> Iterator[None]:
        """Restore the caller's setting when the last concurrent block ends."""
        with self._lock:
            if not self._user_count:
                self._saved_thread_count = cv2.getNumThreads()
                cv2.setNumThreads(1)  # the crops are too small to gain from more
            self._user_count += 1
        try:
            yield
        finally:
            with self._lock:
                self._user_count -= 1
                if not self._user_count:
                    cv2.setNumThreads(self._saved_thread_count)


_opencv_thread_limit = _OpenCVThreadLimit()


def extract_recording(
    path: Path,
    *,
    name: str,
    fps: float | None = None,
    start_s: float = 0.0,
    end_s: float | None = None,
    threads: int = 1,
    progress: Progress = ignore_progress,
) -> Recording:
    """Track and measure every face in a video or a directory of frames.

    Args:
        path: The video file or directory.
        name: The recording's name.
        fps: The frame rate, which overrides the file's.
        start_s: The first time to measure, in seconds from the first frame.
        end_s: The last time to measure, or None for the end.
        threads: The number of threads. The result does not depend on it.
        progress: Called with the seconds of video that are done, and their total.

    Raises:
        MienspotError: The input cannot be read, or has no measurable face.
    """
    video = open_video(path, fps)
    max_frame_gap_s = max(_MAX_FRAME_GAP_S, 2.5 / video.fps)
    with _opencv_thread_limit.apply():
        chunks = _track_chunks(video, start_s, end_s or math.inf, threads, max_frame_gap_s, progress)
    times, rows = np.unique(np.concatenate([chunk.times for chunk in chunks]), return_index=True)
    frame_indices = np.concatenate([chunk.frame_indices for chunk in chunks])[rows]
    damage = next((chunk.damage for chunk in chunks if chunk.damage), "")
    if len(times) < 2:
        raise MienspotError(f"{path}: {_explain_missing_frames(video, start_s, damage)}")
    rejected_eye_span_px = max(chunk.max_rejected_eye_span_px for chunk in chunks)
    tracklets = [tracklet for chunk in chunks for tracklet in chunk.tracklets]
    del chunks
    faces = assemble_faces(tracklets, times, max_frame_gap_s)
    if not faces:
        raise MienspotError(f"{path}: {_explain_missing_face(rejected_eye_span_px, bool(tracklets))}")
    duration_s = float(times[-1]) + compute_median_step(times)
    if video.duration_s and (end_s or damage):
        duration_s = max(duration_s, video.duration_s)
    return Recording(
        name,
        faces,
        duration_s,
        video.fps,
        media=str(path.absolute()),
        media_start_s=video.media_start_s,
        damage=damage,
        frames=FrameSignals(times, {"frame_index": frame_indices}),
        warnings=video.warnings,
        time_scale=video.time_scale,
        media_digest=compute_media_digest(path),
    )


def _explain_missing_frames(video: Video, start_s: float, damage: str) -> str:
    if damage:
        return f"{damage}, which leaves nothing to measure. Copy or export it again."
    if start_s:
        ending = f", and it ends at {video.duration_s:.2f} s" if video.duration_s else ""
        return f"no frames follow `start`={start_s:g}{ending}. Give an earlier time."
    return "it has a single frame, and movement needs more. Give a longer video."


def _explain_missing_face(rejected_eye_span_px: float, has_tracklets: bool) -> str:
    if rejected_eye_span_px:
        return (
            f"the face is too small to measure ({rejected_eye_span_px:.0f} px between the outer eye corners, "
            f"of the {MIN_EYE_SPAN_PX:.0f} needed). Film closer, or at a higher resolution."
        )
    if has_tracklets:
        return "no face is in clear view for long enough to measure. Give footage of a face from the front."
    return "no face was found. Give footage of a face from the front, large enough to see its brows."


def _split_time_range(video: Video, start_s: float, end_s: float, chunk_count: int) -> list[float]:
    """Return the edges of at most `chunk_count` chunks. The inner edges are section boundaries."""
    length_s = min(end_s, video.duration_s or math.inf) - start_s
    inner_edges = {
        round((start_s + length_s * index / chunk_count) / SECTION_S) * SECTION_S
        for index in range(1, chunk_count if video.seeks_exactly else 1)
    }
    first_s, last_s = start_s + SECTION_S / 2, start_s + length_s - SECTION_S / 2
    return [start_s, *sorted(edge for edge in inner_edges if first_s < edge < last_s), end_s]


def _track_chunks(
    video: Video, start_s: float, end_s: float, threads: int, max_frame_gap_s: float, progress: Progress
) -> list[_Chunk]:
    length_s = min(end_s, video.duration_s or math.inf) - start_s
    spans = list(pairwise(_split_time_range(video, start_s, end_s, min(threads, _MAX_CHUNK_COUNT))))
    done_s, cancelled = [0.0] * len(spans), threading.Event()

    def track_span(index: int, span: tuple[float, float]) -> _Chunk:
        def report_progress(time_s: float) -> None:
            if cancelled.is_set():
                raise InterruptedError
            if time_s - span[0] > done_s[index] + 1:
                done_s[index] = time_s - span[0]
                progress(sum(done_s), length_s if math.isfinite(length_s) else sum(done_s) + 60)

        tracker, decoder_threads = MultiFaceTracker(max_frame_gap_s), max(1, threads // len(spans))
        return _track_chunk(video, span, span[1] < end_s, decoder_threads, tracker, report_progress)

    if len(spans) == 1:
        return [track_span(0, spans[0])]
    with ThreadPoolExecutor(len(spans)) as pool:
        try:
            return list(pool.map(track_span, range(len(spans)), spans))
        finally:
            cancelled.set()


def _track_chunk(
    video: Video,
    span: tuple[float, float],
    has_successor: bool,
    threads: int,
    tracker: MultiFaceTracker,
    report_progress: Callable[[float], None],
) -> _Chunk:
    """Track `span`. With `has_successor`, include the next chunk's first frame, so that no step is lost."""
    damage = ""
    try:
        for frame in video.iter_frames(span[0] - 1e-5 if span[0] else 0.0, threads):
            if has_successor and get_section_index(frame.time_s) >= get_section_index(span[1]):
                tracker.process_frame(frame, is_last=True)
                break
            if frame.time_s > span[1]:
                break
            tracker.process_frame(frame)
            report_progress(frame.time_s)
            damage = damage or frame.damage
    except DecodeError as error:
        damage = damage or str(error)
    tracklets = tracker.finish()
    return _Chunk(tracker.times, tracker.frame_indices, tracklets, tracker.max_rejected_eye_span_px, damage)
