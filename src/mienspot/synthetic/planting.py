"""Write a video in which a real face is warped into expressions whose times are known exactly."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from mienspot.core.arrays import Floats, Pixels
from mienspot.core.resampling import resample_linear
from mienspot.core.storage import write_atomically
from mienspot.synthetic.footage import Footage, load_portrait
from mienspot.synthetic.movements import BLINK, MOVEMENTS, PlantedMovement

DEMO_S = 12.0
DEMO_PLAN = (
    PlantedMovement("smile", 1.0, 2.8, 0.05, hold=0.4),
    PlantedMovement("brow raise", 4.0, 4.4, 0.03),
    PlantedMovement("frown", 5.8, 7.0, 0.03, hold=0.2),
    PlantedMovement("one-sided smile", 8.2, 8.6, 0.025),
    PlantedMovement("brow raise", 9.8, 11.0, 0.04, hold=0.2),
)
DEMO_BLINKS = tuple(
    PlantedMovement(BLINK, onset_s, onset_s + 0.3, 1.1, hold=0.2) for onset_s in (3.2, 4.95, 7.45)
)
_WARP_SIGMA = 0.13  # of the Gaussian around each displaced landmark, in eye spans
_NOISE_ROW_COUNT = 256
_EYE_CONTOURS = (([36, 37, 38, 39], [36, 41, 40, 39]), ([42, 43, 44, 45], [42, 47, 46, 45]))  # upper, lower
_LID_HEIGHT = 0.06  # of the skin above an eye that stretches over it, in eye spans
_LASH_HEIGHT = 0.025  # of the lowest part of that skin, which moves without stretching


@dataclass(frozen=True, slots=True)
class CaptureConditions:
    """The conditions to simulate.

    Attributes:
        fps: The frame rate.
        scale: The output's size relative to the footage's.
        sway: The amplitude of head translation, in eye spans. Roll and zoom are proportional to it.
        flicker: The greatest relative change of brightness in a frame.
        noise: The standard deviation of sensor noise, in gray levels.
        crf: The encoder's constant rate factor.
        key_interval: The most frames between two key frames.
        seed: Seeds the noise, the flicker and the sway.
    """

    fps: float = 30.0
    scale: float = 1.0
    sway: float = 0.0
    flicker: float = 0.0
    noise: float = 0.0
    crf: int = 20
    key_interval: int = 250
    seed: int = 0


def write_demo_video(path: Path) -> Sequence[PlantedMovement]:
    """Write the demo's video to `path`, and return its expressions. It also has `DEMO_BLINKS`."""
    write_planted(
        path, load_portrait(), DEMO_PLAN + DEMO_BLINKS, DEMO_S, CaptureConditions(noise=2.0, sway=0.02)
    )
    return DEMO_PLAN


def write_planted(
    path: Path,
    footage: Footage,
    plan: Sequence[PlantedMovement],
    duration_s: float,
    conditions: CaptureConditions,
) -> None:
    """Write `duration_s` seconds of `footage` to `path` as H.264, with the movements of `plan`."""
    with write_atomically(path) as temporary, av.open(temporary, "w") as container:
        options = {
            "crf": str(conditions.crf),
            "g": str(conditions.key_interval),
            "preset": "veryfast",
            "threads": "1",
        }
        stream = container.add_stream("libx264", Fraction(conditions.fps).limit_denominator(1001), options)
        assert isinstance(stream, av.VideoStream)
        for index, picture in enumerate(_render_pictures(footage, plan, duration_s, conditions)):
            if not index:
                stream.cctx.height, stream.cctx.width = picture.shape[:2]
            planes = np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2YUV_I420), np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))
        container.mux(stream.encode())


