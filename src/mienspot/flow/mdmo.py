"""The main directional mean optical flow (MDMO) of a region."""

import math

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.jit import compile_kernel

_KEPT_FRACTION = 0.6
_SECTOR_SLOPE = math.tan(math.radians(30))


@compile_kernel
def compute_mdmo(us: Floats, vs: Floats) -> tuple[float, float]:
    """Return the mean length of the longest vectors (`us`, `vs`) in the modal sector, along their sum."""
    sectors, counts = np.empty(len(us), np.int32), np.zeros(4, np.int32)
    for i in range(len(us)):
        is_vertical = abs(vs[i]) > _SECTOR_SLOPE * abs(us[i])
        sectors[i] = 2 + (vs[i] > 0) if is_vertical else us[i] > 0
        counts[sectors[i]] += 1
    modal_sector = 0
    for sector in range(1, 4):
        if counts[sector] > counts[modal_sector]:
            modal_sector = sector
    members, count = np.empty((3, len(us)), np.float32), 0
    lengths = members[2]
    for i in range(len(us)):
        members[0, count], members[1, count], lengths[count] = (
            us[i],
            vs[i],
            math.sqrt(us[i] ** 2 + vs[i] ** 2),
        )
        count += sectors[i] == modal_sector
    keep_count, kept_count, sum_u, sum_v, total_length = max(1, int(_KEPT_FRACTION * count)), 0, 0.0, 0.0, 0.0
    for i in range(count):
        # Counting is branch-free and vectorises, so at this size it is faster than sorting.
        rank = np.int32(0)
        for j in range(count):
            rank = np.int32(rank + (lengths[j] > lengths[i]))
        if rank < keep_count:
            kept_count, sum_u, sum_v, total_length = (
                kept_count + 1,
                sum_u + members[0, i],
                sum_v + members[1, i],
                total_length + lengths[i],
            )
    scale = total_length / kept_count / max(math.hypot(sum_u, sum_v), 1e-12)
    return sum_u * scale, sum_v * scale
