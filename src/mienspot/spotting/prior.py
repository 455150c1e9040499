"""The prior graph over the regions, from the co-occurrence of action units."""

from collections.abc import Iterable, Mapping
from itertools import product

import numpy as np

from mienspot.core.anatomy import ACTION_UNIT_ANATOMY
from mienspot.core.arrays import Floats
from mienspot.core.regions import (
    INNER_BROWS,
    LIPS,
    MIDDLE_BROWS,
    MOUTH_CORNERS,
    OUTER_BROWS,
    REGION_COUNT,
    Region,
)

RegionMap = Mapping[int, tuple[Region, ...]]

ANATOMICAL_REGIONS: RegionMap = {
    unit: anatomy.regions for unit, anatomy in ACTION_UNIT_ANATOMY.items() if anatomy.regions
}
# The map in the authors' code swaps the inner and outer brow, and has neither AU4 nor the nose.
PUBLISHED_REGIONS: RegionMap = {
    1: OUTER_BROWS + MIDDLE_BROWS,
    2: INNER_BROWS,
    **dict.fromkeys((12, 14), MOUTH_CORNERS),
    **dict.fromkeys((25, 26), LIPS),
}


def build_prior_adjacency(events: Iterable[frozenset[int]], *, published: bool = False) -> Floats:
    """Return the `(12, 12)` adjacency matrix, with rows that sum to 1.

    Args:
        events: The action units of each training event.
        published: Use the authors' map, which has no self-loops and leaves unused rows at zero.
    """
    regions = PUBLISHED_REGIONS if published else ANATOMICAL_REGIONS
    counts = np.zeros((REGION_COUNT, REGION_COUNT), np.float32)
    for units in events:
        for first, second in product(units & regions.keys(), repeat=2):
            counts[np.ix_(regions[first], regions[second])] += 1
    if not published:
        counts += np.eye(REGION_COUNT, dtype=np.float32)
    counts /= np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return counts