def _render_pictures(
    footage: Footage, plan: Sequence[PlantedMovement], duration_s: float, conditions: CaptureConditions
) -> Iterator[Pixels]:
    random, eye_span = np.random.default_rng(conditions.seed), footage.eye_span
    height, width = footage.pictures[0].shape[:2]
    size = (int(width * conditions.scale) // 2 * 2, int(height * conditions.scale) // 2 * 2)
    noise = (
        random.normal(0, conditions.noise, (size[1] + _NOISE_ROW_COUNT, size[0], 1))
        .round()
        .astype(np.int16)
        .repeat(3, 2)
    )
    frequencies, phases = random.uniform(0.2, 0.6, 4) * math.tau, random.uniform(0, math.tau, 4)
    for time_s in np.arange(round(duration_s * conditions.fps)) / conditions.fps:
        picture, points = footage.get_picture(time_s)
        for planted in plan:
            amplitude = planted.compute_amplitude(time_s)
            if amplitude and planted.movement == BLINK:
                picture = _close_eyes(picture, points, amplitude, eye_span)
            elif amplitude:
                picture = _warp_skin(picture, points, planted.movement, amplitude, eye_span)
        if conditions.sway:
            x, y, roll, zoom = conditions.sway * np.sin(frequencies * time_s + phases)
            matrix = cv2.getRotationMatrix2D(footage.points[0, 8].tolist(), 35 * roll, 1 + 0.4 * zoom)
            matrix[:, 2] += np.array([x, y / 2]) * eye_span
            picture = np.asarray(
                cv2.warpAffine(picture, matrix, (width, height), borderMode=cv2.BORDER_REFLECT), np.uint8
            )
        image = (
            picture if size == (width, height) else cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
        )
        if conditions.flicker:
            image = cv2.convertScaleAbs(image, alpha=1 + conditions.flicker * random.uniform(-1, 1))
        if conditions.noise:
            image = cv2.add(image, noise[random.integers(_NOISE_ROW_COUNT) :][: size[1]], dtype=cv2.CV_8U)
        yield np.asarray(image, np.uint8)


def _warp_skin(picture: Pixels, points: Floats, movement: str, amplitude: float, eye_span: float) -> Pixels:
    directions, sigma = MOVEMENTS[movement][1], _WARP_SIGMA * eye_span
    vectors = np.array(list(directions.values()), np.float32)
    vectors *= amplitude * eye_span / np.linalg.norm(vectors, axis=1).max()
    centres = points[list(directions)] + vectors  # the map runs from output to input pixels
    left, top = np.maximum(centres.min(axis=0) - 3.5 * sigma, 0).astype(int)
    right, bottom = np.minimum(centres.max(axis=0) + 3.5 * sigma, picture.shape[1::-1]).astype(int)
    grid = np.stack(np.meshgrid(np.arange(left, right), np.arange(top, bottom)), axis=2).astype(np.float32)
    weights = np.exp(-np.square(grid[:, :, None] - centres).sum(axis=3) / (2 * sigma**2))
    shift = weights @ vectors
    shift /= weights.sum(axis=2).max()
    warped = picture.copy()
    warped[top:bottom, left:right] = cv2.remap(picture, grid - shift, None, cv2.INTER_CUBIC)
    return warped


def _close_eyes(picture: Pixels, points: Floats, closure: float, eye_span: float) -> Pixels:
    """Stretch the skin above each eye down over the fraction `closure` of its opening."""
    warped, lashes = picture.copy(), _LASH_HEIGHT * eye_span
    for upper_indices, lower_indices in _EYE_CONTOURS:
        corners = points[upper_indices][[0, -1], 0]
        for x in range(math.ceil(corners[0]), math.ceil(corners[1])):
            upper, lower = (
                np.polyval(np.polyfit(points[indices, 0], points[indices, 1], 2), x)
                for indices in (upper_indices, lower_indices)
            )
            top, edge = upper - _LID_HEIGHT * eye_span, upper + closure * (lower - upper)
            rows = np.arange(math.ceil(top), math.ceil(edge))
            source_rows = np.interp(rows, [top, edge - lashes, edge], [top, upper - lashes, upper])
            warped[rows, x] = resample_linear(
                np.arange(len(picture), dtype=float), picture[:, x].astype(float), source_rows
            )
    return warped
