import os
from dataclasses import fields, replace

import numpy as np
import pytest

from mienspot.core.errors import MienspotError, MienspotWarning, UsageError
from mienspot.core.events import Gap
from mienspot.core.recording import Face, FaceTrack, Motion, Recording
from mienspot.io.motion import read_motion, write_motion
from mienspot.pipeline.cache import Cache, compute_cache_key, compute_fingerprint
from mienspot.pipeline.inputs import load_recording
from mienspot.pipeline.studies import load_study


def make_face(number, frame_count=40):
    random, times = np.random.default_rng(number), np.arange(frame_count) / 10
    track = FaceTrack(
        times, random.random((frame_count, 68, 2), np.float32), depth=np.ones((frame_count, 68), np.float16)
    )
    return Face(
        number,
        Motion(times, random.random((frame_count - 1, 12, 2), np.float32)),
        track,
        (Gap(3.9, 4.0, "cut"),),
    )


RECORDING = Recording("é", (make_face(1), make_face(2)), 4.0, 10.0, "/v/é.mp4", 0.5, "")


def write_files(directory, *names):
    for name in names:
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text("?")


def test_stored_motion_round_trips(tmp_path):
    write_motion(tmp_path / "m.npz", RECORDING)
    loaded = read_motion(tmp_path / "m.npz")
    assert (loaded.name, loaded.duration_s, loaded.media, loaded.media_start_s) == ("é", 4.0, "/v/é.mp4", 0.5)
    for actual, expected in zip(loaded.faces, RECORDING.faces, strict=True):
        assert (actual.number, actual.gaps) == (expected.number, expected.gaps)
        for part, original in ((actual.motion, expected.motion), (actual.track, expected.track)):
            for field in fields(part):
                np.testing.assert_array_equal(
                    getattr(part, field.name), getattr(original, field.name), strict=True
                )


def test_load_recording_keeps_times_of_selected_range(tmp_path):
    write_motion(tmp_path / "m.npz", RECORDING)
    part = load_recording(tmp_path / "m.npz", start_s=1, end_s=2).faces[0]
    assert (part.motion.observed_spans, len(part.track.depth), part.gaps) == (((1.0, 1.9),), 10, ())
    np.testing.assert_array_equal(part.motion.flow, RECORDING.faces[0].motion.flow[10:19])
    with pytest.raises(MienspotError, match="`start`"):
        load_recording(tmp_path / "m.npz", start_s=9)


def test_bare_motion_requires_fps_and_reports_gaps(tmp_path):
    flow = np.zeros((10, 12, 2), np.float16)
    flow[4, 7, 1] = np.inf
    np.save(tmp_path / "m.npy", flow)
    with pytest.raises(UsageError, match="`fps`"):
        load_recording(tmp_path / "m.npy")
    (face,) = load_recording(tmp_path / "m.npy", fps=10).faces
    assert (face.motion.observed_spans, face.gaps) == (((0, 0.4), (0.5, 1)), (Gap(0.4, 0.5, "no face"),))


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.zeros((5, 24)), r"shape \(5, 24\)"),
        (np.float32(1), r"shape \(\)"),
        (np.full((5, 12, 2), np.nan), "no face"),
        (np.array([{}]), "not a NumPy array of numbers"),
    ],
)
def test_load_recording_rejects_invalid_arrays(tmp_path, array, message):
    np.save(tmp_path / "m.npy", array)
    with pytest.raises(MienspotError, match=message):
        load_recording(tmp_path / "m.npy", fps=30)


def test_cache_key_depends_on_settings_and_frame_files(tmp_path):
    write_files(tmp_path, "1.png", "2.png")
    before = compute_fingerprint(tmp_path)
    assert compute_cache_key(before, 30) == compute_cache_key(compute_fingerprint(tmp_path), 30)
    assert compute_cache_key(before, 30) != compute_cache_key(before, 25)
    os.utime(tmp_path / "2.png", (1, 1))
    assert compute_fingerprint(tmp_path) != before


def test_corrupt_or_unwritable_cache_is_not_fatal(tmp_path, monkeypatch):
    monkeypatch.setenv("MIENSPOT_CACHE", str(tmp_path))
    cache = Cache("motion", ".npz", read_motion, write_motion)
    assert cache.save("entry", RECORDING)
    assert cache.load("entry").name == RECORDING.name
    cache.get_path("entry").write_text("damaged")
    assert cache.load("entry") is None
    monkeypatch.setenv("MIENSPOT_CACHE", str(cache.get_path("entry")))
    with pytest.warns(MienspotWarning, match="MIENSPOT_CACHE"):
        assert not cache.save("entry", RECORDING)


def write_and_load_study(directory, recording, *rows):
    write_motion(directory / "m.npz", recording)
    (directory / "labels.csv").write_text("\n".join(["recording,face,onset_s,offset_s", *rows]))
    return load_study(directory)


def test_load_study_assigns_labels_to_faces(tmp_path):
    samples = write_and_load_study(tmp_path, RECORDING, "m,2,1,2", "m,1,,").samples
    assert [(sample.face.number, len(sample.coding.events)) for sample in samples] == [(1, 0), (2, 1)]
    with pytest.warns(MienspotWarning, match="Face 2, which is there longest"):
        assert (
            write_and_load_study(tmp_path, replace(RECORDING, faces=(make_face(1, 3), make_face(2))), "m")
            .samples[0]
            .face.number
            == 2
        )


@pytest.mark.parametrize(
    ("row", "message"),
    [("m,,1,2", "Say which"), ("m,3,1,2", "face is 3"), ("m,1,3,9", "3 to 9 s lies outside")],
)
def test_load_study_names_row_of_invalid_label(tmp_path, row, message):
    with pytest.raises(MienspotError, match=f"row 2: .*{message}"):
        write_and_load_study(tmp_path, RECORDING, row)


@pytest.mark.filterwarnings("ignore:.*not FACS")
@pytest.mark.parametrize(("name", "recordings", "events"), [("casme2", 97, 357), ("samm", 147, 502)])
def test_load_study_reads_real_studies(shared, name, recordings, events):
    loaded = load_study(shared / "studies" / name)
    assert (loaded.name, len(loaded.samples)) == (name, recordings)
    assert sum(len(sample.coding.events) for sample in loaded.samples) == events
