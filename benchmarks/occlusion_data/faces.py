"""Variation of a portrait that leaves the face visible: expression, pose, accessories and image quality.

Images are RGB float32 of `SIDE` pixels, with the eyes level. `points` are the mesh in their pixels.
"""

import cv2
import numpy as np

SIDE = 224
YS, XS = np.mgrid[:SIDE, :SIDE].astype(np.float32)
OUTER_LIPS = [61, 40, 37, 0, 267, 270, 291, 321, 314, 17, 84, 91]
INNER_UPPER_LIP = [78, 80, 82, 13, 312, 310, 308]
FACE_OVAL = [10, 297, 284, 389, 454, 361, 397, 378, 152, 149, 172, 132, 234, 162, 54, 67]
BROWS = ([63, 105, 66, 107, 53, 52, 65, 55], [293, 334, 296, 336, 283, 282, 295, 285])
# The upper and the lower lid of each eye, from the image's left to its right.
LIDS = (([33, 160, 158, 133], [33, 144, 153, 133]), ([362, 385, 387, 263], [362, 380, 373, 263]))


def get_eye_span(points):
    return float(np.linalg.norm(points[263, :2] - points[33, :2]))


def make_noise(random, cell_width, cell_height=None):
    """Return a smooth `(SIDE, SIDE)` random field with cells of the given size in pixels."""
    shape = [max(2, int(SIDE / cell)) for cell in (cell_height or cell_width, cell_width)]
    return cv2.resize(random.standard_normal(shape, np.float32), (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)


def draw_polygon(corners):
    mask = np.zeros((SIDE, SIDE), np.float32)
    return cv2.fillPoly(mask, [np.round(corners[:, :2]).astype(np.int32)], 1)


def blend_layer(image, layer, alpha):
    return image + alpha[..., None] * (np.asarray(layer, np.float32) - image)


def _remap(image, xs, ys):
    return cv2.remap(image, np.float32(xs), np.float32(ys), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _interpolate_contour(points, vertices):
    return np.interp(XS[0], points[vertices, 0], points[vertices, 1]).astype(np.float32)


def open_mouth(random, image, points):
    """Lower the jaw, and fill the gap with a cavity, a tongue and teeth."""
    span, seam = get_eye_span(points), _interpolate_contour(points, INNER_UPPER_LIP)
    half_width = (points[308, 0] - points[78, 0]) / 2 * random.uniform(0.7, 1.05)
    profile = np.sqrt(np.clip(1 - ((XS[0] - points[13, 0]) / half_width) ** 2, 0, 1))
    height = span * random.uniform(0.03, 0.42)
    gap, depth = height * profile, YS - seam
    jaw = height * np.exp(-(((XS[0] - points[13, 0]) / (0.6 * span)) ** 2))
    drop = gap + (jaw - gap) * np.clip((depth - gap) / (0.25 * span), 0, 1)
    image = _remap(image, XS, YS - np.clip(depth, 0, drop))
    cavity = np.empty_like(image)
    cavity[:] = np.array([70, 25, 28]) * random.uniform(0.15, 1.3)
    teeth = np.array([225, 210, 190]) * random.uniform(0.5, 1.05)
    if random.random() < 0.5:
        cavity[depth > gap * random.uniform(0.3, 0.8)] = np.array([170, 85, 90]) * random.uniform(0.5, 1.1)
    for is_tooth, probability in (
        (depth < 0.1 * span * random.random(), 0.7),
        (depth > gap - 0.05 * span, 0.4),
    ):
        if random.random() < probability:
            cavity[is_tooth] = teeth
    cavity *= (0.45 + 0.55 * profile)[:, None]
    alpha = cv2.blur(np.float32((depth > 0) & (depth < gap)), (2, 2))
    points = points.copy()
    points[[321, 314, 17, 84, 91, 378, 152, 149], 1] += 0.9 * height
    return blend_layer(image, cv2.blur(cavity, (2, 2)), alpha), points


def close_eyes(random, image, points):
    """Stretch the upper lids down over the eyes."""
    ys, closure = YS.copy(), min(1.0, random.uniform(0.5, 1.6))
    for upper_lid, lower_lid in LIDS:
        upper, lower = _interpolate_contour(points, upper_lid), _interpolate_contour(points, lower_lid)
        top, edge = upper - 0.08 * get_eye_span(points), upper + closure * (lower - upper)
        is_lid = (top < YS) & (edge > YS)
        ys[is_lid] += ((upper - edge) * np.sqrt(np.clip((YS - top) / (edge - top), 0, 1)))[is_lid]
    return _remap(image, XS, ys)


def deform_face(random, image, points):
    """Move the lips and brows at random, and rotate the head by the parallax of the mesh."""
    span = get_eye_span(points)
    grid = np.stack([XS[4::8, 4::8], YS[4::8, 4::8]], axis=-1).reshape(-1, 2)
    positions = np.vstack([grid, points[:, :2]])

    def compute_weights(centers, radius):
        return np.exp(-np.square(positions[:, None] - centers).sum(axis=2) / (2 * (radius * span) ** 2))

    controls = points[[61, 291, 0, 17, 105, 334, 107, 336], :2]
    shifts = compute_weights(controls, 0.14) @ random.normal(0, 0.06 * span * random.random(), (8, 2))
    lip_scale = np.array([random.uniform(-0.55, 0.35), random.uniform(-0.7, 0.4)]) * random.random()
    lip_shift = (positions - points[13, :2]) * lip_scale + random.normal(0, 0.04 * span, 2)
    shifts += compute_weights(points[13, :2], 0.3) * lip_shift
    weights = compute_weights(points[:468:6, :2], 0.13) + 1e-9
    rotation = random.normal(0, [0.3, 0.22]).clip(-0.55, 0.55)
    shifts += (weights @ points[:468:6, 2] / weights.sum(axis=1))[:, None] * rotation
    shifts += (positions - SIDE / 2) * (np.cos(rotation) - 1)
    field = cv2.resize(np.float32(shifts[: len(grid)]).reshape(SIDE // 8, -1, 2), (SIDE, SIDE))
    inverse = field
    for _ in range(2):
        inverse = _remap(field, XS - inverse[..., 0], YS - inverse[..., 1])
    points = points.copy()
    points[:, :2] += shifts[len(grid) :]
    return _remap(image, XS - inverse[..., 0], YS - inverse[..., 1]), points


def add_beard(random, image, points):
    outline = draw_polygon(points[[132, 205, 98, 2, 327, 425, 361, 397, 378, 152, 149, 172]])
    lips = cv2.dilate(draw_polygon(points[OUTER_LIPS]), np.ones((2, 2)))
    alpha = cv2.blur(outline, (7, 7)) * (1 - cv2.blur(lips, (2, 2))) * random.uniform(0.4, 0.95)
    hair = random.uniform([15, 15, 15], [40, 25, 20]) * random.choice([1, 1, 3, 6])
    return blend_layer(image, hair * (1 + 0.3 * make_noise(random, 1.5, 3))[..., None], alpha)


def add_glasses(random, image, points):
    span, rims, lenses = get_eye_span(points), np.zeros_like(XS), np.zeros_like(XS)
    axes = np.round(span * random.uniform([0.24, 0.13], [0.32, 0.27])).astype(int).tolist()
    thickness, drop = int(random.integers(1, 5)), span * random.uniform(-0.02, 0.1)
    centers = np.round(points[[468, 473], :2] + [0, drop]).astype(int).tolist()
    cv2.line(rims, *centers, 1, thickness)
    for center in centers:
        cv2.ellipse(lenses, center, axes, 0, 0, 360, 1, -1)
        cv2.ellipse(rims, center, axes, 0, 0, 360, 0, -1)
        cv2.ellipse(rims, center, axes, 0, 0, 360, 1, thickness)
    glare = lenses * np.clip(make_noise(random, 12) * 0.4 - 0.1, 0, 0.7) * random.random()
    image = blend_layer(image, random.uniform(150, 255, 3), glare)
    return blend_layer(image, random.uniform(0, 60, 3) * random.choice([1, 1, 3]), cv2.blur(rims, (2, 2)))


def replace_background(random, image, points):
    outline = points[FACE_OVAL, :2]
    outline = outline + (outline - outline.mean(axis=0)) * random.uniform(-0.1, 0.2)
    forehead = points[[105, 334], 1].min() - get_eye_span(points) * random.uniform(0.03, 0.5)
    outline[:, 1] = np.maximum(outline[:, 1], forehead)
    background = np.clip(make_noise(random, 30)[..., None] * 30 + random.uniform(0, 220, 3), 0, 255)
    return blend_layer(image, background * (random.random() < 0.6), 1 - draw_polygon(outline))


def degrade_image(random, image):
    """Return `image` as uint8, under other light and through a worse camera."""
    shading = np.exp(make_noise(random, random.uniform(40, 110)) * random.uniform(0, 0.35))
    gains = np.float32(np.exp(random.normal(-0.15, 0.35) + random.normal(0, 0.08, 3)))
    image = image * shading[..., None] * gains + random.uniform(-12, 25)
    if random.random() < 0.15:
        image[:] = image.mean(axis=2, keepdims=True)
    side = int(SIDE * min(1, random.uniform(0.35, 1.4)))
    image = cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA)
    if random.random() < 0.2:
        image = cv2.blur(image, random.integers(1, 2 + side // 40, 2).tolist())
    image += random.standard_normal((side, side, 1), np.float32) * random.uniform(0, 4)
    options = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(25, 96))]
    encoded = cv2.imencode(".jpg", np.uint8(image.clip(0, 255)), options)[1]
    return cv2.resize(cv2.imdecode(encoded, cv2.IMREAD_COLOR), (SIDE, SIDE))
