"""Load a recording from any type of input."""

import math
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np

from mienspot.core.errors import MienspotError, MienspotWarning, UsageError
from mienspot.core.events import Gap
from mienspot.core.progress import Progress, ignore_progress
from mienspot.core.recording import Face, FaceTrack, Motion, Recording
from mienspot.core.signals import FrameSignals
from mienspot.io.input_types import InputType, get_input_type, get_recording_name
from mienspot.io.landmarks import read_landmarks
from mienspot.io.motion import read_bare_motion, read_motion, write_motion
from mienspot.pipeline.cache import Cache, compute_cache_key, compute_fingerprint

FOOTAGE = (InputType.VIDEO, InputType.FRAMES)

_FPS_TOLERANCE = 0.002  # 30 stands for 29.97
_MOTION_CACHE = Cache("motion", ".npz", read_motion, write_motion)
# Extraction uses nothing else, so an edit to a spotter or a recogniser keeps the cached motion.
_EXTRACTION_SOURCES = (
    *(f"{package}/**/*" for package in ("core", "video", "face", "flow", "tracking", "signals", "models")),
    "pipeline/inputs.py",
)


def load_recording(
    path: Path,
    *,
    name: str | None = None,
    fps: float | None = None,
    start_s: float = 0.0,
    end_s: float | None = None,
    threads: int = 1,
    cached: bool = False,
    progress: Progress = ignore_progress,
) -> Recording:
    """Measure a video or a directory of frames, or read stored motion or a landmark table.

    Args:
        path: The input.
        name: The recording's name. By default, the file's stem.
        fps: The frame rate of an input without timestamps. It overrides that of a video.
        start_s: The first second to load. Times still count from the first frame.
        end_s: The second at which to stop.
        threads: How many threads decode and track.
        cached: Whether to reuse and store the measurements of footage in the cache.
        progress: Receives the completed and the total amount of work.
    """
    # A batch's parent process needs neither the compiled kernels nor a decoder.
    from mienspot.signals.builder import build_signals
    from mienspot.video.reader import check_input_exists

    if fps is not None and not 0 < fps < math.inf:
        raise UsageError(f"`fps`={fps:g}: give a frame rate above 0.")
    check_input_exists(path)
    name = name or get_recording_name(path)
    input_type = get_input_type(path)
    if input_type not in FOOTAGE:
        stored = build_signals(_read_measurements(path, input_type, fps))
        return replace(_slice_recording(path, stored, start_s, end_s), name=name)

    key = _compute_motion_key(path, fps, start_s, end_s) if cached else None
    if key and (recording := _MOTION_CACHE.load(key)):
        return replace(recording, name=name, media=recording.media and str(path.absolute()))
    from mienspot.tracking.extraction import extract_recording

    recording = extract_recording(
        path, name=name, fps=fps, start_s=start_s, end_s=end_s, threads=threads, progress=progress
    )
    recording = build_signals(recording)
    if key:
        _MOTION_CACHE.save(key, recording)
    return recording


def get_motion_cache_path(path: Path, fps: float | None) -> Path:
    """Return the cache entry for the whole of the footage `path` read at `fps`. It may not exist."""
    return _MOTION_CACHE.get_path(_compute_motion_key(path, fps, 0.0, None))


def _compute_motion_key(path: Path, fps: float | None, start_s: float, end_s: float | None) -> str:
    settings = (fps and float(fps), float(start_s), end_s and float(end_s))
    return compute_cache_key(compute_fingerprint(path), settings, sources=_EXTRACTION_SOURCES)


def _read_measurements(path: Path, input_type: InputType, fps: float | None) -> Recording:
    if input_type is InputType.LANDMARKS:
        return read_landmarks(path, fps=fps)
    if input_type is InputType.BARE_MOTION:
        return read_bare_motion(path, fps)
    recording = read_motion(path)
    if fps and not math.isclose(fps, recording.fps, rel_tol=_FPS_TOLERANCE):
        message = (
            f"{path}: its times were fixed at {recording.fps:g} fps when it was extracted, and `fps`={fps:g} "
            "does not change them. To change them, extract the video again with `fps`."
        )
        warnings.warn(message, MienspotWarning, stacklevel=3)
    return recording


def _slice_recording(path: Path, recording: Recording, start_s: float, end_s: float | None) -> Recording:
    if not start_s and end_s is None:
        return recording
    end_s = math.inf if end_s is None else end_s
    faces = tuple(filter(None, (_slice_face(face, start_s, end_s) for face in recording.faces)))
    if not faces:
        raise MienspotError(
            f"{path}: no face was measured between {start_s:g} and {end_s:g} s of its "
            f"{recording.duration_s:.2f} s. Change `start` or `end`."
        )
    return replace(recording, faces=faces, frames=_slice_signals(recording.frames, start_s, end_s))


def _slice_face(face: Face, start_s: float, end_s: float) -> Face | None:
    """Return the part of `face` from `start_s` to `end_s`, or None if it was not observed there."""
    motion, track = face.motion, face.track
    if motion:
        first, last = np.searchsorted(motion.times, (start_s, end_s))
        motion = Motion(motion.times[first:last], motion.flow[first : max(first, last - 1)])
    if track:
        frames = slice(*np.searchsorted(track.times, (start_s, end_s)))
        optional = (None if array is None else array[frames] for array in (track.alignment, track.depth))
        track = FaceTrack(track.times[frames], track.points[frames], *optional)
    if not (track.seen.any() if track else motion and motion.observed.any()):
        return None
    gaps = (Gap(max(gap.start_s, start_s), min(gap.end_s, end_s), gap.reason) for gap in face.gaps)
    return replace(
        face,
        motion=motion,
        track=track,
        gaps=tuple(gap for gap in gaps if gap.start_s < gap.end_s),
        signals=_slice_signals(face.signals, start_s, end_s),
        mesh_signals=_slice_signals(face.mesh_signals, start_s, end_s),
    )


def _slice_signals(signals: FrameSignals | None, start_s: float, end_s: float) -> FrameSignals | None:
    return signals and signals.select_frames(slice(*np.searchsorted(signals.times, (start_s, end_s))))
