"""Hits, false alarms and misses."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Counts:
    """The outcomes of matching. They add, so that a ratio is taken once, over everything. 0/0 is 0.

    Attributes:
        tp: Hits.
        fp: False alarms.
        fn: Misses.
    """

    tp: int = 0
    fp: int = 0
    fn: int = 0

    def __add__(self, other: Counts) -> Counts:
        return Counts(self.tp + other.tp, self.fp + other.fp, self.fn + other.fn)

    @property
    def precision(self) -> float:
        """The fraction of predictions that are hits."""
        return self.tp / (self.tp + self.fp) if self.tp else 0.0

    @property
    def recall(self) -> float:
        """The fraction of true events that are hit."""
        return self.tp / (self.tp + self.fn) if self.tp else 0.0

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall."""
        return 2 * self.tp / (2 * self.tp + self.fp + self.fn) if self.tp else 0.0

    def as_dict(self) -> dict[str, float]:
        """Return the counts and the ratios by name."""
        ratios = {"precision": self.precision, "recall": self.recall, "f1": self.f1}
        return {"tp": self.tp, "fp": self.fp, "fn": self.fn, **ratios}


@dataclass(frozen=True, slots=True)
class Scores:
    """Counts for each kind of expression.

    Attributes:
        macro: The counts of macro-expressions.
        micro: The counts of micro-expressions.
    """

    macro: Counts = Counts()
    micro: Counts = Counts()

    def __add__(self, other: Scores) -> Scores:
        return Scores(self.macro + other.macro, self.micro + other.micro)

    @property
    def overall(self) -> Counts:
        """The sum of both kinds."""
        return self.macro + self.micro

    def as_dict(self) -> dict[str, dict[str, float]]:
        """Return the figures of `macro`, `micro` and `overall`."""
        return {
            "macro": self.macro.as_dict(),
            "micro": self.micro.as_dict(),
            "overall": self.overall.as_dict(),
        }
