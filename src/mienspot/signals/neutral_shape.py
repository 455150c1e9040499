"""A person's neutral landmarks, estimated without labels. Stored recognisers depend on these results.

The median fails on a clip that is mostly a smile, and the first frame on one that starts in it. So each
frame is weighted by its similarity to the population's neutral face, the time that the face dwells near it,
its speed, and its distance from the recording's ends. Dwell time counts for more in a longer recording.
"""

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.face.measures import compute_measures

# Each measure's mean at rest, and its standard deviation among people and trackers, in eye spans.
_POPULATION_MEASURES = {
    "inner brow height": (0.26, 0.05),
    "outer brow height": (0.21, 0.05),
    "inner brow gap": (0.32, 0.04),
    "mouth width": (0.60, 0.04),
    "mouth corner drop": (0.25, 0.04),
    "mouth curve": (0.0, 0.025),
    "lip gap": (0.0, 0.03),
    "lower lip drop": (0.36, 0.05),
}
_KERNEL_WIDTH = 0.02  # frames whose measures are closer than this show the same expression
_SPEED_SCALE = 0.3  # in eye spans a second
_DWELL_WEIGHT_STEP_S = 10.0
_MAX_DWELL_WEIGHT = 6.0
_END_WEIGHT = 2.0
_END_SCALE_S = 0.2
_MAX_SAMPLE_COUNT = 600
_HALF_STEP_S = 0.1


def estimate_neutral_shape(times: Floats, shapes: Floats) -> Floats:
    """Return the `(68, 2)` neutral shape of registered `shapes` `(frames, 68, 2)`, not all of them NaN."""
    valid_rows = np.flatnonzero(np.isfinite(shapes[:, 0, 0]))
    times = times[valid_rows]
    samples = np.linspace(0, len(valid_rows) - 1, min(len(valid_rows), _MAX_SAMPLE_COUNT)).round().astype(int)
    before, after = (
        np.interp(times[samples] + shift, times, np.arange(len(valid_rows))).round().astype(int)
        for shift in (-_HALF_STEP_S, _HALF_STEP_S)
    )
    measures, earlier, later = (
        compute_measures(shapes[valid_rows[rows]], _POPULATION_MEASURES) for rows in (samples, before, after)
    )
    speed = np.linalg.norm(later - earlier, axis=1) / np.maximum(times[after] - times[before], _HALF_STEP_S)
    means, spread = np.array(list(_POPULATION_MEASURES.values())).T
    squared_norms = (measures**2).sum(axis=1)
    similarity = np.exp(
        -(squared_norms[:, None] + squared_norms - 2 * measures @ measures.T) / (2 * _KERNEL_WIDTH**2)
    )
    dwell_weight = min(1 + (times[-1] - times[0]) / _DWELL_WEIGHT_STEP_S, _MAX_DWELL_WEIGHT)
    from_end = np.minimum(times[samples] - times[0], times[-1] - times[samples])
    evidence = (
        -0.5 * (((measures - means) / spread) ** 2).sum(axis=1)
        + dwell_weight * np.log(similarity.sum(axis=1))
        - np.log1p((speed / _SPEED_SCALE) ** 2)
        + _END_WEIGHT * np.exp(-from_end / _END_SCALE_S)
    )
    weights = np.exp(evidence - evidence.max())
    return np.asarray(np.average(shapes[valid_rows[samples]], axis=0, weights=weights), np.float32)
