import shutil
import warnings
from collections import Counter

import av
import cv2
import numpy as np
import pytest

from mienspot import convert
from mienspot.cli.app import run_cli
from mienspot.core.errors import MienspotError, UsageError
from mienspot.datasets.importing import import_data_set
from mienspot.io.events import read_codings
from mienspot.io.landmarks import read_landmarks
from mienspot.io.study import read_study
from mienspot.video.reader import open_video

pytestmark = pytest.mark.filterwarnings("ignore::mienspot.core.errors.MienspotWarning")
BLACK_FRAME = np.zeros((32, 32, 3), np.uint8)


@pytest.fixture
def root(shared, tmp_path):
    """All the owners' workbooks, to which a test adds recordings."""
    (tmp_path / "root").mkdir()
    for workbook in (shared / "workbooks").iterdir():
        shutil.copyfile(workbook, tmp_path / "root" / workbook.name)
    return tmp_path / "root"


def write_frames(directory, *names):
    directory.mkdir(parents=True)
    for name in names:
        cv2.imwrite(str(directory / name), BLACK_FRAME)


def write_video(path, count, fps):
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(path, "w") as container:
        stream = container.add_stream("mpeg4", fps, width=32, height=32)
        for _ in range(count):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(BLACK_FRAME, "rgb24")))
        container.mux(stream.encode())


