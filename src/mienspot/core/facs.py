"""Action units of the Facial Action Coding System (FACS), and the free text in which coders note them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from mienspot.core.events import Coding, Expression

BLINK = 45
ACTION_UNIT_NAMES = {
    1: "inner brow raiser",
    2: "outer brow raiser",
    4: "brow lowerer",
    5: "upper lid raiser",
    6: "cheek raiser",
    7: "lid tightener",
    8: "lips toward each other",
    9: "nose wrinkler",
    10: "upper lip raiser",
    11: "nasolabial deepener",
    12: "lip corner puller",
    13: "sharp lip puller",
    14: "dimpler",
    15: "lip corner depressor",
    16: "lower lip depressor",
    17: "chin raiser",
    18: "lip pucker",
    19: "tongue show",
    20: "lip stretcher",
    21: "neck tightener",
    22: "lip funneler",
    23: "lip tightener",
    24: "lip pressor",
    25: "lips part",
    26: "jaw drop",
    27: "mouth stretch",
    28: "lip suck",
    29: "jaw thrust",
    30: "jaw sideways",
    31: "jaw clencher",
    32: "lip bite",
    33: "cheek blow",
    34: "cheek puff",
    35: "cheek suck",
    36: "tongue bulge",
    37: "lip wipe",
    38: "nostril dilator",
    39: "nostril compressor",
    41: "lid droop",
    42: "slit",
    43: "eyes closed",
    44: "squint",
    45: "blink",
    46: "wink",
}

_NOT_A_CODE = re.compile(r"\b\d+x\b|\bx\d+\b|\d+\.\d*[1-9]\d*|\d{3,}")  # counts, times, frame numbers
_NUMBER = re.compile(r"(\d+)(?:\.0+)?")
_WORD = re.compile(r"[^\W\d_]+")
_REFERENCE = re.compile(r"ref\s*(?:\((?:[^()]|\([^()]*\))*\)|[a-z]{0,2}\d+)")
_DOUBT = re.compile(
    r"\?|(?<![a-z])(?:[a-e]?or|loses|maybe|not?|without)(?:au|[lr])?(?![a-z])|\d[a-e]?\s*/\s*[a-z]?\d"
)
# Sides (left, right, asymmetric, top, bottom, unilateral), intensities A to E, and joining words.
_NOTATION = re.compile(r"[lratbu]?(?:au|ad)?[lratbum]?|[a-e]|[a-e]?or|and|ref|loses|maybe|neutral")


@dataclass(frozen=True, slots=True)
class ActionUnits:
    """The content of a piece of FACS text.

    Attributes:
        present: The AUs that it names without doubt.
        unknown: The AUs that are neither present nor absent.
        coded: Whether it is FACS text at all. If so, the AUs that it does not name are absent.
        not_understood: The words that were skipped.
    """

    present: frozenset[int] = frozenset()
    unknown: frozenset[int] = frozenset()
    coded: bool = False
    not_understood: tuple[str, ...] = ()


@lru_cache(maxsize=4096)
def parse_action_units(text: str) -> ActionUnits:
    """Parse `text` such as `4(B/C)+L12A+ref(24)`. Alternatives, doubts and `ref(...)` are unknown."""
    text = text.casefold()
    skipped = _NOT_A_CODE.findall(text)
    text = _NOT_A_CODE.sub(" ", text)
    skipped += [word for word in _WORD.findall(text) if not _NOTATION.fullmatch(word)]
    present: set[int] = set()
    unknown = _find_numbers(" ".join(_REFERENCE.findall(text)))
    for term in _split_terms(_REFERENCE.sub(" ", text)):
        (unknown if _DOUBT.search(term) else present).update(_find_numbers(term))
    coded = bool(present or unknown) or text.strip() == "neutral"
    # AU 0 is how FACS says that nothing moved.
    return ActionUnits(frozenset(present - {0}), frozenset(unknown - present - {0}), coded, tuple(skipped))


def format_action_units(units: Iterable[int]) -> str:
    """Return `units` as FACS text, such as `6+12`."""
    return "+".join(map(str, sorted(set(units))))


def find_unassessed_units(event: Expression, coding: Coding) -> frozenset[int]:
    """Return the AUs of `coding.assessed_action_units` that speech or occlusion hid during `event`."""
    units = frozenset(event.unassessed_action_units)
    if event.au_probabilities or (coding.observation and not event.action_units):
        units |= frozenset(coding.assessed_action_units).difference(event.au_probabilities)
    return units - parse_action_units(event.action_units).present


def _find_numbers(text: str) -> set[int]:
    return set(map(int, _NUMBER.findall(text)))


def _split_terms(text: str) -> Iterator[str]:
    """Yield the parts of `text` between the separators that no bracket encloses."""
    depth = start = 0
    for index, character in enumerate(text):
        depth = max(0, depth + (character == "(") - (character == ")"))
        if character in "+,;&" and depth == 0:
            yield text[start:index]
            start = index + 1
    yield text[start:]
