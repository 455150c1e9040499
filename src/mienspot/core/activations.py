"""Activation functions that turn logits into probabilities."""

import numpy as np

from mienspot.core.arrays import Floats


def compute_sigmoid(logits: Floats) -> Floats:
    """Return the logistic function of `logits`, in their dtype. It does not overflow."""
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * logits))


def compute_softmax(logits: Floats, axis: int = -1) -> Floats:
    """Return probabilities that sum to 1 along `axis` of `logits`."""
    probabilities: Floats = np.exp(logits - logits.max(axis=axis, keepdims=True))
    probabilities /= probabilities.sum(axis=axis, keepdims=True)
    return probabilities
