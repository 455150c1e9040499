import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from mienspot.core.errors import MienspotError
from mienspot.face.model_store import DETECTOR_MODEL, MESH_MODEL, get_models_directory


@pytest.fixture
def models():
    return get_models_directory()


def test_cache_of_an_earlier_release_is_completed(models, tmp_path, monkeypatch):
    def write_wheel(command, **_):
        with zipfile.ZipFile(Path(command[command.index("--dest") + 1]) / "mediapipe.whl", "w") as wheel:
            wheel.write(models / DETECTOR_MODEL, f"mediapipe/modules/face_detection/{DETECTOR_MODEL}")
            wheel.write(models / MESH_MODEL, f"mediapipe/modules/face_landmark/{MESH_MODEL}")
        return subprocess.CompletedProcess(command, 0)

    (cache := tmp_path / "face-models").mkdir()
    shutil.copy(models / DETECTOR_MODEL, cache)
    monkeypatch.delenv("MIENSPOT_MODELS")
    monkeypatch.setenv("MIENSPOT_CACHE", str(tmp_path))
    monkeypatch.setattr(subprocess, "run", write_wheel)
    assert (get_models_directory() / MESH_MODEL).read_bytes() == (models / MESH_MODEL).read_bytes()


@pytest.mark.parametrize("content", [None, b"corrupt"])
def test_incomplete_models_directory_gets_the_file_and_the_remedy(models, tmp_path, monkeypatch, content):
    shutil.copy(models / DETECTOR_MODEL, tmp_path)
    if content:
        (tmp_path / MESH_MODEL).write_bytes(content)
    monkeypatch.setenv("MIENSPOT_MODELS", str(tmp_path))
    with pytest.raises(MienspotError, match=rf"{MESH_MODEL}: missing.*MIENSPOT_MODELS unset, then copy"):
        get_models_directory()
