"""Non-linear inputs for a linear model: soft rules such as "this is high, that is low and that is high".

Each lies between 0 and 1, so a movement far larger than any in training cannot push a score out of range.
"""

from dataclasses import dataclass

import numpy as np

from mienspot.core.activations import compute_sigmoid
from mienspot.core.arrays import Floats, Ints

TERM_COUNT = 3
POOL_SIZE = 12_000
RULE_COUNT = 900
STEEPNESS = 3.0  # for each standard deviation
THRESHOLD_RANGE = (-0.7, 1.0)  # in standard deviations
_CHUNK_RULES = 1000


@dataclass(frozen=True, slots=True, eq=False)
class RandomRuleFeatures:
    """Rule j is the product over k of `sigmoid(slopes[k, j] · x[columns[k, j]] + offsets[k, j])`."""

    columns: Ints
    slopes: Floats
    offsets: Floats

    @classmethod
    def select(cls, inputs: Floats, outputs: Floats) -> RandomRuleFeatures:
        """Return the rules of a seeded random pool whose values on `inputs` correlate best with `outputs`."""
        random, shape = np.random.default_rng(0), (TERM_COUNT, POOL_SIZE)
        columns = random.integers(inputs.shape[1], size=shape)
        slopes = STEEPNESS * random.choice([-1, 1], shape) / (inputs.std(axis=0) + 1e-6)[columns]
        offsets = -slopes * inputs.mean(axis=0)[columns] - STEEPNESS * random.uniform(*THRESHOLD_RANGE, shape)
        pool = cls(columns, slopes.astype(np.float32), offsets.astype(np.float32))
        centred = (outputs - outputs.mean(axis=0)).astype(np.float32)
        chunks = (pool[start : start + _CHUNK_RULES](inputs) for start in range(0, POOL_SIZE, _CHUNK_RULES))
        strength = np.hstack([np.abs(centred.T @ chunk) / (chunk.std(axis=0) + 1e-6) for chunk in chunks])
        best_rank = (-strength).argsort(axis=1).argsort(axis=1).min(axis=0)
        return pool[best_rank.argsort(kind="stable")[:RULE_COUNT]]

    def __getitem__(self, rules: slice | Ints) -> RandomRuleFeatures:
        return RandomRuleFeatures(self.columns[:, rules], self.slopes[:, rules], self.offsets[:, rules])

    def __call__(self, inputs: Floats) -> Floats:
        """Return the `(rows, rules)` values of the rules on `inputs`."""
        values = np.ones((len(inputs), self.columns.shape[1]), np.float32)
        for columns, slopes, offsets in zip(self.columns, self.slopes, self.offsets, strict=True):
            values *= compute_sigmoid(inputs[:, columns] * slopes + offsets)
        return values