def write_file(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def import_study(name, root, **options):
    """The study as it reads back, and all that was reported."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        import_data_set(name, root, root.parent / "study", **options)
    study = {coding.recording: (path, coding) for path, coding in read_study(root.parent / "study")}
    return study, "\n".join(str(warning.message) for warning in caught)


def list_frame_spans(coding):
    return [(round(e.onset_s * coding.fps), round(e.offset_s * coding.fps)) for e in coding.events]


@pytest.mark.parametrize("name", ["casme2", "samm"])
def test_workbook_gives_the_challenges_table(shared, root, tmp_path, name):
    import_data_set(name, root, tmp_path / "study")
    convert(tmp_path / "study", tmp_path / "x.megc.csv")
    truth = (shared / "scoring" / f"{name}_truth.csv").read_text().replace(",0,", ",1,")
    assert Counter((tmp_path / "x.megc.csv").read_text().split()) == Counter(truth.split())


def test_casme2_agrees_with_the_published_features(shared, root, tmp_path):
    import_data_set("casme2", root, tmp_path / "study")
    imported = {c.recording[1:]: c.events for c in read_codings(tmp_path / "study" / "labels.csv")}
    published = read_codings(shared / "studies" / "casme2" / "labels.csv")
    assert imported == {c.recording.removeprefix("casme_0"): c.events for c in published if c.events}


def test_samm_agrees_with_the_published_features_to_their_eight_frames(shared, root, tmp_path):
    def list_events(codings):
        return sorted(
            (c.recording[-5:], e.kind, e.action_units, e.onset_s, e.offset_s)
            for c in codings
            for e in c.events
        )

    imported = list_events(import_data_set("samm", root, tmp_path / "study"))
    published = list_events(read_codings(shared / "studies" / "samm" / "labels.csv"))
    assert [row[:3] for row in imported] == [row[:3] for row in published]
    differences = np.abs(np.array([row[3:] for row in imported]) - [row[3:] for row in published]).max(axis=1)
    assert [imported[index][0] for index in np.flatnonzero(differences > 0.0401)] == ["020_6", "036_7"]


def test_casme2_links_whole_frames_or_videos_and_lists_calm_recordings(root):
    write_frames(
        root / "rawpic/s15/15_0101disgustingteeth", "img001.jpg", "img002.jpg", "img003.jpg", "img1300.jpg"
    )
    write_frames(root / "longVideoFaceCropped/s15/15_0101disgustingteeth", "img001.jpg")
    write_frames(root / "rawpic/s15/15_0508funnydunkey", "img001.jpg")
    write_video(root / "rawvideo/s15/15_0102eatingworms.avi", 432, 30)
    study, reported = import_study("casme2", root)
    assert list(study) == ["s15_0101", "s15_0102", "s15_0508"]
    path, coding = study["s15_0101"]
    assert path.is_symlink()
    assert open_video(path, coding.fps).duration_s == pytest.approx(1300 / 30)
    assert (coding.subject, list_frame_spans(coding)) == ("s15", [(1194, 1266)])
    assert list_frame_spans(study["s15_0102"][1]) == [(395, 430), (406, 432)]
    assert not study["s15_0508"][1].events
    assert "93 missing recording(s)" in reported
    assert import_study("casme2", root)[0] == study


def test_samm_clips_a_label_that_overruns_and_says_so(root):
    write_frames(root / "SAMM_longvideos/036_7", "036_7_0001.jpg", "036_7_8200.jpg")
    study, reported = import_study("samm", root)
    assert (5872, 8200) in list_frame_spans(study["036_7"][1])
    assert "clipped to the recording's last frame: row" in reported
    assert "(036_7: 5873, 6304, 8298)" in reported


def test_casme3_reads_both_workbooks_once(root, tmp_path):
    codings = import_data_set("casme3", root, tmp_path / "labels only")
    assert Counter(e.kind for coding in codings for e in coding.events) == {"macro": 3346, "micro": 860}
    write_frames(root / "part_A/data/spNO.1/a/color", "0.jpg", "2.jpg", "9999.jpg")
    write_frames(root / "part_A/data/spNO.1/a/depth", "0.png")
    study, _ = import_study("casme3", root)
    path, coding = study["spNO.1_a"]
    assert (path.resolve().name, coding.subject, list_frame_spans(coding)[0]) == ("color", "spNO.1", (37, 66))


def test_ckplus_labels_the_first_and_last_frames_alone(tmp_path):
    root = tmp_path / "root"
    points = np.random.default_rng(0).uniform(100, 300, (68, 2))
    for sequence in ("001", "002"):
        for frame in (1, 2, 3):
            text = "".join(f"   {x:.7e}   {y + frame:.7e}\n" for x, y in points)
            write_file(root / f"Landmarks/S005/{sequence}/S005_{sequence}_{frame:08}_landmarks.txt", text)
        facs = "   9.0000000e+00   4.0000000e+00\n   1.7000000e+01   0.0000000e+00\n"
        write_file(root / f"FACS/S005/{sequence}/S005_{sequence}_00000003_facs.txt", facs)
    write_file(root / "Emotion/S005/001/S005_001_00000003_emotion.txt", "   3.0000000e+00\n")
    study, _ = import_study("ckplus", root)
    path, coding = study["S005_001"]
    assert (coding.subject, coding.coded, list_frame_spans(coding)) == ("S005", (), [(0, 1), (2, 3)])
    assert [(e.label, e.action_units) for e in coding.events] == [("neutral", "0"), ("disgust", "9+17")]
    assert study["S005_002"][1].events[1].label == ""
    track = read_landmarks(path, fps=coding.fps).faces[0].track
    assert track.times[2] == pytest.approx(coding.events[1].onset_s, abs=1e-6)
    np.testing.assert_allclose(track.points[2, :, 1], points[:, 1] + 3, rtol=1e-6)


def test_disfa_turns_intensities_into_runs(tmp_path):
    root = tmp_path / "root"
    for unit, levels in ((6, "0012210000"), (12, "0233333200"), (4, "0000000000")):
        lines = (f"{frame},{level}\r\n" for frame, level in enumerate(levels, 1))
        write_file(root / f"ActionUnit_Labels/SN001/SN001_au{unit}.txt", "".join(lines))
    for side in ("Left", "Right"):
        write_video(root / f"Videos_{side}Camera/{side}VideoSN001_comp.avi", 10, 20)
    path, coding = import_study("disfa", root)[0]["SN001"]
    assert path.resolve().name.startswith("Left")
    assert list_frame_spans(coding) == [(1, 3), (3, 5), (5, 8)]
    assert [e.action_units for e in coding.events] == ["12", "6+12", "12"]
    assert (coding.assessed_action_units, coding.coded) == ((4, 6, 12), None)

    assert (
        run_cli(["import", "disfa", str(root), "-o", str(tmp_path / "strong"), "--min-intensity", "3"]) == 0
    )
    assert list_frame_spans(read_study(tmp_path / "strong")[0][1]) == [(2, 7)]


@pytest.mark.parametrize("name", ["casme2", "samm", "casme3", "ckplus", "disfa"])
def test_wrong_directory_is_named_and_nothing_is_written(tmp_path, name):
    with pytest.raises(MienspotError, match="Unpack the data set there"):
        import_data_set(name, tmp_path, tmp_path / "study")
    assert not list(tmp_path.iterdir())


def test_directory_with_other_files_is_not_written_into(tmp_path):
    write_file(tmp_path / "study" / "notes.txt", "mine")
    with pytest.raises(UsageError, match=r"notes\.txt"):
        import_data_set("samm", tmp_path, tmp_path / "study")


def test_import_can_be_repeated_but_never_loses_a_correction(root, tmp_path):
    table = tmp_path / "study" / "labels.csv"
    for _ in range(2):
        import_data_set("casme2", root, table.parent)
    corrected = table.read_text().replace("4+7", "4+6", 1)
    table.write_text(corrected)
    with pytest.raises(UsageError, match="was edited"):
        import_data_set("casme2", root, table.parent)
    assert table.read_text() == corrected
    import_data_set("casme2", root, table.parent, overwrite=True)
    with pytest.raises(UsageError, match="would lose"):
        import_data_set("samm", root, table.parent)


def test_casme2_falls_back_to_cropped_frames(root):
    cropped = root / "CAS(ME)2_longVideoFaceCropped/longVideoFaceCropped/s15/15_0101disgustingteeth"
    write_frames(cropped, "img_1.jpg", "img_2.jpg", "img_1300.jpg")
    path, coding = import_study("casme2", root)[0]["s15_0101"]
    assert (path.resolve(), list_frame_spans(coding)) == (cropped.resolve(), [(1194, 1266)])
