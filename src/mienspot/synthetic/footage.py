"""Pictures of a real face, with landmarks, to plant movements on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import av
import cv2
import numpy as np

from mienspot.core.arrays import Floats, Pixels
from mienspot.core.errors import MienspotError
from mienspot.core.landmarks import LANDMARKS_68
from mienspot.face.crops import make_frame_view
from mienspot.face.detector import Detector
from mienspot.face.mesh import MeshFitter, compute_mesh_view
from mienspot.video.frame import Frame, Orientation
from mienspot.video.reader import open_video
from mienspot.video.still_image import read_still_image


@dataclass(frozen=True, slots=True, eq=False)
class Footage:
    """A short clip or one portrait.

    Attributes:
        pictures: RGB images of one size.
        points: `(pictures, 68, 2)` landmarks in pixels.
        fps: The frame rate of `pictures`.
    """

    pictures: Sequence[Pixels]
    points: Floats
    fps: float

    @property
    def eye_span(self) -> float:
        """The mean distance between the outer eye corners, in pixels."""
        return float(np.linalg.norm(self.points[:, 45] - self.points[:, 36], axis=1).mean())

    def get_picture(self, time_s: float) -> tuple[Pixels, Floats]:
        """Return the picture and landmarks at `time_s`. The clip loops forwards and backwards."""
        period = max(1, 2 * len(self.pictures) - 2)
        index = round(time_s * self.fps) % period
        index = min(index, period - index)
        return self.pictures[index], self.points[index]


def load_portrait() -> Footage:
    """Return the portrait of Grace Hopper (United States Navy, public domain), which matplotlib ships."""
    data = (files("matplotlib") / "mpl-data/sample_data/grace_hopper.jpg").read_bytes()
    picture = np.asarray(cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB), np.uint8)
    return _fit_landmarks([picture[:480]], 30.0)


def load_image_footage(path: Path, longest_side: int = 720) -> Footage:
    """Return the portrait in the image file at `path`, scaled down to at most `longest_side` pixels."""
    return _fit_landmarks([_convert_to_rgb(read_still_image(path), longest_side)], 30.0)


def _convert_to_rgb(frame: Frame, longest_side: int) -> Pixels:
    scale = max(1, max(frame.size) / longest_side)
    width, height = (int(side / scale) // 2 * 2 for side in frame.size)
    return frame.crop_rgb(np.eye(2, 3) * scale, (width, height))


def load_footage(path: Path, end_s: float = math.inf, longest_side: int = 720) -> Footage:
    """Load the video at `path` up to `end_s`, scaled down to at most `longest_side` pixels."""
    pictures, times = [], []
    for frame in open_video(path).iter_frames():
        if frame.time_s > end_s:
            break
        pictures.append(_convert_to_rgb(frame, longest_side))
        times.append(frame.time_s)
    return _fit_landmarks(pictures, (len(times) - 1) / times[-1])


def _fit_landmarks(pictures: Sequence[Pixels], fps: float) -> Footage:
    orientation = Orientation((pictures[0].shape[1], pictures[0].shape[0]))
    frames = [Frame(av.VideoFrame.from_ndarray(picture, "rgb24"), 0.0, orientation) for picture in pictures]
    detections = Detector().detect(frames[0], make_frame_view(orientation.size))
    if not detections:
        raise MienspotError("The first picture shows no face to plant expressions on.")
    fitter, view, points = MeshFitter(), detections[0].view, []
    for frame in [frames[0], *frames]:
        points.append(fitter.fit(frame, view).points[LANDMARKS_68])
        view = compute_mesh_view(points[-1])
    smoothed = cv2.blur(np.array(points[1:])[..., :2].reshape(len(frames), -1), (1, 5))
    return Footage(pictures, np.asarray(smoothed, np.float32).reshape(-1, 68, 2), fps)
