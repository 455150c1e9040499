import numpy as np
import pytest
from counter_videos import find_click, write_counter_video

from mienspot.video.audio import iter_audio_chunks
from mienspot.video.reader import open_video


def read_samples(video, *span):
    return np.concatenate(list(iter_audio_chunks(video, *span)))


@pytest.mark.parametrize(("name", "codec"), [("v.mkv", "pcm_s16le"), ("v.mp4", "aac"), ("v.ts", "mp2")])
@pytest.mark.parametrize("sound_start_s", [9.5, 10.0, 10.5])
def test_sound_is_aligned_to_first_frame(tmp_path, name, codec, sound_start_s):
    path = write_counter_video(tmp_path / name, start_s=10, sound=(codec, (sound_start_s, 12), 11.25))
    samples = read_samples(open_video(path))
    assert (samples.dtype, samples.ndim) == (np.float32, 1)
    assert find_click(samples) == pytest.approx(1.25, abs=0.003)
    assert len(samples) / 16_000 == pytest.approx(2, abs=0.05)


def test_range_and_overridden_fps_select_and_rescale_sound(tmp_path):
    path = write_counter_video(tmp_path / "v.mkv", sound=("pcm_s16le", (0, 2), 1.2))
    samples = read_samples(open_video(path), 1.0, 1.5)
    assert (len(samples), find_click(samples)) == (8000, pytest.approx(0.2, abs=0.002))
    assert find_click(read_samples(open_video(path, fps=50))) == pytest.approx(0.6, abs=0.002)


def test_silent_video_yields_nothing(tmp_path):
    assert list(iter_audio_chunks(open_video(write_counter_video(tmp_path / "v.mp4")))) == []
