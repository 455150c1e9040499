"""Phrases for messages."""

from collections.abc import Iterable


def format_names(names: Iterable[str], max_count: int = 3) -> str:
    """Return the first `max_count` distinct `names`, and the number of the others."""
    distinct = list(dict.fromkeys(names))
    remainder = f" and {len(distinct) - max_count} more" if len(distinct) > max_count else ""
    return ", ".join(distinct[:max_count]) + remainder


def format_count(count: int, noun: str) -> str:
    """Return `count` with the singular `noun` or its regular plural, such as `1 face` and `1,200 frames`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
