from fractions import Fraction

import av
import numpy as np
import pytest
from av.stream import Disposition
from counter_videos import add_counter_stream, mux_counter_frames, read_counter, write_counter_video

from mienspot.video.reader import open_video


@pytest.mark.parametrize(
    ("name", "codec", "expected_s"),
    [
        ("v.ts", "libx264", 0),
        ("v.mkv", "libx264", 0),
        ("v.flv", "libx264", 0),
        ("v.mpg", "mpeg2video", 0),
        ("v.mp4", "libx264", 3600),
    ],
)
def test_media_start_follows_player_clock(tmp_path, name, codec, expected_s):
    video = open_video(write_counter_video(tmp_path / name, start_s=3600, codec=codec))
    assert video.media_start_s == pytest.approx(expected_s, abs=1e-3)
    assert [frame.time_s for frame in video.iter_frames()] == pytest.approx(np.arange(50) / 25, abs=1e-3)


def test_media_start_includes_sound_before_first_frame(tmp_path):
    path = write_counter_video(tmp_path / "v.mkv", start_s=100.4, sound=("pcm_s16le", (100, 102), 101))
    assert open_video(path).media_start_s == pytest.approx(0.4, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("v.mp4", "libx264"),
        ("v.mkv", "libx264"),
        ("v.ts", "libx264"),
        ("v.avi", "mpeg4"),
        ("v.h264", "libx264"),
    ],
)
@pytest.mark.parametrize("start_s", [0, 1.495])
def test_frame_index_survives_seeking_and_subsampling(tmp_path, name, codec, start_s):
    video = open_video(write_counter_video(tmp_path / name, 200, codec=codec, fps=100))
    frames = list(video.iter_frames(start_s))
    assert len(frames) == pytest.approx(100 / 3 * (2 - start_s), abs=1)
    assert all(frame.index % 3 == 0 for frame in frames)
    assert [frame.index for frame in frames] == [round(frame.time_s * 100) for frame in frames]
    assert [frame.index % 50 for frame in frames] == list(map(read_counter, frames))
    assert len(list(video.iter_frames(start_s, subsample=False))) == (50 if start_s else 200)


def test_fps_overrides_container(tmp_path):
    video = open_video(write_counter_video(tmp_path / "v.mp4", 200), fps=100)
    assert (video.fps, video.time_scale, video.duration_s) == (100, 4, 2)
    assert "overrides the file's 25 fps" in video.warnings[0]
    frame = next(video.iter_frames(1.495, subsample=False))
    assert (frame.time_s, frame.index) == (pytest.approx(1.5), 150)


def test_nominal_fps_does_not_retime(tmp_path):
    video = open_video(write_counter_video(tmp_path / "v.mp4", fps=Fraction(30000, 1001)), fps=30)
    assert (video.fps, video.time_scale, video.warnings) == (pytest.approx(29.97, abs=1e-3), 1, ())


@pytest.mark.parametrize(("capture_fps", "warning_count"), [("120.000000", 1), ("25.000000", 0), ("x", 0)])
def test_android_slow_motion_tag_gets_warning(tmp_path, capture_fps, warning_count):
    path = write_counter_video(tmp_path / "v.mp4", metadata={"com.android.capture.fps": capture_fps})
    assert ["pass `fps`=120" in warning for warning in open_video(path).warnings] == [True] * warning_count


def test_default_video_track_is_read(tmp_path):
    with av.open(tmp_path / "v.mkv", "w") as container:
        streams = [add_counter_stream(container, size=size) for size in [(64, 48), (96, 64)]]
        streams[1].disposition = Disposition.default
        for stream in streams:
            mux_counter_frames(container, stream, np.arange(5) / 25)
    video = open_video(tmp_path / "v.mkv")
    assert {frame.size for frame in video.iter_frames()} == {(96, 64)}
    assert video.warnings == ("It has 2 video tracks, and only track 2 was read.",)


def test_frames_keep_their_own_size(tmp_path):
    first = write_counter_video(tmp_path / "a.ts", 25, start_s=1)
    second = write_counter_video(tmp_path / "b.ts", 25, start_s=2, size=(48, 96))
    (tmp_path / "v.ts").write_bytes(first.read_bytes() + second.read_bytes())
    sizes = [frame.size for frame in open_video(tmp_path / "v.ts").iter_frames()]
    assert sizes == [(64, 48)] * 25 + [(48, 96)] * 25


def test_webm_without_frame_duration_reports_measured_rate(tmp_path):
    times_s = np.arange(80) / 26.5 + np.random.default_rng(0).uniform(0, 0.02, 80)
    with av.open(tmp_path / "v.webm", "w") as container:
        mux_counter_frames(container, add_counter_stream(container, "libvpx", fps=1000), times_s)
    assert open_video(tmp_path / "v.webm").fps == pytest.approx(26.5, rel=0.01)


@pytest.mark.parametrize(
    ("fps", "height", "pixels"), [(25, 576, "yuv420p"), (Fraction(30000, 1001), 480, "yuv411p")]
)
def test_raw_dv_reports_frame_rate(tmp_path, fps, height, pixels):
    with av.open(tmp_path / "v.dv", "w") as container:
        stream = container.add_stream("dvvideo", fps)
        stream.cctx.width, stream.cctx.height, stream.cctx.pix_fmt = 720, height, pixels
        mux_counter_frames(container, stream, np.arange(5) / fps)
    assert open_video(tmp_path / "v.dv").fps == pytest.approx(float(fps), abs=1e-3)
