"""A study: a directory with one file, or directory of frames, for each recording, and their labels.

The labels are `labels.csv`, or ELAN files. A table that only lists recordings and their subjects can go with
the ELAN files.
"""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from unicodedata import normalize

from mienspot.core.errors import MienspotError, MienspotWarning
from mienspot.core.events import Coding
from mienspot.core.facs import parse_action_units
from mienspot.core.recording import Recording
from mienspot.io.coders import select_coder
from mienspot.io.elan.document import read_document
from mienspot.io.elan.reader import find_elan_files, read_elan
from mienspot.io.input_types import InputType, get_input_type
from mienspot.io.label_reader import read_labels
from mienspot.io.labels import group_by_recording
from mienspot.io.media_clock import align_to_video
from mienspot.io.table import TABLE_SUFFIXES, iter_rows, open_table

# Exports, sound and notes that lie beside a recording under its name.
_SIDECAR_SUFFIXES = {".eaf", ".pfsx", ".json", ".boris", ".textgrid", ".vtt", ".srt", ".html", ".md", ".pdf"}
_SIDECAR_SUFFIXES |= {
    ".wav",
    ".mp3",
    ".m4a",
    ".flac",
    ".png",
    ".jpg",
    ".jpeg",
    ".svg",
    ".hog",
    ".xml",
    ".log",
}
_SIDECAR_SUFFIXES |= {".bak", ".001", ".psfx", ".docx", ".zip"}
_MAX_OVERRUN_S = 0.2  # coders' tools round times, and disagree about where the last frame ends
_HEADER_KEYS = ("recording",)


class _RecordingFinder:
    """Finds a study's files by recording name, and lists each directory once."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._listings: dict[PurePosixPath, dict[str, list[Path]]] = {}

    def find_files(self, recording: str) -> list[Path]:
        name = PurePosixPath(recording.replace("\\", "/"))
        if name.parent not in self._listings:
            self._listings[name.parent] = self._list_directory(self._directory / name.parent)
        return self._listings[name.parent].get(normalize("NFC", name.name), [])

    def _list_directory(self, directory: Path) -> dict[str, list[Path]]:
        by_name = defaultdict(list)
        for path in sorted(directory.glob("*")):
            is_directory = path.is_dir()
            if is_directory or path.suffix.lower() not in _SIDECAR_SUFFIXES:
                for name in {path.name, path.name if is_directory else path.stem}:
                    by_name[normalize("NFC", name.strip())].append(path)
        return by_name


def read_study(directory: Path, tiers: Sequence[str] | None = None) -> list[tuple[Path, Coding]]:
    """Return each coding of the study `directory`, after the input that it names. `tiers` is for ELAN."""
    if not directory.is_dir():
        raise MienspotError(
            f"{directory}: not a directory. A study is one with labels.csv and its recordings."
        )
    codings = select_coder(directory, read_study_codings(directory, tiers), parameter=None)
    if not codings:
        raise MienspotError(f"{directory}: no labels are here. Add labels.csv, with a row for each event.")
    finder, table = _RecordingFinder(directory), find_labels_table(directory)
    study = [
        (
            _select_input(
                directory, coding, [path for path in finder.find_files(coding.recording) if path != table]
            ),
            coding,
        )
        for coding in codings
    ]
    texts = (event.action_units for coding in codings for event in coding.events)
    if unparsed := sorted({text for text in texts if parse_action_units(text).not_understood}):
        message = f"{directory}: words that are not FACS were skipped in {', '.join(map(repr, unparsed))}."
        warnings.warn(message, MienspotWarning, stacklevel=2)
    return study


def find_labels_table(directory: Path) -> Path | None:
    """Return the `labels.csv` of `directory`, or the same with another table's suffix or letter case."""
    tables = {path.name.lower(): path for path in directory.glob("[lL]*")}
    return next(filter(None, (tables.get(f"labels{suffix}") for suffix in TABLE_SUFFIXES)), None)


def read_study_codings(directory: Path, tiers: Sequence[str] | None = None) -> list[Coding]:
    """Return the codings of every coder in the study `directory`, whether or not its recordings are there."""
    listed = []
    if table := find_labels_table(directory):
        with open_table(table, _HEADER_KEYS) as (header, lines):
            listed = read_labels(header, lines)
        if "onset_s" in header.columns or "label" in header.columns:
            return listed
    annotated = _read_elan_labels(directory, tiers, [entry.recording for entry in listed])
    if not table:
        return [coding for faces in annotated.values() for coding in faces]
    codings = []
    for entry in listed:
        if annotated and entry.recording not in annotated:
            raise make_label_error(
                directory, entry, f"{entry.recording!r} has no ELAN file. Add one, or delete the row."
            )
        codings += [
            replace(coding, subject=entry.subject or coding.subject, fps=entry.fps or coding.fps, face=face)
            for coding in annotated.get(entry.recording, [entry])
            if (face := coding.face or entry.face) == entry.face or entry.face is None
        ]
    return codings


