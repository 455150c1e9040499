"""Principal components of a region's features."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from mienspot.core.arrays import Floats
from mienspot.face.action_unit_features import POSE_FEATURE_COUNT
from mienspot.face.texture import TEXTURE_FEATURE_COUNT

_DEPTH_WEIGHT = 0.3  # the mesh's depth is less reliable than its x and y
_TEXTURE = slice(TEXTURE_FEATURE_COUNT)
_SHAPE = slice(TEXTURE_FEATURE_COUNT, -POSE_FEATURE_COUNT)
_POSE = slice(-POSE_FEATURE_COUNT, None)
_BLOCK_DEVIATIONS = ((_TEXTURE, 1.0), (_SHAPE, 0.7), (_POSE, 0.2))
_UNIT_COMPONENT = 10  # the component that keeps a variance of 1


@dataclass(frozen=True, slots=True, eq=False)
class Projection:
    """The affine map `(features - mean) @ matrix`."""

    mean: Floats
    matrix: Floats

    def project_features(self, features: Floats) -> Floats:
        """Return the `(samples, components)` coordinates of `features`."""
        return (features - self.mean) @ self.matrix

    def fold_into_layer(self, weights: Floats, biases: Floats) -> tuple[Floats, Floats]:
        """Return the float32 layer on features that equals `weights` and `biases` on components."""
        folded = self.matrix @ weights
        return folded.astype(np.float32), (biases - self.mean @ folded).astype(np.float32)


def fit_projection(features: Floats, component_count: int, whitening: float) -> Projection:
    """Find the principal components of `features`, after balancing texture, shape and pose.

    Args:
        features: `(samples, features)` of one region.
        component_count: How many components to keep.
        whitening: 0 keeps the components' relative variances, and 1 makes them equal.
    """
    mean = features.mean(axis=0)
    centered = features[::3] - mean
    weights = np.ones(len(mean), np.float32)
    weights[_SHAPE][2::3] = _DEPTH_WEIGHT
    variances = centered.var(axis=0) * weights**2
    for block, deviation in _BLOCK_DEVIATIONS:
        weights[block] *= deviation / np.sqrt(variances[block].sum())
    centered *= weights
    largest = (len(mean) - component_count, len(mean) - 1)
    values, vectors = eigh(centered.T @ centered / len(centered), subset_by_index=largest)
    values, vectors = values[::-1], vectors[:, ::-1]
    scales = np.sqrt(values**whitening * values[_UNIT_COMPONENT] ** (1 - whitening))
    return Projection(mean, (weights[:, None] * vectors / scales).astype(np.float32))
