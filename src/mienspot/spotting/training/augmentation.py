"""Random, label-preserving changes to windows of motion. Paths are `(2, 12, windows, frames)`."""

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.regions import REGION_POSITIONS
from mienspot.spotting.features import mirror_path

_NOISE_FRAMES = 50_000


class Augmenter:
    """Applies gain, rotation, noise, head sway and mirroring."""

    def __init__(self, random: np.random.Generator) -> None:
        self._random = random
        self._jitter = random.standard_normal((2, 12, _NOISE_FRAMES), np.float32)
        self._drift = np.cumsum(random.standard_normal(self._jitter.shape, np.float32), axis=-1)

    def augment(self, path: Floats, real_count: int, noiseless_count: int) -> None:
        """Modify `path`, whose first `real_count` windows are real and last `noiseless_count` simulated."""
        self._perturb_geometry(path, real_count)
        self._add_noise(path, noiseless_count)
        self._add_sway(path)
        flipped = slice(int(self._random.integers(2)), None, 2)
        path[:, :, flipped] = mirror_path(path[:, :, flipped])

    def _perturb_geometry(self, path: Floats, real_count: int) -> None:
        random = self._random
        gains = np.exp(random.normal(0, 0.25, (real_count, 1)) + random.normal(0, 0.2, (12, real_count, 1)))
        path[:, :, :real_count] *= gains.astype(np.float32)
        angles = random.normal(0, 0.15, (12, path.shape[2], 1)).astype(np.float32)
        sideways = angles * path[1]
        path[1] += angles * path[0]
        path[0] -= sideways

    def _add_noise(self, path: Floats, noiseless_count: int) -> None:
        """Add flow error, which accumulates, and jitter, in proportion to each window's own noise."""
        random, windows = self._random, path.shape[2]
        window_noise = np.median(
            np.abs(np.diff(path[..., 93:100], 2)).swapaxes(0, 2).reshape(windows, -1), axis=1
        )
        levels = (
            0.65
            * np.minimum(window_noise, 0.0055)
            * random.random((2, windows))
            * random.random((2, windows))
        )
        levels[:, windows - noiseless_count :] = np.exp(
            random.uniform(np.log(0.0002), np.log(0.008), (2, noiseless_count))
        )
        for bank, level in zip((self._drift, self._jitter), levels.astype(np.float32), strict=True):
            first = random.integers(_NOISE_FRAMES - path[0, 0].size)
            path += bank[..., first : first + path[0, 0].size].reshape(path.shape) * level[:, None]

    def _add_sway(self, path: Floats) -> None:
        """Add the residual of slow head movement that remains after its compensation."""
        random, (windows, frames) = self._random, path.shape[2:]
        directions = REGION_POSITIONS @ random.normal(0, [[1.0], [1.0], [0.7]], (2, 3, windows))
        directions += random.normal(0, 0.15, directions.shape)
        rates, phases = random.uniform(0.005, 0.12, (windows, 1)), random.uniform(0, 2 * np.pi, (windows, 1))
        curves = 0.003 * random.random((windows, 1)) ** 2 * np.sin(rates * np.arange(frames) + phases) / rates
        path += directions.astype(np.float32)[..., None] * curves.astype(np.float32)
