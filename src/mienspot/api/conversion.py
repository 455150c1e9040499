"""Convert files of events."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mienspot.core.arguments import Location, convert_to_path, convert_to_strings
from mienspot.core.combinations import Definitions
from mienspot.core.errors import MienspotWarning, UsageError
from mienspot.core.events import Coding
from mienspot.core.messages import format_names
from mienspot.core.outputs import check_outputs, check_table_suffix
from mienspot.io import events
from mienspot.io.elan.document import read_document
from mienspot.io.elan.link_selection import select_links
from mienspot.io.elan.reader import find_elan_files
from mienspot.io.elan.time_series import index_signals, list_time_series_paths
from mienspot.io.elan.writer import write_elan
from mienspot.io.study import find_labels_table
from mienspot.io.summary import write_summary
from mienspot.io.transcript import build_people
from mienspot.io.transcript_options import Origins, People, TranscriptOptions, parse_transcript_options
from mienspot.pipeline.codings import attach_media, find_media, load_codings, probe_media


def convert(
    source: Location,
    output: Location,
    *,
    fps: float | None = None,
    tiers: Sequence[str] | str | None = None,
    merge: bool = True,
    media: Location | None = None,
    add_to: Location | None = None,
    summary: bool = False,
    coder: str | None = None,
    people: People | None = None,
    behaviors: Definitions | None = None,
    origins: Origins | None = None,
    signals: Location | None = None,
    overwrite: bool = False,
) -> list[Path]:
    """Write the events of `source` in the format that the extension of `output` names.

    Args:
        source: A table, results JSON, an ELAN file, a directory of ELAN files, or a study.
        output: Ends in `.csv`, `.tsv`, `.json`, `.eaf`, `.boris`, `.TextGrid`, `.vtt` or `.megc.csv`.
        fps: The frame rate of a MEGC table.
        tiers: Names of the ELAN tiers to read, which may hold `*`.
        merge: Whether overlapping AUs on a coder's tiers become one event, and blinks are left out.
        media: The video, or a directory of videos, if `source` does not link it or lie beside it.
        add_to: An ELAN file. The output is a copy of it, with tiers for each recording that it links.
        summary: Whether to write counts, rates and durations, with a row for each recording and face.
        coder: Whose rows to read from a table with a `coder` column.
        people: Names for the faces, in order, or by recording, face number or `recording:face`, as in
            `{"camera_a": "P1"}` or `["2=P2"]`.
        behaviors: Actions or combinations that get a tier for each person, as in `{"smile": "12"}` or
            `["blink", "polite=12 without 6"]`. `all` is every action that occurs.
        origins: For each recording, the second of its video at which the transcript starts, as in
            `{"camera_b": 2.5}`. With any, all recordings share one transcript.
        signals: A table from `measure_signals`, whose channels become the ELAN file's time series.
        overwrite: Whether to replace a file that was edited, or not written by mienspot.

    Returns:
        The files that were written.
    """
    source, output = convert_to_path(source), convert_to_path(output)
    media, add_to = convert_to_path(media), convert_to_path(add_to)
    options = parse_transcript_options(people, behaviors, origins, convert_to_path(signals))
    if summary:
        check_table_suffix(output)
    events.check_output(output, transcript=options)
    suffix = events.get_output_suffix(output)
    if add_to is not None and suffix != ".eaf":
        raise UsageError(f"{output}: tiers are added to a copy of an ELAN file. Name the output .eaf.")
    inputs = [source, add_to, media, options.signals]
    if source.is_dir():
        inputs += [find_labels_table(source), *find_elan_files(source)]
    if output.is_file():
        check_outputs([output], inputs, overwrite=overwrite)
    if suffix in events.MEGC_SUFFIXES and events.is_megc_table(source):
        fps = fps or 1.0  # frames stay frames

    codings = load_codings(
        source, fps=fps, tiers=convert_to_strings(tiers), merge=merge, media=media, coder=coder
    )
    needs_video = summary or media is not None or suffix in events.TRANSCRIPT_SUFFIXES
    videos = find_media(codings, source, media) if needs_video else {}
    codings = attach_media(codings, videos)
    if add_to is not None:
        return _add_to_transcript(codings, add_to, output, options, inputs, overwrite)
    durations = {name: video.duration_s for name, video in videos.items() if video.duration_s}
    files = events.list_output_files(output, codings, options)
    check_outputs(files, inputs, overwrite=overwrite)
    if summary:
        write_summary(output, codings, durations)
        return files
    if suffix == ".boris":
        codings = [replace(c, fps=videos[c.recording].fps) if c.recording in videos else c for c in codings]
    events.write_codings(output, codings, fps=fps, durations=durations, transcript=options)
    if suffix in (".eaf", ".boris") and (
        unlinked := [coding.recording for coding in codings if not coding.media]
    ):
        message = f"No video is linked for {format_names(unlinked)}. Name it, or its directory, with `media`."
        warnings.warn(message, MienspotWarning, stacklevel=2)
    return files


def _add_to_transcript(
    codings: Sequence[Coding],
    base: Path,
    output: Path,
    options: TranscriptOptions,
    inputs: Sequence[Path | None],
    overwrite: bool,
) -> list[Path]:
    events.check_origins(codings, options)
    document = read_document(base)
    links = select_links(document, codings, options.origins)
    if skipped := [coding.recording for coding in codings if coding.recording not in links]:
        message = (
            f"{base}: it does not link {format_names(skipped)}, so they are left out. `origins` adds them."
        )
        warnings.warn(message, MienspotWarning, stacklevel=3)
    codings = [coding for coding in codings if coding.recording in links]
    videos = {
        coding.recording: video
        for coding in codings
        if not coding.media and (video := probe_media(Path(links[coding.recording].path), coding.fps))
    }
    origins = {name: link.origin_s for name, link in links.items()}
    people = build_people(attach_media(codings, videos), options, origins)
    files = [output, *(list_time_series_paths(output, len(people)) if options.signals else ())]
    check_outputs(files, inputs, overwrite=overwrite)
    write_elan(output, people, links, document, index_signals(options.signals, people))
    return files
