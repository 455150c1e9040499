"""The features of every training sample: original frames, augmented variants and synthetic actions."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Memory

from mienspot.core.arrays import Floats, Pixels
from mienspot.face.action_unit_features import FeatureLayout, compute_features, get_mesh_crop
from mienspot.face.crops import make_square_view
from mienspot.face.mesh import Mesh
from mienspot.face.still_image import get_face_models
from mienspot.recognition.au_training.action_synthesis import (
    LID_CLOSURE,
    PRESS,
    PUCKER,
    lower_eyelids,
    synthesize_lip_action,
)
from mienspot.recognition.au_training.augmentation import augment_image
from mienspot.recognition.au_training.face_images import (
    IMAGE_SIDE,
    convert_to_frame,
    crop_face_image,
    iter_meshes,
)
from mienspot.recognition.au_training.layout import build_feature_layout
from mienspot.recognition.au_training.recordings import (
    FRAME_KEY,
    TrainingRecording,
    read_frame_labels,
    read_libreface_outputs,
)

_VIEW = ((IMAGE_SIDE - 1) / 2, (IMAGE_SIDE - 1) / 2, IMAGE_SIDE, 0)  # x, y, side and angle
_VIEW_JITTER = (0.02 * IMAGE_SIDE, 0.02 * IMAGE_SIDE, 0.04 * IMAGE_SIDE, 0.04)
# The AU that each augmented variant of a frame synthesizes, or 0.
_UNLABELLED_VARIANTS = (0,)
_LABELLED_VARIANTS = (0,) * 3
_PORTRAIT_VARIANTS = (0,) * 12
_NEUTRAL_VARIANTS = (0, 0, LID_CLOSURE, PUCKER, PRESS) * 2  # a lid closure is an example of no AU


@dataclass(frozen=True, slots=True, eq=False)
class Dataset:
    """Training samples.

    Attributes:
        samples: One row for each sample: `recording`, `frame`, `augmented`, `synthetic_unit` (or 0),
            `synthetic_intensity`, `subject`, `rater_class`, `rater_agreement`, LibreFace's outputs, and the
            `LABEL_COLUMNS`, which are NaN in an unlabelled frame.
        features: The `(samples, features)` array of each region of `layout`.
        layout: The features' definition.
    """

    samples: pd.DataFrame
    features: list[Floats]
    layout: FeatureLayout

    def select_subjects(self, subjects: list[str]) -> Dataset:
        """Return the samples of `subjects`."""
        rows = self.samples["subject"].isin(subjects).to_numpy()
        samples = self.samples[rows].reset_index(drop=True)
        return Dataset(samples, [features[rows] for features in self.features], self.layout)


def iter_variants(
    image: Pixels, points: Floats, synthetic_units: tuple[int, ...], generator: np.random.Generator
) -> Iterator[tuple[int, float, Mesh]]:
    """Fit the mesh to one random variant of the face `image` for each of `synthetic_units`.

    Yields:
        The synthesized AU or 0, its intensity, and the mesh, for each variant in which the face is found.
    """
    _, fitter = get_face_models()
    for unit in synthetic_units:
        intensity = generator.uniform(1, 4) if unit else 0.0
        if unit == LID_CLOSURE:
            variant = lower_eyelids(image, points, intensity / 4)
        else:
            variant = synthesize_lip_action(image, points, unit, intensity, generator) if unit else image
        frame = convert_to_frame(augment_image(variant, points, generator))
        mesh = fitter.fit(frame, make_square_view(*generator.normal(_VIEW, _VIEW_JITTER)))
        if mesh.presence >= 0:
            yield unit, intensity, mesh


def extract_samples(
    path: Path, frame_step: int, variants: dict[int, tuple[int, ...]], layout: FeatureLayout
) -> tuple[pd.DataFrame, list[Floats]]:
    """Return the sample rows and each region's features of every `frame_step`-th frame of `path`.

    `variants` gives the synthetic units of the frames that get more than one augmented variant.
    """
    rows, features = [], []
    for index, frame, original in iter_meshes(path, frame_step):
        generator = np.random.default_rng([zlib.crc32(path.stem.encode()), index])
        units = variants.get(index, _UNLABELLED_VARIANTS)
        augmented = iter_variants(*crop_face_image(frame, original), units, generator)
        for unit, intensity, mesh in [(0, 0.0, original), *augmented]:
            rows.append((path.stem, index, mesh is not original, unit, intensity))
            features.append(compute_features(*get_mesh_crop(mesh), layout))
    columns = [*FRAME_KEY, "augmented", "synthetic_unit", "synthetic_intensity"]
    return pd.DataFrame(rows, columns=columns), [np.array(region) for region in zip(*features, strict=True)]


def _fit_layout(paths: list[Path]) -> FeatureLayout:
    meshes = [get_mesh_crop(mesh)[1] for path in paths for _, _, mesh in iter_meshes(path)]
    return build_feature_layout(np.array(meshes))


def _plan_variants(recording: TrainingRecording, labels: pd.DataFrame) -> dict[int, tuple[int, ...]]:
    label_sums = labels[labels.index.get_level_values("recording") == recording.path.stem].sum(axis=1)
    plain = _PORTRAIT_VARIANTS if recording.subject.startswith("portrait/") else _LABELLED_VARIANTS
    frames = label_sums.index.get_level_values("frame").tolist()
    return {
        frame: plain + (() if label_sum else _NEUTRAL_VARIANTS)
        for frame, label_sum in zip(frames, label_sums, strict=True)
    }


def build_dataset(
    data_directory: Path, recordings: list[TrainingRecording], cache_directory: Path | None = None
) -> Dataset:
    """Extract the samples of `recordings`, and join their labels.

    Args:
        data_directory: Holds LibreFace's outputs.
        recordings: The videos and portraits.
        cache_directory: Keeps each recording's features for the next run. Delete it after changing the
            features or the augmentation.
    """
    memory = Memory(cache_directory, verbose=0)
    labels = read_frame_labels(recordings)
    paths = [recording.path for recording in recordings]
    layout = memory.cache(_fit_layout)([path for path in paths if path.stem.endswith("_neutral")])
    extract = memory.cache(extract_samples)
    tables, features = [], []
    for recording in recordings:
        table, regions = extract(
            recording.path, recording.frame_step, _plan_variants(recording, labels), layout
        )
        if regions:
            table["subject"], table["rater_class"] = recording.subject, recording.rater_class
            table["rater_agreement"] = recording.rater_agreement
            tables.append(table)
            features.append(regions)
    samples = pd.concat(tables, ignore_index=True)
    libreface = samples[FRAME_KEY].join(read_libreface_outputs(data_directory), on=FRAME_KEY)
    # LibreFace saw only some of the frames, so its outputs are interpolated within each recording.
    outputs = libreface.drop(columns=FRAME_KEY)
    by_recording = outputs.groupby(samples["recording"])
    before, after = by_recording.ffill(), by_recording.bfill()
    outputs = ((before.fillna(after) + after.fillna(before)) / 2).fillna(0)
    samples = samples.join(outputs).join(labels, on=FRAME_KEY)
    return Dataset(samples, [np.concatenate(region) for region in zip(*features, strict=True)], layout)
