"""The default recipe's batches: real windows varied at random, and simulated events over many backgrounds."""

from dataclasses import dataclass

import numpy as np

from mienspot.core.arrays import Bools, Floats, Ints
from mienspot.core.intervals import compute_iou
from mienspot.spotting.anchors import ANCHOR_KINDS, CURVES, LENGTHS, OUTPUTS, compute_hit_target
from mienspot.spotting.features import compute_scale_features
from mienspot.spotting.training.augmentation import Augmenter
from mienspot.spotting.training.dataset import ConcatenatedDataset
from mienspot.spotting.training.sampling import WINDOW_FRAMES, WindowSampler
from mienspot.spotting.training.simulation import extract_onset_patterns, simulate_dataset

STRIDE = 3  # the network is trained on one frame in three, and run on all
# A batch's rows: around a real event; at random; simulated over real background; simulated over noise.
_EVENT_ROWS, _RANDOM_ROWS, _BACKGROUND_ROWS, _NOISE_ROWS = 14, 14, 9, 3
_ROWS = _EVENT_ROWS + _RANDOM_ROWS + _BACKGROUND_ROWS + _NOISE_ROWS
_SIMULATED_FRAMES_PER_STEP, _MAX_SIMULATED_FRAMES = 300, 1_000_000
_SIMULATED_WEIGHT = 0.6
# A long event makes more anchors positive.
_OUTPUT_WEIGHTS = np.append((LENGTHS / 15) ** -0.5, [0.5] * (OUTPUTS - len(LENGTHS))).astype(np.float32)
_MAX_MICRO_FRAMES = 16.5  # the longest that coders label micro
_TIMES = np.arange(0, WINDOW_FRAMES, STRIDE, dtype=np.float32)


@dataclass(frozen=True, slots=True, eq=False)
class Batch:
    features: Floats  # (channels, windows, frames)
    targets: Floats  # (windows, outputs, frames)
    weights: Floats  # like `targets`: zero where the labels are unknown


class BatchSampler:
    """Draws `steps` batches. With no coded motion in `real`, every window is simulated."""

    def __init__(self, real: ConcatenatedDataset, steps: int, random: np.random.Generator) -> None:
        self._real, self._random = real, random
        frames = min(_SIMULATED_FRAMES_PER_STEP * (steps + 1), _MAX_SIMULATED_FRAMES)
        self._simulated = simulate_dataset(frames, extract_onset_patterns(real), random)
        self._sampler = WindowSampler(real, _EVENT_ROWS, _RANDOM_ROWS, random) if real.coded.any() else None
        self._uncoded_before = np.cumsum(~real.coded)
        self._augmenter = Augmenter(random)

    def draw_batch(self) -> Batch:
        """Return a new batch."""
        random = self._random
        path = np.zeros((_ROWS, WINDOW_FRAMES, 2, 12), np.float32)
        targets = np.zeros((_ROWS, OUTPUTS, len(_TIMES)), np.float32)
        weights = np.full_like(targets, _SIMULATED_WEIGHT)
        real_count = background_count = 0
        if self._sampler:
            positions, background = (
                self._sampler.draw_positions(),
                self._sampler.draw_background_positions(_BACKGROUND_ROWS),
            )
            real_count, background_count = len(positions), len(background)
            path[:real_count], targets[:real_count] = (
                _interpolate_windows(self._real, positions),
                _build_targets(self._real, positions),
            )
            known = self._is_mostly_coded(positions) | (
                targets[:real_count] >= compute_hit_target(np.array(0.5))
            )
            weights[:real_count] = known * self._sampler.get_weights(positions[:, None, ::STRIDE])
            gains = np.minimum(random.uniform(0.2, 2.5, (background_count, 1, 1, 1)), 1.3).astype(np.float32)
            path[real_count : real_count + background_count] = self._real.path[background.astype(int)] * gains
        positions = random.uniform(
            0, len(self._simulated.path) - WINDOW_FRAMES, (_ROWS - real_count, 1)
        ) + np.arange(WINDOW_FRAMES)
        path[real_count:] += _interpolate_windows(self._simulated, positions)
        targets[real_count:] = _build_targets(self._simulated, positions)

        path = np.ascontiguousarray(path.reshape(-1, 24).T).reshape(2, 12, _ROWS, WINDOW_FRAMES)
        self._augmenter.augment(path, real_count, noiseless_count=_ROWS - real_count - background_count)
        return Batch(compute_scale_features(path, STRIDE), targets, weights * _OUTPUT_WEIGHTS[:, None])

    def _is_mostly_coded(self, positions: Floats) -> Bools:
        starts = positions[:, None, ::STRIDE]
        spans = np.pad(LENGTHS, (0, OUTPUTS - len(LENGTHS)), constant_values=2)
        lengths = spans[:, None] * (positions[:, 1] - positions[:, 0])[:, None, None]
        before, after = (
            self._uncoded_before.take(indices.astype(int), mode="clip")
            for indices in (starts, starts + lengths)
        )
        coded: Bools = (after - before < lengths / 2) & (starts + lengths / 2 < len(self._uncoded_before))
        return coded & (starts >= 0)


def _interpolate_windows(dataset: ConcatenatedDataset, positions: Floats) -> Floats:
    floors: Ints = np.floor(positions).astype(int)
    before, after = (dataset.path.take(indices, axis=0, mode="clip") for indices in (floors, floors + 1))
    after -= before
    after *= (positions - floors).astype(np.float32)[..., None, None]
    after += before
    return after


def _build_targets(dataset: ConcatenatedDataset, positions: Floats) -> Floats:
    """Return `(windows, outputs, frames)`. An event stretched across the micro limit changes its kind."""
    events = dataset.events
    rows, chosen = np.nonzero((events["onset"] < positions[:, -1:]) & (events["offset"] > positions[:, :1]))
    events, speeds = events[chosen], positions[rows, 1] - positions[rows, 0]
    onsets, offsets = (
        ((events[end] - positions[rows, 0]) / speeds).astype(np.float32)[:, None, None]
        for end in ("onset", "offset")
    )
    was_short, is_short = (
        (events["offset"] - events["onset"]) / speed <= _MAX_MICRO_FRAMES for speed in (1, speeds)
    )
    kinds = np.where(was_short == is_short, events["kind"], is_short)[:, None, None]
    anchors = compute_hit_target(compute_iou(_TIMES, _TIMES + LENGTHS[:, None], onsets, offsets))
    curves = {
        "onset": np.exp(-(np.minimum(abs(_TIMES - onsets) / 3, 6) ** 2) / 2),
        "offset": np.exp(-(np.minimum(abs(_TIMES - offsets) / 5, 6) ** 2) / 2),
        "inside": (onsets <= _TIMES) & (offsets >= _TIMES),
    }
    parts = [curves[name] * (kinds == kind) for kind in (0, 1) for name in CURVES]
    event_targets = np.concatenate([anchors * (kinds == ANCHOR_KINDS[:, None]), *parts], axis=1)
    best = np.zeros((len(positions), *event_targets.shape[1:]), np.float32)
    for row, target in zip(rows.tolist(), event_targets, strict=True):
        np.maximum(best[row], target, out=best[row])
    return best
