"""Read and write codings in the format that a file's name gives. A format is imported only when used."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath
from types import MappingProxyType

from mienspot.core.errors import MienspotError, MienspotWarning, UsageError
from mienspot.core.events import Coding
from mienspot.core.messages import format_names
from mienspot.io.coders import select_coder
from mienspot.io.label_reader import read_labels
from mienspot.io.labels import group_by_recording, write_labels
from mienspot.io.megc import read_megc, write_megc
from mienspot.io.results_json import read_json, write_json
from mienspot.io.table import TABLE_SUFFIXES, open_table
from mienspot.io.transcript import Person, build_people
from mienspot.io.transcript_options import TranscriptOptions

MEGC_SUFFIXES = (".megc.csv", ".megc")
TRANSCRIPT_SUFFIXES = (".eaf", ".boris", ".textgrid", ".vtt")  # these follow a video player's clock

_ONE_TRANSCRIPT_SUFFIXES = (".eaf", ".textgrid", ".vtt")
_STATUS_SUFFIXES = (".csv", ".tsv", ".json", ".eaf")  # these keep rejected and unreviewed rows
_TABLE_KEYS = ("recording", "vid", "video")
_NO_DURATIONS: Mapping[str, float] = MappingProxyType({})
_DEFAULT_OPTIONS = TranscriptOptions()


def read_codings(
    path: Path,
    *,
    fps: float | None = None,
    tiers: Sequence[str] | None = None,
    merge: bool = True,
    videos: Sequence[str] = (),
    coder: str | None = None,
    all_coders: bool = False,
) -> list[Coding]:
    """Read a table, results JSON, an ELAN file or a directory of ELAN files.

    Args:
        path: The file or directory.
        fps: The frame rate of a MEGC table.
        tiers: For ELAN, as in `read_elan`.
        merge: Likewise.
        videos: Likewise.
        coder: Whose rows to read. Without it, two coders of one face are an error.
        all_coders: Whether to return every coder's codings instead.
    """
    suffix = path.suffix.lower()
    if path.is_dir() or suffix == ".eaf":
        from mienspot.io.elan.reader import read_elan, read_elan_directory

        codings = (read_elan_directory if path.is_dir() else read_elan)(path, tiers, merge, videos)
        if not codings:
            raise MienspotError(f"{path}: this directory holds no events. Give a table, JSON or ELAN files.")
    elif suffix == ".json":
        codings = read_json(path)
    elif not _is_table(path) and path.exists():
        raise MienspotError(
            f"{path}: events are not read from {path.suffix} files. Give CSV, a workbook, JSON or ELAN."
        )
    else:
        with open_table(path, _TABLE_KEYS) as (header, lines):
            codings = (
                read_labels(header, lines) if "recording" in header.columns else read_megc(header, lines, fps)
            )
    return codings if all_coders else select_coder(path, codings, coder)


def is_megc_table(path: Path) -> bool:
    """Return whether `path` is a table that names videos as MEGC does, and so counts frames."""
    if not _is_table(path):
        return False
    with open_table(path, _TABLE_KEYS) as (header, _):
        return "recording" not in header.columns


def get_output_suffix(path: Path) -> str:
    """Return the suffix of `path`, in lower case, that selects its format."""
    for suffix in (*MEGC_SUFFIXES, *_STATUS_SUFFIXES, *TRANSCRIPT_SUFFIXES):
        if path.name.lower().endswith(suffix):
            return suffix
    raise UsageError(
        f"{path}: its extension names no format. Use .csv, .tsv, .json, .eaf, .boris, .TextGrid, .vtt "
        "or .megc.csv."
    )


def check_output(path: Path, *, transcript: TranscriptOptions = _DEFAULT_OPTIONS) -> None:
    """Raise `UsageError` if `write_codings` would refuse `path`, or the `transcript` options for it."""
    suffix = get_output_suffix(path)
    if path.is_dir() and (suffix not in _ONE_TRANSCRIPT_SUFFIXES or transcript.origins):
        raise UsageError(f"{path}: this is a directory. Name a file.")
    for parameter, value, suffixes in (
        ("people", transcript.people, TRANSCRIPT_SUFFIXES),
        ("behaviors", transcript.behaviors or transcript.includes_all_actions, TRANSCRIPT_SUFFIXES),
        ("origins", transcript.origins, _ONE_TRANSCRIPT_SUFFIXES),
        ("signals", transcript.signals, (".eaf",)),
    ):
        if value and suffix not in suffixes:
            formats = " or ".join(suffixes).replace("textgrid", "TextGrid")
            raise UsageError(
                f"{path}: `{parameter}` has no effect on this format. Name the output {formats}."
            )


def get_output_paths(
    path: Path, recordings: Iterable[str], transcript: TranscriptOptions = _DEFAULT_OPTIONS
) -> dict[str, Path]:
    """Return the file that `write_codings` writes each of `recordings` to."""
    names = list(recordings)
    is_one_file = get_output_suffix(path) not in _ONE_TRANSCRIPT_SUFFIXES or transcript.origins
    if is_one_file or (len(names) == 1 and not path.is_dir()):
        return dict.fromkeys(names, path)
    if path.is_file() and names:
        raise MienspotError(
            f"{path}: {len(names)} recordings need a directory of this name. Move that file away."
        )
    files = {}
    for name in names:
        relative = PurePosixPath(name.replace("\\", "/"))
        if relative.is_absolute() or ".." in relative.parts or ":" in name[:2] or "\0" in name:
            raise MienspotError(f"{path}: recording {name!r} would be written outside it. Rename it.")
        files[name] = path / f"{relative}{path.suffix}"
    return files


def list_output_files(
    path: Path, codings: Sequence[Coding], transcript: TranscriptOptions = _DEFAULT_OPTIONS
) -> list[Path]:
    """Return every file that `write_codings` would replace, time series included."""
    paths = get_output_paths(path, group_by_recording(codings), transcript)
    face_counts = Counter(paths[coding.recording] for coding in codings)
    files = list(face_counts) or [path]
    if transcript.signals:
        from mienspot.io.elan.time_series import list_time_series_paths

        files += [file for pair in face_counts.items() for file in list_time_series_paths(*pair)]
    return files


def write_codings(
    path: Path,
    codings: Sequence[Coding],
    *,
    fps: float | None = None,
    durations: Mapping[str, float] = _NO_DURATIONS,
    transcript: TranscriptOptions = _DEFAULT_OPTIONS,
) -> None:
    """Write `codings` in the format that the suffix of `path` names.

    Args:
        path: Where a format holds one transcript and there are several, a directory with a file for each.
        codings: The faces of all recordings.
        fps: The frame rate of a MEGC table. By default, each coding's own.
        durations: The seconds that recordings last, for those that no model has observed.
        transcript: The options of ELAN, BORIS, TextGrid and WebVTT output.
    """
    suffix = get_output_suffix(path)
    unreviewed_count = sum(event.status == "unreviewed" for coding in codings for event in coding.expressions)
    if unreviewed_count and suffix not in _STATUS_SUFFIXES:
        warnings.warn(
            f"{path}: {unreviewed_count} unreviewed candidate(s) are left out.", MienspotWarning, stacklevel=2
        )
    if suffix in MEGC_SUFFIXES:
        write_megc(path, codings, fps)
    elif suffix == ".json":
        write_json(path, codings)
    elif suffix in TRANSCRIPT_SUFFIXES:
        _write_transcripts(
            path, codings or ([] if suffix == ".boris" else [Coding(path.stem)]), durations, transcript
        )
    else:
        write_labels(path, codings)


def check_origins(codings: Sequence[Coding], transcript: TranscriptOptions) -> None:
    """Raise `UsageError` if `transcript.origins` names a recording that `codings` lacks."""
    names = dict.fromkeys(coding.recording for coding in codings)
    if unknown := [name for name in transcript.origins if name not in names]:
        raise UsageError(
            f"`origins`: there is no recording {unknown[0]!r}. "
            f"Choose among {format_names(map(repr, names), 10)}."
        )


def _is_table(path: Path) -> bool:
    return path.suffix.lower() in (*TABLE_SUFFIXES, ".megc", "") and not path.is_dir()


def _write_transcripts(
    path: Path, codings: Sequence[Coding], durations: Mapping[str, float], options: TranscriptOptions
) -> None:
    check_origins(codings, options)
    recordings = group_by_recording(codings)
    durations = {name: durations.get(name) or _find_min_duration(faces) for name, faces in recordings.items()}
    people = build_people(codings, options, options.origins or None)
    suffix = path.suffix.lower()
    if suffix == ".boris":
        from mienspot.io.boris import write_boris

        write_boris(path, people, durations)
        return
    paths = get_output_paths(path, recordings, options)
    people_by_file: dict[Path, list[Person]] = defaultdict(list)
    for person in people:
        people_by_file[paths[person.coding.recording]].append(person)
    if suffix == ".eaf":
        from mienspot.io.elan.writer import write_elan_files

        write_elan_files(people_by_file, options)
    elif suffix == ".vtt":
        from mienspot.io.webvtt import write_webvtt

        for file, group in people_by_file.items():
            write_webvtt(file, group)
    else:
        from mienspot.io.textgrid import write_textgrid

        for file, group in people_by_file.items():
            write_textgrid(file, group, durations)


def _find_min_duration(faces: Sequence[Coding]) -> float:
    """Return the seconds that the recording of `faces` is known to last."""
    offsets = [event.offset_s for coding in faces for event in coding.expressions]
    return max([0.0, *offsets, *(coding.observation.duration_s for coding in faces if coding.observation)])
