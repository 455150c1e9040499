"""From a measured recording to the rows of the signals table."""

import warnings
from dataclasses import replace
from pathlib import Path

from mienspot.core.errors import MienspotError, MienspotWarning
from mienspot.core.recording import Recording
from mienspot.core.signals import (
    ACTION_UNIT_CHANNELS,
    ACTION_UNIT_PARTS,
    FaceSignals,
    format_channel_name,
)
from mienspot.io.input_types import InputType, get_input_type
from mienspot.io.signals_layout import LayoutName, SignalsLayout
from mienspot.pipeline.faces import choose_faces, is_tracked_during
from mienspot.pipeline.spotting import SpotSettings, check_neutral_span


def check_signals_input(path: Path) -> None:
    """Raise `MienspotError` if inputs of the type of `path` never hold what the signals table needs."""
    descriptions = {InputType.BARE_MOTION: "bare region motion", InputType.LANDMARKS: "a landmark table"}
    if path.exists() and (description := descriptions.get(get_input_type(path))):
        raise MienspotError(f"{path}: {description} has no images to measure signals in. Give the video.")


def build_face_signals(
    path: Path, recording: Recording, settings: SpotSettings, *, landmarks: bool
) -> tuple[FaceSignals, ...]:
    """Return the signals of each chosen face of `recording`, relative to that face's neutral face.

    Args:
        path: The input that `recording` was loaded from.
        recording: The measurements.
        settings: Supplies the choice of faces and the neutral span.
        landmarks: Whether to keep the 68 landmarks.
    """
    from mienspot.signals.frame_alignment import align_face_signals
    from mienspot.signals.neutral import remove_neutral

    check_signals_input(path)
    faces = choose_faces(recording.faces, settings.face)
    has_appearance = any(face.signals and "eye_openness_left" in face.signals for face in faces)
    if get_input_type(path) is InputType.STORED_MOTION and not has_appearance:
        raise MienspotError(
            f"{path}: this motion file holds no signals, as it is from mienspot 0.1 or was not made from "
            "video. Run `mienspot extract` on the video again, or give the video."
        )
    check_neutral_span(recording, faces, settings.neutral)
    for face in faces:
        if settings.neutral and not is_tracked_during(face, settings.neutral):
            message = f"{path}: face {face.number} is not seen in the neutral span, so it was not used."
            warnings.warn(message, MienspotWarning, stacklevel=2)
    return tuple(
        align_face_signals(recording, face, remove_neutral(face, settings.neutral), landmarks=landmarks)
        for face in faces
    )


def remove_action_units(recording: Recording) -> Recording:
    """Return `recording` without the AU channels, which come from a research-only model."""
    faces = (
        replace(face, signals=face.signals and face.signals.drop_channels(ACTION_UNIT_CHANNELS))
        for face in recording.faces
    )
    return replace(recording, faces=tuple(faces))


def build_layout(
    name: LayoutName = "native", *, landmarks: bool = False, has_action_units: bool = True
) -> SignalsLayout:
    """Return the layout `name`, with a column for each AU of the shipped model if `has_action_units`."""
    from mienspot.face.measurement import MESH_CHANNELS

    measured = (unit for unit in ACTION_UNIT_PARTS if format_channel_name(unit) in MESH_CHANNELS)
    return SignalsLayout(name, landmarks, tuple(measured) if has_action_units else ())
