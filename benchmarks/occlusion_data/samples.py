"""Random images of a portrait, with the fraction of each face part that is covered."""

import cv2
import numpy as np

from mienspot.core.landmarks import LANDMARKS_68
from mienspot.face.crops import INPUT_SIZE, make_square_view
from mienspot.face.mesh import compute_mesh_view
from mienspot.face.still_image import fit_faces
from mienspot.video.still_image import read_still_image
from occlusion_data import faces
from occlusion_data.occluders import OCCLUDERS

# In the order of `mienspot.face.occlusion`'s classifiers: the mouth, then each side's brow and eye.
_PART_VERTICES = [
    faces.OUTER_LIPS,
    *(
        vertices
        for brow, lids in zip(faces.BROWS, faces.LIDS, strict=True)
        for vertices in (brow, lids[0] + lids[1])
    ),
]
_OCCLUDED_FRACTION = 0.62


def load_portrait(path):
    """Return the face in the image at `path` as an aligned crop, and its mesh in that crop."""
    frame = read_still_image(path)
    mesh = fit_faces(frame)[0]
    view = mesh.view @ [[1, 0, -16], [0, 1, -16], [0, 0, 1]]
    points = mesh.points / np.hypot(*view[:, 0])
    points[:, :2] = (mesh.points[:, :2] - view[:, 2]) @ np.linalg.inv(view[:, :2]).T
    return frame.crop_rgb(view, (faces.SIDE, faces.SIDE)), points


def simulate_sample(random, portrait, points):
    """Return an input image for the mesh, and the covered fraction of each of `_PART_VERTICES`."""
    image = np.float32(portrait)
    if random.random() < 0.25:
        image = faces.close_eyes(random, image, points)
    if random.random() < 0.4:
        image, points = faces.open_mouth(random, image, points)
    for add_feature, probability in ((faces.add_beard, 0.15), (faces.replace_background, 0.5)):
        if random.random() < probability:
            image = add_feature(random, image, points)
    image, points = faces.deform_face(random, image, points)
    if random.random() < 0.25:
        image = faces.add_glasses(random, image, points)
    alpha = np.zeros_like(faces.XS)
    if random.random() < _OCCLUDED_FRACTION:
        draw_occluder = random.choice(list(OCCLUDERS), p=list(OCCLUDERS.values()))
        layer, alpha = draw_occluder(random, image, points)
        shadow = cv2.blur(alpha, (9, 9)) * random.uniform(0, 0.5)
        image = faces.blend_layer(image * (1 - shadow[..., None]), layer, cv2.blur(alpha, (2, 2)))
    columns, rows = points[:, :2].round().astype(int).clip(0, faces.SIDE - 1).T
    coverage = [alpha[rows[vertices], columns[vertices]].mean() for vertices in _PART_VERTICES]

    x, y = 96 + random.normal(0, 4, 2)
    jitter = make_square_view(x, y, 192 * np.exp(random.normal(0, 0.05)), random.normal(0, 0.05))
    view = compute_mesh_view(points[LANDMARKS_68]) @ np.vstack([jitter, [0, 0, 1]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    image = faces.degrade_image(random, image)
    return cv2.warpAffine(image, view, INPUT_SIZE, flags=flags, borderMode=cv2.BORDER_REPLICATE), coverage
