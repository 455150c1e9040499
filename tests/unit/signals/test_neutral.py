import numpy as np
import pytest
from constructed_faces import make_face, make_pulse

from mienspot.signals.neutral import remove_neutral


def read_value(signals, name, time_s):
    return float(signals[name][np.searchsorted(signals.times, time_s)])


@pytest.mark.parametrize("offset", [-0.7, 0.5, 1.1])
def test_the_offset_of_a_long_recording_is_removed(offset):
    signals = remove_neutral(make_face(120, [(4, 10, 13, 2)], {4: offset}))
    assert read_value(signals, "au04", 5) < 0.2
    assert read_value(signals, "au04", 11) == pytest.approx(2, abs=0.2)


def test_a_face_that_never_rests_still_smiles():
    assert read_value(remove_neutral(make_face(4, [(12, -1, 5, 2.5)])), "au12", 2) > 2.3


def test_a_hold_for_most_of_the_recording_is_not_rest():
    signals = remove_neutral(make_face(20, [(24, 2, 19.5, 2), (12, 2, 19.5, -0.8)]))
    assert read_value(signals, "au24", 10) > 1.8
    assert read_value(signals, "au12", 1) < 0.2


def test_the_neutral_span_overrides_the_estimate():
    signals = remove_neutral(make_face(6, [(12, -1, 3, 2), (12, 1.5, 2.5, 1.5)]), (0, 1))
    assert [read_value(signals, "au12", time_s) for time_s in (0.5, 2)] == pytest.approx([0, 1.5], abs=0.1)


def test_openness_and_brows_are_relative_to_the_person():
    face = make_face(
        10,
        eye_openness_left=lambda times: 7 - 6.3 * make_pulse(times, 2, 2.5),
        brow_left=lambda times: 31 + 4 * make_pulse(times, 5, 7),
    )
    signals = remove_neutral(face)
    assert [read_value(signals, "eye_openness_left", at) for at in (1, 2.25)] == pytest.approx(
        [1, 0.1], abs=0.05
    )
    assert [read_value(signals, "brow_left", at) for at in (1, 6)] == pytest.approx([0, 4], abs=0.4)
