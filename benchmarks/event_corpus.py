"""The recordings on which the event detector is fitted and scored, each in one of five folds of people."""

import csv
import json
import os
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from planted_videos import list_planted_videos

from mienspot.core.errors import MienspotError
from mienspot.core.events import Coding, Expression
from mienspot.core.recording import Face
from mienspot.face.action_units import MODEL_VARIABLE
from mienspot.io.events import read_codings
from mienspot.io.motion import read_motion, write_motion
from mienspot.pipeline.inputs import load_recording

FOLD_COUNT = 5
EXPECTED_ACTION_UNITS = {
    "happiness": {12},
    "surprise": {1, 2, 5, 26},
    "disgust": {4, 7, 9, 10},
    "anger": {4, 7, 23, 24},
    "sadness": {1, 4, 15, 17},
    "fear": {1, 2, 4, 5, 20},
}
# Model-labelled from contact sheets: the spans of these videos that show no expression.
_NEUTRAL_SPANS = {
    "head_turns_12fps.mp4": ((0.0, 2.5), (5.5, 68.0), (90.0, 135.0)),
    "hd_portrait.mp4": None,
    "unordered_timestamps.avi": None,
    "small_face_printed_shirt.mkv": None,
}


_UNSMILING_ADDRESS_SPANS = ((0.0, 69.0), (71.0, 134.0), (138.0, 150.0))


@dataclass(frozen=True)
class CorpusEntry:
    """One recording.

    Attributes:
        name: Unique in the corpus.
        group: The table row that it counts in.
        path: Its video.
        person: A key of the AU model's `folds.json`, where that model was trained on the person.
        truth: Its events. A PEDFE clip has only a class, in `label`.
    """

    name: str
    group: str
    path: Path
    person: str
    truth: Coding


@dataclass(frozen=True)
class Corpus:
    """Locations: the public data, the AU model's fold models, and a cache of videos and motion."""

    data_directory: Path
    folds_directory: Path
    work_directory: Path

    def get_fold(self, entry: CorpusEntry) -> int:
        """Return the fold whose AU model has not seen the person of `entry`."""
        folds = json.loads((self.folds_directory / "folds.json").read_text())
        return folds.get(entry.person, zlib.crc32(entry.person.encode()) % FOLD_COUNT)

    def load_face(self, entry: CorpusEntry) -> Face | None:
        """Return the first face of `entry` as its fold's AU model measures it, or None if there is none."""
        cache_path = self.work_directory / "motion" / entry.group / f"{entry.name}.npz"
        if not cache_path.exists():
            os.environ[MODEL_VARIABLE] = str(self.folds_directory / f"fold_{self.get_fold(entry)}.npz")
            try:
                write_motion(cache_path, load_recording(entry.path))
            except MienspotError:
                return None
        return read_motion(cache_path).faces[0]

    def list_entries(self) -> list[CorpusEntry]:
        """Return all recordings. Planted videos are rendered on first use."""
        return [*self._list_videos(), *self._list_planted(), *self.list_pedfe_entries()]

    def _list_videos(self) -> Iterator[CorpusEntry]:
        directory = self.data_directory / "video"
        for table in ("labels.csv", "conversation_labels.csv"):
            for truth in read_codings(directory / table):
                (path,) = directory.glob(f"{truth.recording}.m*")
                yield CorpusEntry(path.stem, "labelled", path, f"video/{path.stem}", truth)
        for name, spans in _NEUTRAL_SPANS.items():
            path = directory / name
            yield CorpusEntry(
                path.stem, "head turns and blinks", path, f"video/{path.stem}", Coding("", coded=spans)
            )
        for path in sorted((self.data_directory / "speech").glob("*.mp4")):
            yield CorpusEntry(path.stem, "sentences", path, "speech", Coding(""))
        path = directory / "long_address.mp4"
        yield CorpusEntry(
            path.stem, "address", path, "video/long_address", Coding("", coded=_UNSMILING_ADDRESS_SPANS)
        )

    def _list_planted(self) -> Iterator[CorpusEntry]:
        for video in list_planted_videos(self.data_directory):
            stem = video.source.stem
            person = (
                f"portrait/{stem.partition('_')[0]}" if video.source.suffix == ".jpg" else f"video/{stem}"
            )
            truth = Coding("", tuple(movement.expression for movement in video.plan))
            path = video.write_video(self.work_directory / "videos")
            yield CorpusEntry(video.name, f"planted {video.group}", path, person, truth)

    def list_pedfe_entries(self) -> Iterator[CorpusEntry]:
        directory = self.data_directory / "studies" / "pedfe"
        for row in csv.DictReader((directory / "labels.csv").read_text().splitlines()):
            length_s = float(row["clip_length_s"])
            is_clear = float(row["rater_agreement"]) >= 0.7 and length_s >= 1
            truth = Coding("", (Expression(0.0, length_s, "macro"),), label=row["label"])
            path = directory / f"{row['recording']}.mp4"
            yield CorpusEntry(
                path.stem,
                "pedfe" if is_clear else "pedfe unclear",
                path,
                f"pedfe/{row['subject']}",
                truth,
            )
