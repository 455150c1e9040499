import numpy as np
import pytest

from mienspot.core.events import Coding, Expression
from mienspot.recognition.targets import Targets


def test_unknown_and_uncoded_are_not_absent():
    events = (
        Expression(0, 1, "macro", action_units="12+ref(4)"),
        Expression(0.5, 2, "macro", action_units="Chewing"),
        Expression(3, 4, "macro", action_units="4", status="rejected"),
        Expression(5, 6, "macro", action_units="4", status="unreviewed"),
    )
    targets, times = Targets("action_units", ("AU1", "AU4", "AU12"), False), np.arange(70) / 10
    values = targets.encode_frames(Coding("a", events, coded=((2, 3),)), times)[[2, 7, 15, 25, 35, 55]]
    nan = np.nan
    np.testing.assert_array_equal(
        values, [[0, nan, 1], [nan, nan, 1], [nan] * 3, [0] * 3, [0] * 3, [nan] * 3]
    )
    limited = targets.encode_frames(Coding("a", events[:1], assessed_action_units=(4, 12)), times)
    assert np.isnan(limited[:, 0]).all()


TARGETS = Targets("action_units", ("AU1", "AU4", "AU12", "AU24"), False)


@pytest.mark.parametrize(
    "evidence", [{"unassessed_action_units": (12, 24)}, {"au_probabilities": {1: 0.1, 4: 0.9}}]
)
def test_encode_event_marks_hidden_units_unknown_unless_typed(evidence):
    event = Expression(0, 1, "macro", action_units="4+12", during_speech=True, **evidence)
    coding = Coding("a", (event,), assessed_action_units=(1, 4, 12, 24))
    np.testing.assert_array_equal(TARGETS.encode_event(coding, event), [0, 1, 1, np.nan])
    np.testing.assert_array_equal(TARGETS.encode_frames(coding, np.array([0.5])), [[0, 1, 1, np.nan]])


def test_encode_frames_ignores_unreviewed_candidate_in_coded_span():
    candidate = Expression(1, 2, "macro", action_units="4", status="unreviewed")
    values = TARGETS.encode_frames(Coding("a", (candidate,), coded=((0, 3),)), np.array([0.5, 1.5, 2.5]))
    np.testing.assert_array_equal(values[:, 1], [0, np.nan, 0])
