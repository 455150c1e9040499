"""The work of `measure` on one recording or still image."""

from dataclasses import dataclass, replace

from mienspot.core.errors import UsageError
from mienspot.core.progress import Progress
from mienspot.core.recording import Face, FaceTrack
from mienspot.core.signals import FaceSignals
from mienspot.io.signals_archive import read_signals_archive, write_signals_archive
from mienspot.pipeline.cache import Cache
from mienspot.pipeline.faces import choose_faces
from mienspot.pipeline.job import JobResult
from mienspot.pipeline.recording_job import RecordingJob
from mienspot.pipeline.signals import build_face_signals, check_signals_input
from mienspot.video.suffixes import is_image_file


@dataclass(frozen=True, slots=True)
class MeasureJob(RecordingJob):
    """Measure the signals of one recording.

    Attributes:
        has_landmarks: Whether the result keeps the 68 landmarks.
    """

    has_landmarks: bool

    @property
    def cache(self) -> Cache[tuple[FaceSignals, ...]]:
        return Cache("results", ".npz", read_signals_archive, write_signals_archive)

    def run(self, threads: int, progress: Progress) -> JobResult[tuple[FaceSignals, ...]]:
        if is_image_file(self.path) and not self.path.is_dir():
            return JobResult(self._measure_still_image())
        check_signals_input(self.path)
        recording = self.load_recording(threads, progress)
        faces = build_face_signals(self.path, recording, self.settings, landmarks=self.has_landmarks)
        return JobResult(faces, recording.damage)

    def _measure_still_image(self) -> tuple[FaceSignals, ...]:
        from mienspot.signals.still_image import measure_still_image
        from mienspot.video.reader import check_input_exists

        check_input_exists(self.path)
        if self.settings.start_s or self.settings.end_s or self.settings.neutral:
            raise UsageError(
                f"{self.path}: a still image has no times for `start`, `end` or `neutral`. "
                "If the images are the frames of a video, give their directory and `fps`."
            )
        measured = {face.face: face for face in measure_still_image(self.path, self.name)}
        tracks = [
            Face(face.face, track=FaceTrack(face.signals.times, face.landmarks))
            for face in measured.values()
            if face.landmarks is not None
        ]
        chosen = (measured[face.number] for face in choose_faces(tracks, self.settings.face))
        return tuple(face if self.has_landmarks else replace(face, landmarks=None) for face in chosen)
