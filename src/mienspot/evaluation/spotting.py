"""Spotters scored on the recordings held out from them: by study, kind and subject, with intervals."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np

from mienspot.core.errors import MienspotWarning
from mienspot.core.events import KINDS, THRESHOLD, Coding, sort_by_time
from mienspot.core.messages import format_names
from mienspot.core.recording import Face
from mienspot.evaluation.folds import TrainedFold
from mienspot.evaluation.selection import compute_selection_scores
from mienspot.metrics.comparison import score_codings
from mienspot.metrics.counts import Scores
from mienspot.metrics.rules import Rule
from mienspot.pipeline.spotting import spot_face
from mienspot.spotting.samples import TrainingSample, hash_name
from mienspot.spotting.spotter import Spotter

ROWS = (*KINDS, "overall")
_RESAMPLES = 2000


@dataclass(frozen=True, slots=True, eq=False)
class Prediction:
    """What `spot` reports for one held-out face.

    Attributes:
        sample: The face's measurements and true labels.
        spotter: The model that was scored on it.
        coding: Its events, with the weaker candidates as `unreviewed`.
    """

    sample: TrainingSample
    spotter: Spotter
    coding: Coding


@dataclass(frozen=True, slots=True, eq=False)
class StudyResult:
    """One study's held-out results.

    Attributes:
        predictions: One for each labelled face, in order of recording.
        subjects: Each subject's scores.
        paper_selection: The scores after each step of the paper's protocol. Empty unless requested.
    """

    predictions: tuple[Prediction, ...]
    subjects: Mapping[str, Scores]
    paper_selection: Mapping[str, Scores]

    @property
    def scores(self) -> Scores:
        """The scores pooled over all subjects."""
        return sum(self.subjects.values(), Scores())

    def f1_interval(self, row: str) -> tuple[float, float] | None:
        """Return the 95% bootstrap interval over subjects of F1 in `row`, or None for one subject."""
        if len(self.subjects) < 2:
            return None
        counts = np.array([astuple(getattr(scores, row)) for scores in self.subjects.values()])
        draws = np.random.default_rng(0).integers(len(counts), size=(_RESAMPLES, len(counts)))
        tp, fp, fn = counts[draws].sum(axis=1).T
        low, high = np.percentile(2 * tp / np.maximum(2 * tp + fp + fn, 1), [2.5, 97.5])
        return float(low), float(high)

    def as_dict(self) -> dict[str, dict[str, Any]]:
        """Return the figures of `score`, with the interval, subjects and any paper selection in each row."""
        figures: dict[str, dict[str, Any]] = self.scores.as_dict()
        for row, values in figures.items():
            values["f1_interval"] = self.f1_interval(row)
            for key, parts in (("subjects", self.subjects), ("paper_selection", self.paper_selection)):
                if parts:
                    values[key] = {name: scores.as_dict()[row] for name, scores in parts.items()}
        return figures


def score_folds(
    folds: Sequence[TrainedFold], rule: Rule = "one-to-one", threshold: float = THRESHOLD
) -> dict[str, StudyResult]:
    """Run the whole path of `spot` on the held-out samples of `folds`, and return each study's result."""
    studies = defaultdict(list)
    for fold in folds:
        for sample in fold.held_out:
            studies[sample.study].append(_predict(fold.spotter, sample, threshold))
    counted = [(fold.held_out, fold.epoch_counts) for fold in folds if fold.epoch_counts is not None]
    results = {}
    for name, predictions in sorted(studies.items()):
        predictions.sort(key=lambda prediction: prediction.coding.recording)
        subjects: dict[str, Scores] = defaultdict(Scores)
        for prediction in predictions:
            subjects[prediction.coding.subject or prediction.coding.recording] += score_codings(
                [prediction.coding], [prediction.sample.coding], rule
            )
        selection = compute_selection_scores(counted, name) if counted else {}
        results[name] = StudyResult(tuple(predictions), dict(sorted(subjects.items())), selection)
    return results


def _predict(spotter: Spotter, sample: TrainingSample, threshold: float) -> Prediction:
    truth = sample.coding
    coding = spot_face(sample.face or Face(1, sample.motion), spotter, None, threshold)
    assert coding.observation is not None
    coding = replace(
        coding,
        recording=truth.recording,
        expressions=sort_by_time(coding.expressions + coding.observation.candidates),
        face=truth.face,
        subject=truth.subject,
        fps=truth.fps,
        observation=replace(coding.observation, candidates=()),
    )
    return Prediction(sample, spotter, coding)


def warn_if_seen(spotter: Spotter, samples: Iterable[TrainingSample]) -> dict[str, int]:
    """Warn where `spotter` was trained on `samples` or their subjects, and count those recordings by
    study.
    """
    fingerprints = {record.fingerprint for record in spotter.seen}
    recordings_seen = {record.recording_hash for record in spotter.seen}
    subjects_seen = {record.subject_hash for record in spotter.seen} - {""}
    salts = {record.salt for record in spotter.seen}

    def is_seen(name: str, hashes: set[str]) -> bool:
        return any(hash_name(name, salt) in hashes for salt in salts)

    studies = defaultdict(list)
    for sample in samples:
        studies[sample.study].append(sample)
    counts = {}
    for study, recordings in studies.items():
        known = [
            sample.coding.recording
            for sample in recordings
            if sample.fingerprint in fingerprints or is_seen(sample.coding.recording, recordings_seen)
        ]
        people = [
            sample.coding.subject for sample in recordings if is_seen(sample.coding.subject, subjects_seen)
        ]
        counts[study] = len(known)
        if known:
            known_names = format_names(known)
            problem = f"has SEEN {len(known)} of the {len(recordings)} recordings of {study} ({known_names})"
        elif people:
            problem = f"has SEEN other recordings of subjects in {study} ({format_names(people)})"
        else:
            continue
        warnings.warn(
            f"NOT A FAIR TEST: the model {spotter.name} {problem} in training. "
            "Its scores there overstate how it does on new people.",
            MienspotWarning,
            stacklevel=2,
        )
    return counts
