"""Turn a public data set into a study: a `labels.csv`, and a link to each recording."""

import warnings
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from mienspot.core.arguments import Location, convert_to_path
from mienspot.core.errors import MienspotError, MienspotWarning, UsageError
from mienspot.core.events import Coding
from mienspot.core.messages import format_names
from mienspot.core.outputs import check_outputs
from mienspot.datasets.casme2 import read_casme2
from mienspot.datasets.casme3 import read_casme3
from mienspot.datasets.ckplus import read_ckplus
from mienspot.datasets.disfa import read_disfa
from mienspot.datasets.layout import FileTree, RecordingEntry
from mienspot.datasets.samm import read_samm
from mienspot.io.events import read_codings
from mienspot.io.labels import build_event_rows, write_labels

_LABELS = "labels.csv"


def import_data_set(
    name: str, root: Location, study: Location, *, min_intensity: int = 2, overwrite: bool = False
) -> list[Coding]:
    """Make a study of a public data set. Its recordings are linked, not copied.

    Args:
        name: `casme2`, `samm`, `casme3`, `ckplus` or `disfa`.
        root: The directory that the data set was unpacked into. Nothing in it is changed.
        study: The directory to write, which must be new or hold an earlier import.
        min_intensity: For DISFA, the intensity, from 1 to 5, from which an AU is present.
        overwrite: Whether to replace a `labels.csv` that was edited, or that has other labels.

    Returns:
        The labels of each recording.
    """
    root, study = convert_to_path(root), convert_to_path(study)
    readers: Mapping[str, Callable[[FileTree], list[RecordingEntry]]] = {
        "casme2": read_casme2,
        "samm": read_samm,
        "casme3": read_casme3,
        "ckplus": read_ckplus,
        "disfa": partial(read_disfa, min_intensity=min_intensity),
    }
    if name not in readers:
        raise UsageError(f"`name`={name!r}: there is no such data set. Choose among {', '.join(readers)}.")
    if min_intensity not in range(1, 6):
        raise UsageError(f"`min_intensity`={min_intensity}: give a whole number from 1 to 5.")
    _check_directory_unused(study)
    check_outputs([study / _LABELS], overwrite=overwrite)
    entries = readers[name](FileTree(root, excluded=study))
    absent = [entry.coding.recording for entry in entries if entry.source is None]
    if len(absent) == len(entries):
        message = f"{root}: no recordings were found, so the study has labels alone. That is enough to score."
        warnings.warn(message, MienspotWarning, stacklevel=2)
    elif absent:
        message = f"{root}: {len(absent)} missing recording(s) are left out: {format_names(absent, 20)}."
        warnings.warn(message, MienspotWarning, stacklevel=2)
        entries = [entry for entry in entries if entry.source]
    codings = [entry.coding for entry in entries]
    if not overwrite:
        _check_labels_replaceable(study / _LABELS, codings)
    for entry in entries:
        if entry.source:
            _create_link(study, entry.coding.recording, entry.source)
    write_labels(study / _LABELS, codings)
    return codings


def _check_directory_unused(study: Path) -> None:
    """Only an earlier import, which holds nothing but links and its table, is written over."""
    if study.is_file():
        raise UsageError(f"{study}: this is a file. Name a new directory.")
    contents = [path for path in study.glob("[!.]*") if not path.is_symlink()]
    if others := [path.name for path in contents if path != study / _LABELS]:
        raise UsageError(
            f"{study}: there are other files here ({format_names(others)}). Name a new directory."
        )


def _check_labels_replaceable(table: Path, codings: list[Coding]) -> None:
    """Raise if `table` has a row that `codings` lack, as an import of another data set would."""
    if table.exists() and not set(build_event_rows(read_codings(table))[1]) <= set(
        build_event_rows(codings)[1]
    ):
        raise UsageError(
            f"{table}: it has labels that this import would lose. "
            "Name a new directory, or pass `overwrite=True`."
        )


def _create_link(study: Path, name: str, source: Path) -> None:
    link = study / (name if source.is_dir() else name + source.suffix)
    try:
        study.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(source, target_is_directory=source.is_dir())
    except OSError as error:
        raise MienspotError(
            f"{link}: the link cannot be made ({error.strerror or error}). Choose a writable disk that has "
            "symbolic links; on Windows, turn Developer Mode on."
        ) from error
