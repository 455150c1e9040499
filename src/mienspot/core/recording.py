"""The measurements of a recording. Every time series carries its own timestamps."""

from dataclasses import dataclass

import numpy as np

from mienspot.core.arrays import Bools, Floats
from mienspot.core.events import Coding, Gap, Span
from mienspot.core.integration import integrate_flow
from mienspot.core.resampling import resample_linear
from mienspot.core.signals import FrameSignals

MODEL_FPS = 30.0


def find_runs(mask: Bools) -> list[tuple[int, int]]:
    """Return the half-open index ranges in which `mask` is true."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return list(zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True))


@dataclass(frozen=True, slots=True, eq=False)
class Motion:
    """The displacement of each region between consecutive frames, with head movement removed.

    Attributes:
        times: `(steps + 1,)` increasing seconds.
        flow: `(steps, 12, 2)` float32, x right and y down. NaN where a region was not measured.
    """

    times: Floats
    flow: Floats

    @property
    def observed(self) -> Bools:
        """A `(steps,)` mask of the steps in which all twelve regions were measured."""
        totals: Floats = np.einsum("sra->s", self.flow)
        return np.isfinite(totals)

    @property
    def observed_spans(self) -> tuple[Span, ...]:
        """The start and end, in seconds, of each run of observed steps."""
        return tuple(
            (float(self.times[start]), float(self.times[end])) for start, end in find_runs(self.observed)
        )

    def split_observed(self) -> list[Motion]:
        """Return one `Motion`, free of NaN, for each observed span."""
        return [
            Motion(self.times[start : end + 1], self.flow[start:end])
            for start, end in find_runs(self.observed)
        ]

    def compute_displacement(self) -> Floats:
        """Return `(steps + 1, 12, 2)` displacements from the first frame. Unobserved steps add nothing."""
        return integrate_flow(self.flow)

    def resample(self, rate: float = MODEL_FPS) -> Motion:
        """Return this fully observed motion at `rate` steps a second, with its total displacement kept."""
        step_count = max(1, round((self.times[-1] - self.times[0]) * rate))
        times = self.times[0] + np.arange(step_count + 1) / rate
        flow = np.empty((step_count, *self.flow.shape[1:]), np.float32)
        for region in range(flow.shape[1]):  # one at a time, to bound the float64 temporaries
            displacement = integrate_flow(self.flow[:, region])
            flow[:, region] = np.diff(resample_linear(self.times, displacement, times), axis=0)
        return Motion(times, flow)


@dataclass(frozen=True, slots=True, eq=False)
class FaceTrack:
    """The 68 landmarks of one face, in pixels of the upright frame.

    Attributes:
        times: `(frames,)` increasing seconds. One row of NaN stands for each interval without the face.
        points: `(frames, 68, 2)` float32. NaN where no part of the face was measured.
        alignment: `(frames, 2, 3)` maps to pixels, from inter-ocular distances with the origin between the
            eyes.
        depth: `(frames, 68)` float16 pixels away from the camera, from which head pose is computed.
    """

    times: Floats
    points: Floats
    alignment: Floats | None = None
    depth: Floats | None = None

    @property
    def seen(self) -> Bools:
        """A `(frames,)` mask of the rows that have landmarks."""
        # `alignment` is NaN in the same rows, and unlike `points` it is never mapped from a file.
        return np.isfinite((self.points if self.alignment is None else self.alignment)[:, 0, 0])


@dataclass(frozen=True, slots=True, eq=False)
class Face:
    """One person in a recording.

    Attributes:
        number: The face's number, from 1.
        motion: The region flow. None for a landmark table.
        track: The landmarks. None for bare motion.
        gaps: The intervals in which `motion` is unobserved, with their reasons. Where only a part of the face
            is occluded, `track` and `signals` continue through the gap.
        signals: Per-frame signals on the time axis of `track`. AU channels are static estimates, from which
            the neutral face is not yet removed.
        mesh_signals: Single-image measurements at the frames where the mesh was fitted, from which `signals`
            is completed.
    """

    number: int
    motion: Motion | None = None
    track: FaceTrack | None = None
    gaps: tuple[Gap, ...] = ()
    signals: FrameSignals | None = None
    mesh_signals: FrameSignals | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Recording:
    """The faces measured in one input.

    Attributes:
        name: The name in the `recording` column of tables.
        faces: The faces, in order of appearance.
        duration_s: The duration in seconds.
        fps: The frame rate before subsampling.
        media: The video's absolute path. Empty if there is none.
        media_start_s: The first frame's time on a player's clock.
        damage: Where and why decoding stopped early. Empty for an intact input.
        frames: Every analysed frame, with or without a face. Its channel `frame_index` counts decoded frames
            from 0.
        warnings: What the user should know about how the input was read.
        time_scale: Seconds on a player's clock for each second of the recording.
        media_digest: The content digest of `media` when it was measured. Empty in version-1 motion.
    """

    name: str
    faces: tuple[Face, ...]
    duration_s: float
    fps: float
    media: str = ""
    media_start_s: float = 0.0
    damage: str = ""
    frames: FrameSignals | None = None
    warnings: tuple[str, ...] = ()
    time_scale: float = 1.0
    media_digest: str = ""


@dataclass(frozen=True, slots=True, eq=False)
class Sample:
    """The measurements of one `face`, with their labels in `coding`."""

    face: Face
    coding: Coding


@dataclass(frozen=True, slots=True, eq=False)
class Study:
    """Labelled `samples`, with the `name` of their directory."""

    name: str
    samples: tuple[Sample, ...]
