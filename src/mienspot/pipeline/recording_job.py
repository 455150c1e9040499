"""The part that the jobs of `spot`, `measure` and `extract` share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mienspot.core.progress import Progress, ignore_progress
from mienspot.core.recording import Recording
from mienspot.pipeline.inputs import load_recording
from mienspot.pipeline.spotting import SpotSettings


@dataclass(frozen=True, slots=True)
class RecordingJob:
    """A base for `Job`s whose fields decide their result.

    Attributes:
        name: The recording's name.
        path: The input.
        settings: The span, the frame rate and the faces to analyse.
    """

    name: str
    path: Path
    settings: SpotSettings

    def get_cache_key(self) -> str:
        return repr(replace(self, path=self.path.absolute()))

    def get_output_paths(self) -> Sequence[Path]:
        return ()

    def load_recording(self, threads: int, progress: Progress = ignore_progress) -> Recording:
        """Measure or read the input on `threads` threads."""
        return load_recording(
            self.path,
            name=self.name,
            fps=self.settings.fps,
            start_s=self.settings.start_s,
            end_s=self.settings.end_s,
            threads=threads,
            progress=progress,
        )
