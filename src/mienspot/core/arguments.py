"""Normalise the paths and lists of strings that callers of the public functions give."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import overload

Location = str | os.PathLike[str]


@overload
def convert_to_path(location: Location) -> Path: ...
@overload
def convert_to_path(location: None) -> None: ...
def convert_to_path(location: Location | None) -> Path | None:
    """Return `location` as a path with a leading `~` expanded. None stays None."""
    # `Path.expanduser` raises for a name such as `~$labels.xlsx`, which names no user.
    return None if location is None else Path(os.path.expanduser(location))  # noqa: PTH111


def convert_to_paths(locations: Location | Iterable[Location]) -> list[Path]:
    """Return one location, or several, as a list of paths with `~` expanded."""
    if isinstance(locations, str | os.PathLike):
        return [convert_to_path(locations)]
    return [convert_to_path(location) for location in locations]


@overload
def convert_to_strings(values: str | Iterable[str]) -> tuple[str, ...]: ...
@overload
def convert_to_strings(values: None) -> None: ...
def convert_to_strings(values: str | Iterable[str] | None) -> tuple[str, ...] | None:
    """Return `values` as a tuple in which a single string is one element. None stays None."""
    if values is None:
        return None
    return (values,) if isinstance(values, str) else tuple(values)
