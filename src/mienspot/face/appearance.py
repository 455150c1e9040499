"""Appearance descriptors that distinguish the few people in one recording.

They use the intensities under the mesh's vertices, so they change little with pose or expression.
"""

import numpy as np

from mienspot.core.arrays import Floats

# The teeth and tongue make these vertices unreliable.
_INNER_LIP_VERTICES = [
    *(78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308, 324, 318, 402, 317, 14, 87, 178, 88, 95),
    *(62, 183, 42, 41, 38, 12, 268, 271, 272, 407, 292, 325, 319, 403, 316, 15, 86, 179, 89, 96),
]
_HIGH_PASS_SIGMA = 0.08  # in inter-ocular distances


def _standardize_rows(values: Floats) -> Floats:
    """Return rows whose dot products are the correlations of `values`' rows. A constant row becomes zero."""
    centered = values - values.mean(axis=-1, keepdims=True)
    return np.asarray(centered / (np.linalg.norm(centered, axis=-1, keepdims=True) + 1e-6))


def compute_descriptors(vertex_intensities: Floats, vertex_layout: Floats) -> Floats:
    """Return a unit vector for each image: half its log intensities, and half their high-pass.

    Args:
        vertex_intensities: `(images, vertices)` gray levels.
        vertex_layout: `(vertices, 2)` positions, in inter-ocular distances.
    """
    levels = np.log(vertex_intensities.astype(np.float32) + 10)
    x, y = vertex_layout.T
    kernel = np.exp((np.square(x[:, None] - x) + np.square(y[:, None] - y)) / (-2 * _HIGH_PASS_SIGMA**2))
    detail = levels - levels @ kernel / kernel.sum(axis=0)
    detail[:, _INNER_LIP_VERTICES] = 0
    return np.asarray(
        np.hstack([_standardize_rows(levels), _standardize_rows(detail)]) / np.sqrt(2), np.float32
    )
