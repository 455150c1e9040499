import numpy as np
import pytest

from mienspot.core.regions import Region
from mienspot.flow.region_flow import LEFT_LID, PATCH_COUNT
from mienspot.tracking.fit_schedule import MAX_FIT_INTERVAL_S, FitScheduler


def schedule_fits(patch, path, fps=30, residuals=None):
    """Return the frames that are fitted while `patch` follows the vertical `path`, in crop pixels."""
    scheduler, rows = FitScheduler(0.0), []
    for row, shift in enumerate(np.diff(path)):
        local = np.zeros((PATCH_COUNT, 3))
        local[patch, 1:] = shift, 0 if residuals is None else residuals[row]
        if scheduler.is_fit_due(row / fps, 1 / fps, local, pixel_change=0.5):
            scheduler.record_fit(row / fps)
            rows.append(row)
        scheduler.add_step(1 / fps, local, np.zeros(6), match_residual=0.0)
    return rows


@pytest.mark.parametrize("fps", [15, 25, 30])
def test_calm_face_is_fitted_at_the_base_rate_at_any_frame_rate(fps):
    rows = schedule_fits(0, np.zeros(4 * fps), fps)
    assert np.diff(rows) / fps == pytest.approx(MAX_FIT_INTERVAL_S, abs=0.5 / fps)


def test_blink_is_fitted_when_most_closed_and_when_open_again():
    assert schedule_fits(LEFT_LID, [0, 0, 0, 3, 9, 11, 8, 4, 1, 0, 0, 0]) == [5, 9]


def test_step_in_which_lid_flow_fails_is_fitted_at_both_ends():
    assert schedule_fits(LEFT_LID, np.zeros(8), residuals=[0, 0, 0, 0.6, 0, 0, 0]) == [3, 4]


def test_brief_brow_raise_is_fitted_at_its_apex():
    assert schedule_fits(Region.LEFT_INNER_BROW, [0, 0, -0.5, -1.5, -2.5, -1.5, -0.5, 0, 0]) == [4, 7]


def test_speech_is_fitted_at_a_limited_rate():
    rows = schedule_fits(Region.LOWER_LIP, 5 * np.sin(np.arange(900) * 1.2))
    assert 3 < len(rows) / 30 < 3.8
