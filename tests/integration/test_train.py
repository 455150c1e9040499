import sys

import numpy as np
import pytest
from spotting_cases import make_sample, write_study

import mienspot
from mienspot.core.errors import MienspotError, UsageError
from mienspot.spotting.recipes import Settings
from mienspot.spotting.spotter import load_spotter


def test_train_spotter_rejects_invalid_arguments(tmp_path):
    study = write_study(tmp_path / "study", [make_sample("a", 0)])
    with pytest.raises(UsageError, match="Only `rounds`"):
        mienspot.train_spotter(study, tmp_path / "m.npz", Settings("paper"), start="default")
    with pytest.raises(UsageError, match="`simulated=True` alone"):
        mienspot.train_spotter(study, tmp_path / "m.npz", simulated=True)
    with pytest.raises(MienspotError, match=r"labels\.csv"):
        mienspot.train_spotter(study, study / "labels.csv")


def test_missing_pytorch_error_gives_install_command(tmp_path, monkeypatch):
    study = write_study(tmp_path / "study", [make_sample("a", 0)])
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(MienspotError, match=r"pip install .*\[train\]"):
        mienspot.train_spotter(study, tmp_path / "m.npz")
    with pytest.raises(MienspotError, match=r"pip install .*\[train\]"):
        mienspot.evaluate_spotter(study)
    assert mienspot.evaluate_spotter(study, model="default").studies["study"].scores.overall.tp == 3


@pytest.mark.slow
def test_train_command_prints_one_line_and_stores_no_names(tmp_path, run):
    study = write_study(tmp_path / "clinic_study", [make_sample("jane_doe", 0)])
    process = run("train", study, "--rounds", 1, "-o", tmp_path / "model.npz")
    assert (process.returncode, len(process.stderr.splitlines())) == (0, 1)
    content = (tmp_path / "model.npz").read_bytes()
    assert b"jane_doe" not in content
    assert b"clinic_study" not in content


def test_train_spotter_expands_home_and_guards_foreign_file(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    write_study(tmp_path / "study", [make_sample("a", 0)])
    np.savez(tmp_path / "model.npz", results=np.ones(3))
    with pytest.raises(UsageError, match="`overwrite=True`"):
        mienspot.train_spotter("~/study", "~/model.npz", Settings(rounds=1))
    assert np.load(tmp_path / "model.npz").files == ["results"]
    spotter = mienspot.train_spotter("~/study", "~/model.npz", Settings(rounds=1), overwrite=True)
    assert load_spotter(tmp_path / "model.npz").digest == spotter.digest
