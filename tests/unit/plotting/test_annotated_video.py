from dataclasses import replace

import av
import numpy as np
import pytest
from analysis_cases import make_actions, make_coding
from av.video.reformatter import VideoReformatter
from counter_videos import find_click, read_counter, write_counter_video

from mienspot.core.errors import MienspotError
from mienspot.core.events import Expression
from mienspot.core.recording import Face, FaceTrack, Recording
from mienspot.core.signals import FrameSignals
from mienspot.plotting.annotated_video import write_annotated_video
from mienspot.video.audio import iter_audio_chunks
from mienspot.video.frame import Frame, Orientation
from mienspot.video.reader import open_video

SIZE = (160, 120)
ROW_HEIGHT = 14


def make_result(source, time_scale=1.0, span_s=(0, 2)):
    """A face whose chin is at x = 40 + the frame's index, and which smiles from frame 25 on."""
    indices = np.arange(50)
    times = indices / 25 / time_scale
    points = np.tile(np.float32([100, 60]), (50, 68, 1))
    points[:, 8] = np.column_stack([40 + indices, np.full(50, 100)])
    points[45:] = np.nan
    signals = FrameSignals(times, {"au12": np.where(indices >= 25, 2.5, 0.0)})
    face = Face(1, track=FaceTrack(times, points), signals=signals)
    smile = (1 / time_scale, 2 / time_scale)
    event = Expression(*smile, "macro", action_units="12")
    observed = (tuple(time_s / time_scale for time_s in span_s),)
    coding = make_coding(
        make_actions("AU12", smile), duration_s=2 / time_scale, expressions=(event,), observed=observed
    )
    return Recording("p1", (face,), 2 / time_scale, 25 * time_scale, str(source), time_scale=time_scale), [
        coding
    ]


@pytest.mark.parametrize("time_scale", [1, 4])
def test_annotations_and_sound_follow_frames(tmp_path, time_scale):
    source = write_counter_video(
        tmp_path / "v.mkv", start_s=10, sound=("pcm_s16le", (9.7, 12), 11.2), size=SIZE
    )
    write_annotated_video(tmp_path / "out.mp4", *make_result(source, time_scale), (0, 0.1))
    video = open_video(tmp_path / "out.mp4")
    frames = list(video.iter_frames())
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(50) / 25)
    assert list(map(read_counter, frames)) == list(range(50))
    assert find_click(np.concatenate(list(iter_audio_chunks(video)))) == pytest.approx(1.2, abs=0.003)
    lumas = [frame.crop_gray(np.eye(2, 3), frame.size).astype(int) for frame in frames]
    for index in (5, 12):
        assert lumas[index][100, : SIZE[0]].argmax() == pytest.approx(40 + index, abs=1)
    assert np.ptp(lumas[47][:, : SIZE[0] - 8]) < 8  # no marks once the face is gone
    event_rows = [luma[2 * ROW_HEIGHT + 2 : 3 * ROW_HEIGHT - 2, SIZE[0] + 8 :] for luma in lumas[24:26]]
    assert [row.max() > 150 for row in event_rows] == [False, True]
    bars = [luma[4 * ROW_HEIGHT + ROW_HEIGHT // 2, -5 * ROW_HEIGHT :] for luma in lumas[24:26]]
    assert [(bar > 120).sum() for bar in bars] == pytest.approx([0, 2 * ROW_HEIGHT], abs=1)


def test_only_analysed_span_is_written(tmp_path):
    source = write_counter_video(tmp_path / "v.mp4", size=SIZE)
    write_annotated_video(tmp_path / "out.mkv", *make_result(source, span_s=(0.4, 1.2)))
    video = open_video(tmp_path / "out.mkv")
    assert list(map(read_counter, video.iter_frames())) == list(range(10, 31))
    assert list(iter_audio_chunks(video)) == []


def test_missing_or_replaced_video_is_refused(tmp_path):
    recording, codings = make_result(tmp_path / "v.mp4")
    with pytest.raises(MienspotError, match="is missing"):
        write_annotated_video(tmp_path / "out.mp4", recording, codings)
    write_counter_video(tmp_path / "v.mp4")
    with pytest.raises(MienspotError, match="has changed"):
        write_annotated_video(tmp_path / "out.mp4", replace(recording, media_digest="other"), codings)
    assert not (tmp_path / "out.mp4").exists()


@pytest.mark.parametrize(
    "rotation", [(1, 0, 0, 1), (-1, 0, 0, 1), (-1, 0, 0, -1), (0, 1, -1, 0), (0, -1, 1, 0)]
)
def test_whole_picture_has_same_orientation_as_crops(rotation):
    planes = np.random.default_rng(0).integers(16, 235, (72, 64), np.uint8)
    size = (64, 48) if rotation[0] else (48, 64)
    frame = Frame(av.VideoFrame.from_ndarray(planes, "yuv420p"), 0, Orientation(size, rotation))
    np.testing.assert_array_equal(
        frame.convert_to_yuv(size, VideoReformatter())[0], frame.crop_gray(np.eye(2, 3), size)
    )
