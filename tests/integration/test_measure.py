import pickle
import shutil
import tracemalloc
from dataclasses import replace

import av
import cv2
import numpy as np
import pandas as pd
import pytest
from planted_clips import CLIP_FRAME_COUNT, SMILE, write_clip

import mienspot
from mienspot.cli.app import run_cli
from mienspot.core.errors import MienspotError, MienspotWarning, UsageError
from mienspot.core.spool import Spool
from mienspot.io.motion import read_motion, write_motion

SMILE_HOLD = (1.1, 1.3)
REST = (0.0, 0.5)


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("video") / "smile.mp4")


@pytest.fixture(scope="module")
def motion(video, tmp_path_factory):
    directory = tmp_path_factory.mktemp("motion")
    for name in ("ann", "bo"):
        shutil.copy(
            mienspot.extract(video, video.with_suffix(".npz")).files["smile"], directory / f"{name}.npz"
        )
    return directory


@pytest.fixture(scope="module")
def images(video):
    with av.open(video) as container:
        return [frame.to_ndarray(format="bgr24") for frame in container.decode(video=0)]


def get_mean(table, column, span):
    return table[table.time_s.between(*span)][column].mean()


def test_video_gives_a_row_for_each_frame_and_shows_the_smile(video, motion, tmp_path):
    assert run_cli(["measure", str(video), "-o", str(tmp_path / "signals.csv")]) == 0
    table = pd.read_csv(tmp_path / "signals.csv")
    assert list(table)[:5] == ["recording", "face", "frame", "time_s", "observed"]
    assert table.frame.tolist() == list(range(CLIP_FRAME_COUNT))
    assert SMILE.onset_s < table.time_s[table.mouth_corner_left.idxmax()] < SMILE.offset_s
    assert get_mean(table, "au12", SMILE_HOLD) > get_mean(table, "au12", REST) + 0.3
    stored = mienspot.measure_signals(motion / "ann.npz").to_dataframe().assign(recording="smile")
    pd.testing.assert_frame_equal(stored, table, check_dtype=False, atol=0.006)


def test_start_and_end_keep_the_frame_numbers_and_the_layout_is_applied(motion):
    table = mienspot.measure_signals(motion / "ann.npz", layout="openface", start=1, end=2).to_dataframe()
    assert table.frame.tolist() == list(range(31, 61))
    assert table[["x_0", "y_67", "AU12_r", "pose_Rx"]].notna().all(axis=None)


def test_images_are_stills_without_fps_and_one_recording_with_it(images, tmp_path):
    (directory := tmp_path / "take").mkdir()
    for index, image in enumerate(images[:15]):
        cv2.imwrite(str(directory / f"{index:02}.png"), image)
    stills = mienspot.measure_signals(directory, jobs=1).to_dataframe()
    assert stills.recording.tolist() == [f"{index:02}" for index in range(15)]
    assert (stills.time_s == 0).all()
    frames = mienspot.measure_signals(directory, fps=30).to_dataframe()
    assert (set(frames.recording), frames.frame.tolist()) == ({"take"}, list(range(15)))
    with pytest.raises(UsageError, match="`fps`"):
        mienspot.measure_signals(directory, end=0.2, jobs=1)


def test_face_chooses_among_the_people_in_a_still(images, tmp_path):
    cv2.imwrite(str(path := tmp_path / "pair.jpg"), np.hstack([images[0], images[0]]))
    assert [face.face for face in mienspot.measure_signals(path)] == [1, 2]
    (face,) = mienspot.measure_signals(path, face="right", landmarks=True)
    assert face.landmarks[0, :, 0].min() > images[0].shape[1]


