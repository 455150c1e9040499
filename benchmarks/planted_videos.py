"""Videos with simulated expressions on real faces, for fitting and scoring the event detector."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import av
import cv2
import numpy as np
from scipy.interpolate import griddata
from scipy.ndimage import gaussian_filter1d

from mienspot.core.resampling import resample_linear
from mienspot.face.still_image import fit_faces
from mienspot.synthetic.footage import Footage, load_footage, load_image_footage
from mienspot.synthetic.movements import PlantedMovement, make_random_plan
from mienspot.synthetic.planting import CaptureConditions, write_planted
from mienspot.video.frame import Frame, Orientation

EYE_SPAN_PX = 100
PORTRAIT_DURATION_S = 12.0
MAX_TURN_DEGREES = (22, 16)  # yaw and pitch
# Videos of a face without expressions, whose blinks, speech and head movement stay in the planted copy.
BACKGROUNDS = ("still.mp4", "hd_portrait.mp4", "unordered_timestamps.avi")
SPEECH_BACKGROUNDS = ("speech_1.mpg", "speech_2.mpg", "speech_3.mpg")


@dataclass(frozen=True)
class PlantedVideo:
    """The recipe of one video. `source` is a portrait or a video, and `group` the row that it counts in."""

    name: str
    group: str
    source: Path
    plan: list[PlantedMovement]
    duration_s: float
    conditions: CaptureConditions
    turns_head: bool = False

    def write_video(self, directory: Path) -> Path:
        """Return the video's path in `directory`, and render it if it is not there."""
        path = directory / f"{self.name}.mp4"
        if not path.exists():
            is_portrait = self.source.suffix == ".jpg"
            footage = load_image_footage(self.source) if is_portrait else load_footage(self.source, 10, 1280)
            footage = crop_to_face(footage)
            if self.turns_head:
                footage = simulate_head_turns(footage, self.duration_s, self.conditions.seed)
            write_planted(path, footage, self.plan, self.duration_s, self.conditions)
        return path


def crop_to_face(footage: Footage) -> Footage:
    """Return the head alone, at `EYE_SPAN_PX` for every person."""
    zoom, size = EYE_SPAN_PX / footage.eye_span, (3 * EYE_SPAN_PX, 3 * EYE_SPAN_PX + 40)
    shift = (np.array(size) / 2 - zoom * footage.points[:, 28].mean(axis=0)).round()
    matrix = np.column_stack([np.eye(2), shift])
    scaled = (
        cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA) for image in footage.pictures
    )
    images = [cv2.warpAffine(image, matrix, size, borderMode=cv2.BORDER_REPLICATE) for image in scaled]
    return Footage(images, (zoom * footage.points + shift).astype(np.float32), footage.fps)


def simulate_head_turns(portrait: Footage, duration_s: float, seed: int) -> Footage:
    """Return `portrait` turning and nodding, rendered from the depth of its mesh."""
    image, random = portrait.pictures[0], np.random.default_rng(seed)
    height, width = image.shape[:2]
    (mesh,) = fit_faces(Frame(av.VideoFrame.from_ndarray(image, "rgb24"), 0.0, Orientation((width, height))))
    grid = np.stack(np.meshgrid(np.arange(width), np.arange(height)), axis=2).astype(np.float32)
    vertices, depths = mesh.points[:468, :2], mesh.points[:468, 2]
    depth = griddata(vertices, depths - depths.max(), grid, fill_value=0).astype(np.float32)
    depth = cv2.GaussianBlur(depth, None, 3)
    times = np.arange(round(duration_s * portrait.fps)) / portrait.fps
    key_times = np.cumsum(random.uniform(0.4, 1.2, 30))
    key_angles = np.radians(random.uniform(-1, 1, (15, 2)) * MAX_TURN_DEGREES) * (np.arange(15) % 2)[:, None]
    angles = resample_linear(key_times, key_angles.repeat(2, axis=0), times)
    centre, landmarks = vertices.mean(axis=0), portrait.points[0]
    landmark_depths = cv2.remap(depth, landmarks[None], None, cv2.INTER_LINEAR)[0, :, None]
    images, points = [], []
    for angle in gaussian_filter1d(angles, 3, axis=0).astype(np.float32):
        source = grid
        for _ in range(3):  # fixed-point iteration for the inverse of the projection
            shift = cv2.remap(depth, source, None, cv2.INTER_LINEAR)[..., None] * np.sin(angle)
            source = centre + (grid - centre - shift) / np.cos(angle)
        images.append(cv2.remap(image, source, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE))
        points.append(centre + (landmarks - centre) * np.cos(angle) + landmark_depths * np.sin(angle))
    return Footage(images, np.array(points), portrait.fps)


def list_planted_videos(data_directory: Path) -> Iterator[PlantedVideo]:
    """Yield every recipe. The seeds are fixed."""
    for seed, portrait in enumerate(sorted((data_directory / "portraits").glob("*_neutral.jpg"))):
        conditions = CaptureConditions(sway=0.04 * (seed % 3), noise=2.0, seed=seed)
        plan = make_random_plan(PORTRAIT_DURATION_S, seed)
        yield PlantedVideo(portrait.stem, "portraits", portrait, plan, PORTRAIT_DURATION_S, conditions)
        if seed % 3 == 1:
            plan = make_random_plan(PORTRAIT_DURATION_S, 500 + seed, (0.03, 0.07))[::2]
            conditions = CaptureConditions(noise=2.0, seed=seed)
            yield PlantedVideo(
                f"{portrait.stem}_turns", "head turns", portrait, plan, PORTRAIT_DURATION_S, conditions, True
            )
        if seed % 3 == 0:
            random = np.random.default_rng(seed)
            degraded = CaptureConditions(
                scale=random.uniform(0.45, 0.9),
                sway=random.uniform(0, 0.1),
                flicker=random.uniform(0, 0.08),
                noise=random.uniform(1, 4),
                crf=int(random.integers(26, 37)),
                key_interval=int(random.choice([15, 30, 250])),
                seed=seed,
            )
            plan = make_random_plan(PORTRAIT_DURATION_S, 1000 + seed)
            yield PlantedVideo(
                f"{portrait.stem}_degraded", "degraded", portrait, plan, PORTRAIT_DURATION_S, degraded
            )
    for seed, name in enumerate(BACKGROUNDS, 2000):
        source = data_directory / "video" / name
        conditions = CaptureConditions(sway=0.04, seed=seed)
        yield PlantedVideo(
            f"{source.stem}_planted", "video", source, make_random_plan(30, seed), 30, conditions
        )
    still = data_directory / "video" / "still.mp4"
    yield PlantedVideo("still_sway", "neutral", still, [], 60, CaptureConditions(sway=0.08, seed=3000))
    for seed, name in enumerate(SPEECH_BACKGROUNDS, 4000):
        source = data_directory / "video" / name
        plan = _plan_during_speech(np.random.default_rng(seed))
        yield PlantedVideo(f"{source.stem}_planted", "speech", source, plan, 36, CaptureConditions(fps=25))


def _plan_during_speech(random: np.random.Generator) -> list[PlantedMovement]:
    """Return one macro-expression in every three seconds, which is the length of a sentence."""
    plan = []
    for index, movement in enumerate(("brow raise", "frown", "smile") * 4):
        duration_s = random.uniform(0.7, 1.6)
        onset_s = 3 * index + random.uniform(0.3, 2.7 - duration_s)
        planted = PlantedMovement(movement, onset_s, onset_s + duration_s, random.uniform(0.03, 0.05))
        plan.append(replace(planted, hold=max(0, random.uniform(-0.5, 0.5))))
    return plan
