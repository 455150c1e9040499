import json
from dataclasses import fields, replace

import numpy as np
import pytest

from mienspot.core.errors import MienspotError
from mienspot.core.events import Gap
from mienspot.core.recording import Face, FaceTrack, Motion, Recording
from mienspot.core.signals import FrameSignals
from mienspot.io.motion import read_motion, write_motion

TIMES = np.arange(3000) / 30
CHANNELS = {
    "au12": np.where(TIMES < 10, np.nan, np.sin(TIMES)).astype(np.float32),
    "any name/é": TIMES**2,
    "mouth_visible": (TIMES >= 10).astype(np.float32),
}
FACE = Face(
    2,
    Motion(TIMES[:3], np.ones((2, 12, 2), np.float32)),
    FaceTrack(TIMES[:3], np.ones((3, 68, 2), np.float32), np.ones((3, 2, 3)), np.ones((3, 68), np.float16)),
    gaps=(Gap(0.0, 10.0, "covered"),),
    signals=FrameSignals(TIMES, CHANNELS),
    mesh_signals=FrameSignals(TIMES[:0], {"au04": np.zeros(0, np.float32)}),
)
RECORDING = Recording(
    "a",
    (Face(1), FACE),
    100.0,
    30.0,
    media="/videos/a.MTS",
    media_start_s=0.04,
    damage="it stops early",
    frames=FrameSignals(TIMES, {"frame_index": np.arange(3000.0)}),
    warnings=("slow motion",),
    time_scale=4.0,
    media_digest="0123",
)


def convert_to_plain(value):
    """Return every field of `value` as nested lists, with arrays as their dtype, shape and bytes."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, dict):
        return convert_to_plain(tuple(value.items()))
    if hasattr(value, "__dataclass_fields__"):
        return [convert_to_plain(getattr(value, field.name)) for field in fields(value)]
    return list(map(convert_to_plain, value)) if isinstance(value, tuple) else value


def test_recording_round_trips_without_loss(tmp_path):
    assert [
        field.name for field in fields(Recording) if getattr(RECORDING, field.name) == field.default
    ] == []
    write_motion(tmp_path / "a.npz", RECORDING)
    assert convert_to_plain(read_motion(tmp_path / "a.npz")) == convert_to_plain(RECORDING)


def test_stored_keys_are_those_of_format_2_and_signals_are_compressed(tmp_path):
    write_motion(tmp_path / "a.npz", replace(RECORDING, faces=(replace(FACE, mesh_signals=None),)))
    with np.load(tmp_path / "a.npz") as archive:
        header = json.loads(archive["mienspot"].tobytes())
        assert " ".join(archive.files).replace("face2_", "") == (
            "mienspot motion_times motion_flow track_times track_points track_alignment track_depth "
            "signals_times signals_0 signals_1 signals_2 frames_times frames_0"
        )
        assert archive["face2_signals_2"].nbytes < CHANNELS["mouth_visible"].nbytes / 50
    assert (header["kind"], header["version"]) == ("motion", 2)
    assert " ".join(header["meta"]) == (
        "name faces duration_s fps media media_start_s media_clock damage warnings time_scale "
        "media_digest frames"
    )


@pytest.mark.parametrize("key", ["face2_motion_flow", "face2_track_times", "face2_signals_1"])
def test_missing_array_gets_one_line(tmp_path, key):
    write_motion(tmp_path / "a.npz", RECORDING)
    with np.load(tmp_path / "a.npz") as archive:
        arrays = {name: archive[name] for name in archive.files if name != key}
    np.savez(tmp_path / "b.npz", **arrays)
    with pytest.raises(MienspotError, match=r"b\.npz: .*missing"):
        read_motion(tmp_path / "b.npz")
