"""The detector's fitted parameters: a threshold for each AU, and the scorer's weights."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.signals import ACTION_UNIT_PARTS
from mienspot.core.storage import SHIPPED_MODELS
from mienspot.spotting.detection.candidates import SOURCES, Source
from mienspot.spotting.detection.features import FEATURE_NAMES
from mienspot.spotting.spotter import Spotter

# `appearance` reads the AU model, and is for research only. `geometry` reads flow and landmarks alone.
Variant = Literal["appearance", "geometry"]
SHIPPED_PARAMETERS = SHIPPED_MODELS / "detector.json"


@dataclass(frozen=True, slots=True, eq=False)
class DetectorParameters:
    """One variant of the detector.

    Attributes:
        variant: Which signals it reads.
        thresholds: The intensity, 0-5, that an activation of each AU must reach.
        weights: For each source of candidates, the logistic scorer's weight for each of `FEATURE_NAMES`.
    """

    variant: Variant
    thresholds: Mapping[int, float]
    weights: Mapping[Source, Floats]

    def encode_values(self) -> dict[str, float]:
        """Return every parameter under its stored key, such as `appearance/network/blink`."""
        values = {f"threshold/{unit}": value for unit, value in self.thresholds.items()}
        for source, weights in self.weights.items():
            values |= {
                f"{source}/{name}": weight for name, weight in zip(FEATURE_NAMES, weights, strict=True)
            }
        return {f"{self.variant}/{key}": round(float(value), 3) for key, value in values.items()}

    def encode_arrays(self) -> dict[str, Floats]:
        """Return `encode_values` as the named arrays of `Spotter.scorer`."""
        return {key: np.array([value]) for key, value in self.encode_values().items()}


def decode_parameters(values: Mapping[str, float], variant: Variant) -> DetectorParameters:
    """Read one `variant` from stored `values`. A feature that they do not list has weight 0."""
    return DetectorParameters(
        variant,
        {unit: values.get(f"{variant}/threshold/{unit}", 1.0) for unit in ACTION_UNIT_PARTS},
        {
            source: np.array([values.get(f"{variant}/{source}/{name}", 0.0) for name in FEATURE_NAMES])
            for source in SOURCES
        },
    )


def load_parameters(spotter: Spotter, variant: Variant) -> DetectorParameters:
    """Return the parameters that were adapted with `spotter`, or else the shipped ones."""
    adapted = {key: array.item() for key, array in (spotter.scorer or {}).items() if key.startswith(variant)}
    return decode_parameters(adapted or _read_shipped_values(), variant)


@cache
def _read_shipped_values() -> dict[str, float]:
    return dict(json.loads(SHIPPED_PARAMETERS.read_text("utf-8")))
