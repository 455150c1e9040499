import numpy as np
import pytest

from mienspot.core.anatomy import ACTION_UNIT_ANATOMY, get_displacement
from mienspot.core.regions import Region, mirror_flow


@pytest.mark.parametrize("unit", ACTION_UNIT_ANATOMY)
def test_displacement_is_symmetric_and_agrees_with_criterion(unit):
    anatomy = ACTION_UNIT_ANATOMY[unit]
    np.testing.assert_array_equal(mirror_flow(anatomy.displacement), anatomy.displacement)
    if anatomy.displacement.any() and anatomy.criterion.any():
        assert np.vdot(anatomy.displacement, anatomy.criterion) > 0


def test_get_displacement_sums_independent_units():
    displacement = get_displacement(4, 12)
    assert displacement[Region.LEFT_INNER_BROW] == pytest.approx((0.6, 0.8))
    assert displacement[Region.LEFT_MOUTH_CORNER] == pytest.approx((-0.75, -0.65))
