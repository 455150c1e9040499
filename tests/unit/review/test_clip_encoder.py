import av
import numpy as np
import pytest
from review_cases import ALIGNMENT, FPS, draw_indexed_frame, make_face, write_indexed_video

from mienspot.review.clip_encoder import CLIP_SIZE, FaceClipEncoder, encode_face_clips
from mienspot.video.frame import Frame, Orientation
from mienspot.video.reader import open_video


def decode_clip(clip):
    decoder, data, frames = av.CodecContext.create("h264", "r"), clip.data, []
    while data:
        end = 4 + int.from_bytes(data[:4])
        frames += decoder.decode(av.Packet(data[4:end]))
        data = data[end:]
    return [frame.to_ndarray(format="gray") for frame in frames + decoder.decode(None)]


def test_each_clip_decodes_alone_to_the_tracked_frames_at_its_times(tmp_path):
    video = open_video(write_indexed_video(tmp_path / "indexed.mp4"))
    (clips,) = encode_face_clips(video, [make_face().track])
    assert [len(clip.times) for clip in clips] == [60, 60, 60, 60, 60, 31]
    indices = []
    for clip in clips:
        stripes = np.array(decode_clip(clip))[:, 100, 8::16] > 128
        indices += list(stripes @ 2 ** np.arange(10))
    assert indices == [*range(271), *range(300, 360)]
    assert np.concatenate([clip.times for clip in clips]) * FPS == pytest.approx(indices, abs=0.01)


@pytest.mark.parametrize("pixel_format", ["yuv420p", "yuvj444p", "yuv420p10le"])
def test_encoder_keeps_brightness_and_follows_alignment(pixel_format):
    encoder = FaceClipEncoder()
    frame = Frame(draw_indexed_frame(2, pixel_format), 0.0, Orientation(CLIP_SIZE))
    encoder.add_frame(frame, ALIGNMENT + np.array([[0, 0, 16], [0, 0, 0]]))
    (image,) = decode_clip(*encoder.finish_clips())
    assert image[100, [8, 24]].tolist() == pytest.approx([210, 40], abs=4)


def test_encoder_without_frames_has_no_clips():
    assert FaceClipEncoder().finish_clips() == []
