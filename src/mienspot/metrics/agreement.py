"""Agreement of two coders, or of a model and a coder, on the AUs of the events that both marked."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from mienspot.core.events import Coding, Expression
from mienspot.core.facs import find_unassessed_units, parse_action_units
from mienspot.metrics.counts import Counts
from mienspot.metrics.matching import Pair


@dataclass(frozen=True, slots=True)
class UnitAgreement:
    """Agreement on one AU, over the matched events in which both sides assessed it.

    Attributes:
        counts: Events in which both name it, only the prediction does, and only the reference does.
        tn: Events in which neither names it.
    """

    counts: Counts
    tn: int

    @property
    def kappa(self) -> float | None:
        """Cohen's kappa, or None where both sides always give one and the same answer."""
        tp, fp, fn, tn = self.counts.tp, self.counts.fp, self.counts.fn, self.tn
        denominator = (tp + fp) * (fp + tn) + (tp + fn) * (fn + tn)
        return 2 * (tp * tn - fp * fn) / denominator if denominator else None


@dataclass(frozen=True, slots=True)
class Agreement:
    """Agreement on AUs.

    Attributes:
        events: The matched events in which a side names an AU that both assessed.
        ratio: The mean over those events of twice the shared AUs, over the total that the two sides name.
        units: The agreement on each AU.
        unassessed: For each AU, the matched events in which one side names it and the other did not assess
            it or doubts it. These are left out.
    """

    events: int
    ratio: float
    units: Mapping[int, UnitAgreement]
    unassessed: Mapping[int, int] = field(default_factory=dict)

    def as_dict(self) -> dict[str, Any]:
        """Return the figures as JSON values."""
        units = {
            str(unit): {**agreement.counts.as_dict(), "tn": agreement.tn, "kappa": agreement.kappa}
            for unit, agreement in self.units.items()
        }
        unassessed = {str(unit): count for unit, count in self.unassessed.items()}
        return {"events": self.events, "agreement": self.ratio, "units": units, "unassessed": unassessed}


@dataclass(frozen=True, slots=True)
class UnitCodes:
    """What one side says about the AUs of one event. An empty `assessed` stands for all AUs."""

    present: frozenset[int]
    unknown: frozenset[int]
    assessed: frozenset[int]

    def is_known(self, unit: int) -> bool:
        """Return whether `unit` is known to be present or absent."""
        return unit not in self.unknown and (not self.assessed or unit in self.assessed)


def iter_unit_codes(
    pairs: Sequence[Pair], first: Sequence[Coding], second: Sequence[Coding]
) -> Iterator[tuple[UnitCodes, UnitCodes]]:
    """Yield the AU codes of those `pairs`, of events from `first` and `second`, that both sides coded.

    A coder assessed every AU that they typed, whatever list their table took over from the model. Two
    reviews both assessed whatever either typed.
    """
    typed = [
        frozenset(
            unit
            for c in side
            for text in {e.action_units for e in c.events}
            for unit in parse_action_units(text).present
        )
        for side in (first, second)
    ]
    if all(map(_is_review, (*first, *second))):
        typed = [typed[0] | typed[1]] * 2
    first_sources, second_sources = (
        {id(event): coding for coding in side for event in coding.events} for side in (first, second)
    )
    for first_event, second_event in pairs:
        first_codes = _get_unit_codes(first_event, first_sources[id(first_event)], typed[0])
        second_codes = _get_unit_codes(second_event, second_sources[id(second_event)], typed[1])
        if first_codes and second_codes:
            yield first_codes, second_codes


def compute_agreement(pairs: Iterable[tuple[UnitCodes, UnitCodes]]) -> Agreement | None:
    """Return the agreement over `pairs`, or None if no event names an AU that both sides assessed."""
    both, first_only, second_only, unassessed = (Counter[int]() for _ in range(4))
    counted = Counter[tuple[UnitCodes, UnitCodes]]()
    ratio_sum = 0.0
    for (first, second), count in Counter(pairs).items():
        named = first.present | second.present
        known = {unit for unit in named if first.is_known(unit) and second.is_known(unit)}
        unassessed.update(dict.fromkeys(named - known, count))
        if not known:
            continue
        counted[first, second] = count
        shared = first.present & second.present
        ratio_sum += count * 2 * len(shared) / (len(known) + len(shared))
        for counter, units in (
            (both, shared),
            (first_only, known - second.present),
            (second_only, known - first.present),
        ):
            counter.update(dict.fromkeys(units, count))
    if not counted:
        return None
    by_unit = {}
    for unit in sorted(both + first_only + second_only):
        counts = Counts(both[unit], first_only[unit], second_only[unit])
        total = sum(count for pair, count in counted.items() if all(side.is_known(unit) for side in pair))
        by_unit[unit] = UnitAgreement(counts, total - counts.tp - counts.fp - counts.fn)
    return Agreement(counted.total(), ratio_sum / counted.total(), by_unit, dict(sorted(unassessed.items())))


def _is_review(coding: Coding) -> bool:
    return bool(coding.coder) or coding.coded is not None or len(coding.events) < len(coding.expressions)


def _get_unit_codes(event: Expression, coding: Coding, typed: frozenset[int]) -> UnitCodes | None:
    units = parse_action_units(event.action_units)
    if not (units.coded or coding.assessed_action_units):
        return None
    assessed = typed.union(coding.assessed_action_units) if coding.assessed_action_units else frozenset()
    return UnitCodes(units.present, units.unknown | find_unassessed_units(event, coding), assessed)