def test_image_without_a_face_fails_and_the_others_are_written_and_reused(images, tmp_path):
    cv2.imwrite(str(tmp_path / "face.png"), images[0])
    cv2.imwrite(str(tmp_path / "wall.png"), np.full_like(images[0], 128))
    for expected_reused in ((), ("face",)):
        with pytest.warns(MienspotWarning, match="wall.png: no face"):
            run = mienspot.measure_signals(tmp_path, tmp_path / "signals.csv", jobs=1).run
        assert (list(run.failures), run.reused) == (["wall"], expected_reused)
        assert pd.read_csv(tmp_path / "signals.csv").recording.tolist() == ["face"]


def test_motion_without_signals_gives_events_but_needs_extracting_again_for_signals(motion, tmp_path):
    recording = read_motion(motion / "ann.npz")
    faces = tuple(replace(face, signals=None) for face in recording.faces)
    write_motion(stored := tmp_path / "old" / "ann.npz", replace(recording, faces=faces, frames=None))
    with pytest.raises(MienspotError, match="`mienspot extract` on the video again"):
        mienspot.measure_signals(stored, tmp_path / "signals.csv")
    with pytest.raises(MienspotError, match="`mienspot extract` on the video again"):
        mienspot.spot(stored, tmp_path / "events.csv", signals=tmp_path / "signals.csv")
    assert [path.name for path in tmp_path.glob("*.csv")] == ["events.csv"]


@pytest.mark.parametrize("is_table", [False, True])
def test_neutral_span_is_applied_to_its_own_recording(motion, tmp_path, is_table):
    neutral = {"ann": REST, "bo": SMILE_HOLD}
    if is_table:
        neutral = tmp_path / "neutral.csv"
        neutral.write_text(
            "\ufeffRecording;Onset (s);Offset (s)\r\nbo.npz;1,1;1,3\r\n\r\nann;0;0,5\r\nabsent;1;2\r\n"
        )
    tables = dict(
        list(mienspot.measure_signals(motion, neutral=neutral, jobs=1).to_dataframe().groupby("recording"))
    )
    assert get_mean(tables["ann"], "mouth_corner_left", REST) == pytest.approx(0, abs=0.3)
    assert get_mean(tables["bo"], "mouth_corner_left", SMILE_HOLD) == pytest.approx(0, abs=0.3)
    assert get_mean(tables["bo"], "mouth_corner_left", REST) < -2
    codings = mienspot.spot(motion, neutral=neutral, jobs=1).codings
    assert [coding.observation.settings["neutral"] for coding in codings] == ["0-0.5", "1.1-1.3"]


def test_unlisted_recording_is_named_and_only_a_changed_span_is_measured_again(motion):
    with pytest.warns(MienspotWarning, match="no span for 'bo'.*No input is named 'bob'"):
        mienspot.measure_signals(motion, neutral={"ann": (0, 0.4), "bob": REST}, jobs=1)
    assert mienspot.measure_signals(motion, neutral={"ann": (0, 0.3), "bo": None}, jobs=1).run.reused == (
        "bo",
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("recording,onset_s,offset_s\nann,0,1\nann,1,2\n", "row 3: 'ann' already has"),
        ("recording,onset_s,offset_s\nann,2,1\n", "row 2: offset_s 1 is not after"),
        ("recording,onset_s\nann,0\n", "no column offset_s"),
        ("recording,onset_s,offset_s\nAnna,0,1\n", "lists 'Anna', but not 'ann', 'bo'"),
    ],
)
def test_invalid_neutral_table_is_refused(motion, tmp_path, text, message):
    (tmp_path / "neutral.csv").write_text(text)
    with pytest.raises(MienspotError, match=message):
        mienspot.measure_signals(motion, neutral=tmp_path / "neutral.csv")


def test_spool_memory_does_not_grow_with_its_values(monkeypatch):
    monkeypatch.setattr("mienspot.core.spool._MAX_MEMORY_BYTES", 1 << 20)
    spool = Spool()
    tracemalloc.start()
    for index in range(40):
        spool.add_item(str(index), np.full(1 << 20, index, np.uint8))
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 8 << 20
    assert pickle.loads(pickle.dumps(spool))["17"][-1] == 17
