"""The disk cache. An entry's key covers its inputs, its settings, and the code and models that made it."""

import functools
import hashlib
import os
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from mienspot.core.errors import MienspotError, MienspotWarning
from mienspot.core.storage import get_cache_directory

_PACKAGE = Path(__file__).parents[1]


@dataclass(frozen=True, slots=True)
class Cache[Value]:
    """One kind of cached value.

    Attributes:
        section: The subdirectory of the cache directory.
        suffix: The extension of an entry.
        read: Reads an entry, and raises `MienspotError` if it is damaged.
        write: Writes an entry atomically. Files beside it, with other suffixes, must be written first.
    """

    section: str
    suffix: str
    read: Callable[[Path], Value]
    write: Callable[[Path, Value], None]

    def get_path(self, key: str) -> Path:
        """Return the file of the entry `key`, which may not exist."""
        return get_cache_directory(self.section) / f"{key}{self.suffix}"

    def load(self, key: str) -> Value | None:
        """Return the entry `key`, or None if it is absent or damaged."""
        try:
            return self.read(self.get_path(key))
        except MienspotError:
            return None

    def save(self, key: str, value: Value) -> bool:
        """Store `value` as the entry `key`, and return whether that succeeded. A failure is a warning."""
        try:
            self.write(self.get_path(key), value)
        except MienspotError as error:
            message = f"This run cannot be resumed. {error} MIENSPOT_CACHE moves the cache."
            warnings.warn(message, MienspotWarning, stacklevel=2)
            return False
        return True


def compute_cache_key(*parts: object, sources: tuple[str, ...] = ("**/*",)) -> str:
    """Return a key that changes with the `repr` of `parts`, and with mienspot itself.

    Args:
        parts: Everything else that decides the value. Arrays must be given as bytes or digests.
        sources: Glob patterns of the package's files that the value depends on. By default, all.
    """
    return hashlib.sha256(_compute_source_digest(sources) + ascii(parts).encode()).hexdigest()[:32]


@functools.cache
def _compute_source_digest(patterns: tuple[str, ...]) -> bytes:
    digest = hashlib.sha256()
    for path in sorted({path for pattern in patterns for path in _PACKAGE.glob(pattern)}):
        if "__pycache__" not in path.parts and path.is_file():
            digest.update(path.read_bytes())
    return digest.digest()


def compute_fingerprint(path: Path) -> str:
    """Return a digest that changes when the file `path`, or any file in the directory `path`, changes."""
    digest = hashlib.sha256(os.fsencode(path.resolve()))
    try:
        for file in sorted(path.iterdir()) if path.is_dir() else [path]:
            status = file.stat()  # a copy can keep the modification time, but not the status change time
            digest.update(ascii((file.name, status.st_size, status.st_mtime_ns, status.st_ctime_ns)).encode())
    except OSError as error:
        raise MienspotError(f"{path}: cannot be read ({error.strerror or error}). Check the path.") from error
    return digest.hexdigest()
