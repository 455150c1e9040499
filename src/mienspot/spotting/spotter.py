"""A trained spotter, its file format, and inference from motion to scored expressions in NumPy."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mienspot.core.activations import compute_sigmoid
from mienspot.core.arrays import Floats
from mienspot.core.errors import MienspotError
from mienspot.core.events import KINDS, Expression, Span
from mienspot.core.model_files import decode_attributes, encode_attributes, report_damaged_model
from mienspot.core.recording import MODEL_FPS, Motion
from mienspot.core.regions import REGION_COUNT
from mienspot.core.storage import SHIPPED_MODELS, read_archive, write_archive
from mienspot.spotting.anchors import ANCHOR_KINDS, CURVES, decode_anchor_proposals, score_anchors
from mienspot.spotting.boundaries import (
    APEX,
    INSIDE,
    OFFSET,
    ONSET,
    compute_boundary_probabilities,
    decode_boundary_proposals,
)
from mienspot.spotting.features import (
    FEATURE_RADIUS,
    compute_scale_features,
    compute_step_features,
    iter_observed_paths,
    mirror_path,
)
from mienspot.spotting.layers import Layer, run_layers
from mienspot.spotting.nms import Intervals, apply_nms, is_same_movement
from mienspot.spotting.recipes import Recipe
from mienspot.spotting.samples import TrainingRecord, build_training_records

SHIPPED_SPOTTERS = ("default", "paper", "simulated")
_FORMAT_VERSION = 2  # 2 hashes the names in `seen`, and adds the scorer
_SCORER_PREFIX = "scorer."
# Attribute names to stored keys.
_RECIPE_KEYS = {
    "method": "method",
    "graph": "graph",
    "graph_layers": "graph_layers",
    "graph_width": "graph_width",
    "rounds": "rounds",
}
_RECORD_KEYS = {
    "salt": "salt",
    "recording_hash": "recording_hash",
    "subject_hash": "subject_hash",
    "fingerprint": "fingerprint",
}
_CHUNK_FRAMES = 2048  # keeps the activations in the processor's cache


@dataclass(frozen=True, slots=True, eq=False)
class Spotter:
    """A network that proposes expressions from region motion.

    Attributes:
        recipe: How it was trained.
        layers: Its convolutions, the graph layers included.
        adjacency: The `(12, 12)` graph over the regions, for plotting.
        seen: An anonymous record of each training recording.
        research_only: Whether its training data limits it to non-commercial research.
        name: The name of a shipped model, or of the file.
        scorer: Named arrays of the event detector that were adapted with this network. None selects the
            detector's own.
    """

    recipe: Recipe
    layers: tuple[Layer, ...]
    adjacency: Floats
    seen: tuple[TrainingRecord, ...] = ()
    research_only: bool = False
    name: str = ""
    scorer: Mapping[str, Floats] | None = None

    @property
    def digest(self) -> str:
        """A hash of the weights and the scorer."""
        parts = [array.tobytes() for layer in self.layers for array in (layer.weight, layer.bias)]
        for name, array in sorted((self.scorer or {}).items()):
            parts += [name.encode(), array.tobytes()]
        return hashlib.sha256(b"".join(parts)).hexdigest()[:16]

    def propose_expressions(self, motion: Motion) -> list[Expression]:
        """Return the proposals for `motion` in time order. Those that score `THRESHOLD` are events."""
        return self.propose_along_paths(iter_observed_paths(motion))

    def propose_along_paths(
        self, paths: Iterable[tuple[Span, Floats]], *, as_released: bool = False
    ) -> list[Expression]:
        """Return the proposals for `paths`. With `as_released`, one movement may be of both kinds."""
        expressions = []
        for (start_s, end_s), path in paths:
            for *frames, kind, score in self._propose_intervals(path, as_released).tolist():
                onset_s, apex_s, offset_s = (min(start_s + frame / MODEL_FPS, end_s) for frame in frames)
                expressions.append(Expression(onset_s, offset_s, KINDS[kind], apex_s, score))
        return sorted(expressions, key=lambda expression: expression.onset_s)

    def compute_logits(self, path: Floats) -> Floats:
        """Return `(outputs, frames)` for `path`. The default recipe averages over its mirror image."""
        margin = FEATURE_RADIUS + sum(layer.radius for layer in self.layers)
        logits = np.empty((len(self.layers[-1].bias), path.shape[-1]), np.float32)
        for start in range(0, path.shape[-1], _CHUNK_FRAMES):
            first = max(0, start - margin)
            chunk = path[..., first : start + _CHUNK_FRAMES + margin]
            if self.recipe.method == "paper":
                views = [compute_step_features(chunk)]
            else:
                views = [compute_scale_features(chunk), compute_scale_features(mirror_path(chunk))]
            mean = np.mean([run_layers(self.layers, view) for view in views], axis=0)
            logits[:, start : start + _CHUNK_FRAMES] = mean[:, start - first :][:, :_CHUNK_FRAMES]
        return logits

    def compute_curves(self, path: Floats) -> dict[str, Floats]:
        """Return named `(kinds, frames)` probabilities over `path`, for plotting."""
        if self.recipe.method == "paper":
            curves = compute_boundary_probabilities(self.compute_logits(path))
            outputs = {"apex": APEX, "onset": ONSET, "offset": OFFSET, "inside": INSIDE}
            return {name: curves[:, output] for name, output in outputs.items()}
        logits = self.compute_logits(path)
        scores = score_anchors(logits, path)
        best = np.stack([scores[kind == ANCHOR_KINDS].max(axis=0) for kind in (0, 1)])
        auxiliary = compute_sigmoid(logits[len(ANCHOR_KINDS) :]).reshape(2, len(CURVES), -1).swapaxes(0, 1)
        return {"best score starting here": best, **dict(zip(CURVES, auxiliary, strict=True))}

    def _propose_intervals(self, path: Floats, as_released: bool) -> Intervals:
        if self.recipe.method == "default":
            return decode_anchor_proposals(score_anchors(self.compute_logits(path), path), path)
        proposals = decode_boundary_proposals(
            compute_boundary_probabilities(self.compute_logits(path)), as_released=as_released
        )
        return proposals if as_released else apply_nms(proposals, is_same_movement)


def save_spotter(path: Path, spotter: Spotter) -> None:
    """Write `spotter` to the archive `path`."""
    arrays = {"adjacency": spotter.adjacency}
    for index, layer in enumerate(spotter.layers):
        arrays |= {f"weight{index}": layer.weight, f"bias{index}": layer.bias}
    scorer = spotter.scorer or {}
    arrays |= {_SCORER_PREFIX + name: array for name, array in scorer.items()}
    meta = {
        "recipe": encode_attributes(spotter.recipe, _RECIPE_KEYS),
        "layers": [(layer.dilation, layer.residual) for layer in spotter.layers],
        "training_records": [encode_attributes(record, _RECORD_KEYS) for record in spotter.seen],
        "scorer": list(scorer),
        "research_only": spotter.research_only,
    }
    write_archive(path, "spotter", _FORMAT_VERSION, meta, arrays)


def resolve_spotter_path(model: str | Path) -> Path:
    """Return the file of `model`, which is a shipped model's name or a path."""
    path = SHIPPED_MODELS / f"{model}.npz" if str(model) in SHIPPED_SPOTTERS else Path(model).expanduser()
    if not path.is_file():
        raise MienspotError(
            f"{model}: no such model. Name {', '.join(SHIPPED_SPOTTERS)}, or the file of a trained spotter."
        )
    return path


