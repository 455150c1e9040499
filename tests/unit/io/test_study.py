import pytest

from mienspot.core.errors import MienspotError, MienspotWarning
from mienspot.core.recording import Recording
from mienspot.io.study import align_coding, read_study


def write_study(directory, *rows, files=()):
    for name in files:
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).touch()
    lines = ["recording,onset_s,offset_s,action_units", *rows]
    (directory / "labels.csv").write_text("\n".join(lines), encoding="utf-8")
    return directory


def test_recording_name_finds_its_file(tmp_path):
    files = ["a.mp4", "a.eaf", "a.wav", "a.csv", "s/v1.2.MOV", "b.mp4", "b.npz", "c.1/0.png", "e\u0301.npy"]
    found = read_study(write_study(tmp_path, "a", "s\\v1.2", "b", "c.1", "é", "b.mp4", files=files))
    names = [path.relative_to(tmp_path).as_posix() for path, _ in found]
    assert names == ["a.mp4", "s/v1.2.MOV", "b.npz", "c.1", "e\u0301.npy", "b.mp4"]


@pytest.mark.parametrize(("row", "message"), [("z,1,2", "'z' names no file"), ("b", "b.avi or b.mp4")])
def test_name_without_one_file_gets_its_row(tmp_path, row, message):
    with pytest.raises(MienspotError, match=rf"labels\.csv, row 3: .*{message}"):
        read_study(write_study(tmp_path, "a", row, files=["a.mp4", "b.mp4", "b.avi"]))


def test_label_outside_its_recording_gets_its_row(tmp_path):
    ((_, coding),) = read_study(write_study(tmp_path, "a,1,2", "a,120,150", "a,8,10.05", files=["a.mp4"]))
    with pytest.raises(MienspotError, match=r"labels\.csv, row 3: .* 120 to 150 s .* lasts 10\.00 s"):
        align_coding(tmp_path, coding, Recording("a", (), 10.0, 30.0))
    assert align_coding(tmp_path, coding, Recording("a", (), 149.95, 30.0)) == coding


def test_directory_without_labels_is_refused(tmp_path):
    with pytest.raises(MienspotError, match=r"Add labels\.csv"):
        read_study(tmp_path)


def test_words_that_are_not_facs_are_reported(tmp_path):
    with pytest.warns(MienspotWarning, match=r"'4\+glare'"):
        read_study(write_study(tmp_path, "a,1,2,4+glare", files=["a.mp4"]))


def test_study_with_two_coders_of_a_recording_is_refused(tmp_path):
    (tmp_path / "a.mp4").touch()
    (tmp_path / "labels.csv").write_text("recording,onset_s,offset_s,coder\na,1,2,Ann\na,1,3,Bo\n")
    with pytest.raises(MienspotError, match="coded by both 'Ann' and 'Bo'"):
        read_study(tmp_path)
