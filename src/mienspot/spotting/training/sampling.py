"""The sampling of training windows, and the importance weights that correct for it."""

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.spotting.training.dataset import ConcatenatedDataset

WINDOW_FRAMES = 192

_ANCHOR_RANGE = (0.05 * WINDOW_FRAMES, 0.8 * WINDOW_FRAMES)  # where the sampled frame may lie in its window
_MAX_LOG_SPEED = 0.25

_SUBJECT_BALANCE = 0.5  # 0 would weigh every frame alike, and 1 every subject
_MAX_WEIGHT = 5


class WindowSampler:
    """Oversamples events, and movement that is no event.

    Without importance weights, the network would over-predict events in the subjects who show fewest.
    """

    def __init__(
        self, dataset: ConcatenatedDataset, event_count: int, random_count: int, random: np.random.Generator
    ) -> None:
        self._onsets, self._random = dataset.events["onset"], random
        self._event_count = event_count if len(self._onsets) else 0
        self._random_count = event_count + random_count - self._event_count
        coded_frames = np.maximum(np.bincount(dataset.subjects, dataset.coded), WINDOW_FRAMES)
        importance = coded_frames[dataset.subjects] ** -_SUBJECT_BALANCE * dataset.coded
        importance /= importance.sum()
        probabilities = importance * _compute_activity(dataset)
        probabilities /= probabilities.sum()
        self._cumulative = np.cumsum(probabilities)
        onsets = np.bincount(self._onsets.astype(int), minlength=len(importance)) / max(1, len(self._onsets))
        coverage = _compute_coverage(self._event_count * onsets + self._random_count * probabilities)
        self._weights = np.minimum(
            (event_count + random_count) * _compute_coverage(importance) / (coverage + 1e-12), _MAX_WEIGHT
        )
        excluded = np.cumsum(~dataset.coded | dataset.event_mask)
        self._background_cumulative = np.cumsum(
            importance[:-WINDOW_FRAMES] * (excluded[WINDOW_FRAMES:] == excluded[:-WINDOW_FRAMES])
        )

    def draw_positions(self) -> Floats:
        """Return `(windows, frames)` fractional indices into the dataset, at random speeds."""
        random = self._random
        anchors = np.append(
            random.choice(self._onsets, self._event_count),
            self._draw_frames(self._cumulative, self._random_count),
        )[:, None]
        speeds = np.exp(random.uniform(-_MAX_LOG_SPEED, _MAX_LOG_SPEED, anchors.shape))
        positions: Floats = (
            anchors + (np.arange(WINDOW_FRAMES) - random.uniform(*_ANCHOR_RANGE, anchors.shape)) * speeds
        )
        return positions

    def get_weights(self, positions: Floats) -> Floats:
        """Return the importance weight at each of `positions`."""
        weights: Floats = self._weights.take(positions.astype(int), mode="clip")
        return weights

    def draw_background_positions(self, count: int) -> Floats:
        """Return the indices of `count` windows that are coded and hold no event, if there are any."""
        starts = (
            self._draw_frames(self._background_cumulative, count)
            if self._background_cumulative[-1:].any()
            else np.zeros(0)
        )
        return starts[:, None] + np.arange(WINDOW_FRAMES)

    def _draw_frames(self, cumulative: Floats, count: int) -> Floats:
        return np.searchsorted(cumulative, self._random.uniform(0, cumulative[-1], count)).astype(float)


def _compute_activity(dataset: ConcatenatedDataset) -> Floats:
    """Return each frame's movement relative to its subject's median, clipped to between 1 and 4."""
    movement = np.pad(np.abs(dataset.path[6:] - dataset.path[:-6]).reshape(-1, 24).max(axis=1), (0, 6))
    for subject in np.unique(dataset.subjects[dataset.coded]):
        frames = dataset.coded & (dataset.subjects == subject)
        movement[frames] /= np.median(movement[frames]) + 1e-3
    ratio: Floats = np.clip(movement, 1, 4)
    return ratio


def _compute_coverage(anchors: Floats) -> Floats:
    """Return how often each frame is in a window, given how often it is sampled, `anchors`."""
    lags = np.arange(-WINDOW_FRAMES, WINDOW_FRAMES + 1)
    overlaps = np.maximum(
        np.minimum(_ANCHOR_RANGE[1], WINDOW_FRAMES - lags) - np.maximum(_ANCHOR_RANGE[0], -lags), 0
    )
    return np.convolve(anchors, overlaps / (_ANCHOR_RANGE[1] - _ANCHOR_RANGE[0]))[
        WINDOW_FRAMES:-WINDOW_FRAMES
    ]