def load_spotter(model: str | Path = "default") -> Spotter:
    """Return the spotter `model`, which is a shipped model's name or the path of a file of any version."""
    path = resolve_spotter_path(model)
    meta, arrays = read_archive(path, "spotter", _FORMAT_VERSION)
    with report_damaged_model(path):
        spotter = Spotter(
            Recipe(**decode_attributes(meta["recipe"], _RECIPE_KEYS)),
            tuple(
                Layer(arrays[f"weight{index}"], arrays[f"bias{index}"], dilation, residual)
                for index, (dilation, residual) in enumerate(meta["layers"])
            ),
            arrays["adjacency"],
            _read_training_records(meta),
            meta["research_only"],
            str(model) if str(model) in SHIPPED_SPOTTERS else path.name,
            {name: arrays[_SCORER_PREFIX + name] for name in meta.get("scorer", ())} or None,
        )
        spotter.compute_logits(np.zeros((2, REGION_COUNT, 1), np.float32))  # checks the arrays' shapes
    return spotter


def _read_training_records(meta: Mapping[str, Any]) -> tuple[TrainingRecord, ...]:
    if "seen" in meta:  # version 1, with names in clear text
        return build_training_records(
            [(record["recording"], record["subject"], record["fingerprint"]) for record in meta["seen"]]
        )
    return tuple(
        TrainingRecord(**decode_attributes(record, _RECORD_KEYS)) for record in meta["training_records"]
    )
