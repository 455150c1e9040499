import csv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mienspot.core.errors import MienspotError, UsageError
from mienspot.core.signals import FaceSignals, FrameSignals
from mienspot.io.landmarks import read_landmarks
from mienspot.io.signals_layout import SignalsLayout
from mienspot.io.signals_table import build_signals_dataframe, format_signal_rows, read_signals, write_signals

NAN = float("nan")


def build_face(recording="clip", face=1):
    channels = {
        "au12": [0.994, 2.5, NAN],
        "eye_openness_left": [1.0, 0.15, NAN],
        "eye_openness_right": [1.0, 0.1, NAN],
        "brow_left": [-0.001, 1.25, NAN],
        "mouth_corner_left": [3.0, NAN, NAN],
        "head_yaw_deg": [90.0, -45.0, NAN],
        "speaking": [1.0, 0.0, NAN],
    }
    signals = FrameSignals(
        np.array([0.0, 0.04, 0.08]), {name: np.array(values, np.float32) for name, values in channels.items()}
    )
    landmarks = np.add.outer([0, 0.5, 1], np.arange(68 * 2).reshape(68, 2)).astype(np.float32)
    landmarks[2] = NAN
    return FaceSignals(recording, face, np.array([0, 1, 2]), signals, landmarks)


def write_and_parse(path, layout):
    write_signals(path, [build_face()], layout)
    rows = list(csv.DictReader(path.read_text().splitlines()))
    return {name: [row[name] for row in rows] for name in rows[0]}


def test_native_layout_has_the_documented_columns_and_empty_unknown_cells(tmp_path):
    columns = write_and_parse(tmp_path / "signals.csv", SignalsLayout(action_units=(6, 12)))
    assert " ".join(columns) == (
        "recording face frame time_s observed au06 au12 eye_openness_left eye_openness_right brow_left "
        "brow_right mouth_corner_left mouth_corner_right head_yaw_deg head_pitch_deg head_roll_deg "
        "gaze_yaw_deg gaze_pitch_deg speaking"
    )
    assert columns["observed"] == ["true", "true", "false"]
    assert columns["au06"] == ["", "", ""]
    assert columns["brow_left"] == ["0.00", "1.25", ""]
    assert columns["speaking"] == ["1", "0", ""]


def test_openface_layout_converts_numbering_and_units(tmp_path):
    columns = write_and_parse(tmp_path / "signals.csv", SignalsLayout("openface"))
    assert columns["frame"] == ["1", "2", "3"]
    assert columns["face_id"] == ["0", "0", "0"]
    assert columns["success"] == ["1", "1", "0"]
    assert columns["confidence"] == ["1.00", "0.67", "0.00"]
    assert columns["pose_Ry"] == ["1.571", "-0.785", ""]
    assert (columns["AU12_r"], columns["AU12_c"]) == (["0.99", "2.50", ""], ["0", "1", ""])
    assert (columns["AU45_r"], columns["AU45_c"]) == (["0.00", "5.00", ""], ["0", "1", ""])
    assert (columns["x_1"], columns["y_1"]) == (["2.0", "2.5", ""], ["3.0", "3.5", ""])


def test_openface_layout_reads_as_a_landmark_table(tmp_path):
    write_signals(path := tmp_path / "signals.csv", [build_face()], SignalsLayout("openface"))
    np.testing.assert_array_equal(read_landmarks(path).faces[0].track.points, build_face().landmarks)


@pytest.mark.parametrize("suffix", [".csv", ".tsv"])
def test_read_signals_returns_what_was_written(tmp_path, suffix):
    faces = [build_face("=banana, b0 @ 100%"), build_face("007"), build_face("007", face=2)]
    write_signals(path := tmp_path / f"signals{suffix}", faces, SignalsLayout(landmarks=True))
    for actual, expected in zip(read_signals(path), faces, strict=True):
        assert (actual.recording, actual.face) == (expected.recording, expected.face)
        assert actual.signals.channels.keys() == expected.signals.channels.keys()
        np.testing.assert_array_equal(actual.frame_indices, expected.frame_indices)
        np.testing.assert_array_equal(actual.landmarks, expected.landmarks)
        for name, values in expected.signals.channels.items():
            np.testing.assert_allclose(actual.signals[name], values, atol=0.005)


@given(st.lists(st.floats(-180, 180, width=32) | st.just(NAN), min_size=1, max_size=20))
def test_formatted_cells_equal_the_rounded_values(values):
    signals = FrameSignals(np.arange(len(values)) / 30, {"head_yaw_deg": np.array(values, np.float32)})
    layout, face = SignalsLayout(), FaceSignals("clip", 1, np.arange(len(values)), signals)
    lines = "".join(format_signal_rows(Path("signals.csv"), face, layout)).splitlines()
    cells = [row["head_yaw_deg"] for row in csv.DictReader(lines, layout.column_names)]
    np.testing.assert_allclose([float(cell or "nan") for cell in cells], values, atol=0.00501)


def test_rows_of_several_blocks_are_all_written(tmp_path):
    frames = np.arange(2500)
    signals = FrameSignals(frames / 30, {"au01": (frames % 500 / 100).astype(np.float32)})
    write_signals(path := tmp_path / "signals.csv", [FaceSignals("a", 1, frames, signals)], SignalsLayout())
    np.testing.assert_allclose(read_signals(path)[0].signals["au01"], signals["au01"], atol=1e-6)


@pytest.mark.parametrize("name", ["native", "openface"])
def test_dataframe_equals_the_written_table(tmp_path, name):
    faces, layout = [build_face(), build_face("other")], SignalsLayout(name)
    write_signals(path := tmp_path / "signals.csv", faces, layout)
    table = build_signals_dataframe(faces, layout)
    pd.testing.assert_frame_equal(table, pd.read_csv(path), check_dtype=False, atol=0.005)


def test_read_signals_accepts_a_table_from_a_spreadsheet(tmp_path):
    path = tmp_path / "signals.csv"
    path.write_text("Title\nRecording;Face;Frame;Time (s);AU12\na;1;1;0,04;NA\n\na;1;0;0;1,25\n")
    (face,) = read_signals(path)
    np.testing.assert_array_equal(face.signals.times, [0, 0.04])
    np.testing.assert_array_equal(face.signals["au12"], [1.25, NAN])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,0,0,0,1", "row 2: face is '0'"),
        ("a,1,0,,1", "row 2: time_s is ''"),
        ("a,1,0,0,high", "row 2: au12 is 'high'"),
        ("a,1,0,0,1\na,1,0,0,2", "two rows with time_s 0"),
    ],
)
def test_read_signals_names_an_invalid_cell(tmp_path, rows, message):
    (path := tmp_path / "signals.csv").write_text(f"recording,face,frame,time_s,au12\n{rows}\n")
    with pytest.raises(MienspotError, match=message):
        read_signals(path)


def test_unknown_layout_is_a_usage_error():
    with pytest.raises(UsageError, match="`layout`='wide': give native or openface"):
        SignalsLayout("wide")
