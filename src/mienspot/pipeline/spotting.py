"""From a measured recording to each face's events, actions, and what was observed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import get_args

import numpy as np

from mienspot.core.errors import MienspotError, UsageError
from mienspot.core.events import MIN_MICRO_FPS, THRESHOLD, Coding, Observation, Span, sort_by_time
from mienspot.core.recording import Face, Motion, Recording
from mienspot.core.regions import UNITS_PER_EYE_SPAN
from mienspot.core.resampling import compute_median_step
from mienspot.pipeline.faces import FaceChoice, choose_faces, is_tracked_during, locate_face
from mienspot.pipeline.slight_events import derive_slight_actions, get_flow_model, name_slight_events
from mienspot.signals.action_builder import find_valid_spans
from mienspot.signals.actions import detect_movement_actions, find_movement_spans
from mienspot.spotting.detection.detector import detect_expressions
from mienspot.spotting.spotter import Spotter, load_spotter, resolve_spotter_path
from mienspot.tracking.repeated_frames import estimate_effective_fps

_MAX_NOISE_STEP_COUNT = 20_000
_FPS_TOLERANCE = 0.1  # timestamps are rounded, so 20 fps can measure slightly less


@dataclass(frozen=True, slots=True)
class SpotSettings:
    """The options of `spot` that decide a recording's result.

    Attributes:
        model: The name of a shipped spotter, or the path of a spotter file.
        face: Which of several people to keep.
        start_s: Seconds to skip.
        end_s: The second at which to stop, or None for the end.
        neutral: A span, in seconds, in which the face is at rest.
        fps: The frame rate of the input, if the user gave one.
        threshold: The score, between 0 and 1, from which a candidate is an event.
    """

    model: str | Path = "default"
    face: FaceChoice = "all"
    start_s: float = 0.0
    end_s: float | None = None
    neutral: Span | None = None
    fps: float | None = None
    threshold: float = THRESHOLD

    def __post_init__(self) -> None:
        if self.face not in get_args(FaceChoice):
            raise UsageError(f"`face`={self.face!r}: choose one of {', '.join(get_args(FaceChoice))}.")
        if not 0 <= self.start_s < math.inf:
            raise UsageError(f"`start`={self.start_s:g}: give seconds from the first frame, 0 or more.")
        if self.end_s is not None and not self.start_s < self.end_s < math.inf:
            raise UsageError(f"`end`={self.end_s:g}: give a time after the start, {self.start_s:g} s.")
        if self.fps is not None and not 0 < self.fps < math.inf:
            raise UsageError(f"`fps`={self.fps:g}: give a frame rate above 0.")
        if not 0 < self.threshold < 1:
            raise UsageError(f"`threshold`={self.threshold:g}: give a score between 0 and 1.")
        if self.neutral:
            first, last = self.neutral
            if not 0 <= first < last < math.inf:
                raise UsageError(f"`neutral`={first:g}-{last:g}: give a start and a later end, in seconds.")
            if last <= self.start_s or first >= (self.end_s or math.inf):
                raise UsageError(f"`neutral`={first:g}-{last:g}: choose a span between `start` and `end`.")


def spot_recording(recording: Recording, settings: SpotSettings) -> list[Coding]:
    """Return a coding for each face of `recording` that `settings` chooses."""
    file_status = resolve_spotter_path(settings.model).stat()
    spotter = _load_cached_spotter(settings.model, file_status.st_mtime_ns, file_status.st_size)
    faces = choose_faces(recording.faces, settings.face)
    check_neutral_span(recording, faces, settings.neutral)
    if any(face.motion is None for face in faces):
        raise MienspotError(
            f"{recording.name}: a landmark table holds no optical flow, which spotting needs. "
            "Give the video, or use a recogniser."
        )
    return [
        _attach_recording(
            spot_face(face, spotter, settings.neutral, settings.threshold, recording.fps), recording, settings
        )
        for face in faces
    ]


def check_neutral_span(recording: Recording, faces: Sequence[Face], neutral_span: Span | None) -> None:
    """Raise `MienspotError` if `neutral_span` is given and none of `faces` was tracked during it."""
    if neutral_span and not any(is_tracked_during(face, neutral_span) for face in faces):
        raise MienspotError(
            f"{recording.media or recording.name}: no face was measured in the `neutral` span "
            f"{neutral_span[0]:g}-{neutral_span[1]:g} s. Choose seconds in which the face is in view."
        )


def spot_face(
    face: Face,
    spotter: Spotter,
    neutral_span: Span | None = None,
    threshold: float = THRESHOLD,
    fps: float | None = None,
) -> Coding:
    """Run the whole path from one face's measurements to its events and actions.

    Args:
        face: A face with motion.
        spotter: The model. One that is not `research_only` gets no action units, since both AU models are.
        neutral_span: Seconds in which the face is at rest, or None to estimate the neutral face.
        threshold: The score from which a candidate is an event.
        fps: The recording's frame rate. By default it is measured from the timestamps.

    Returns:
        A coding with an observation, whose `recording` is empty.
    """
    motion = face.motion
    assert motion is not None
    warnings = []
    if neutral_span and not is_tracked_during(face, neutral_span):
        warnings.append(f"face {face.number} is not seen in the neutral span, so it was not used.")
        neutral_span = None
    detection = detect_expressions(spotter, face, neutral_span, threshold)
    evidence, candidates = detection.evidence, detection.candidates
    fps = estimate_effective_fps(face, fps or 1 / compute_median_step(motion.times))
    micro_assessed = fps >= MIN_MICRO_FPS - _FPS_TOLERANCE
    if not micro_assessed:
        warnings.append(f"at {fps:.0f} frames a second micro-expressions cannot be seen. They need 20.")
        candidates = [candidate for candidate in candidates if candidate.expression.kind == "macro"]
    expressions = [candidate.expression for candidate in candidates]
    assessed = set(evidence.curves)
    if spotter.research_only:
        expressions = name_slight_events(evidence, candidates)
        assessed |= set(get_flow_model().assessed)
    action_spans = {
        f"AU{unit}": find_valid_spans(motion.times, np.isfinite(curve))
        for unit, curve in evidence.curves.items()
    }
    location = locate_face(face)
    observation = Observation(
        duration_s=float(motion.times[-1]),
        fps=fps,
        observed=motion.observed_spans,
        unobserved=face.gaps,
        eye_span_px=location and location[1],
        noise_percent=_measure_noise_percent(motion),
        model=f"{spotter.name} ({spotter.digest})",
        candidates=tuple(
            replace(event, status="unreviewed") for event in expressions if (event.score or 0) < threshold
        ),
        warnings=tuple(warnings),
        action_spans=action_spans | find_movement_spans(evidence.signals),
        micro_assessed=micro_assessed,
    )
    events = tuple(event for event in expressions if (event.score or 0) >= threshold)
    slight_actions = derive_slight_actions(evidence, events, detection.actions)
    return Coding(
        "",
        events,
        face=face.number,
        assessed_action_units=tuple(sorted(assessed)),
        observation=observation,
        actions=sort_by_time(
            chain(*detection.actions.values(), slight_actions, detect_movement_actions(evidence.signals))
        ),
    )


def _attach_recording(coding: Coding, recording: Recording, settings: SpotSettings) -> Coding:
    assert coding.observation is not None
    stored_settings: dict[str, str | float | None] = {
        "face": settings.face,
        "start_s": settings.start_s,
        "end_s": settings.end_s,
        "neutral": settings.neutral and "{:g}-{:g}".format(*settings.neutral),
        "fps": settings.fps,
        "threshold": settings.threshold,
    }
    observation = replace(
        coding.observation,
        duration_s=recording.duration_s,
        fps=recording.fps,
        settings=stored_settings,
        warnings=(*recording.warnings, *coding.observation.warnings),
    )
    return replace(
        coding,
        recording=recording.name,
        media=recording.media,
        media_start_s=recording.media_start_s,
        time_scale=recording.time_scale,
        observation=observation,
    )


@lru_cache(maxsize=2)
def _load_cached_spotter(model: str | Path, *_file_version: int) -> Spotter:
    """A batch of short clips would otherwise spend much of its time loading the model."""
    return load_spotter(model)


def _measure_noise_percent(motion: Motion) -> float:
    steps = np.flatnonzero(np.isfinite(motion.flow[..., 0]).any(axis=1))
    flow = motion.flow[steps[:: 1 + len(steps) // _MAX_NOISE_STEP_COUNT]]
    return 100 * float(np.nanmedian(np.abs(flow))) / UNITS_PER_EYE_SPAN
