"""A trained recogniser and its file. Loading one needs NumPy alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.errors import MienspotError
from mienspot.core.model_files import decode_attributes, encode_attributes, report_damaged_model
from mienspot.core.storage import read_archive, write_archive
from mienspot.crf.model import CRFParameters, Hyperparameters
from mienspot.crf.rule_features import RandomRuleFeatures
from mienspot.recognition.calibration import Calibration
from mienspot.recognition.event_features import compute_event_features
from mienspot.recognition.event_path import EventPath
from mienspot.recognition.targets import Targets

# A row is a frame of landmarks or of signals, or an event's region motion.
Features = Literal["landmarks", "signals", "motion"]

_KIND, _FORMAT_VERSION = "recogniser", 1
# A model's weights refer to feature columns by index. Increment a version whenever its columns change.
FEATURE_VERSIONS: dict[Features, int] = {"landmarks": 1, "signals": 1, "motion": 1}
# Attribute names to stored keys.
_TARGET_KEYS = {"column": "column", "names": "names", "whole_clip": "whole_clip"}
_HYPERPARAMETER_KEYS = {
    "alpha": "alpha",
    "ridge": "ridge",
    "coupling": "coupling",
    "alpha_precision": "alpha_precision",
}
_CRF_KEYS = {"precision": "precision", "theta": "theta", "weights": "weights", "intercept": "intercept"}
_RULE_KEYS = {"columns": "columns", "slopes": "slopes", "offsets": "offsets"}


@dataclass(frozen=True, slots=True, eq=False)
class Recognizer:
    """A CRF over the labels, with the calibration that turns its means into probabilities.

    Attributes:
        features: What it reads: `landmarks`, `signals` or `motion`.
        targets: Its labels.
        parameters: The fitted CRF.
        calibration: The map to probabilities, and each label's threshold.
        held_out_auc: Each label's AUC in the cross-validation that chose the setting, or NaN.
    """

    features: Features
    targets: Targets
    parameters: CRFParameters
    calibration: Calibration
    held_out_auc: Floats

    def predict_events(self, paths: Sequence[EventPath]) -> Floats:
        """Return `(events, labels)` probabilities for `paths`. The recogniser's features must be motion."""
        if not paths:
            return np.zeros((0, len(self.targets.names)))
        return self.calibration.compute_probabilities(
            self.parameters.predict_frame_wise(compute_event_features(paths))
        )

    def save(self, path: Path) -> None:
        """Write the recogniser to the archive `path`."""
        parameters, calibration = self.parameters, self.calibration
        meta = {
            "features": self.features,
            "feature_version": FEATURE_VERSIONS[self.features],
            "targets": encode_attributes(self.targets, _TARGET_KEYS),
            "setting": encode_attributes(parameters.setting, _HYPERPARAMETER_KEYS),
            "slope": calibration.slope,
            "offset": calibration.offset,
        }
        arrays = {"held_out_auc": self.held_out_auc, "thresholds": calibration.thresholds}
        arrays |= encode_attributes(parameters, _CRF_KEYS)
        if parameters.rules:
            arrays |= encode_attributes(parameters.rules, _RULE_KEYS)
        write_archive(path, _KIND, _FORMAT_VERSION, meta, arrays)

    @classmethod
    def load(cls, path: Path) -> Recognizer:
        """Read the archive `path`, whose features must be those that this release computes."""
        meta, arrays = read_archive(path, _KIND, _FORMAT_VERSION)
        with report_damaged_model(path):
            features, version = meta["features"], meta.get("feature_version", 1)
            if version != FEATURE_VERSIONS.get(features):
                raise MienspotError(
                    f"{path}: the model reads version {version} of the {features} features, which this "
                    "release does not compute. Train it again."
                )
            stored = decode_attributes(meta["targets"], _TARGET_KEYS)
            targets = Targets(stored["column"], tuple(stored["names"]), stored["whole_clip"])
            rules = (
                RandomRuleFeatures(**decode_attributes(arrays, _RULE_KEYS)) if features == "motion" else None
            )
            parameters = CRFParameters(
                Hyperparameters(**decode_attributes(meta["setting"], _HYPERPARAMETER_KEYS)),
                **decode_attributes(arrays, _CRF_KEYS),
                rules=rules,
            )
            calibration = Calibration(meta["slope"], meta["offset"], arrays["thresholds"], targets.whole_clip)
            return cls(features, targets, parameters, calibration, arrays["held_out_auc"])
