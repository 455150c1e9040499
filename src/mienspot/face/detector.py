"""Face detection with BlazeFace."""

import math
from dataclasses import dataclass

import numpy as np

from mienspot.core.activations import compute_sigmoid
from mienspot.core.arrays import Floats
from mienspot.face.crops import INPUT_SIZE, make_square_view
from mienspot.face.model_store import DETECTOR_MODEL, read_model
from mienspot.face.network import INPUT_SIDE, Network
from mienspot.video.frame import Frame

_GRID_SIDE = 48
_CELL_SIDE = INPUT_SIDE / _GRID_SIDE
_MIN_LOGIT = 0.0


@dataclass(frozen=True, slots=True)
class Detection:
    """A square face box.

    Attributes:
        x: The center's x, in frame pixels.
        y: The center's y.
        side: The side, in frame pixels.
        angle: The direction of the line between the eyes, in radians.
        score: The probability that it is a face.
    """

    x: float
    y: float
    side: float
    angle: float
    score: float

    @property
    def view(self) -> Floats:
        """The view that the mesh expects for this face."""
        return make_square_view(self.x, self.y, 1.5 * self.side, self.angle)

    def contains_point(self, x: float, y: float) -> bool:
        """Return whether (`x`, `y`) lies in the box's inscribed circle."""
        return math.hypot(x - self.x, y - self.y) < self.side / 2


class Detector:
    """The face detector. An instance must be used by one thread at a time."""

    def __init__(self) -> None:
        self._network = Network(read_model(DETECTOR_MODEL))

    def detect(self, frame: Frame, view: Floats) -> list[Detection]:
        """Return the faces in one `view` of `frame`, by decreasing score."""
        boxes, logits = (
            output.reshape(_GRID_SIDE**2, -1)
            for output in self._network.run_image(frame.crop_rgb(view, INPUT_SIZE), black_level=-1)
        )
        cells = np.flatnonzero(logits[:, 0] > _MIN_LOGIT)
        cells = cells[np.argsort(-logits[cells, 0])]
        detections: list[Detection] = []
        for cell, score in zip(cells.tolist(), compute_sigmoid(logits[cells, 0]).tolist(), strict=True):
            anchor = (np.array([cell % _GRID_SIDE, cell // _GRID_SIDE]) + 0.5) * _CELL_SIDE
            points = (boxes[cell].reshape(-1, 2) + anchor) @ view[:, :2].T + view[:, 2]
            (x, y), (dx, dy) = points[0].tolist(), (points[3] - points[2]).tolist()
            is_in_frame = 0 <= x < frame.size[0] and 0 <= y < frame.size[1]
            if is_in_frame and not any(other.contains_point(x, y) for other in detections):
                side = float(boxes[cell, 2:4].max()) * math.hypot(*view[:, 0])
                detections.append(Detection(x, y, side, math.atan2(dy, dx), score))
        return detections
