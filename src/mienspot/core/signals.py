"""Per-frame signals of one face: timestamps, named channels, and validity for each channel."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mienspot.core.arrays import Bools, Floats, Ints

FacePart = Literal["brows", "eyes", "mouth", "head"]

ACTION_UNIT_PARTS: dict[int, FacePart] = {
    1: "brows", 2: "brows", 4: "brows", 5: "eyes", 6: "eyes", 7: "eyes", 9: "eyes",
    10: "mouth", 12: "mouth", 14: "mouth", 15: "mouth", 17: "mouth", 18: "mouth",
    20: "mouth", 24: "mouth", 25: "mouth", 26: "mouth",
}  # fmt: skip


def format_channel_name(action_unit: int) -> str:
    """Return the name of the intensity channel of `action_unit`, such as `au06`."""
    return f"au{action_unit:02}"


ACTION_UNIT_CHANNELS = frozenset(map(format_channel_name, ACTION_UNIT_PARTS))


@dataclass(frozen=True, slots=True)
class Channel:
    """The definition of one signal. Left and right are the person's own, as in FACS.

    Attributes:
        name: The column name in tables and the key in motion files.
        unit: The unit of its values.
        part: The part of the face that must be visible for a value to be valid.
        mirror_partner: The channel that takes these values in a mirrored video. Empty for itself.
        mirror_sign: -1 where mirroring negates the values.
    """

    name: str
    unit: str
    part: FacePart
    mirror_partner: str = ""
    mirror_sign: int = 1


def _define_pair(stem: str, unit: str, part: FacePart) -> tuple[Channel, Channel]:
    left, right = f"{stem}_left", f"{stem}_right"
    return Channel(left, unit, part, right), Channel(right, unit, part, left)


_PERCENT = "% of the inter-ocular distance"
# The columns of the signals table, in order.
PUBLIC_CHANNELS = (
    *(Channel(format_channel_name(unit), "intensity, 0-5", part) for unit, part in ACTION_UNIT_PARTS.items()),
    *_define_pair("eye_openness", "fraction of the neutral opening", "eyes"),
    *_define_pair("brow", _PERCENT, "brows"),
    *_define_pair("mouth_corner", _PERCENT, "mouth"),
    Channel("head_yaw_deg", "degrees", "head", mirror_sign=-1),
    Channel("head_pitch_deg", "degrees", "head"),
    Channel("head_roll_deg", "degrees", "head", mirror_sign=-1),
    Channel("gaze_yaw_deg", "degrees", "eyes", mirror_sign=-1),
    Channel("gaze_pitch_deg", "degrees", "eyes"),
    Channel("speaking", "0 or 1", "mouth"),
)
# What the tracker measures on every frame. A step's value is stored at the frame that ends it.
TRACKING_CHANNELS = (
    *_define_pair("lid_flow", f"{_PERCENT} per step, downward", "eyes"),
    Channel("match_residual", "1 - correlation of the rigid patches", "head"),
    Channel("pixel_change", "gray levels per step", "head"),
    Channel("brows_visible", "0 or 1", "head"),
    Channel("eyes_visible", "0 or 1", "head"),
    Channel("mouth_visible", "0 or 1", "head"),
)
# Intermediate measurements, from which `speaking` and gaze are derived.
AUXILIARY_CHANNELS = (
    Channel("lip_gap", _PERCENT, "mouth"),
    Channel("iris_x", f"{_PERCENT}, towards the image's right", "eyes", mirror_sign=-1),
    Channel("iris_y", f"{_PERCENT}, downward", "eyes"),
)
CHANNELS = {channel.name: channel for channel in (*PUBLIC_CHANNELS, *TRACKING_CHANNELS, *AUXILIARY_CHANNELS)}


@dataclass(frozen=True, slots=True, eq=False)
class FrameSignals:
    """Named channels that share one time axis.

    Attributes:
        times: `(frames,)` increasing seconds from the first frame of the recording.
        channels: A `(frames,)` array for each measured channel. NaN marks an invalid sample, and a
            channel that was not measured at all is absent.
    """

    times: Floats
    channels: Mapping[str, Floats]

    def __getitem__(self, name: str) -> Floats:
        return self.channels[name]

    def __contains__(self, name: str) -> bool:
        return name in self.channels

    def is_valid(self, name: str) -> Bools:
        """Return a `(frames,)` mask of the samples of channel `name` that were measured."""
        return np.isfinite(self.get_channel(name))

    def get_channel(self, name: str) -> Floats:
        """Return the `(frames,)` values of channel `name`, all NaN if it is absent."""
        return self[name] if name in self else np.full(len(self.times), np.nan, np.float32)

    def stack_channels(self, names: Iterable[str]) -> Floats:
        """Return the channels `names` as the columns of a `(frames, channels)` float32 array."""
        return np.stack([self[name] for name in names], axis=1, dtype=np.float32)

    def add_channels(self, channels: Mapping[str, Floats]) -> FrameSignals:
        """Return a copy in which `channels` are added, or replace those of the same name."""
        return FrameSignals(self.times, {**self.channels, **channels})

    def drop_channels(self, names: Container[str]) -> FrameSignals:
        """Return a copy without the channels `names`."""
        return FrameSignals(self.times, {name: self[name] for name in self.channels if name not in names})

    def select_frames(self, rows: slice) -> FrameSignals:
        """Return a view of the frames `rows`."""
        return FrameSignals(self.times[rows], {name: values[rows] for name, values in self.channels.items()})


@dataclass(frozen=True, slots=True, eq=False)
class FaceSignals:
    """The rows of the signals table that belong to one face of one recording.

    Attributes:
        recording: The recording's name.
        face: The face's number, from 1.
        frame_indices: `(frames,)` indices of the decoded frames, from 0.
        signals: The channels, relative to the neutral face. All are NaN where the face was not observed.
        landmarks: `(frames, 68, 2)` in pixels of the upright image, or None.
    """

    recording: str
    face: int
    frame_indices: Ints
    signals: FrameSignals
    landmarks: Floats | None = None
