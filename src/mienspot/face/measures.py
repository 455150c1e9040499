"""Named distances between the 68 landmarks of a registered face."""

from collections.abc import Iterable

import numpy as np

from mienspot.core.arrays import Floats

_EYE_CORNERS = [36, 39, 42, 45]
_TEMPLES = [0, 1, 2, 14, 15, 16]
_NOSE_MIDLINE = [28, 29, 30, 33]
# (axis, added points, subtracted points): a difference of two means along x (0) or y (1).
MEASURES = {
    "inner brow height": (1, _EYE_CORNERS, [21, 22]),
    "middle brow height": (1, _EYE_CORNERS, [19, 20, 23, 24]),
    "outer brow height": (1, _EYE_CORNERS, [17, 18, 25, 26]),
    "inner brow gap": (0, [22], [21]),
    "outer brow gap": (0, [25], [18]),
    "eye opening": (1, [40, 41, 46, 47], [37, 38, 43, 44]),
    "lower lid drop": (1, [40, 41, 46, 47], _EYE_CORNERS),
    "nose width": (0, [35], [31]),
    "nostril drop": (1, [31, 35], _EYE_CORNERS),
    "mouth width": (0, [54], [48]),
    "inner mouth width": (0, [53, 55], [49, 59]),
    "mouth corner drop": (1, [48, 54], [33]),
    "mouth curve": (1, [48, 54], [62, 66]),
    "lip gap": (1, [65, 66, 67], [61, 62, 63]),
    "upper lip drop": (1, [50, 51, 52], [33]),
    "lower lip drop": (1, [57], [33]),
    "upper lip thickness": (1, [62], [51]),
    "lower lip thickness": (1, [57], [66]),
    "jaw drop": (1, [7, 8, 9], [33]),
    "chin length": (1, [7, 8, 9], [57]),
    "brow asymmetry": (1, [18, 19, 20, 42, 45], [23, 24, 25, 36, 39]),
    "eye asymmetry": (1, [40, 41, 43, 44], [37, 38, 46, 47]),
    "mouth asymmetry": (1, [48], [54]),
    "head yaw": (0, [30], _TEMPLES),
    "head pitch": (1, [30], _TEMPLES),
}
# A mouth corner's position is its projection on the diagonal that points up and out.
_DIAGONAL = 0.5**0.5
# Sums of weighted terms in the form of `MEASURES`. Left is the person's own: points 22-26 and 42-47.
_CHANNEL_TERMS = {
    "eye_openness_left": [(1.0, 1, [46, 47], [43, 44])],
    "eye_openness_right": [(1.0, 1, [40, 41], [37, 38])],
    "brow_left": [(1.0, 1, [42, 45], [22, 23, 24, 25])],
    "brow_right": [(1.0, 1, [36, 39], [18, 19, 20, 21])],
    "mouth_corner_left": [(_DIAGONAL, 0, [54], _NOSE_MIDLINE), (_DIAGONAL, 1, _NOSE_MIDLINE, [54])],
    "mouth_corner_right": [(_DIAGONAL, 0, _NOSE_MIDLINE, [48]), (_DIAGONAL, 1, _NOSE_MIDLINE, [48])],
    "lip_gap": [(1.0, *MEASURES["lip gap"])],
}
SHAPE_CHANNELS = tuple(_CHANNEL_TERMS)


def _build_channel_weights() -> Floats:
    weights = np.zeros((68, 2, len(SHAPE_CHANNELS)), np.float32)
    for column, terms in enumerate(_CHANNEL_TERMS.values()):
        for weight, axis, added, subtracted in terms:
            weights[added, axis, column] += 100 * weight / len(added)
            weights[subtracted, axis, column] -= 100 * weight / len(subtracted)
    return weights.reshape(-1, len(SHAPE_CHANNELS))


_CHANNEL_WEIGHTS = _build_channel_weights()


def compute_measures(shapes: Floats, names: Iterable[str] = MEASURES) -> Floats:
    """Compute the `MEASURES` called `names`.

    Args:
        shapes: `(frames, 68, 2)` registered landmarks, in inter-ocular distances.
        names: Keys of `MEASURES`.

    Returns:
        `(frames, len(names))`, in inter-ocular distances.
    """
    return np.column_stack(
        [
            shapes[:, added, axis].mean(axis=1) - shapes[:, subtracted, axis].mean(axis=1)
            for axis, added, subtracted in (MEASURES[name] for name in names)
        ]
    )


def measure_shape_channels(shapes: Floats) -> Floats:
    """Compute `SHAPE_CHANNELS`.

    Args:
        shapes: `(frames, 68, 2)` frontal landmarks, in inter-ocular distances.

    Returns:
        `(frames, len(SHAPE_CHANNELS))`, in % of the inter-ocular distance.
    """
    return shapes.reshape(len(shapes), 68 * 2) @ _CHANNEL_WEIGHTS
