"""Whether the brows, the eyes and the mouth are visible in one image.

The mesh always returns every vertex, also under a mask or a hand. Five logistic classifiers on its hidden
activations tell the difference. `benchmarks/occlusion.py` trains them on portraits with simulated occluders.
"""

from functools import cache

import numpy as np

from mienspot.core.arrays import Bools, Floats
from mienspot.core.storage import SHIPPED_MODELS, read_archive
from mienspot.video.frame import Size

PARTS = ("brows", "eyes", "mouth")
MODEL_PATH = SHIPPED_MODELS / "occlusion.npz"
MODEL_KIND, MODEL_VERSION = "occlusion model", 1
# The attention head that each classifier reads. They are for the mouth, then each side's brow and eye.
CLASSIFIER_HEADS = (0, 1, 1, 2, 2)
# A part with a higher logit is occluded, whatever the person usually looks like. Glasses and hair raise the
# logits of a visible upper face.
MAX_VISIBLE_LOGITS = np.array([4.0, 4.0, 1.0], np.float32)

_PART_LANDMARKS = ([18, 19, 20, 23, 24, 25], [36, 39, 42, 45], [48, 51, 54, 57])


@cache
def _load_classifiers() -> tuple[Floats, Floats]:
    _, arrays = read_archive(MODEL_PATH, MODEL_KIND, MODEL_VERSION)
    return arrays["weights"].astype(np.float32), arrays["biases"].astype(np.float32)


def estimate_occlusion(activations: Floats) -> Floats:
    """Return the logit that each of `PARTS` is occluded on either side, from the mesh's `activations`."""
    weights, biases = _load_classifiers()
    mouth, left_brow, left_eye, right_brow, right_eye = (
        np.vecdot(weights, activations.take(CLASSIFIER_HEADS, axis=0)) + biases
    ).tolist()
    return np.array([max(left_brow, right_brow), max(left_eye, right_eye), mouth], np.float32)


def detect_cropped_parts(landmarks: Floats, size: Size) -> Bools:
    """Return a `(..., 3)` mask of the `PARTS` that are at least half outside a frame of `size`.

    `landmarks` is `(..., 68, 2)`, in pixels.
    """
    is_outside = ((landmarks < 0) | (landmarks >= size)).any(axis=-1)
    return np.stack([is_outside[..., indices].mean(axis=-1) >= 0.5 for indices in _PART_LANDMARKS], axis=-1)
