"""From a dataset to an `ActionUnitModel`."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from mienspot.core.arrays import Floats
from mienspot.core.signals import format_channel_name
from mienspot.crf.estimator import SparseGCRF
from mienspot.face.action_unit_model import ActionUnitModel, Regressor
from mienspot.face.action_units import LOWER_FACE_ACTION_UNITS, UPPER_FACE_ACTION_UNITS
from mienspot.recognition.au_training.dataset import Dataset
from mienspot.recognition.au_training.label_propagation import propagate_labels
from mienspot.recognition.au_training.network import MEMBER_COUNT, train_ensemble
from mienspot.recognition.au_training.projection import fit_projection
from mienspot.recognition.au_training.recordings import LABEL_COLUMNS

type Trainer = Callable[[pd.DataFrame, Floats, tuple[int, ...]], Regressor]

_COMPONENT_COUNT = 300
_WHITENING = 0.5
_STEP_COUNT = 1600
_NEUTRAL_QUANTILE = 0.1  # of a subject's sums of targets
_CRF_ALPHA = 0.002


def compute_sample_weights(samples: pd.DataFrame) -> Floats:
    """Return weights that favour labelled frames, neutral ones most, and the frames of short recordings."""
    frame_counts = samples.groupby("recording")["frame"].transform("nunique").to_numpy()
    labels = samples.filter(LABEL_COLUMNS).to_numpy()
    is_lip_warp = samples["synthetic_unit"].isin(LOWER_FACE_ACTION_UNITS).to_numpy()
    conditions = [is_lip_warp, labels.sum(axis=1) == 0, np.isfinite(labels[:, 0])]
    return np.select(conditions, [1.5, 3.0, 2.0], np.sqrt(12 / np.maximum(frame_counts, 6)))


def compute_gains(predictions: Floats, labels: Floats) -> Floats:
    """Return the factor that undoes the shrinkage of each column of `predictions` against `labels`.

    It gives them a slope of 1, unless they would then reach 1 in more frames than `labels` do.
    """
    slopes = (predictions * labels).sum(axis=0) / np.square(labels).sum(axis=0)
    pairs = zip(predictions.T, (labels < 1).mean(axis=0), strict=True)
    thresholds = [np.quantile(column, absent_fraction) for column, absent_fraction in pairs]
    return np.asarray(1 / np.maximum(slopes, thresholds), np.float32)


def train_network(
    samples: pd.DataFrame, features: Floats, action_units: tuple[int, ...], step_count: int = _STEP_COUNT
) -> Regressor:
    """Fit the ensemble, and calibrate it on the labels of the subjects that each member did not see."""
    targets = propagate_labels(samples, features, action_units)
    projection = fit_projection(features, _COMPONENT_COUNT, _WHITENING)
    inputs = projection.project_features(features)
    subjects = pd.factorize(samples["subject"], sort=True)[0]
    activity = pd.Series(targets.sum(axis=1))
    is_neutral = (activity <= activity.groupby(subjects).transform("quantile", _NEUTRAL_QUANTILE)).to_numpy()
    neutral_inputs = (
        pd.DataFrame(inputs[is_neutral]).groupby(subjects[is_neutral]).mean().to_numpy(np.float32)
    )
    members = subjects % MEMBER_COUNT
    weights = compute_sample_weights(samples)
    ensemble = train_ensemble(inputs, targets, weights, members, neutral_inputs, step_count)

    labels = samples[[format_channel_name(unit) for unit in action_units]].to_numpy()
    rows = np.flatnonzero(np.isfinite(labels[:, 0]) & ~samples["augmented"].to_numpy())
    held_out = ensemble.predict_members(inputs[rows])[members[rows], np.arange(len(rows))]
    first, second, (last_weights, last_biases) = ensemble.export_layers()
    last = (last_weights * compute_gains(held_out, labels[rows]), last_biases)
    return Regressor(action_units, (projection.fold_into_layer(*first), second, last))


def train_crf(samples: pd.DataFrame, features: Floats, action_units: tuple[int, ...]) -> Regressor:
    """Fit the linear baseline, a frame-wise `SparseGCRF`, to the same targets. It is not calibrated."""
    targets = propagate_labels(samples, features, action_units)
    projection = fit_projection(features, _COMPONENT_COUNT, _WHITENING)
    weights = compute_sample_weights(samples)
    rows = np.random.default_rng(0).choice(len(weights), 2 * len(weights), p=weights / weights.sum())
    crf = SparseGCRF(_CRF_ALPHA).fit(projection.project_features(features)[rows], targets[rows])
    return Regressor(action_units, (projection.fold_into_layer(crf.coef_.T, crf.intercept_),))


def train_model(dataset: Dataset, trainer: Trainer = train_network) -> ActionUnitModel:
    """Fit each region's regressor to `dataset` with `trainer`."""
    regions = zip(dataset.features, (UPPER_FACE_ACTION_UNITS, LOWER_FACE_ACTION_UNITS), strict=True)
    regressors = tuple(trainer(dataset.samples, features, units) for features, units in regions)
    return ActionUnitModel(dataset.layout, regressors, research_only=True)
