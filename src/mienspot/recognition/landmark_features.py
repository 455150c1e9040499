"""A recogniser's input from a track of 68 landmarks.

Every measure is a difference from the person's neutral face, so a tracker's fixed offset of shape cancels,
and a model trained on one tracker's points runs on another's. Head pose comes from the points themselves.
"""

import numpy as np

from mienspot.core.arrays import Floats, Ints
from mienspot.core.recording import FaceTrack
from mienspot.face.measures import MEASURES, compute_measures
from mienspot.face.registration import register_landmarks
from mienspot.recognition.segments import CHUNK_STEPS, POSE_COLUMNS, FrameInputs, split_segments
from mienspot.signals.neutral_shape import estimate_neutral_shape

MAX_NEUTRAL_FRAMES = 30_000  # a longer track's neutral face is estimated from evenly spaced blocks
NEUTRAL_BLOCK_FRAMES = 50


def extract_landmark_inputs(track: FaceTrack) -> FrameInputs:
    """Return the segments of `track` in which the face was seen."""
    seen = np.flatnonzero(track.seen)
    segments = split_segments(track.times, track.seen, _compute_signals(track, seen)) if len(seen) else []
    return FrameInputs(track.times, track.seen, segments)


def _compute_signals(track: FaceTrack, seen: Ints) -> Floats:
    """Return the measures, ending with yaw and pitch, then the head's position, log size and roll."""
    sampled = seen[np.arange(len(seen)) // NEUTRAL_BLOCK_FRAMES % (1 + len(seen) // MAX_NEUTRAL_FRAMES) == 0]
    neutral = compute_measures(
        estimate_neutral_shape(track.times[sampled], register_landmarks(track.points[sampled])[0])[None]
    )
    signals = np.empty((len(seen), len(MEASURES) + 4), np.float32)
    measures, pose = np.split(signals, [len(MEASURES)], axis=1)
    for start in range(0, len(seen), CHUNK_STEPS):
        chunk = slice(start, start + CHUNK_STEPS)
        shapes, transforms = register_landmarks(track.points[seen[chunk]])
        similarity = transforms[:, 0, 0] + 1j * transforms[:, 1, 0]
        measures[chunk] = compute_measures(shapes) - neutral
        pose[chunk] = np.column_stack([transforms[:, :, 2], np.abs(similarity), np.angle(similarity)])
    position, size, roll = pose[:, :2], pose[:, 2], pose[:, 3]
    pose[:] = np.column_stack([position / np.median(size), np.log(size), np.unwrap(roll)])
    signals[:, POSE_COLUMNS] -= np.median(signals[:, POSE_COLUMNS], axis=0)
    return signals
