"""The paper's protocol, kept only to compare with its table: it selects on the subject being tested.

The authors' code (github.com/xjtupanda/AUW-GCN) keeps a recording's best few proposals of each kind, takes
for each held-out subject the epoch that scores best on that subject, and counts every proposal that reaches
a true event as a hit, even where another has reached it already.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from mienspot.core.arrays import Ints
from mienspot.core.events import KINDS, Expression
from mienspot.core.intervals import compute_event_iou
from mienspot.core.storage import read_archive, write_archive
from mienspot.metrics.comparison import filter_coded_events
from mienspot.metrics.counts import Counts, Scores
from mienspot.metrics.matching import count_matches
from mienspot.spotting.features import iter_observed_paths
from mienspot.spotting.samples import TrainingSample
from mienspot.spotting.spotter import Spotter

# (epochs, samples, 2, kinds, 3): tp, fp and fn, one-to-one and as the authors count
EpochCounts = Ints

STEPS = {
    "capped": "the authors' proposal filters and cap",
    "selected": "and each subject's best epoch, selected on that subject",
    "as_published": "and repeated hits counted, as published",
}
_MAX_MICRO_COUNT = 5
_FIRST_EPOCH = 15  # earlier ones cannot be selected


def count_epochs(
    epochs: Sequence[Spotter], samples: Sequence[TrainingSample], max_macro_count: int
) -> EpochCounts:
    """Return the counts of each selectable epoch, with at most `max_macro_count` macro proposals."""
    selectable = epochs[min(_FIRST_EPOCH, len(epochs) - 1) :]
    counts = []
    for sample in samples:
        paths = list(iter_observed_paths(sample.motion))
        found = (spotter.propose_along_paths(paths, as_released=True) for spotter in selectable)
        counts.append([_count_matches(proposals, sample, max_macro_count) for proposals in found])
    return np.swapaxes(counts, 0, 1)


def _count_matches(candidates: Sequence[Expression], sample: TrainingSample, max_macro_count: int) -> Ints:
    found = filter_coded_events(candidates, [sample.coding])
    ranked = sorted(found, key=lambda event: -(event.score or 0))
    counts = np.zeros((2, len(KINDS), 3), int)
    for index, (kind, max_count) in enumerate(zip(KINDS, (max_macro_count, _MAX_MICRO_COUNT), strict=True)):
        kept = [event for event in ranked if event.kind == kind][:max_count]
        true = [event for event in sample.coding.events if event.kind == kind]
        hits = np.array([count_matches(kept, true).overall.tp, _count_repeated_hits(kept, true)])
        counts[:, index] = np.transpose([hits, len(kept) - hits, len(true) - hits])
    return counts


def _count_repeated_hits(predicted: Iterable[Expression], true: Sequence[Expression]) -> int:
    return sum(any(compute_event_iou(proposal, event) > 0.5 for event in true) for proposal in predicted)


def compute_selection_scores(
    folds: Iterable[tuple[Sequence[TrainingSample], EpochCounts]], study: str
) -> dict[str, Scores]:
    """Return the scores of `study` after each of `STEPS`."""
    subjects: dict[str, Ints | int] = defaultdict(int)
    for samples, counts in folds:
        for index, sample in enumerate(samples):
            if sample.study == study:
                subjects[sample.coding.subject] += counts[:, index]
    totals = dict.fromkeys(STEPS, Scores())
    for counts in map(np.asarray, subjects.values()):
        matched, repeated = ([_convert_to_scores(epoch) for epoch in counts[:, rule]] for rule in (0, 1))
        selected = (
            matched[-1],
            *(max(epochs, key=lambda scores: scores.overall.f1) for epochs in (matched, repeated)),
        )
        totals = {step: totals[step] + pick for step, pick in zip(STEPS, selected, strict=True)}
    return totals


def _convert_to_scores(counts: Ints) -> Scores:
    return Scores(*(Counts(*row) for row in counts.tolist()))


def save_epoch_counts(path: Path, counts: EpochCounts) -> None:
    write_archive(path, "epoch counts", 1, {}, {"counts": counts})


def load_epoch_counts(path: Path) -> EpochCounts:
    return read_archive(path, "epoch counts", 1)[1]["counts"]
