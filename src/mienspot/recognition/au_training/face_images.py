"""Mesh fits and upright square images of the face in selected frames of a video or a portrait."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import av
import numpy as np

from mienspot.core.arrays import Floats, Pixels
from mienspot.core.landmarks import LANDMARKS_68
from mienspot.face.action_unit_features import convert_to_crop
from mienspot.face.mesh import Mesh, compute_mesh_view
from mienspot.face.network import INPUT_SIDE
from mienspot.face.still_image import fit_faces, get_face_models
from mienspot.video.frame import Frame, Orientation
from mienspot.video.reader import open_video
from mienspot.video.still_image import read_still_image
from mienspot.video.suffixes import is_image_file

IMAGE_SIDE = 256
IMAGE_SIZE = (IMAGE_SIDE, IMAGE_SIDE)
_MAX_VIEW_SHIFT = 0.05  # of the view's side; after a larger shift the mesh is fitted again


def _refit_mesh(frame: Frame, previous: Mesh) -> Mesh | None:
    _, fitter = get_face_models()
    mesh = fitter.fit(frame, compute_mesh_view(previous.points[LANDMARKS_68]))
    shift = np.linalg.norm((mesh.points - previous.points)[:, :2].mean(axis=0))
    if mesh.presence >= 0 and shift > _MAX_VIEW_SHIFT * INPUT_SIDE * np.linalg.norm(mesh.view[:, 0]):
        mesh = fitter.fit(frame, compute_mesh_view(mesh.points[LANDMARKS_68]))
    return mesh if mesh.presence >= 0 else None


def iter_meshes(path: Path, frame_step: int = 1) -> Iterator[tuple[int, Frame, Mesh]]:
    """Fit the one face of the video or image `path` in every `frame_step`-th frame.

    Yields:
        The index among all decoded frames, the frame and the mesh. Frames without a face are skipped.
    """
    frames = (
        [read_still_image(path)] if is_image_file(path) else open_video(path).iter_frames(subsample=False)
    )
    mesh = None
    for index, frame in islice(enumerate(frames), 0, None, frame_step):
        mesh = (mesh and _refit_mesh(frame, mesh)) or next(iter(fit_faces(frame)), None)
        if mesh:
            yield index, frame, mesh


def crop_face_image(frame: Frame, mesh: Mesh) -> tuple[Pixels, Floats]:
    """Return the face of `mesh` in `frame` as an RGB image of `IMAGE_SIZE`, and the points in that image."""
    scale = INPUT_SIDE / IMAGE_SIDE
    resize = np.array([[scale, 0, (scale - 1) / 2], [0, scale, (scale - 1) / 2], [0, 0, 1]])
    view = compute_mesh_view(mesh.points[LANDMARKS_68]) @ resize
    return frame.crop_rgb(view, IMAGE_SIZE), convert_to_crop(mesh.points, view)


def convert_to_frame(image: Pixels) -> Frame:
    """Return the RGB `image` as a frame."""
    picture = av.VideoFrame.from_ndarray(image, format="rgb24")
    return Frame(picture, 0.0, Orientation((picture.width, picture.height)))
