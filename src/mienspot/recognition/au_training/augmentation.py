"""Random changes of a face image that leave its expression as it is."""

import cv2
import numpy as np
from scipy.spatial import KDTree

from mienspot.core.arrays import Floats, Pixels
from mienspot.recognition.au_training.face_images import IMAGE_SIDE, IMAGE_SIZE

_FACE_BOX = slice(IMAGE_SIDE * 3 // 8, IMAGE_SIDE * 5 // 8)
_ROTATION_DEVIATION, _MAX_ROTATION = 0.25, 0.55  # radians
_GRID_SIDE = 48
_NODES = (np.indices((_GRID_SIDE, _GRID_SIDE)).T + 0.5) * IMAGE_SIDE / _GRID_SIDE - 0.5
_EYE_CORNERS = [[33, 133], [263, 362]]  # outer and inner, of each eye
_JAW = [93, 132, 58, 172, 136, 150, 149, 176, 148, 152, 377, 400, 378, 379, 365, 397, 288, 361, 323]
_MOUSTACHE_TOP = [411, 426, 326, 97, 206, 187]
_LIPS = [61, 40, 37, 0, 267, 270, 291, 321, 314, 17, 84, 91]

# Groups of permanent facial lines, each line as mesh vertices.
_WRINKLE_GROUPS = (
    ([104, 69, 108, 151, 337, 299, 333], [68, 104, 69, 108, 151, 337, 299, 333, 298]),  # forehead
    ([107, 55, 193], [336, 285, 417]),  # glabella
    ([226, 156], [226, 143], [226, 111], [446, 383], [446, 372], [446, 340]),  # outer eye corners
    ([233, 232, 231, 230, 229, 228], [453, 452, 451, 450, 449, 448]),  # lower lids
    ([128, 121, 120, 119, 118, 117], [357, 350, 349, 348, 347, 346]),  # infraorbital furrows
    ([129, 203, 206, 216, 212], [358, 423, 426, 436, 432]),  # nasolabial furrows
    ([57, 202, 210, 169], [287, 422, 430, 394]),  # below the mouth corners
    ([194, 201, 200, 421, 418],),  # chin
)


def _generate_noise(generator: np.random.Generator, side: int, channel_count: int = 1) -> Floats:
    """Return an image of standard normal values at a resolution of `side` pixels, enlarged."""
    noise = generator.standard_normal((side, side, channel_count), np.float32)
    return np.asarray(cv2.resize(noise, IMAGE_SIZE), np.float32)


def replace_background(image: Pixels, generator: np.random.Generator) -> Pixels:
    """Replace the black around a cut-out face with random colours."""
    dark = cv2.inRange(image, (0, 0, 0), (14, 14, 14))
    _, components = cv2.connectedComponents(np.pad(dark, 1, constant_values=255))
    outside = cv2.dilate((components[1:-1, 1:-1] == 1).astype(np.uint8), np.ones((3, 3), np.uint8))
    noise = _generate_noise(generator, int(generator.integers(2, 20)), 3)
    background = cv2.convertScaleAbs(noise, alpha=25, beta=generator.uniform(20, 220))
    return np.asarray(cv2.copyTo(background, outside, image.copy()), np.uint8)


def draw_glasses(image: Pixels, points: Floats, generator: np.random.Generator) -> Pixels:
    """Draw the rims and bridge of a pair of glasses around the eyes of the mesh `points`."""
    centers = points[_EYE_CORNERS, :2].mean(axis=1)
    distance = float(np.linalg.norm(centers[1] - centers[0]))
    radii = distance * generator.uniform((0.37, 0.2), (0.45, 0.36))
    centers[:, 1] += distance * generator.uniform(0, 0.14)
    angles = np.linspace(0, 2 * np.pi, 32)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    rim = np.sign(circle) * np.abs(circle) ** generator.uniform(0.4, 1) * radii
    bridge = centers + np.array([[1, -0.3], [-1, -0.3]]) * radii
    lines = [np.round(line).astype(np.int32) for line in (centers[0] + rim, centers[1] + rim, bridge)]
    colour = (generator.uniform(0, 1) ** 2 * 150 + generator.uniform(0, 30, 3)).tolist()
    drawn = cv2.polylines(image.copy(), lines, False, colour, int(generator.integers(1, 4)), cv2.LINE_AA)
    return np.asarray(drawn, np.uint8)


def draw_beard(image: Pixels, points: Floats, generator: np.random.Generator) -> Pixels:
    """Darken the skin around the lips of the mesh `points` with a texture like that of a short beard."""
    mask = np.zeros(IMAGE_SIZE, np.float32)
    for vertices, value in (([*_JAW, *_MOUSTACHE_TOP], 1.0), (_LIPS, 0.0)):
        cv2.fillPoly(mask, [np.round(points[vertices, :2]).astype(np.int32)], value)
    density = cv2.blur(mask, (7, 7)) * (1 + 0.25 * _generate_noise(generator, 128))
    gain = 1 - generator.uniform(0.2, 0.65) * density
    return np.asarray(cv2.multiply(image, cv2.merge([gain] * 3), dtype=cv2.CV_8U), np.uint8)


def draw_wrinkles(image: Pixels, points: Floats, generator: np.random.Generator) -> Pixels:
    """Shade the permanent lines of an older face along the mesh `points`. They are not action units."""
    depth = np.zeros(IMAGE_SIZE, np.float32)
    for group in _WRINKLE_GROUPS:
        strength = max(generator.uniform(-0.3, 1), 0)
        for vertices in group:
            line = (
                points[vertices, :2]
                + generator.normal(0, 1.5, 2)
                + generator.normal(0, 0.4, (len(vertices), 2))
            )
            cv2.polylines(depth, [np.round(line).astype(np.int32)], False, strength, 2)
    cv2.GaussianBlur(depth, (0, 0), generator.uniform(0.8, 1.8), dst=depth)
    depth *= 1 + 0.3 * _generate_noise(generator, 32)
    gain = 1 - generator.uniform(0.3, 0.7) * (depth - cv2.blur(depth, (11, 11)))
    gain += generator.uniform(0, 0.025) * _generate_noise(generator, 96)
    return np.asarray(cv2.multiply(image, cv2.merge([gain] * 3), dtype=cv2.CV_8U), np.uint8)


def rotate_head(image: Pixels, points: Floats, generator: np.random.Generator) -> Pixels:
    """Turn the face out of the image plane by the depth of its mesh `points`, and change its proportions."""
    yaw, pitch = generator.normal(0, _ROTATION_DEVIATION, 2).clip(-_MAX_ROTATION, _MAX_ROTATION)
    centered = points - points.mean(axis=0)
    stretch = np.cos([yaw, pitch]) * np.exp(generator.normal(0, 0.03, 2))
    shifts = centered[:, :2] * (stretch - 1) + centered[:, 2:] * np.sin([yaw, pitch])
    distances, neighbours = KDTree(points[:, :2] + shifts).query(_NODES, k=4)
    weights = 1 / (np.square(distances)[..., None] + 4)
    node_shifts = (weights * shifts[neighbours]).sum(axis=2) / weights.sum(axis=2)
    source = cv2.resize((_NODES - node_shifts).astype(np.float32), IMAGE_SIZE)
    return np.asarray(cv2.remap(image, source, None, cv2.INTER_LINEAR), np.uint8)


def change_lighting(image: Pixels, generator: np.random.Generator) -> Pixels:
    """Apply a random gamma, exposure, colour cast and smooth shading."""
    curve = (np.linspace(0, 1, 256) ** np.exp(generator.normal(0, 0.2)) * 255).astype(np.uint8)
    face_level = curve[image[_FACE_BOX, _FACE_BOX]].mean() + 1
    shading = np.exp(generator.normal(0, 0.2, (4, 4, 1)) + generator.normal(0, 0.05, 3))
    shading *= generator.uniform(55, 160) / face_level
    gain = cv2.resize(shading.astype(np.float32), IMAGE_SIZE)
    return np.asarray(cv2.multiply(cv2.LUT(image, curve), gain, dtype=cv2.CV_8U), np.uint8)


def degrade_image(image: Pixels, generator: np.random.Generator) -> Pixels:
    """Reduce the resolution, add sensor noise and compress."""
    side = int(generator.uniform(0.27, 1) * IMAGE_SIDE)
    small = cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA)
    noise = generator.standard_normal((side, side), np.float32) * generator.uniform(0, 4)
    small = cv2.add(small, cv2.merge([noise] * 3), dtype=cv2.CV_8U)
    _, encoded = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, int(generator.integers(30, 95))])
    return np.asarray(cv2.resize(np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR)), IMAGE_SIZE), np.uint8)


def augment_image(image: Pixels, points: Floats, generator: np.random.Generator) -> Pixels:
    """Return a random variant of the RGB face `image`, whose mesh is `points`."""
    if generator.random() < 0.85:
        image = replace_background(image, generator)
    if generator.random() < 0.35:
        image = draw_wrinkles(image, points, generator)
    if generator.random() < 0.25:
        image = draw_glasses(image, points, generator)
    if generator.random() < 0.2:
        image = draw_beard(image, points, generator)
    return degrade_image(change_lighting(rotate_head(image, points, generator), generator), generator)
