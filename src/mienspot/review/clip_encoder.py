"""Short H.264 clips of each aligned face, encoded in a second pass over the video."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

import av
import cv2
import numpy as np

from mienspot.core.arrays import Floats, Pixels
from mienspot.core.recording import MODEL_FPS, FaceTrack
from mienspot.video.frame import Frame
from mienspot.video.source import DecodeError, Video

CLIP_SIZE = (160, 192)
# Left, top, width and height, in inter-ocular distances from the point between the eyes.
CLIP_BOX = (-0.9, -0.66, 1.8, 2.16)
CLIP_CODEC = "avc1.4d001e"  # H.264's main profile, as browsers name it
TIME_TOLERANCE_S = 1e-3  # times that differ by less belong to the same frame
_FRAMES_PER_CLIP = 60

# The fastest preset, with the three tools that repay their time. A fixed quantiser spends no bits on sensor
# noise: an hour takes about 10 MB for a calm face, and 40 MB for one that never rests.
_ENCODER_OPTIONS = {
    "preset": "ultrafast",
    "x264-params": "qp=27:cabac=1:deblock=0,0:subme=1:colormatrix=smpte170m",
}
_PIXEL_SIZE = CLIP_BOX[2] / CLIP_SIZE[0]
_CLIP_TO_FACE = np.array(
    [
        [_PIXEL_SIZE, 0, CLIP_BOX[0] + _PIXEL_SIZE / 2],
        [0, _PIXEL_SIZE, CLIP_BOX[1] + _PIXEL_SIZE / 2],
        [0, 0, 1],
    ]
)


@dataclass(frozen=True, slots=True, eq=False)
class Clip:
    """About two seconds of an aligned face. It starts with a key frame, so it decodes by itself.

    Attributes:
        times: `(frames,)` seconds.
        frame_sizes: `(frames, 2)` widths and heights of the source frames, in pixels.
        data: For each frame, its length as four big-endian bytes and then an Annex B access unit.
    """

    times: Floats
    frame_sizes: Floats
    data: bytes


class FaceClipEncoder:
    """Encodes the frames of one face, with head movement removed."""

    def __init__(self) -> None:
        self._clips: list[Clip] = []
        self._times: list[float] = []
        self._frame_sizes: list[tuple[int, int]] = []
        self._images: list[Pixels] = []

    def add_frame(self, frame: Frame, alignment: Floats) -> None:
        """Add `frame`. The `(2, 3)` `alignment` maps the coordinates of `CLIP_BOX` to its upright pixels."""
        planes = np.concatenate(frame.crop_yuv(alignment @ _CLIP_TO_FACE, CLIP_SIZE), axis=None)
        image = planes.reshape(-1, CLIP_SIZE[0])
        if frame.full_range:
            cv2.convertScaleAbs(image, image, alpha=219 / 255, beta=17)
        self._times.append(frame.time_s)
        self._frame_sizes.append(frame.size)
        self._images.append(image)
        if len(self._images) == _FRAMES_PER_CLIP:
            self._flush_clip()

    def finish_clips(self) -> list[Clip]:
        """Encode the remaining frames, and return all clips in time order."""
        if self._images:
            self._flush_clip()
        return self._clips

    def _flush_clip(self) -> None:
        frame_sizes = np.array(self._frame_sizes, np.float32)
        self._clips.append(Clip(np.array(self._times), frame_sizes, _encode_images(self._images)))
        self._times, self._frame_sizes, self._images = [], [], []


def encode_face_clips(video: Video, tracks: Sequence[FaceTrack]) -> list[list[Clip]]:
    """Return the clips of each of `tracks`. Only the span of `video` that they cover is decoded, once."""
    encoders = [FaceClipEncoder() for _ in tracks]
    start_s, end_s = min(track.times[0] for track in tracks), max(track.times[-1] for track in tracks)
    with suppress(DecodeError):  # the tracks end at the same damage
        for frame in video.iter_frames(max(0.0, start_s - TIME_TOLERANCE_S)):
            if frame.time_s > end_s + TIME_TOLERANCE_S:
                break
            for encoder, track in zip(encoders, tracks, strict=True):
                if (alignment := _find_alignment(track, frame.time_s)) is not None:
                    encoder.add_frame(frame, alignment)
    return [encoder.finish_clips() for encoder in encoders]


def _find_alignment(track: FaceTrack, time_s: float) -> Floats | None:
    first, last = track.times.searchsorted((time_s - TIME_TOLERANCE_S, time_s + TIME_TOLERANCE_S))
    if track.alignment is None or first == last or np.isnan(track.alignment[first, 0, 0]):
        return None
    return np.asarray(track.alignment[first])


def _encode_images(images: Sequence[Pixels]) -> bytes:
    """Encode a whole clip at once: frame by frame, encoder and decoder would evict each other's CPU cache."""
    encoder = av.CodecContext.create("libx264", "w")
    encoder.width, encoder.height = CLIP_SIZE
    encoder.pix_fmt = "yuv420p"
    encoder.time_base = 1 / Fraction(MODEL_FPS)
    encoder.thread_count = 1
    encoder.options = dict(_ENCODER_OPTIONS)
    frames = [av.VideoFrame.from_numpy_buffer(image, format="yuv420p") for image in images]
    packets = [packet for frame in (*frames, None) for packet in encoder.encode(frame)]
    return b"".join(packet.size.to_bytes(4) + bytes(packet) for packet in packets)
