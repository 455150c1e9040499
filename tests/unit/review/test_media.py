from dataclasses import replace

import pytest

from mienspot.core.errors import MienspotError
from mienspot.pipeline.inputs import load_recording
from mienspot.review.media import open_measured_video
from mienspot.synthetic.footage import load_portrait
from mienspot.synthetic.planting import CaptureConditions, write_planted


def test_motion_without_digest_is_verified_by_its_landmarks(tmp_path):
    path, portrait = tmp_path / "portrait.mp4", load_portrait()
    write_planted(path, portrait, (), 0.5, CaptureConditions(scale=0.75))
    recording = replace(load_recording(path), media_digest="")
    assert open_measured_video(recording).path == path

    write_planted(path, portrait, (), 0.5, CaptureConditions(scale=0.7))  # the same person, framed otherwise
    with pytest.raises(MienspotError, match="not the video that was measured"):
        open_measured_video(recording)
