"""Everything that the detector reads about one face."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from mienspot.core.arrays import Bools, Floats
from mienspot.core.events import Span
from mienspot.core.recording import Face, Motion
from mienspot.core.regions import BROWS, MOUTH
from mienspot.core.resampling import compute_median_step
from mienspot.core.signals import (
    ACTION_UNIT_CHANNELS,
    ACTION_UNIT_PARTS,
    FacePart,
    FrameSignals,
    format_channel_name,
)
from mienspot.signals.action_unit_actions import compute_action_unit_curve, get_speech_mask, remove_syllables
from mienspot.signals.filters import filter_maximum
from mienspot.signals.neutral import remove_neutral

PART_REGIONS: dict[FacePart, slice] = {"brows": BROWS, "mouth": MOUTH}
_MAX_HABIT_DISPLACEMENT = 3.0  # of the mouth corners in speech, in % of the eye span
_SPEECH_MARGIN_S = 0.8  # the mouth prepares for speech, and settles after it
# Roll changes only the lighting and the pull of gravity, since the crop is rotated with it.
_HEAD_ANGLE_WEIGHTS = {"head_yaw_deg": 1.0, "head_pitch_deg": 1.0, "head_roll_deg": 0.3}


@dataclass(frozen=True, slots=True, eq=False)
class Evidence:
    """One face's measurements on one time axis.

    Attributes:
        motion: Region flow, set to 0 where its part of the face is hidden.
        signals: With the neutral face removed, and without the AUs. Bare motion has no channels.
        curves: Each AU's intensity where it can show an expression. Empty without appearance signals.
        displacements: Named `(part, curve)` distances from the neutral shape, in % of the eye span.
        visible: For the brows and the mouth, the frames in which the part was observed.
        is_speaking: The frames of speech.
        near_speech: The same, with a margin.
        head_angles: `(frames, 3)` yaw, pitch and scaled roll in degrees, from their medians.
        pixel_size: One pixel of the video, in % of the eye span. 0 for bare motion.
    """

    motion: Motion
    signals: FrameSignals
    curves: Mapping[int, Floats]
    displacements: Mapping[str, tuple[FacePart, Floats]]
    visible: Mapping[FacePart, Bools]
    is_speaking: Bools
    near_speech: Bools
    head_angles: Floats
    pixel_size: float

    @property
    def times(self) -> Floats:
        return self.motion.times

    def find_frame(self, time_s: float) -> int:
        """Return the index of the frame nearest to `time_s`."""
        times = self.motion.times
        index = min(max(int(times.searchsorted(time_s)), 1), len(times) - 1)
        return index - bool(time_s - times.item(index - 1) < times.item(index) - time_s)

    def find_frames(self, start_s: float, end_s: float) -> slice:
        """Return the frames from the one nearest to `start_s` to the one nearest to `end_s`, inclusive."""
        return slice(self.find_frame(start_s), self.find_frame(end_s) + 1)

    def slice_silent_motion(self, start_s: float, end_s: float) -> Motion:
        """Return a copy of the motion that spans `start_s` to `end_s`, with a still mouth near speech."""
        first, last = self.times.searchsorted((start_s, end_s)).tolist()
        first = max(first - 1, 0)
        motion = Motion(self.times[first : last + 1], self.motion.flow[first:last].copy())
        near_speech = self.near_speech[first : last + 1]
        motion.flow[(near_speech[:-1] | near_speech[1:]) & motion.observed, MOUTH] = 0
        return motion


def collect_evidence(face: Face, neutral_span: Span | None, use_appearance: bool) -> Evidence:
    """Prepare `face` for detection.

    Args:
        face: A face with motion.
        neutral_span: Seconds in which the face is at rest, or None to estimate the neutral face.
        use_appearance: Whether the channels of the research-only AU model may be read.
    """
    motion = face.motion
    assert motion is not None
    signals = FrameSignals(motion.times, {})
    if face.signals is not None and face.track is not None:  # integrated flow alone has no neutral face
        usable = face.signals if use_appearance else face.signals.drop_channels(ACTION_UNIT_CHANNELS)
        signals = remove_neutral(replace(face, signals=usable), neutral_span)
    is_measured = np.isfinite(motion.flow[..., 0])
    part_steps = {part: is_measured[:, regions].all(axis=1) for part, regions in PART_REGIONS.items()}
    visible = {part: np.append(steps, False) | np.append(False, steps) for part, steps in part_steps.items()}
    if (is_hidden := ~is_measured & is_measured.any(axis=1, keepdims=True)).any():
        motion = Motion(motion.times, np.where(is_hidden[..., None], np.float32(0), motion.flow))
    margin = round(_SPEECH_MARGIN_S / compute_median_step(motion.times))
    is_speaking = get_speech_mask(signals)
    near_speech = filter_maximum(is_speaking.astype(np.float32), 2 * margin + 1) > 0
    curves, displacements = {}, _compute_displacements(signals)
    for unit in ACTION_UNIT_PARTS:
        if (name := format_channel_name(unit)) in signals:
            curves[unit] = compute_action_unit_curve(signals, unit)
            signals = signals.drop_channels([name])  # one at a time, so that its memory is reused
    if neutral_span:
        is_moving = (motion.times < neutral_span[0]) | (motion.times > neutral_span[1])
        curves = {unit: curve * is_moving for unit, curve in curves.items()}
        displacements = {name: (part, curve * is_moving) for name, (part, curve) in displacements.items()}
    return Evidence(
        motion=motion,
        signals=signals,
        curves=curves,
        displacements=displacements,
        visible=visible,
        is_speaking=is_speaking,
        near_speech=near_speech,
        head_angles=_compute_head_angles(signals),
        pixel_size=_measure_pixel_size(face),
    )


def _compute_displacements(signals: FrameSignals) -> dict[str, tuple[FacePart, Floats]]:
    if "brow_left" not in signals:
        return {}
    brows = signals["brow_left"], signals["brow_right"]
    corners = signals["mouth_corner_left"], signals["mouth_corner_right"]
    silence = np.where(get_speech_mask(signals), np.float32(np.nan), np.float32(0))
    return {
        "brow raise": ("brows", np.maximum(*brows)),
        "brow lowering": ("brows", -np.add(*brows) / 2),
        "corner raise": ("mouth", remove_syllables(signals, np.maximum(*corners), _MAX_HABIT_DISPLACEMENT)),
        "corner lowering": ("mouth", silence - np.add(*corners) / 2),
        "mouth opening": ("mouth", silence + signals["lip_gap"] / 2),  # the jaw drops far with little effort
    }


def _compute_head_angles(signals: FrameSignals) -> Floats:
    if not signals.is_valid("head_yaw_deg").any():
        return np.zeros((len(signals.times), len(_HEAD_ANGLE_WEIGHTS)), np.float32)
    angles = signals.stack_channels(_HEAD_ANGLE_WEIGHTS) * np.array(
        list(_HEAD_ANGLE_WEIGHTS.values()), np.float32
    )
    return np.asarray(angles - np.nanmedian(angles, axis=0))


def _measure_pixel_size(face: Face) -> float:
    if face.track is None or face.track.alignment is None:
        return 0.0
    axes = face.track.alignment[:, :, 0]
    return 100 / float(np.nanmedian(np.hypot(axes[:, 0], axes[:, 1])))
