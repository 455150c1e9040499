"""The per-frame AU model, and its file format."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mienspot.core.arrays import Floats
from mienspot.core.model_files import report_damaged_model
from mienspot.core.storage import read_archive, write_archive
from mienspot.face.action_unit_features import FeatureLayout, RegionLayout

_KIND, _FORMAT_VERSION = "AU intensity model", 1
_REGION_NAMES = ("upper", "lower")


@dataclass(frozen=True, slots=True, eq=False)
class Regressor:
    """Dense layers with a ReLU between each two, from one region's features to its AUs' intensities.

    Attributes:
        action_units: The AUs of the outputs.
        layers: Each layer's `(inputs, outputs)` weights and `(outputs,)` biases.
    """

    action_units: tuple[int, ...]
    layers: tuple[tuple[Floats, Floats], ...]

    def predict_intensities(self, features: Floats) -> Floats:
        """Return the `(..., action_units)` intensities for the `(..., inputs)` `features`."""
        for weights, biases in self.layers[:-1]:
            features = np.maximum(features @ weights + biases, 0)
        weights, biases = self.layers[-1]
        return features @ weights + biases


@dataclass(frozen=True, slots=True, eq=False)
class ActionUnitModel:
    """A feature layout, and a regressor for each of its regions.

    Attributes:
        layout: The features' definition.
        regressors: The upper face's regressor, then the lower face's.
        research_only: Whether the licences of the training data restrict the model to research.
    """

    layout: FeatureLayout
    regressors: tuple[Regressor, ...]
    research_only: bool

    @property
    def action_units(self) -> tuple[int, ...]:
        """The AUs of the outputs, in order."""
        return tuple(unit for regressor in self.regressors for unit in regressor.action_units)

    def predict_intensities(self, features: list[Floats]) -> Floats:
        """Return the `(..., action_units)` intensities for the `features` of each region."""
        pairs = zip(self.regressors, features, strict=True)
        return np.concatenate([regressor.predict_intensities(rows) for regressor, rows in pairs], axis=-1)


def write_action_unit_model(path: Path, model: ActionUnitModel) -> None:
    """Store `model` in the `.npz` file `path`."""
    meta: dict[str, Any] = {"research_only": model.research_only}
    arrays: dict[str, NDArray[Any]] = {
        "rigid_vertices": model.layout.rigid_vertices,
        "rigid_shape": model.layout.rigid_shape,
    }
    for name, region, regressor in zip(_REGION_NAMES, model.layout.regions, model.regressors, strict=True):
        meta[name] = {"action_units": regressor.action_units, "layer_count": len(regressor.layers)}
        arrays[f"{name}_shape_vertices"] = region.shape_vertices
        arrays[f"{name}_warp_vertices"] = region.warp_vertices
        arrays[f"{name}_warp_weights"] = region.warp_weights
        for index, layer in enumerate(regressor.layers):
            arrays[f"{name}_weights_{index}"], arrays[f"{name}_biases_{index}"] = layer
    write_archive(path, _KIND, _FORMAT_VERSION, meta, arrays)


def read_action_unit_model(path: Path) -> ActionUnitModel:
    """Return the model that `write_action_unit_model` stored in `path`."""
    meta, arrays = read_archive(path, _KIND, _FORMAT_VERSION)
    regions, regressors = [], []
    with report_damaged_model(path):
        for name in _REGION_NAMES:
            keys = ("shape_vertices", "warp_vertices", "warp_weights")
            regions.append(RegionLayout(*(arrays[f"{name}_{key}"] for key in keys)))
            layers = tuple(
                (arrays[f"{name}_weights_{index}"], arrays[f"{name}_biases_{index}"])
                for index in range(meta[name]["layer_count"])
            )
            regressors.append(Regressor(tuple(meta[name]["action_units"]), layers))
        layout = FeatureLayout(arrays["rigid_vertices"], arrays["rigid_shape"], tuple(regions))
        return ActionUnitModel(layout, tuple(regressors), meta["research_only"])
