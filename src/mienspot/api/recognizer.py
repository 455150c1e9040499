"""A trained recogniser, and its predictions. Using one needs neither scikit-learn nor PyTorch."""

import hashlib
import math
import pickle
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mienspot.core.arguments import Location, convert_to_path, convert_to_paths
from mienspot.core.outputs import check_outputs, check_table_suffix
from mienspot.core.progress import Progress, ignore_progress
from mienspot.io.table import format_table_line, write_lines
from mienspot.pipeline.batch import run_batch
from mienspot.pipeline.discovery import find_inputs
from mienspot.pipeline.recognition_job import FacePredictions, RecognitionJob
from mienspot.recognition.recognizer import Recognizer
from mienspot.recognition.targets import Targets

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

_CHUNK_ROWS = 4096


@dataclass(frozen=True, slots=True, eq=False)
class Predictions:
    """The result of `RecognitionModel.predict`.

    Attributes:
        targets: The model's labels.
        faces: The probabilities of each face, in input order.
        failures: The error of each input that could not be read in full, by recording name.
        sources: The files that were read, which `save` never replaces.
    """

    targets: Targets
    faces: tuple[FacePredictions, ...]
    failures: Mapping[str, str]

    sources: tuple[Path, ...]

    @property
    def labels(self) -> tuple[str, ...]:
        """The names of the columns of each face's probabilities."""
        return self.targets.names

    def classes(self) -> list[tuple[str, int, str, float]]:
        """Return each face's recording, number, likeliest class and its mean probability.

        The list is empty unless the model classifies whole clips. A face that was never measured has no
        entry.
        """
        if not self.targets.whole_clip:
            return []
        means = (
            (face, np.nanmean(face.probabilities, axis=0))
            for face in self.faces
            if np.isfinite(face.probabilities).any()
        )
        return [
            (face.recording, face.face, self.labels[mean.argmax()], float(mean.max())) for face, mean in means
        ]

    def to_dataframe(self) -> "DataFrame":
        """Return the table that `save` writes."""
        from pandas import DataFrame, concat

        tables = [
            DataFrame(face.probabilities, columns=list(self.labels)).assign(
                recording=face.recording, time_s=face.times, face=face.face
            )
            for face in self.faces
        ]
        return concat(tables, ignore_index=True)[self._list_columns()]

    def save(self, path: Location, *, overwrite: bool = False) -> None:
        """Write a table in which frames without a face have empty cells.

        Args:
            path: A `.csv` or `.tsv` file.
            overwrite: Whether to replace a file that was edited, or not written by mienspot.
        """
        path = convert_to_path(path)
        check_table_suffix(path)
        check_outputs([path], self.sources, overwrite=overwrite)
        write_lines(path, self._iter_lines(path))

    def _list_columns(self) -> list[str]:
        has_several_faces = any(face.face > 1 for face in self.faces if np.isfinite(face.probabilities).any())
        return ["recording", "time_s", *self.labels, *(["face"] if has_several_faces else [])]

    def _iter_lines(self, path: Path) -> Iterator[str]:
        """Yield the table's lines. A face's rows differ only in their numbers, so they share a template."""
        columns = self._list_columns()
        yield format_table_line(path, columns)
        for face in self.faces:
            name = face.recording.replace("%", "%%")
            observed_template, empty_template = (
                format_table_line(path, [name, "%r", *[cell] * len(self.labels), face.face][: len(columns)])
                for cell in ("%.6f", None)
            )
            for start in range(0, len(face.times), _CHUNK_ROWS):
                chunk = slice(start, start + _CHUNK_ROWS)
                rows = np.column_stack([face.times[chunk].round(6), face.probabilities[chunk]])
                for row in rows.tolist():
                    yield empty_template % row[0] if math.isnan(row[1]) else observed_template % tuple(row)


@dataclass(frozen=True, slots=True, eq=False)
class RecognitionModel:
    """A trained recogniser, from `train_recognizer` or `load_recognizer`.

    Attributes:
        recognizer: Its parameters.
        source: The file that it was loaded from, if any.
    """

    recognizer: Recognizer
    source: Path | None = None

    @property
    def labels(self) -> tuple[str, ...]:
        """The names of the labels that it predicts."""
        return self.recognizer.targets.names

    @property
    def tuning_auc(self) -> dict[str, float | None]:
        """Each label's AUC in the cross-validation that chose the settings, so a little optimistic."""
        return self.recognizer.targets.map_names(self.recognizer.held_out_auc)

    def predict(
        self,
        inputs: Location | Sequence[Location],
        output: Location | None = None,
        *,
        fps: float | None = None,
        jobs: int | None = None,
        fresh: bool = False,
        overwrite: bool = False,
        progress: Progress = ignore_progress,
    ) -> Predictions:
        """Compute each label's probability in every frame, or for motion features in every spotted event.

        An input that fails among several is a warning, and is listed in the result's `failures`.

        Args:
            inputs: Videos, extracted motion, landmark tables, or directories of them.
            output: A `.csv` or `.tsv` file to write.
            fps: The frame rate of inputs that have no timestamps. It overrides that of a video.
            jobs: How many cores to use. By default, all.
            fresh: Whether to ignore the cached results of an earlier batch.
            overwrite: Whether to replace an `output` that was edited, or not written by mienspot.
            progress: Receives the completed and the total amount of work.

        Returns:
            The probabilities of every face.
        """
        output = convert_to_path(output)
        found = find_inputs(convert_to_paths(inputs), landmarks=self.recognizer.features == "landmarks")
        sources = (*found.values(), *([self.source] if self.source else []))
        if output is not None:
            check_table_suffix(output)
        check_outputs([output], sources, overwrite=overwrite)
        digest = hashlib.sha256(pickle.dumps(self.recognizer)).hexdigest()
        batch = [RecognitionJob(name, path, self.recognizer, digest, fps) for name, path in found.items()]
        results: dict[str, tuple[FacePredictions, ...]] = {}
        run = run_batch(batch, results.__setitem__, jobs=jobs, fresh=fresh, progress=progress)
        faces = tuple(face for name in run.completed for face in results[name])
        predictions = Predictions(self.recognizer.targets, faces, {**run.failures, **run.damage}, sources)
        if output is not None:
            predictions.save(output, overwrite=overwrite)
        return predictions

    def save(self, path: Location, *, overwrite: bool = False) -> None:
        """Write the model to `path`. `overwrite` allows replacing a file that mienspot did not write."""
        path = convert_to_path(path)
        check_outputs([path], overwrite=overwrite)
        self.recognizer.save(path)

    def plot_graph(self) -> "Figure":
        """Return a figure of the partial correlations between the labels."""
        from mienspot.plotting.recognition import plot_label_graph

        return plot_label_graph(self.labels, self.recognizer.parameters.precision)


def load_recognizer(path: Location) -> RecognitionModel:
    """Load a recogniser.

    Args:
        path: A file that `train_recognizer` wrote.

    Returns:
        The model.
    """
    path = convert_to_path(path)
    return RecognitionModel(Recognizer.load(path), path)
