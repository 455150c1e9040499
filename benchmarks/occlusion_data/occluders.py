"""Objects drawn over a face. Each `draw_` function returns an RGB layer and its opacity."""

import cv2
import numpy as np

from occlusion_data.faces import FACE_OVAL, SIDE, XS, YS, draw_polygon, get_eye_span, make_noise


def _choose_center(random, points):
    """Return a position near the mouth, an eye or a brow."""
    vertex = random.choice([13, 13, 13, 13, 152, 468, 473, 105, 334, 9])
    return points[vertex, :2] + random.normal(0, 0.2 * get_eye_span(points), 2)


def _make_material(random, image):
    """Return a plain, shaded, patterned or photographic layer."""
    if random.random() < 0.2:  # an enlarged and rotated patch of the portrait: hair, skin or clothing
        center = random.uniform(20, SIDE - 20, 2).tolist()
        matrix = cv2.getRotationMatrix2D(center, random.uniform(50, 310), random.uniform(2.5, 5))
        return cv2.warpAffine(image, matrix, (SIDE, SIDE), borderMode=cv2.BORDER_REFLECT)
    color = [random.uniform(0, 255, 3), np.full(3, random.uniform(0, 280)), np.array([150, 195, 225])]
    shading = 1 + make_noise(random, 40) * random.uniform(0, 0.2)
    if random.random() < 0.5:
        shading += make_noise(random, *np.exp(random.uniform(0.5, 4.5, 2))) * random.uniform(0, 0.3)
    return color[random.choice(3, p=[0.45, 0.45, 0.1])] * shading[..., None] ** (random.random() < 0.8)


def draw_object(random, image, points):
    """A box, a sheet or a cup."""
    center, span = _choose_center(random, points), get_eye_span(points)
    size, angle = span * random.uniform(0.4, 1.7, 2), random.uniform(0, 180) * (random.random() < 0.7)
    box = (center.tolist(), size.tolist(), angle)
    layer = np.float32(_make_material(random, image))
    if random.random() < 0.5:
        return layer, draw_polygon(cv2.boxPoints(box))
    if random.random() < 0.4:
        rim = (box[0], (size * random.uniform(0.5, 1)).tolist(), angle)
        cv2.ellipse(layer, rim, random.uniform(0, 255, 3).tolist(), int(random.integers(1, 5)))
    return layer, cv2.ellipse(np.zeros_like(XS), box, 1, -1)


def draw_mask(random, image, points):
    """A face mask, over or under the nose, or pulled down to the chin."""
    top = random.choice([197, 195, 5, 2, 200])
    outline = (
        [172, top, 397, 378, 152, 149] if top == 200 else [234, top, 454, 361, 397, 378, 152, 149, 172, 132]
    )
    pleats = 1 + make_noise(random, 70, random.uniform(3, 10)) * random.uniform(0, 0.15)
    corners = points[outline, :2] + random.normal(0, 2, (len(outline), 2))
    return _make_material(random, image) * pleats[..., None], draw_polygon(corners)


def draw_hand(random, image, points):
    """Shaded fingers and a palm, in the color of the person's skin."""
    center, span = _choose_center(random, points), get_eye_span(points)
    columns, rows = points[[50, 280, 151], :2].astype(int).clip(0, SIDE - 1).T
    skin = np.median(image[rows, columns], axis=0) * random.uniform(0.75, 1.2)
    angle, spread = random.uniform(0, 2 * np.pi), random.uniform(0, 0.12)
    along = (XS - center[0]) * np.cos(angle) + (YS - center[1]) * np.sin(angle)
    across = (YS - center[1]) * np.cos(angle) - (XS - center[0]) * np.sin(angle)
    radius, knuckle = span * random.uniform(0.09, 0.14), span * random.uniform(-0.7, 0.3)
    height = np.clip(4 - np.maximum(np.abs(across), along - knuckle + 3.5 * radius) / radius, 0, 1)
    for finger in (-1.5, -0.5, 0.5, 1.5):
        offset = across - finger * (2 * radius + spread * np.maximum(along - knuckle, 0))
        overshoot = np.maximum(along - knuckle - span * random.uniform(0.7, 1.1), 0)
        height = np.maximum(height, 1 - (offset**2 + overshoot**2) / (1.05 * radius) ** 2)
    contrast = random.uniform(0.15, 0.65)
    shading = 1 - contrast + contrast * np.sqrt(height) + 0.06 * make_noise(random, 14)
    shading += 0.03 * make_noise(random, 3)
    return skin * shading[..., None] ** np.array([0.85, 1.05, 1.1]), np.float32(height > 0)


def draw_sunglasses(random, image, points):
    span, alpha = get_eye_span(points), np.zeros_like(XS)
    size, drop = span * random.uniform([0.5, 0.3], [0.7, 0.6]), span * random.uniform(0, 0.12)
    for iris in (468, 473):
        cv2.ellipse(alpha, ((points[iris, :2] + [0, drop]).tolist(), size.tolist(), 0), 1, -1)
    reflection = np.clip(make_noise(random, 12) - 0.7, 0, None)[..., None] * random.uniform(0, 90)
    return random.uniform(0, 35, 3) + reflection, alpha * random.uniform(0.92, 1)


def draw_hair(random, image, points):
    """A fringe or a brim, which ends between the forehead and the eyes."""
    span, top = get_eye_span(points), points[FACE_OVAL[0]]
    edge = points[168, 1] + span * random.uniform(-0.45, 0.05) + (XS - top[0]) * random.normal(0, 0.15)
    if random.random() < 0.3:
        return _make_material(random, image), np.float32(edge > YS)
    strands = make_noise(random, random.uniform(1.5, 4), 40)
    color = np.array([40, 28, 20]) * np.exp(random.uniform(-1, 1.6))
    return color * (1 + 0.25 * strands[..., None]), np.clip((edge + 0.04 * span * strands - YS) / 2, 0, 1)


def draw_frame_border(random, image, points):
    """The replicated pixels, or the bar, beyond an edge of the frame that crosses the face."""
    x, y = np.clip(_choose_center(random, points), 1, SIDE - 2).astype(int)
    is_outside = (y < YS) if y > points[4, 1] else (y > YS)
    layer = image[y : y + 1]
    if random.random() < 0.25:
        is_outside, layer = (x < XS) if x > points[4, 0] else (x > XS), image[:, x : x + 1]
    return layer * (random.random() < 0.75), np.float32(is_outside)


# Each occluder and its probability.
OCCLUDERS = {
    draw_object: 0.3,
    draw_mask: 0.13,
    draw_hand: 0.27,
    draw_sunglasses: 0.06,
    draw_hair: 0.12,
    draw_frame_border: 0.12,
}
