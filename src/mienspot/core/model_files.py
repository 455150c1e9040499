"""Key maps and validation, shared by the readers and writers of model files."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mienspot.core.errors import MienspotError


def encode_attributes(value: object, keys: Mapping[str, str]) -> dict[str, Any]:
    """Return the attributes of `value` by stored key. `keys` maps attribute names to stored keys."""
    return {key: getattr(value, name) for name, key in keys.items()}


def decode_attributes(stored: Mapping[str, Any], keys: Mapping[str, str]) -> dict[str, Any]:
    """Return the values of `stored` by attribute name. `keys` maps attribute names to stored keys."""
    return {name: stored[key] for name, key in keys.items()}


@contextmanager
def report_damaged_model(path: Path) -> Iterator[None]:
    """Turn a missing or malformed member of the model file `path` into a one-line `MienspotError`."""
    remedy = "Copy the file again, or train the model again."
    try:
        yield
    except KeyError as error:
        raise MienspotError(f"{path}: the model is damaged: {error} is missing. {remedy}") from error
    except (TypeError, ValueError, IndexError) as error:
        raise MienspotError(f"{path}: the model is damaged: {error}. {remedy}") from error
