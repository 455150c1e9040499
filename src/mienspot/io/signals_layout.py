"""The columns of the signals table, in mienspot's own layout and in OpenFace 2's."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from mienspot.core.arrays import Bools, Floats, Ints
from mienspot.core.errors import UsageError
from mienspot.core.signals import (
    ACTION_UNIT_PARTS,
    PUBLIC_CHANNELS,
    FaceSignals,
    FrameSignals,
    format_channel_name,
)

LayoutName = Literal["native", "openface"]
LANDMARK_COLUMNS = tuple(f"{axis}_{point}" for axis in "xy" for point in range(68))

OPENFACE_ANGLES = {
    "gaze_angle_x": "gaze_yaw_deg",
    "gaze_angle_y": "gaze_pitch_deg",
    "pose_Rx": "head_pitch_deg",
    "pose_Ry": "head_yaw_deg",
    "pose_Rz": "head_roll_deg",
}
_PRESENT_INTENSITY = 1.0
# AU45's intensity rises linearly from 0 to 5 between these values of the more open eye's openness.
_AU45_OPENNESS = (0.85, 0.15)


@dataclass(frozen=True, slots=True, eq=False)
class Column:
    """One numeric column of the signals table.

    Attributes:
        values: `(frames,)` values. NaN is written as an empty cell.
        decimals: The number of decimals that are written.
    """

    values: Floats | Ints | Bools
    decimals: int = 0


@dataclass(frozen=True, slots=True)
class SignalsLayout:
    """The columns of a signals table. They do not depend on what was measured, so tables can be joined.

    Attributes:
        name: `native` or `openface`.
        landmarks: Whether the native layout has the 68 landmarks. The `openface` layout always has them.
        action_units: The AUs that have columns.
    """

    name: LayoutName = "native"
    landmarks: bool = False
    action_units: tuple[int, ...] = tuple(ACTION_UNIT_PARTS)

    def __post_init__(self) -> None:
        if self.name not in get_args(LayoutName):
            raise UsageError(f"`layout`={self.name!r}: give native or openface.")

    @property
    def has_landmarks(self) -> bool:
        return self.landmarks or self.name == "openface"

    @property
    def column_names(self) -> tuple[str, ...]:
        empty = FaceSignals("", 1, np.empty(0, np.int64), FrameSignals(np.empty(0), {}))
        return self.add_recording_cell(tuple(self.compute_columns(empty)), "recording")

    def add_recording_cell(self, cells: tuple[str, ...], recording: str) -> tuple[str, ...]:
        """Return `cells` with `recording` first, or last in the `openface` layout, which lacks it."""
        return (recording, *cells) if self.name == "native" else (*cells, recording)

    def compute_columns(self, face: FaceSignals) -> dict[str, Column]:
        """Return every column of the rows of `face` except `recording`, in the table's order."""
        if self.name == "openface":
            return _compute_openface_columns(face, self.action_units)
        omitted = {format_channel_name(unit) for unit in ACTION_UNIT_PARTS if unit not in self.action_units}
        signals = face.signals
        columns = {
            "face": Column(np.full(len(signals.times), face.face)),
            "frame": Column(face.frame_indices),
            "time_s": Column(signals.times, 4),
            "observed": Column(_find_observed_frames(signals)),
        }
        for channel in PUBLIC_CHANNELS:
            if channel.name not in omitted:
                decimals = 0 if channel.name == "speaking" else 2
                columns[channel.name] = Column(signals.get_channel(channel.name), decimals)
        return columns | (_compute_landmark_columns(face) if self.landmarks else {})


def _find_observed_frames(signals: FrameSignals) -> Bools:
    return np.asarray(np.any([signals.is_valid(channel.name) for channel in PUBLIC_CHANNELS], axis=0))


def _compute_landmark_columns(face: FaceSignals) -> dict[str, Column]:
    points = face.landmarks
    if points is None:
        points = np.broadcast_to(np.float32(np.nan), (len(face.frame_indices), 68, 2))
    coordinates = (Column(points[:, point, axis], 1) for axis in (0, 1) for point in range(68))
    return dict(zip(LANDMARK_COLUMNS, coordinates, strict=True))


def _compute_openface_columns(face: FaceSignals, action_units: tuple[int, ...]) -> dict[str, Column]:
    signals = face.signals
    is_observed = _find_observed_frames(signals)
    measured_parts = [
        signals.is_valid(f"{stem}_left") | signals.is_valid(f"{stem}_right")
        for stem in ("brow", "eye_openness", "mouth_corner")
    ]
    intensities = {unit: signals.get_channel(format_channel_name(unit)) for unit in action_units}
    openness = np.fmax(signals.get_channel("eye_openness_left"), signals.get_channel("eye_openness_right"))
    open_level, closed_level = _AU45_OPENNESS
    intensities[45] = 5 * np.clip((open_level - openness) / (open_level - closed_level), 0, 1)
    return {
        "frame": Column(face.frame_indices + 1),
        "face_id": Column(np.full(len(signals.times), face.face - 1)),
        "timestamp": Column(signals.times, 3),
        "confidence": Column(np.mean(measured_parts, axis=0), 2),
        "success": Column(is_observed.astype(np.int64)),
        **{name: Column(np.radians(signals.get_channel(own)), 3) for name, own in OPENFACE_ANGLES.items()},
        **_compute_landmark_columns(face),
        **{f"AU{unit:02}_r": Column(values, 2) for unit, values in intensities.items()},
        **{
            f"AU{unit:02}_c": Column(np.heaviside(np.round(values, 2) - _PRESENT_INTENSITY, 1))
            for unit, values in intensities.items()
        },
    }
