"""Labelled motion concatenated into one sequence, from which training samples its windows."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from mienspot.core.arrays import Bools, Floats, Ints
from mienspot.core.events import KINDS, Coding
from mienspot.core.facs import parse_action_units
from mienspot.core.recording import MODEL_FPS
from mienspot.spotting.features import compute_path
from mienspot.spotting.nms import INTERVAL, Intervals
from mienspot.spotting.samples import TrainingSample

_GAP_FRAMES = 16  # without movement, before each segment


@dataclass(frozen=True, slots=True, eq=False)
class ConcatenatedDataset:
    path: Floats  # (frames, 2, 12)
    coded: Bools  # (frames,): whether the absence of an event here means that nothing happened
    events: Intervals
    subjects: Ints  # (frames,): the subject's index
    action_units: tuple[frozenset[int], ...] = ()  # of each event

    @property
    def event_mask(self) -> Bools:
        inside = np.zeros(len(self.path), bool)
        for onset, offset in self.events[["onset", "offset"]].tolist():
            inside[round(onset) : round(offset) + 1] = True
        return inside


def concatenate_samples(samples: Iterable[TrainingSample]) -> ConcatenatedDataset:
    """Join `samples`. An event that is mostly unobserved is left out, and the rest of it is uncoded."""
    paths, coded = [np.zeros((1, 2, 12), np.float32)], [np.zeros(1, bool)]
    events, units, subjects = [], [], [0]
    subject_indices: dict[str, int] = {}
    frames = 1
    for sample in samples:
        coding = sample.coding
        for segment in sample.motion.split_observed():
            path = compute_path(segment).transpose(2, 0, 1)
            times = segment.times[0] + np.arange(len(path)) / MODEL_FPS
            known = _find_coded_frames(coding, times)
            frames += _GAP_FRAMES
            for event in coding.events:
                onset_s, offset_s = max(event.onset_s, times[0]), min(event.offset_s, times[-1])
                if offset_s - onset_s <= event.duration_s / 2:
                    known[(times >= onset_s) & (times <= offset_s)] = False
                    continue
                bounds = np.array([onset_s, np.nan if event.apex_s is None else event.apex_s, offset_s])
                events.append((*(frames + (bounds - times[0]) * MODEL_FPS), KINDS.index(event.kind), 1.0))
                units.append(parse_action_units(event.action_units).present)
            paths.append(paths[-1][-1] + np.pad(path, ((_GAP_FRAMES, 0), (0, 0), (0, 0))))
            coded.append(np.pad(known, (_GAP_FRAMES, 0), mode="edge"))
            subjects.append(
                subject_indices.setdefault(coding.subject or coding.recording, len(subject_indices))
            )
            frames += len(path)
    frame_subjects = np.repeat(subjects, [len(mask) for mask in coded])
    return ConcatenatedDataset(
        np.concatenate(paths), np.concatenate(coded), np.array(events, INTERVAL), frame_subjects, tuple(units)
    )


def _find_coded_frames(coding: Coding, times: Floats) -> Bools:
    known = np.full(len(times), coding.coded is None)
    spans = [(*span, True) for span in coding.coded or ()]
    spans += [
        (expression.onset_s, expression.offset_s, False)
        for expression in coding.expressions
        if expression.status == "unreviewed"
    ]
    spans += [
        (expression.onset_s, expression.offset_s, True)
        for expression in coding.expressions
        if expression.status != "unreviewed"
    ]
    for start_s, end_s, value in spans:
        known[np.searchsorted(times, start_s) : np.searchsorted(times, end_s, "right")] = value
    return known
