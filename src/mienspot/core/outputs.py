"""Check, before any work, that outputs can be written and that writing them loses nobody's work."""

import os
from collections.abc import Iterable
from pathlib import Path

from mienspot.core.errors import MienspotError, UsageError
from mienspot.core.messages import format_names
from mienspot.core.storage import check_replaceable, is_unedited_output


def check_outputs(
    outputs: Iterable[Path | None], inputs: Iterable[Path | None] = (), *, overwrite: bool
) -> None:
    """Raise unless every file of `outputs` may be written. Nothing is created.

    Args:
        outputs: The files that will be written. None entries are ignored.
        inputs: The files that will be read. They are never replaced, whatever `overwrite` is.
        overwrite: Whether to replace files that are not mienspot's own unedited output.

    Raises:
        UsageError: An output is named twice, is an input or a directory, or needs `overwrite`.
        MienspotError: An output, or the directory that would hold it, is read-only.
    """
    input_ids = {_get_file_id(path) for path in inputs if path is not None} - {None}
    targets: set[str] = set()
    protected = []
    for path in filter(None, outputs):
        target = path.resolve()
        if os.path.normcase(target) in targets:
            raise UsageError(f"{path}: two outputs have this name. Give them different names.")
        targets.add(os.path.normcase(target))
        if _get_file_id(path) in input_ids:
            raise UsageError(f"{path}: this is an input, and would be overwritten. Name another output.")
        check_replaceable(path)
        _check_parent_writable(path, target)
        if not overwrite and target.exists() and not is_unedited_output(target):
            protected.append(str(path))
    if protected:
        subject, pronoun = ("this file was", "it") if len(protected) == 1 else ("these files were", "them")
        raise UsageError(
            f"{format_names(protected)}: {subject} edited, or not written by mienspot. "
            f"Name another output, or pass `overwrite=True` to replace {pronoun}."
        )


def check_output_directory(path: Path) -> None:
    """Raise unless `path` is a writable directory, or can be created as one."""
    if path.exists() and not path.is_dir():
        raise UsageError(f"{path}: this is a file, and the output is a directory. Name a directory.")
    _check_parent_writable(path, path.resolve() / "file")


def check_table_suffix(path: Path) -> None:
    """Raise `UsageError` unless `path` ends in .csv or .tsv."""
    if path.suffix.lower() not in (".csv", ".tsv"):
        raise UsageError(f"{path}: this output is a table. Name it .csv or .tsv.")


def _get_file_id(path: Path) -> tuple[int, int] | None:
    """Return the device and inode, which all links to a file share, or None if there is no file."""
    try:
        status = path.stat()
    except OSError, ValueError:
        return None
    return status.st_dev, status.st_ino


def _check_parent_writable(path: Path, target: Path) -> None:
    parent = next(directory for directory in target.parents if directory.exists())
    if not parent.is_dir() or not os.access(parent, os.W_OK):
        raise MienspotError(f"{path}: cannot be written in {parent}. Choose another directory.")
