"""Frames made in memory from the demo's portrait, and a tracker run on them without a codec."""

from functools import cache

import av
import cv2
import numpy as np

from mienspot.synthetic.footage import load_portrait
from mienspot.tracking.assembly import assemble_faces
from mienspot.tracking.multi_face_tracker import MultiFaceTracker
from mienspot.video.frame import Frame, Orientation

MAX_FRAME_GAP_S = 0.25


@cache
def get_portrait():
    """Return the portrait as an RGB image, and its `(68, 2)` landmarks."""
    footage = load_portrait()
    return footage.pictures[0], footage.points[0]


def make_frame(image, time_s=0.0, index=0):
    picture = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "rgb24")
    return Frame(picture, time_s, Orientation((picture.width, picture.height)), index=index)


def translate_image(image, dx, dy=0.0):
    matrix = np.array([[1.0, 0, dx], [0, 1, dy]])
    return cv2.warpAffine(image, matrix, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def add_noise(image, seed):
    return cv2.add(image, np.random.default_rng(seed).integers(0, 6, image.shape, np.uint8))


def cover_landmarks(landmarks, color, margin=22):
    """Return the portrait with a box of `color` over the `landmarks` (a slice of the 68)."""
    image, points = get_portrait()
    corners = (points[landmarks].min(axis=0) - margin, points[landmarks].max(axis=0) + margin)
    return cv2.rectangle(image.copy(), *np.int32(corners).tolist(), color, -1)


def track_images(images, fps=15, start_s=0.0):
    """Return the faces in the RGB `images`."""
    tracker = MultiFaceTracker(MAX_FRAME_GAP_S)
    for index, image in enumerate(images):
        tracker.process_frame(make_frame(image, start_s + index / fps, index))
    return assemble_faces(tracker.finish(), np.array(tracker.times), MAX_FRAME_GAP_S)
