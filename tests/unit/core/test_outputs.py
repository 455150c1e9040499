import os
import stat

import numpy as np
import pytest

from mienspot.core.arguments import convert_to_path, convert_to_paths, convert_to_strings
from mienspot.core.errors import MienspotError, UsageError
from mienspot.core.outputs import check_outputs
from mienspot.core.storage import read_archive, write_archive, write_atomically, write_text

TABLE = "recording,onset_s,offset_s\na,1.5,2.5\n"


@pytest.fixture
def output(tmp_path):
    path = tmp_path / "study" / "labels.csv"
    write_text(path, TABLE)
    return path


def test_unedited_output_may_be_replaced_and_nothing_is_added(output):
    check_outputs([output], overwrite=False)
    assert [(path, path.read_text()) for path in output.parent.iterdir()] == [(output, TABLE)]


def test_review_is_protected_although_its_conversion_has_the_same_bytes(output):
    (review := output.with_name("review.csv")).write_text(TABLE)
    with pytest.raises(UsageError, match="overwrite"):
        check_outputs([review], overwrite=False)


def test_unedited_output_is_recognized_without_extended_attributes(output):
    output.unlink()
    output.write_text(TABLE)
    check_outputs([output], overwrite=False)


def test_unedited_output_is_recognized_with_an_empty_cache(output, tmp_path, monkeypatch):
    if not hasattr(os, "listxattr") or not os.listxattr(output):
        pytest.skip("this file system has no extended attributes")
    monkeypatch.setenv("MIENSPOT_CACHE", str(tmp_path / "empty"))
    check_outputs([output], overwrite=False)


def test_one_edited_cell_needs_overwrite_even_with_the_same_size_and_time(output):
    before = output.stat()
    output.write_text(TABLE.replace("1.5", "1.6"))
    os.utime(output, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(UsageError, match=r"labels\.csv: this file was edited.*`overwrite=True`"):
        check_outputs([output], overwrite=False)
    check_outputs([output], overwrite=True)


def test_empty_files_and_own_archives_may_be_replaced_but_other_archives_may_not(tmp_path):
    (tmp_path / "empty.csv").touch()
    write_archive(tmp_path / "own.npz", "motion", 1, {}, {})
    check_outputs([tmp_path / "empty.csv", tmp_path / "own.npz"], overwrite=False)
    np.savez(tmp_path / "other.npz", values=np.ones(3))
    with pytest.raises(UsageError, match="overwrite"):
        check_outputs([tmp_path / "other.npz"], overwrite=False)


def test_overwrite_replaces_neither_an_input_nor_a_read_only_file(output):
    link = output.with_name("link.csv")
    link.symlink_to(output)
    with pytest.raises(UsageError, match="is an input"):
        check_outputs([link], [output], overwrite=True)
    with pytest.raises(UsageError, match="two outputs"):
        check_outputs([link, output], overwrite=True)
    output.chmod(0o444)
    with pytest.raises(MienspotError, match="read-only"):
        check_outputs([link], overwrite=True)
    with pytest.raises(MienspotError, match="read-only"):
        write_text(link, "new")
    assert output.read_text() == TABLE


def test_write_follows_a_link_and_keeps_the_mode_throughout(output, tmp_path):
    output.chmod(0o640)
    (link := tmp_path / "link.csv").symlink_to(output)
    with write_atomically(link) as temporary:
        assert stat.S_IMODE(temporary.stat().st_mode) == 0o640
        temporary.write_text("new")
    assert (link.is_symlink(), output.read_text(), stat.S_IMODE(output.stat().st_mode)) == (
        True,
        "new",
        0o640,
    )
    check_outputs([link], overwrite=False)


def test_write_refuses_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.csv")
    with pytest.raises(UsageError, match="regular file"):
        write_text(pipe, "new")
    assert pipe.is_fifo()


def test_missing_archive_entry_names_the_file_and_the_key(tmp_path):
    write_archive(tmp_path / "model.npz", "spotter", 1, {"recipe": {}}, {})
    meta, arrays = read_archive(tmp_path / "model.npz", "spotter", 1)
    for entries in (meta, meta["recipe"], arrays):
        with pytest.raises(MienspotError, match=r"model\.npz: .*'weights' is missing"):
            entries["weights"]


def test_arguments_expand_the_home_directory_and_keep_a_string_whole(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert convert_to_paths("~/a.csv") == convert_to_paths(["~/a.csv"]) == [tmp_path / "a.csv"]
    assert str(convert_to_path("~$labels.xlsx")) == "~$labels.xlsx"
    assert convert_to_strings("AU*") == convert_to_strings(["AU*"]) == ("AU*",)
