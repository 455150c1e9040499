import numpy as np

from mienspot.core.events import Gap
from mienspot.core.recording import Face, Recording
from mienspot.core.signals import FrameSignals
from mienspot.signals.frame_alignment import align_face_signals


def test_every_analysed_frame_gets_a_row_with_its_decoded_index():
    frames = FrameSignals(
        np.array([0, 0.02, 0.05, 0.06, 0.1]), {"frame_index": np.array([0, 4, 8, 12, 16.0])}
    )
    signals = FrameSignals(np.array([0.02, 0.05]), {"au01": np.array([1, 2.0]), "lip_gap": np.zeros(2)})
    rows = align_face_signals(Recording("a", (), 0.12, 200, frames=frames), Face(2), signals)
    assert (rows.recording, rows.face, rows.frame_indices.tolist()) == ("a", 2, [0, 4, 8, 12, 16])
    assert list(rows.signals.channels) == ["au01"]
    np.testing.assert_array_equal(rows.signals["au01"], [np.nan, 1, 2, np.nan, np.nan])


def test_gaps_are_filled_at_the_frame_rate_where_the_frames_were_not_stored():
    face = Face(1, gaps=(Gap(0, 0.2, "no face"), Gap(0.4, 0.8, "covered")))
    signals = FrameSignals(
        np.array([2, 3, 4, 5, 8, 9]) / 10, {"brow_left": np.array([1, 1, 1, np.nan, 2, 2])}
    )
    rows = align_face_signals(Recording("a", (face,), 1.0, 10), face, signals)
    assert rows.frame_indices.tolist() == list(range(10))
    np.testing.assert_array_equal(np.nan_to_num(rows.signals["brow_left"]), [0, 0, 1, 1, 1, 0, 0, 0, 2, 2])
