"""From studies to examples: which labels to learn, from which features, and the rows of each subject."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import get_args

import numpy as np

from mienspot.core.errors import MienspotError, MienspotWarning, UsageError
from mienspot.core.recording import Sample, Study
from mienspot.crf.cross_validation import Group
from mienspot.recognition.event_features import compute_event_features
from mienspot.recognition.event_path import EventPath
from mienspot.recognition.examples import Examples, SubjectData
from mienspot.recognition.frame_inputs import extract_frame_inputs, has_features
from mienspot.recognition.recognizer import Features
from mienspot.recognition.targets import NO_CLASS, Target, Targets, count_labels

MIN_EVENT_FRACTION = 0.02  # of the coded events: a rarer AU is learnt from motion only on request
ROWS_PER_CLIP = 16
RESERVED_NAMES = ("recording", "time_s", "face")  # the other columns of the predictions


@dataclass(frozen=True, slots=True)
class Task:
    """The column, features and labels to learn. Those not given follow from the studies."""

    target: Target | None = None
    features: Features | None = None
    labels: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name, value, kind in (("target", self.target, Target), ("features", self.features, Features)):
            if value is not None and value not in get_args(kind):
                raise UsageError(f"`{name}`={value!r}: choose one of {', '.join(get_args(kind))}.")


def build_dataset(studies: Sequence[Study], task: Task) -> Examples:
    """Return the examples of `studies` for `task`. Subjects of the same name are one person."""
    study_names = ", ".join(study.name for study in studies)
    samples = [sample for study in studies for sample in study.samples]
    features = _select_features(study_names, samples, task.features)
    targets = _select_targets(study_names, samples, task, features)
    iter_rows: Callable[[Sample, Targets], Iterator[Group]]
    iter_rows = _iter_event_rows if features == "motion" else partial(_iter_frame_rows, features)
    if features == "signals" and targets.whole_clip:
        iter_rows = _iter_clip_rows
    by_subject = defaultdict(list)
    for sample in samples:
        by_subject[sample.coding.subject].append(sample)
    subjects = []
    for subject, subject_samples in sorted(by_subject.items()):
        parts = [
            (index, rows)
            for index, sample in enumerate(subject_samples)
            for rows in _drop_unknown_rows(iter_rows(sample, targets))
        ]
        if parts:
            recordings = np.concatenate([np.full(len(rows.links), index) for index, rows in parts])
            subjects.append(SubjectData(subject, Group.concatenate([rows for _, rows in parts]), recordings))
    examples = Examples(features, targets, tuple(subjects))
    if not subjects or not ((examples.truth == 1).any(axis=0) & (examples.truth == 0).any(axis=0)).any():
        raise MienspotError(
            f"{study_names}: no label is both present and absent where a face was seen, so there is "
            "nothing to tell apart. Label a second class, or add recordings in which nothing happens."
        )
    return examples


def _select_features(study_names: str, samples: Sequence[Sample], requested: Features | None) -> Features:
    features = requested or ("landmarks" if any(sample.face.track for sample in samples) else "motion")
    for sample in samples:
        if not has_features(sample.face, features):
            raise MienspotError(
                f"{study_names}: {sample.coding.recording!r} holds no {features}. Give its video, or "
                "choose other `features`."
            )
    return features


def _select_targets(study_names: str, samples: Sequence[Sample], task: Task, features: Features) -> Targets:
    codings = [sample.coding for sample in samples]
    column = task.target or ("label" if count_labels(codings, "label") else "action_units")
    counts = count_labels(codings, column)
    if not counts:
        columns = task.target or "label or action_units"
        raise MienspotError(
            f"{study_names}: the {columns} column of labels.csv is missing or empty. Fill it in."
        )
    names = [
        f"AU{name.upper().removeprefix('AU')}" if column == "action_units" else name for name in task.labels
    ]
    if unknown := [name for name in names if name not in counts]:
        raise UsageError(
            f"{study_names}: nothing is labelled {unknown[0]!r}. Choose from {', '.join(counts)}."
        )
    if not names:
        names = (
            _list_common_units(study_names, counts, samples)
            if (column, features) == ("action_units", "motion")
            else list(counts)
        )
    if reserved := [name for name in names if name in RESERVED_NAMES]:
        raise MienspotError(
            f"{study_names}: the label {reserved[0]!r} is also a column of the predictions. Rename it."
        )
    timed = any(event.label for coding in codings for event in coding.events)
    whole_clip = column == "label" and features != "motion" and not timed
    if (
        whole_clip
        and not task.labels
        and any(not coding.label and coding.coded is None for coding in codings)
    ):
        names.append(NO_CLASS)
    return Targets(column, tuple(dict.fromkeys(names)), whole_clip)


def _list_common_units(study_names: str, counts: dict[str, int], samples: Sequence[Sample]) -> list[str]:
    min_count = MIN_EVENT_FRACTION * sum(
        bool(event.action_units) for sample in samples for event in sample.coding.events
    )
    if rare := [name for name, count in counts.items() if count < min_count]:
        message = f"{study_names}: left out, as under {MIN_EVENT_FRACTION:.0%} of events have them:"
        warnings.warn(
            f"{message} {', '.join(rare)}. To choose, pass `labels`.", MienspotWarning, stacklevel=2
        )
    return [name for name in counts if name not in rare]


def _iter_frame_rows(features: Features, sample: Sample, targets: Targets) -> Iterator[Group]:
    for segment in extract_frame_inputs(sample.face, features).segments:
        outputs = targets.encode_frames(sample.coding, segment.times)
        outputs[~segment.observed] = np.nan
        yield Group(
            np.concatenate(list(segment.iter_features(whole_clip=targets.whole_clip))),
            outputs,
            np.arange(len(outputs)) > 0,
        )


def _iter_clip_rows(sample: Sample, targets: Targets) -> Iterator[Group]:
    """Yield `ROWS_PER_CLIP` evenly spaced rows of signals, so that a long clip weighs as a short one does."""
    if groups := list(_drop_unknown_rows(_iter_frame_rows("signals", sample, targets))):
        rows = Group.concatenate(groups)
        yield rows[((np.arange(ROWS_PER_CLIP) + 0.5) * len(rows.links) / ROWS_PER_CLIP).astype(int)]


def _iter_event_rows(sample: Sample, targets: Targets) -> Iterator[Group]:
    motion = sample.face.motion
    assert motion is not None
    spans = motion.observed_spans
    seen = [
        event
        for event in sample.coding.events
        if any(a < event.offset_s and event.onset_s < b for a, b in spans)
    ]
    if seen:
        outputs = np.array([targets.encode_event(sample.coding, event) for event in seen])
        yield Group(
            compute_event_features([EventPath(motion, event) for event in seen]),
            outputs,
            np.zeros(len(seen), bool),
        )


def _drop_unknown_rows(groups: Iterator[Group]) -> Iterator[Group]:
    """Yield `groups` without the rows in which every label is unknown."""
    for group in groups:
        if len(rows := np.flatnonzero(np.isfinite(group.outputs).any(axis=1))):
            yield group[rows]