def find_videos(directory: Path, recordings: Sequence[str]) -> dict[str, Path]:
    """Return the video in `directory` of each of `recordings` that has one."""
    finder = _RecordingFinder(directory)
    return {
        name: path
        for name in recordings
        for path in finder.find_files(name)
        if get_input_type(path) is InputType.VIDEO
    }


def align_coding(directory: Path, coding: Coding, recording: Recording) -> Coding:
    """Return a `coding` of the study `directory`, timed from the first frame of `recording`.

    Raises:
        MienspotError: A label lies past the recording's end.
    """
    if coding.has_player_times:
        coding = align_to_video(coding, recording.media_start_s, recording.time_scale)
    for event in coding.expressions:
        if event.onset_s >= recording.duration_s or event.offset_s > recording.duration_s + _MAX_OVERRUN_S:
            raise make_label_error(
                directory,
                coding,
                f"the label from {event.onset_s:g} to {event.offset_s:g} s lies outside "
                f"{coding.recording!r}, which lasts {recording.duration_s:.2f} s. Correct the times, which "
                "are in seconds.",
                event.offset_s,
            )
    return coding


def make_label_error(
    directory: Path, coding: Coding, problem: str, offset_s: float | None = None
) -> MienspotError:
    """Return an error for `problem` that names the first row of `coding`, or that with `offset_s`."""
    if table := find_labels_table(directory):
        with open_table(table, _HEADER_KEYS) as (header, lines):
            for row in iter_rows(header, lines):
                if row.get_text("recording") == coding.recording and offset_s in (
                    None,
                    row.parse_number("offset_s"),
                ):
                    return row.make_error(problem)
    return MienspotError(f"{directory}, the ELAN file for {coding.recording!r}: {problem}")


def _select_input(directory: Path, coding: Coding, paths: Sequence[Path]) -> Path:
    if not paths:
        problem = f"names no file in {directory}. Give its path there, without the extension."
        raise make_label_error(directory, coding, f"recording {coding.recording!r} {problem}")
    if len(paths) > 1:
        preferred_type = min(map(get_input_type, paths))
        paths = [path for path in paths if get_input_type(path) is preferred_type]
    if len(paths) > 1:
        names = " or ".join(path.name for path in paths)
        raise make_label_error(directory, coding, f"recording {coding.recording!r} may be {names}. Keep one.")
    return paths[0]


def _read_elan_labels(
    directory: Path, tiers: Sequence[str] | None, listed: Sequence[str]
) -> dict[str, list[Coding]]:
    """An ELAN file is about the recording of its own name, or else a linked one that is listed or present."""
    finder = _RecordingFinder(directory)
    annotated: dict[str, list[Coding]] = {}
    for path in find_elan_files(directory):
        own_name = path.relative_to(directory).with_suffix("")
        links = [link.path for link in read_document(path).links if link.path and not link.is_audio]
        names_by_link = {link: _find_linked_name(directory, finder, link, own_name.parent) for link in links}
        present = [link for link, name in names_by_link.items() if name and (not listed or name in listed)]
        videos = [own_name.name, *present] if len(present) == 1 else [own_name.name]
        recordings = group_by_recording(read_elan(path, tiers, videos=videos, prefix=own_name.parent))
        for stored_name, faces in recordings.items():
            candidates = [own_name.as_posix()] if len(recordings) == 1 else []
            candidates += [stored_name, names_by_link.get(faces[0].media, "")]
            name = next((name for name in candidates if name and finder.find_files(name)), stored_name)
            if name in annotated:
                raise MienspotError(
                    f"{path}: another ELAN file here also codes {name!r}. Keep one coder's files."
                )
            video = str(next(iter(finder.find_files(name)), ""))
            annotated[name] = [
                replace(coding, recording=name, media=coding.media or video) for coding in faces
            ]
    return annotated


def _find_linked_name(directory: Path, finder: _RecordingFinder, link: str, parent: Path) -> str:
    """Return the study's name for the video `link`, or an empty string if the study lacks it."""
    media, root = Path(link), directory.absolute()
    names = [(parent / media.stem).as_posix()]
    if media.is_relative_to(root) and media != root:
        names.insert(0, media.relative_to(root).with_suffix("").as_posix())
    return next((name for name in names if finder.find_files(name)), "")
