import pytest

from mienspot.core.errors import MienspotError
from mienspot.core.storage import SHIPPED_MODELS, read_archive, write_archive
from mienspot.recognition.recognizer import Recognizer

META, ARRAYS = read_archive(SHIPPED_MODELS / "action_units.npz", "recogniser", 1)


def test_load_rejects_other_feature_version(tmp_path):
    write_archive(tmp_path / "model.npz", "recogniser", 1, META | {"feature_version": 2}, ARRAYS)
    with pytest.raises(MienspotError, match="version 2 of the motion features"):
        Recognizer.load(tmp_path / "model.npz")


@pytest.mark.parametrize("missing", ARRAYS)
def test_load_names_missing_array(missing, tmp_path):
    arrays = {name: array for name, array in ARRAYS.items() if name != missing}
    write_archive(tmp_path / "model.npz", "recogniser", 1, META, arrays)
    with pytest.raises(MienspotError, match=rf"model\.npz: .*'{missing}' is missing"):
        Recognizer.load(tmp_path / "model.npz")


def test_save_keeps_stored_keys(tmp_path):
    Recognizer.load(SHIPPED_MODELS / "action_units.npz").save(tmp_path / "model.npz")
    meta, arrays = read_archive(tmp_path / "model.npz", "recogniser", 1)
    assert meta == META | {"feature_version": 1}
    assert arrays.keys() == ARRAYS.keys()
