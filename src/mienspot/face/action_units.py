"""Static AU intensities of a face in one image."""

import os
from functools import cache
from pathlib import Path

from mienspot.core.arrays import Floats
from mienspot.core.errors import MienspotError
from mienspot.core.storage import SHIPPED_MODELS
from mienspot.face.action_unit_features import compute_features, get_mesh_crop
from mienspot.face.action_unit_model import ActionUnitModel, read_action_unit_model
from mienspot.face.mesh import Mesh

UPPER_FACE_ACTION_UNITS = (1, 2, 4, 5, 6, 7, 9)
LOWER_FACE_ACTION_UNITS = (10, 12, 14, 15, 17, 18, 20, 24, 25, 26)
ACTION_UNITS = UPPER_FACE_ACTION_UNITS + LOWER_FACE_ACTION_UNITS

SHIPPED_MODEL_PATH = SHIPPED_MODELS / "au_intensities.npz"
MODEL_VARIABLE = "MIENSPOT_AU_MODEL"


@cache
def _load_model(override_path: str) -> ActionUnitModel:
    path = Path(override_path) if override_path else SHIPPED_MODEL_PATH
    model = read_action_unit_model(path)
    if model.action_units != ACTION_UNITS:
        raise MienspotError(
            f"{path}: the model estimates the AUs {model.action_units}, but {ACTION_UNITS} are expected. "
            f"Train it again with this version, or unset {MODEL_VARIABLE}."
        )
    return model


def get_action_unit_model() -> ActionUnitModel:
    """Return the shipped model, or the one whose path is in the environment variable `MIENSPOT_AU_MODEL`."""
    return _load_model(os.environ.get(MODEL_VARIABLE, ""))


def estimate_action_units(mesh: Mesh) -> Floats:
    """Estimate AU intensities from one image, without a neutral frame of the person.

    Args:
        mesh: A fit of the mesh, which holds its crop of the image.

    Returns:
        One float32 intensity for each of `ACTION_UNITS`, on a scale from 0 to 5 where 1 is present.
        Values are not clipped, and the person's own offset is not removed.
    """
    model = get_action_unit_model()
    return model.predict_intensities(compute_features(*get_mesh_crop(mesh), model.layout))
