"""The measurements of one face over consecutive frames."""

from dataclasses import dataclass

from mienspot.core.arrays import Bools, Floats, Ints, Pixels
from mienspot.video.frame import Size


@dataclass(frozen=True, slots=True, eq=False)
class Tracklet:
    """One face, tracked without interruption. The mesh was fitted at its first and last frames.

    Attributes:
        times: `(frames,)` seconds.
        points: `(frames, 68, 2)` landmarks in pixels.
        depth: `(frames, 68)` their depth.
        alignment: `(frames, 2, 3)`, as in `FaceTrack`.
        head_pose: `(frames, 3)` `POSE_CHANNELS`.
        flow: `(frames - 1, 12, 2)` region flow.
        lid_flow: `(frames - 1, 2)` downward movement of the upper lids on the image's left and right, in % of
            the inter-ocular distance.
        match_residual: `(frames - 1,)` 1 - the correlation of the rigid patches.
        pixel_change: `(frames - 1,)` the mean absolute change of the face's gray levels.
        enters_key_frame: `(frames - 1,)` whether a step goes from a predicted frame to a key frame.
        fit_rows: `(fits,)` the frames at which the mesh was fitted.
        measurements: `(fits, MESH_CHANNELS)`.
        occlusion_logits: `(fits, 3)`, as in `Mesh`.
        vertex_intensities: `(fits, 468)`, as in `Mesh`.
        vertex_layout: `(468, 2)` the first fit's vertices, in inter-ocular distances from between the eyes.
        detection_scores: The detector's score at each search, or 0 where it missed the face.
        is_confirmed: Whether the mesh or the detector was confident that it is a real face.
        follows_cut: Whether it starts just after a shot boundary.
        frame_size: The width and height of its frames.
    """

    times: Floats
    points: Floats
    depth: Floats
    alignment: Floats
    head_pose: Floats
    flow: Floats
    lid_flow: Floats
    match_residual: Floats
    pixel_change: Floats
    enters_key_frame: Bools
    fit_rows: Ints
    measurements: Floats
    occlusion_logits: Floats
    vertex_intensities: Pixels
    vertex_layout: Floats
    detection_scores: tuple[float, ...]
    is_confirmed: bool
    follows_cut: bool
    frame_size: Size
