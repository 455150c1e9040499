"""Match predictions to true events, within one face of one recording."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from mienspot.core.events import KINDS, Expression
from mienspot.core.intervals import compute_iou
from mienspot.metrics.counts import Counts, Scores
from mienspot.metrics.rules import Rule

Pair = tuple[Expression, Expression]  # predicted, true

HIT_IOU = 0.5 - 1e-4  # 0.5, less the error of rounded times


def match_events(
    predicted: Sequence[Expression],
    true: Sequence[Expression],
    rule: Rule = "one-to-one",
    any_kind: bool = False,
) -> list[Pair]:
    """Return a maximum matching of `predicted` to `true`, which prefers the pairs with the highest IoU.

    Under the `rule` `megc2020` a prediction may hit several events. With `any_kind`, kinds need not be equal.
    """
    predicted = sorted(predicted, key=lambda event: event.onset_s)
    neighbors: dict[int, list[int]] = defaultdict(list)
    prediction_by_target: dict[int, int] = {}
    target_by_prediction: dict[int, int] = {}
    for target, prediction in _list_edges(predicted, true, any_kind):
        neighbors[target].append(prediction)
        if target not in prediction_by_target and (
            rule == "megc2020" or prediction not in target_by_prediction
        ):
            prediction_by_target[target], target_by_prediction[prediction] = prediction, target
    parents: dict[int, int] = {}
    for target in sorted(neighbors.keys() - prediction_by_target.keys()):
        _augment_matching(target, neighbors, prediction_by_target, target_by_prediction, parents)
    return [(predicted[prediction], true[target]) for target, prediction in prediction_by_target.items()]


def _list_edges(
    predicted: Sequence[Expression], true: Sequence[Expression], any_kind: bool
) -> list[tuple[int, int]]:
    """Return the indices of each true event and prediction that could be a hit, by decreasing IoU."""
    onsets = [event.onset_s for event in predicted]
    edges, bounds = [], []
    for target, event in enumerate(true):
        radius = 1.001 * event.duration_s  # no hit starts further from the true onset than this
        for index in range(
            bisect_left(onsets, event.onset_s - radius), bisect_right(onsets, event.onset_s + radius / 2)
        ):
            if any_kind or predicted[index].kind == event.kind:
                edges.append((target, index))
                bounds.append((onsets[index], predicted[index].offset_s, event.onset_s, event.offset_s))
    ious = compute_iou(*np.array(bounds, float).reshape(-1, 4).T)
    return [edges[index] for index in np.argsort(-ious, kind="stable")[: np.count_nonzero(ious >= HIT_IOU)]]


def _augment_matching(
    start: int,
    neighbors: dict[int, list[int]],
    prediction_by_target: dict[int, int],
    target_by_prediction: dict[int, int],
    parents: dict[int, int],
) -> None:
    """Match `start` along the shortest augmenting path. `parents` keeps what failed searches have visited."""
    queue = [start]
    for target in queue:
        for prediction in neighbors[target]:
            if prediction in parents:
                continue
            parents[prediction] = target
            if prediction in target_by_prediction:
                queue.append(target_by_prediction[prediction])
                continue
            free: int | None = prediction
            while free is not None:
                parent = target_by_prediction[free] = parents[free]
                prediction_by_target[parent], free = free, prediction_by_target.get(parent)
            parents.clear()
            return


def count_outcomes(
    predicted: Iterable[Expression], true: Iterable[Expression], pairs: Sequence[Pair]
) -> Scores:
    """Count hits (`pairs`) and misses by the true event's kind, and false alarms by the prediction's."""
    hits = Counter(event.kind for _, event in pairs)
    false_alarms = Counter(event.kind for event in predicted)
    false_alarms.subtract(event.kind for event, _ in pairs)
    targets = Counter(event.kind for event in true)
    return Scores(*(Counts(hits[kind], false_alarms[kind], targets[kind] - hits[kind]) for kind in KINDS))


def count_matches(
    predicted: Sequence[Expression], true: Sequence[Expression], rule: Rule = "one-to-one"
) -> Scores:
    """Match and count. Under `megc2020` false alarms are predictions less hits, which can be negative."""
    return count_outcomes(predicted, true, match_events(predicted, true, rule))
