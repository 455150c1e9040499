"""Targets for every frame, by Gaussian process regression from the labelled frames.

The regression sees what the shipped model cannot: the difference from the person's neutral face, the
person's other labelled frames, LibreFace's outputs, and the raters' class of the clip.
"""

import numpy as np
import pandas as pd
from scipy.linalg import solve

from mienspot.core.arrays import Bools, Floats, Ints
from mienspot.core.signals import format_channel_name
from mienspot.recognition.au_training.projection import fit_projection
from mienspot.recognition.au_training.recordings import FRAME_KEY

_COMPONENT_COUNT = 60
_WHITENING = 0.3
_LIBREFACE_WEIGHT = 0.6  # against 1 for the features
_MAX_NEUTRAL_SUM = 0.5  # of a region's labels
_NOISE_VARIANCE = 0.15


def _normalize_block(block: Floats) -> Floats:
    return np.asarray(block / np.sqrt(block.var(axis=0).sum()), np.float32)


def _subtract_neutral(inputs: Floats, subjects: Ints, is_neutral: Bools) -> None:
    for subject in np.unique(subjects):
        rows = subjects == subject
        inputs[rows] -= inputs[rows & is_neutral if is_neutral[rows].any() else rows].mean(axis=0)


def _compute_kernel(inputs: Floats, subjects: Ints, classes: Floats, is_labelled: Bools) -> Floats:
    """Return the `(frames, labelled frames)` covariances."""
    linear = inputs @ inputs[is_labelled].T
    squares = np.square(inputs).sum(axis=1)
    radial = np.exp(linear - (squares[:, None] + squares[is_labelled]) / 2)
    # A clip's class says nothing about its frames that are close to the neutral face.
    active_classes = classes * np.sqrt(np.minimum(squares, 1))[:, None]
    same_subject = subjects[:, None] == subjects[is_labelled]
    kernel = 0.5 * linear + radial * (2 + 0.3 * active_classes @ active_classes[is_labelled].T)
    return np.asarray(kernel + same_subject * (0.3 * linear + 0.5 * radial**2))


def propagate_labels(samples: pd.DataFrame, features: Floats, action_units: tuple[int, ...]) -> Floats:
    """Return `(samples, action_units)` target intensities.

    Args:
        samples: The rows of a `Dataset`. An augmented sample gets the targets of its original frame.
        features: Their features of one region.
        action_units: That region's AUs.
    """
    is_original = ~samples["augmented"].to_numpy()
    frames, features = samples[is_original], features[is_original]
    names = [format_channel_name(unit) for unit in action_units]
    labels = frames[names].to_numpy(np.float32)
    is_labelled = np.isfinite(labels[:, 0])
    subjects = pd.factorize(frames["subject"])[0]
    classes = pd.get_dummies(frames["rater_class"]).mul(frames["rater_agreement"], axis=0)

    components = fit_projection(features, _COMPONENT_COUNT, _WHITENING).project_features(features)
    libreface = frames.filter(regex=f"^[abp]_({'|'.join(names)})$").to_numpy(np.float32)
    inputs = np.hstack([_normalize_block(components), _LIBREFACE_WEIGHT * _normalize_block(libreface)])
    _subtract_neutral(inputs, subjects, labels.sum(axis=1) <= _MAX_NEUTRAL_SUM)
    inputs /= np.sqrt(np.square(inputs[is_labelled]).sum(axis=1).mean())

    kernel = _compute_kernel(inputs, subjects, classes.to_numpy(np.float32), is_labelled)
    covariance = kernel[is_labelled] + _NOISE_VARIANCE * np.eye(is_labelled.sum())
    targets = kernel @ solve(covariance, labels[is_labelled], assume_a="pos").astype(np.float32)
    targets[is_labelled] = (targets[is_labelled] + labels[is_labelled]) / 2

    sample_keys = pd.MultiIndex.from_frame(samples[FRAME_KEY])
    targets = np.maximum(targets, 0)[sample_keys[is_original].get_indexer(sample_keys)]
    is_synthetic = samples["synthetic_unit"].to_numpy()[:, None] == action_units
    return np.where(is_synthetic, samples[["synthetic_intensity"]].to_numpy(np.float32), targets)
