"""Atomic writes that can be recognised later, and versioned archives that load without unpickling.

The SHA-256 of every written file is recorded twice, so that nothing is added to the file or beside it. An
extended attribute moves with the file and survives the cache. A record in the cache, under the file's path,
serves file systems without extended attributes. Any edit changes the digest. Neither record vouches for
another file with the same bytes, which may be the review that ours was converted from.
"""

import hashlib
import json
import os
import secrets
import shutil
import stat
import sys
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from mienspot.core.errors import MienspotError, UsageError

SHIPPED_MODELS = Path(__file__).parent.parent / "models"

_DIGEST_ATTRIBUTE = "user.mienspot.sha256"
_HEADER_MEMBER = "mienspot"


def get_cache_directory(name: str) -> Path:
    """Return the subdirectory `name` of the user's cache, which `MIENSPOT_CACHE` moves. It may not exist."""
    return Path(os.environ.get("MIENSPOT_CACHE") or user_cache_path("mienspot")).expanduser() / name


def check_replaceable(path: Path) -> None:
    """Raise unless `path` is absent or a writable regular file. Read-only modes bind root too."""
    if path.is_dir():
        raise UsageError(f"{path}: this is a directory. Name a file.")
    if not path.exists():
        return
    if not path.is_file():
        raise UsageError(f"{path}: this is a device or a pipe. Name a regular file.")
    if not os.access(path, os.W_OK) or not path.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH):
        raise MienspotError(f"{path}: this file is read-only. Name another output, or make it writable.")


def is_unedited_output(path: Path) -> bool:
    """Return whether the file `path` is empty, is a mienspot archive, or is as mienspot wrote it."""
    try:
        if not path.stat().st_size:
            return True
        if path.suffix.lower() == ".npz" and zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                return f"{_HEADER_MEMBER}.npy" in archive.namelist()
        digest = _compute_digest(path)
        record = _get_digest_record(path)
        if record.is_file() and record.read_bytes() == digest:
            return True
        return sys.platform == "linux" and os.getxattr(path, _DIGEST_ATTRIBUTE) == digest
    except OSError, zipfile.BadZipFile:
        return False


def _compute_digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().encode()


def _get_digest_record(path: Path) -> Path:
    return get_cache_directory("digests") / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()


def _record_digest(path: Path, digest: bytes) -> None:
    """Record the `digest` of `path`. If neither record can be written, replacing it needs `overwrite`."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.setxattr(path, _DIGEST_ATTRIBUTE, digest)
    with suppress(OSError):
        record = _get_digest_record(path)
        record.parent.mkdir(parents=True, exist_ok=True)
        record.write_bytes(digest)


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path with the suffix of `path`, which replaces `path` if the block succeeds.

    A symbolic link is followed, and an existing file keeps its permissions and owner. Callers decide
    beforehand, with `core.outputs.check_outputs`, whether its content may be replaced.
    """
    try:
        check_replaceable(path)
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        temporary = target.with_name(f".partial-{secrets.token_hex(6)}{path.suffix}")
        try:
            if target.exists():  # before the content, which may be private
                _create_with_permissions(temporary, target)
            yield temporary
            digest = None if path.suffix == ".npz" else _compute_digest(temporary)  # an archive has a header
            temporary.replace(target)
            if digest:
                _record_digest(target, digest)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise MienspotError(
            f"{path}: cannot be written ({error.strerror or error}). Check the directory and its free space."
        ) from error


def _create_with_permissions(path: Path, template: Path) -> None:
    """Create an empty file with the owner, group, mode and access control list of `template`."""
    status = template.stat()
    path.touch(stat.S_IRUSR | stat.S_IWUSR)
    if sys.platform != "win32":
        with suppress(OSError):  # only root may change the owner, and only a member the group
            os.chown(path, -1, status.st_gid)
            os.chown(path, status.st_uid, -1)
    with suppress(PermissionError):  # FAT and some network shares have no modes
        shutil.copystat(template, path)


def write_text(path: Path, text: str, encoding: str = "utf-8") -> None:
    """Write `text` atomically. Characters that `encoding` lacks are written as backslash escapes."""
    with write_atomically(path) as temporary:
        temporary.write_text(text, encoding=encoding, errors="backslashreplace", newline="")


def write_archive(
    path: Path, kind: str, version: int, meta: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]
) -> None:
    """Store `arrays` and the JSON `meta` as one `.npz`, marked with its `kind` and format `version`."""
    header = json.dumps({"kind": kind, "version": version, "meta": meta}).encode()
    members: dict[str, Any] = {_HEADER_MEMBER: np.frombuffer(header, np.uint8), **arrays}
    with write_atomically(path) as temporary, temporary.open("wb") as file:
        np.savez(file, allow_pickle=False, **members)


class _ArchiveEntries[Value](dict[str, Value]):
    """A dictionary in which a missing key is an error that names the archive."""

    def __init__(self, entries: Mapping[str, Value], path: Path | None = None) -> None:
        super().__init__(entries)
        self._path = path  # optional, since `dataclasses.asdict` copies a dictionary by calling its type

    def __missing__(self, key: str) -> NoReturn:
        raise MienspotError(f"{self._path}: this file is damaged: {key!r} is missing. Make it again.")


def read_archive(path: Path, kind: str, version: int) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    """Read an archive, which must be of this `kind` and no newer than `version`.

    Returns:
        Its JSON metadata and its arrays. Indexing either, at any depth, with a key that the file lacks
        raises `MienspotError`.
    """
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            header = json.loads(
                archive[_HEADER_MEMBER].tobytes(), object_hook=lambda entries: _ArchiveEntries(entries, path)
            )
            arrays = {name: archive[name] for name in archive.files if name != _HEADER_MEMBER}
        if header["kind"] != kind:
            raise MienspotError(f"{path}: this is a {header['kind']} file. Give a {kind} file.")
        if header["version"] > version:
            raise MienspotError(
                f"{path}: format {header['version']} is from a later mienspot. Upgrade to open it."
            )
    except OSError as error:
        raise MienspotError(f"{path}: cannot be read ({error.strerror or error}). Check the path.") from error
    except (KeyError, TypeError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise MienspotError(f"{path}: not a mienspot {kind} file, or damaged. Make it again.") from error
    return header["meta"], _ArchiveEntries(arrays, path)
