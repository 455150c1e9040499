"""Change detection outside the tracked people, which costs a small fraction of a face detection."""

from collections.abc import Sequence

import cv2
import numpy as np

from mienspot.core.arrays import Pixels
from mienspot.video.frame import Frame

_THUMBNAIL_SIDE = 96  # of the longer side: the smallest measurable face covers at least a pixel in 4K
_MIN_GRAY_CHANGE = 20
# A person's head and torso, in inter-ocular distances from between the eyes.
_HEAD_RADIUS = 1.8
_SHOULDER_Y = 1.2
_TORSO_HALF_WIDTH = 3.0


class BackgroundMonitor:
    """Compares frames of one size with the last frame in which it found a change."""

    def __init__(self) -> None:
        self._reference: Pixels | None = None

    def detect_change(self, frame: Frame, eye_poses: Sequence[tuple[complex, complex]]) -> bool:
        """Return whether `frame` has changed outside the people with `eye_poses` (midpoint and axis)."""
        scale = max(frame.size) / _THUMBNAIL_SIDE
        width, height = (max(1, int(side / scale)) for side in frame.size)
        thumbnail = frame.crop_gray(np.array([[scale, 0, scale / 2], [0, scale, scale / 2]]), (width, height))
        if self._reference is not None:
            rows, columns = np.nonzero(cv2.absdiff(thumbnail, self._reference) > _MIN_GRAY_CHANGE)
            positions = scale * (columns + 0.5 + 1j * (rows + 0.5))
            for origin, axis in eye_poses:
                offsets = (positions - origin) / abs(axis)
                is_torso = (offsets.imag > _SHOULDER_Y) & (np.abs(offsets.real) < _TORSO_HALF_WIDTH)
                positions = positions[~is_torso & (np.abs(offsets) > _HEAD_RADIUS)]
            if not len(positions):
                return False
        self._reference = thumbnail
        return True
