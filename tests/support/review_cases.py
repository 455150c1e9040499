"""Constructed results for the review pages' tests. Each video frame shows its index as binary stripes."""

import av
import numpy as np
from av.video.reformatter import ColorRange

from mienspot.core.events import Action, Coding, Expression, Gap, Observation
from mienspot.core.recording import Face, FaceTrack, Motion, Recording
from mienspot.core.regions import UNITS_PER_EYE_SPAN, Region
from mienspot.core.signals import FrameSignals
from mienspot.review.clip_encoder import CLIP_BOX, CLIP_SIZE
from mienspot.review.index import get_page_path, write_index
from mienspot.review.page import write_review
from mienspot.video.digest import compute_media_digest

HOSTILE_NAME = '<b>&"é=1'
FRAME_COUNT, FPS, STRIPE_COUNT = 360, 30, 10
DURATION_S = FRAME_COUNT / FPS
GAP = Gap(9.0, 10.0, "no face")
OBSERVED = ((0.0, GAP.start_s), (GAP.end_s, DURATION_S))
_SCALE = CLIP_SIZE[0] / CLIP_BOX[2]
ALIGNMENT = np.array([[_SCALE, 0, -CLIP_BOX[0] * _SCALE - 0.5], [0, _SCALE, -CLIP_BOX[1] * _SCALE - 0.5]])

SMILE = Expression(1.0, 2.5, "macro", 1.5, 0.9, "6+12", {4: 0.1, 6: 0.6, 12: 0.97})
TWITCH = Expression(4.0, 4.3, "micro", 4.1, 0.6, "4", {4: 0.7, 6: 0.1}, during_speech=True)
LAST_EVENT = Expression(11.0, 12.0, "macro", 11.5, 0.7, cut="end")
CANDIDATE = Expression(6.0, 7.0, "macro", 6.5, 0.32, status="unreviewed", rejection_reason="blink")
ACTIONS = (
    Action("AU12", 1.0, 2.5, 1.5, 3.0, "both", 6.0),
    Action("blink", 3.0, 3.2, 3.1, 0.1),
    Action("speech", 3.8, 5.0),
    Action("blink", 5.0, 5.2, 5.1, 0.2),
    Action("blink", 8.0, 8.2, 8.1, 0.1),
)


def draw_indexed_frame(index, pixel_format="yuv420p"):
    bits = (index >> np.arange(STRIPE_COUNT)) & 1
    row = np.repeat(40 + 170 * bits, CLIP_SIZE[0] // STRIPE_COUNT).astype(np.uint8)
    image = np.dstack([np.tile(row, (CLIP_SIZE[1], 1))] * 3)
    frame = av.VideoFrame.from_ndarray(image, format="rgb24").reformat(format=pixel_format)
    if pixel_format.startswith("yuvj"):
        frame.color_range = ColorRange.JPEG  # as decoders mark it
    return frame


def write_indexed_video(path, first_index=0):
    with av.open(path, "w") as container:
        options = {"preset": "ultrafast", "g": "15"}
        stream = container.add_stream("libx264", FPS, options, width=CLIP_SIZE[0], height=CLIP_SIZE[1])
        for index in range(FRAME_COUNT):
            container.mux(stream.encode(draw_indexed_frame(first_index + index)))
        container.mux(stream.encode(None))
    return path


def make_face(number=1):
    """In `SMILE`, the mouth corner on the image's left rises by 4% of the inter-ocular distance."""
    times = np.arange(FRAME_COUNT) / FPS
    flow = np.random.default_rng(number).normal(0, 0.0003, (FRAME_COUNT - 1, 12, 2)).astype(np.float32)
    flow[30:45, Region.LEFT_MOUTH_CORNER, 1] -= 0.04 * UNITS_PER_EYE_SPAN / 15
    flow[60:75, Region.LEFT_MOUTH_CORNER, 1] += 0.04 * UNITS_PER_EYE_SPAN / 15
    flow[270:300] = np.nan
    points = np.tile(ALIGNMENT[:, 2], (FRAME_COUNT, 68, 1)).astype(np.float32)
    alignment = np.tile(ALIGNMENT, (FRAME_COUNT, 1, 1))
    channels = {
        "au12": np.interp(times, (1, 1.5, 2, 2.5), (0, 3, 3, 0)),
        "eye_openness_left": np.where(np.isin(np.arange(FRAME_COUNT), (93, 153, 243)), 1.0, 10.0),
        "speaking": ((times >= 3.8) & (times < 5)).astype(float),
    }
    for values in (points, alignment, *channels.values()):
        values[271:300] = np.nan
    track = FaceTrack(times, points, alignment)
    return Face(number, Motion(times, flow), track, (GAP,), signals=FrameSignals(times, channels))


def make_coding(name, face=1, events=(SMILE, TWITCH, LAST_EVENT), warnings=(), media=""):
    observation = Observation(
        *(DURATION_S, FPS, OBSERVED, (GAP,), 90.0, 0.05, "default"),
        candidates=(CANDIDATE,),
        warnings=warnings,
        action_spans=dict.fromkeys(("AU4", "AU12", "blink", "speech"), OBSERVED),
    )
    return Coding(
        name,
        events,
        face,
        observation=observation,
        assessed_action_units=(4, 6, 12),
        actions=ACTIONS,
        media=media,
    )


def make_result(name="interview", face_count=1, media=None, **coding_options):
    """Return a recording and its codings. `media` is the path of its video."""
    numbers = range(1, face_count + 1)
    path, digest = (str(media), compute_media_digest(media)) if media else ("", "")
    recording = Recording(name, tuple(map(make_face, numbers)), DURATION_S, FPS, path, media_digest=digest)
    return recording, [make_coding(name, number, media=path, **coding_options) for number in numbers]


def write_study(index, results, **index_options):
    """Write the pages of `results`, and their index at the path `index`."""
    for recording, codings in results:
        write_review(get_page_path(index, recording.name), recording, codings, index=index)
    write_index(index, [coding for _, codings in results for coding in codings], **index_options)
    return index
