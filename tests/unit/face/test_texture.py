import numpy as np
import pytest

from mienspot.face.texture import (
    CELL_COLUMNS,
    CELL_ROWS,
    CELL_SIDE,
    CHANNEL_COUNT,
    GRID_SHAPE,
    PATCH_HEIGHT,
    PATCH_MARGIN,
    PATCH_WIDTH,
    describe_patches,
)

RIGHTWARD_EDGE, DOWNWARD_EDGE, LEFTWARD_EDGE, VERTICAL_LINE, HORIZONTAL_LINE = 0, 2, 4, 8, 10


def describe_image(gray, shift=0.0):
    xs, ys = np.linspace(0, PATCH_WIDTH - 1, GRID_SHAPE[1]), np.linspace(0, PATCH_HEIGHT - 1, GRID_SHAPE[0])
    nodes = np.array([np.meshgrid(xs + shift, ys + shift)], np.float32)
    descriptor = describe_patches(np.ascontiguousarray(gray, np.uint8), nodes)
    return descriptor.reshape(CHANNEL_COUNT, CELL_ROWS, CELL_COLUMNS)


def get_cell_center(index):
    return PATCH_MARGIN + index * CELL_SIDE + CELL_SIDE // 2


@pytest.mark.parametrize(
    ("row_slope", "column_slope", "expected"),
    [(0, 1, RIGHTWARD_EDGE), (1, 0, DOWNWARD_EDGE), (0, -1, LEFTWARD_EDGE)],
)
def test_ramp_fills_the_channel_of_its_direction(row_slope, column_slope, expected):
    rows, columns = np.indices((64, 64))
    descriptor = describe_image(128 + row_slope * rows + column_slope * columns)
    assert (descriptor[:-1].argmax(axis=0) == expected).all()


def test_dark_line_is_strongest_in_its_own_cells():
    gray = np.full((64, 64), 150)
    gray[:, get_cell_center(2)] = 60
    assert (describe_image(gray)[VERTICAL_LINE].argmax(axis=1) == 2).all()
    gray = np.full((64, 64), 150)
    gray[get_cell_center(5)] = 60
    assert (describe_image(gray)[HORIZONTAL_LINE].argmax(axis=0) == 5).all()


def test_exposure_barely_changes_the_descriptor():
    gray = np.random.default_rng(0).integers(60, 240, (64, 64))
    np.testing.assert_allclose(describe_image(gray // 2), describe_image(gray), atol=0.02)


@pytest.mark.parametrize("shift", [-500, 500])
def test_patch_outside_the_image_has_no_texture(shift):
    gray = np.random.default_rng(0).integers(0, 256, (64, 64))
    np.testing.assert_allclose(describe_image(gray, shift), 0, atol=0.02)
