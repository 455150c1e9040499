"""The signals of the faces in a still image, relative to the population's neutral face."""

from pathlib import Path

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.errors import MienspotError
from mienspot.core.landmarks import LANDMARKS_68
from mienspot.core.signals import PUBLIC_CHANNELS, FaceSignals, FrameSignals, format_channel_name
from mienspot.face.action_units import ACTION_UNITS
from mienspot.face.gaze import GAZE_CHANNELS, estimate_gaze
from mienspot.face.head_pose import POSE_CHANNELS, estimate_head_pose
from mienspot.face.measurement import MESH_CHANNELS, measure_face
from mienspot.face.mesh import Mesh
from mienspot.face.still_image import detect_visible_parts, fit_faces
from mienspot.signals.builder import MIN_GAZE_OPENNESS
from mienspot.signals.population import POPULATION_NEUTRAL
from mienspot.tracking.multi_face_tracker import MIN_EYE_SPAN_PX
from mienspot.video.frame import Frame
from mienspot.video.still_image import read_still_image


def measure_still_image(path: Path, name: str) -> list[FaceSignals]:
    """Measure every face in the image `path`, from left to right, as one row of the recording `name`.

    One image cannot show the person's own neutral face, so no offset is removed from the AUs, and the other
    channels are relative to `POPULATION_NEUTRAL`. `speaking` is absent.

    Raises:
        MienspotError: The image cannot be read, or has no face that is large enough.
    """
    frame = read_still_image(path)
    meshes = fit_faces(frame)
    if not meshes:
        raise MienspotError(f"{path}: no face was found. Give an image of a face from the front.")
    landmarks = [mesh.points[LANDMARKS_68] for mesh in meshes]
    eye_spans_px = [float(np.linalg.norm(points[45] - points[36])) for points in landmarks]
    if max(eye_spans_px) < MIN_EYE_SPAN_PX:
        raise MienspotError(
            f"{path}: the face is too small to measure ({max(eye_spans_px):.0f} px between the outer eye "
            f"corners, of the {MIN_EYE_SPAN_PX:.0f} needed). Give an image of higher resolution."
        )
    measurable = [mesh for mesh, span in zip(meshes, eye_spans_px, strict=True) if span >= MIN_EYE_SPAN_PX]
    return [_measure_mesh(frame, mesh, name, number) for number, mesh in enumerate(measurable, 1)]


def _measure_mesh(frame: Frame, mesh: Mesh, name: str, number: int) -> FaceSignals:
    points = mesh.points[None, LANDMARKS_68, :2]
    channels: dict[str, Floats] = dict(zip(MESH_CHANNELS, measure_face(frame, mesh)[:, None], strict=True))
    for channel, neutral in POPULATION_NEUTRAL.items():
        is_ratio = channel.startswith("eye_openness")
        channels[channel] = channels[channel] / neutral if is_ratio else channels[channel] - neutral
    for channel in map(format_channel_name, ACTION_UNITS):
        channels[channel] = channels[channel].clip(0, 5)
    pose = estimate_head_pose(points)
    channels.update(zip(POSE_CHANNELS, pose.T, strict=True))
    if (channels["eye_openness_left"] + channels["eye_openness_right"])[0] / 2 >= MIN_GAZE_OPENNESS:
        gaze = estimate_gaze(np.column_stack([channels["iris_x"], channels["iris_y"]]), pose)
        channels.update(zip(GAZE_CHANNELS, gaze.T, strict=True))
    hidden_parts = {part for part, is_visible in detect_visible_parts(frame, mesh).items() if not is_visible}
    visible = {
        channel.name: channels[channel.name]
        for channel in PUBLIC_CHANNELS
        if channel.name in channels and channel.part not in hidden_parts
    }
    return FaceSignals(name, number, np.zeros(1, np.int64), FrameSignals(np.zeros(1), visible), points)
