"""The work of `recognize predict` on one recording."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.errors import MienspotError
from mienspot.core.progress import Progress
from mienspot.core.recording import Face
from mienspot.core.storage import read_archive, write_archive
from mienspot.pipeline.cache import Cache
from mienspot.pipeline.inputs import load_recording
from mienspot.pipeline.job import JobResult
from mienspot.recognition.event_path import EventPath
from mienspot.recognition.frame_inputs import has_features
from mienspot.recognition.prediction import predict_frame_probabilities
from mienspot.recognition.recognizer import Recognizer


@dataclass(frozen=True, slots=True, eq=False)
class FacePredictions:
    """One face's probabilities: a row for each frame, or for each spotted event at its apex.

    Attributes:
        recording: The recording's name.
        face: The face's number, from 1.
        times: `(rows,)` seconds from the first frame.
        probabilities: `(rows, labels)`, NaN in frames where the face was not measured.
    """

    recording: str
    face: int
    times: Floats
    probabilities: Floats


@dataclass(frozen=True, slots=True, eq=False)
class RecognitionJob:
    """Apply `recognizer`, whose hash is `digest`, to the recording `name` at `path`."""

    name: str
    path: Path
    recognizer: Recognizer
    digest: str
    fps: float | None

    @property
    def cache(self) -> Cache[tuple[FacePredictions, ...]]:
        return Cache("results", ".npz", _read_predictions, _write_predictions)

    def get_cache_key(self) -> str:
        return ascii(("recognize", self.name, self.digest, self.fps))

    def get_output_paths(self) -> Sequence[Path]:
        return ()

    def run(self, threads: int, progress: Progress) -> JobResult[tuple[FacePredictions, ...]]:
        recording = load_recording(
            self.path, name=self.name, fps=self.fps, threads=threads, progress=progress
        )
        faces = (FacePredictions(self.name, face.number, *self._predict(face)) for face in recording.faces)
        return JobResult(tuple(faces), recording.damage)

    def _predict(self, face: Face) -> tuple[Floats, Floats]:
        features = self.recognizer.features
        if not has_features(face, features):
            raise MienspotError(
                f"{self.path}: this holds no {features}, which the model reads. Give the video."
            )
        if features != "motion":
            return predict_frame_probabilities(self.recognizer, face)
        from mienspot.pipeline.spotting import spot_face
        from mienspot.spotting.spotter import load_spotter

        assert face.motion is not None
        events = spot_face(face, load_spotter()).events
        paths = [EventPath(face.motion, event) for event in events]
        return np.array([event.apex_s for event in events], float), self.recognizer.predict_events(paths)


def _write_predictions(path: Path, faces: Sequence[FacePredictions]) -> None:
    arrays = {f"rows{face.face}": np.column_stack([face.times, face.probabilities]) for face in faces}
    write_archive(path, "predictions", 1, {"faces": [(face.recording, face.face) for face in faces]}, arrays)


def _read_predictions(path: Path) -> tuple[FacePredictions, ...]:
    meta, arrays = read_archive(path, "predictions", 1)
    return tuple(
        FacePredictions(name, number, arrays[f"rows{number}"][:, 0], arrays[f"rows{number}"][:, 1:])
        for name, number in meta["faces"]
    )
