from dataclasses import replace

import numpy as np
import pytest
from review_cases import CANDIDATE, SMILE

from mienspot.review.clip_encoder import Clip
from mienspot.review.clip_selection import select_clips


@pytest.mark.parametrize(
    ("budget_bytes", "expected"),
    [(0, [0, 1]), (3, [0, 1, 7]), (4, [0, 1, 4, 7]), (8, list(range(8))), (99, list(range(12)))],
)
def test_budget_goes_to_events_then_candidates_then_their_neighbors(budget_bytes, expected):
    clips = [Clip(2 * index + np.arange(60) / 30, np.ones((60, 2)), b"x") for index in range(12)]
    candidates = [
        replace(CANDIDATE, onset_s=onset_s, offset_s=onset_s + 1, score=score)
        for onset_s, score in ((8.5, 0.2), (14.5, 0.4))
    ]
    (selected,) = select_clips([(clips, [SMILE, *candidates])], budget_bytes)
    assert [clips.index(clip) for clip in selected] == expected
