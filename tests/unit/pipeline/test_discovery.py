import pytest

from mienspot.core.errors import MienspotWarning
from mienspot.pipeline.discovery import find_inputs

pytestmark = pytest.mark.filterwarnings("error::mienspot.core.errors.MienspotWarning")


def write_files(directory, *names):
    for name in names:
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text("frame, x_67" if "track" in name else "?")


def find_relative_paths(directory, *paths, **options):
    found = find_inputs([directory / path for path in paths], **options)
    return {name: path.relative_to(directory).as_posix() for name, path in found.items()}


def test_search_finds_only_recordings(tmp_path):
    write_files(tmp_path, "a.mp4", "a.npz", "labels.csv", "._a.mp4", "s/b.1.MOV", "s/track.csv")
    write_files(tmp_path, "s/f.1/1.png", "s/f.1/2.png", "c.avi", "c.mp4")
    (tmp_path / "s" / "up").symlink_to(tmp_path)
    expected = {"a": "a.mp4", "c.avi": "c.avi", "c.mp4": "c.mp4", "s/b.1": "s/b.1.MOV", "s/f.1": "s/f.1"}
    assert find_relative_paths(tmp_path, ".") == expected
    assert find_relative_paths(tmp_path, ".", landmarks=True) == expected | {"s/track": "s/track.csv"}
    assert find_relative_paths(tmp_path, "s/f.1", "absent.mp4") == {"f.1": "s/f.1", "absent": "absent.mp4"}


def test_equal_stems_get_distinct_names_and_a_file_counts_once(tmp_path):
    write_files(tmp_path, "x/day/v.mp4", "y/day/v.mp4", "y/day/w.mp4")
    expected = {"x/day/v": "x/day/v.mp4", "y/day/v": "y/day/v.mp4", "w": "y/day/w.mp4"}
    assert find_relative_paths(tmp_path, "x/day/v.mp4", "y/day", "y/day/w.mp4") == expected


def test_search_finds_camcorder_files_and_directories_named_like_videos(tmp_path):
    write_files(tmp_path, "p1.mp4", "p1/day2.mp4", "p2/frame1_cam1.jpg", "p2/frame2_cam1.jpg")
    write_files(tmp_path, "p3.MOD", "p4.TOD", "p5.m2t", "p6.264")
    assert set(find_relative_paths(tmp_path, ".")) == {"p1", "p1/day2", "p2", "p3", "p4", "p5", "p6"}


def test_search_names_what_it_skips(tmp_path):
    write_files(tmp_path, "a.mp4", "a/1.jpg", "a/2.jpg", "b.xyz", "photo.jpg", "notes.txt")
    with pytest.warns(MienspotWarning) as caught:
        assert find_relative_paths(tmp_path, ".") == {"a": "a.mp4"}
    (message,) = (str(warning.message).replace(f"{tmp_path}/", "") for warning in caught)
    assert "skipped b.xyz, photo.jpg, a. " in message
    assert set(find_relative_paths(tmp_path, ".", "a", "b.xyz", "photo.jpg")) == {"a.mp4", "a", "b", "photo"}


def test_stills_are_separate_inputs(tmp_path):
    write_files(tmp_path, "1.jpg", "2.jpg", "v.mp4", "v.PNG", "s/rest.webp")
    expected = {"1": "1.jpg", "2": "2.jpg", "v.mp4": "v.mp4", "v.PNG": "v.PNG", "s/rest": "s/rest.webp"}
    assert find_relative_paths(tmp_path, ".", stills=True) == expected


def test_search_ignores_excluded_outputs(tmp_path):
    write_files(tmp_path, "a.mp4", "annotated.mp4", "plot.png", "motion/b.npz")
    without = [tmp_path / name for name in ("annotated.mp4", "plot.png", "motion")]
    assert find_relative_paths(tmp_path, ".", without=without) == {"a": "a.mp4"}
