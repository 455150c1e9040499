import cv2
import numpy as np
import pytest

from mienspot.core.errors import MienspotError
from mienspot.core.recording import find_runs
from mienspot.synthetic.footage import load_portrait
from mienspot.synthetic.movements import BLINK, PlantedMovement
from mienspot.synthetic.planting import CaptureConditions, write_planted
from mienspot.tracking.extraction import extract_recording


@pytest.fixture(scope="module")
def blink_video(tmp_path_factory):
    path = tmp_path_factory.mktemp("blink") / "blink.mp4"
    blink = PlantedMovement(BLINK, 0.45, 0.75, 1.1, hold=0.2)
    write_planted(path, load_portrait(), [blink], 1.2, CaptureConditions(fps=60, noise=1.0))
    return path


def test_blink_has_lid_flow_and_a_fit_while_closed(blink_video):
    (face,) = extract_recording(blink_video, name="blink").faces
    openness = face.mesh_signals["eye_openness_left"]
    assert face.mesh_signals.times[openness.argmin()] == pytest.approx(0.6, abs=0.07)
    assert openness.min() < 0.55 * openness[0]
    lid_flow, times = face.signals["lid_flow_left"], face.signals.times
    assert 0.45 < times[np.nanargmax(lid_flow)] < times[np.nanargmin(lid_flow)] < 0.8


def test_frames_keep_their_decoded_indices_when_subsampled(blink_video):
    frames = extract_recording(blink_video, name="blink", start_s=0.5).frames
    assert frames["frame_index"].tolist() == list(range(30, 72, 2))
    assert frames.times == pytest.approx(frames["frame_index"] / 60)


def test_opencv_thread_count_is_restored_after_an_error(blink_video):
    original = cv2.getNumThreads()
    cv2.setNumThreads(3)
    try:
        with pytest.raises(MienspotError, match="no frames follow `start`=9"):
            extract_recording(blink_video, name="blink", start_s=9)
        assert cv2.getNumThreads() == 3
    finally:
        cv2.setNumThreads(original)


@pytest.mark.parametrize("name", ["jerky_laughter", "smiles_in_speech"])
@pytest.mark.slow
def test_expressive_video_is_observed_throughout(shared, name):
    (face,) = extract_recording(shared / "video" / f"{name}.mp4", name=name).faces
    assert face.gaps == ()


@pytest.mark.slow
def test_cup_and_profile_are_unobserved(shared):
    (face,) = extract_recording(shared / "video/beard_glasses.mp4", name="beard", start_s=7, end_s=26).faces
    spans = face.motion.times[np.array(find_runs(~face.motion.observed))]
    assert spans == pytest.approx(np.array([[8.4, 11.4], [15.0, 24.7]]), abs=0.3)
