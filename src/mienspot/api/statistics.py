"""Tables for statistics: summaries by segment, and dyads."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import astuple, fields
from pathlib import Path
from typing import TYPE_CHECKING

from mienspot.analysis.dyads import Synchrony, measure_synchrony
from mienspot.analysis.pairing import infer_dyads, resolve_pairs
from mienspot.analysis.segments import assign_segments, get_subject
from mienspot.analysis.summary import MEASURE_COLUMNS, SUMMARY_COLUMNS, iter_summary_rows
from mienspot.api.result import Result
from mienspot.core.action_tracks import ActionTrack, build_tracks, get_track, list_action_names
from mienspot.core.arguments import Location, convert_to_path, convert_to_paths, convert_to_strings
from mienspot.core.combinations import Combination, Definitions, build_combination_track, parse_combinations
from mienspot.core.errors import MienspotError, UsageError
from mienspot.core.events import Coding
from mienspot.core.outputs import check_outputs, check_table_suffix
from mienspot.core.segments import Segment
from mienspot.io.pairs import PAIR_COLUMNS, read_pairs
from mienspot.io.study import find_labels_table
from mienspot.io.table import Cell, write_table
from mienspot.pipeline.codings import find_media, load_codings
from mienspot.pipeline.segments import load_segments

if TYPE_CHECKING:
    from pandas import DataFrame

Results = Result | Location | Iterable[Location]

_DECIMALS = 6


def summarize_actions(
    results: Results,
    output: Location | None = None,
    *,
    segments: Location | None = None,
    segment_tier: str | None = None,
    by_speaking: bool = False,
    combinations: Definitions | None = None,
    tiers: str | Sequence[str] | None = None,
    media: Location | None = None,
    coder: str | None = None,
    overwrite: bool = False,
) -> "DataFrame":
    """Count each action by recording, face, segment and speaking state.

    Args:
        results: What `spot` returned, or files of results or labels: JSON, a table, ELAN, or a study.
        output: A .csv or .tsv file to write the table to.
        segments: A table with `segment`, `onset_s` and `offset_s`, an ELAN file, or a directory of them.
        segment_tier: The ELAN tier that holds the segments.
        by_speaking: Whether to divide each segment into speaking and listening time.
        combinations: Further actions by name, such as `{"social": "AU12 without AU6"}`, or as
            `NAME=RULE` strings.
        tiers: The ELAN tiers of `results` to read.
        media: The video of labels, or a directory of videos. It gives the duration of fully coded labels.
        coder: Whose labels to read, where a table has several coders.
        overwrite: Whether to replace an `output` that was edited, or that mienspot did not write.

    Returns:
        The columns `recording`, `face`, `subject`, `segment`, `speaking`, `action`, `observed_s`, `count`,
        `per_minute`, `total_s`, `mean_s`, `mean_peak` and `reason`.
        An action counts where its onset lies. Unknown values are NaN, and `reason` says why.
    """
    output_path, segments_path = convert_to_path(output), convert_to_path(segments)
    if segment_tier is not None and segments_path is None:
        raise UsageError("`segment_tier` names a tier of an ELAN file: pass that file as `segments`.")
    _check_output(output_path, results, segments_path, overwrite)
    actions = _ActionSource(results, combinations, tiers, convert_to_path(media), coder)
    keys = dict.fromkeys((coding.recording, coding.face) for coding in actions.codings)
    assigned = None
    if segments_path:
        assigned = assign_segments(load_segments(segments_path, segment_tier, actions.codings), keys)
    rows: list[tuple[Cell, ...]] = []
    for coding in actions.codings:
        key = coding.recording, coding.face
        face_segments = None if assigned is None else assigned[key]
        prefix = *key, coding.subject or get_subject(face_segments or (), key)
        tracks = actions.build_tracks(coding, face_segments or ())
        summary = iter_summary_rows(coding, tracks, actions.names, face_segments, by_speaking=by_speaking)
        rows += (prefix + row for row in summary)
    columns = ("recording", "face", "subject", *SUMMARY_COLUMNS)
    return _publish_table(output_path, columns, rows, MEASURE_COLUMNS)


def compare_dyads(
    results: Results,
    output: Location | None = None,
    *,
    pairs: Location | None = None,
    offset: float | None = None,
    max_lag: float = 2.0,
    combinations: Definitions | None = None,
    tiers: str | Sequence[str] | None = None,
    media: Location | None = None,
    coder: str | None = None,
    overwrite: bool = False,
) -> "DataFrame":
    """Measure each action's overlap and lag between two people, against time-shifted copies.

    Without `pairs` and `offset`, every two faces of one recording form a dyad.

    Args:
        results: As for `summarize_actions`.
        output: A .csv or .tsv file to write the table to.
        pairs: A table with `first_recording`, `first_face`, `second_recording`, `second_face` and `offset_s`.
        offset: For two recordings of one face each: the seconds into the first at which the second starts.
        max_lag: The greatest difference between two onsets that match, in seconds.
        combinations: Further actions by name, as for `summarize_actions`.
        tiers: The ELAN tiers of `results` to read.
        media: The video of labels, or a directory of videos.
        coder: Whose labels to read, where a table has several coders.
        overwrite: Whether to replace an `output` that was edited, or that mienspot did not write.

    Returns:
        One row for each dyad and action: the columns of `pairs`, `action`, `observed_s`, `first_count`,
        `second_count`, `first_s`, `second_s`, `overlap_s`, `chance_overlap_s`, `overlap_p`, `match_count`,
        `chance_match_count`, `match_p`, `lag_s` and `reason`. A positive lag means that the second follows.
    """
    if not 0 < max_lag < math.inf:
        raise UsageError(f"`max_lag`={max_lag:g}: give seconds above 0.")
    if offset is not None and (pairs is not None or not math.isfinite(offset)):
        raise UsageError(f"`offset`={offset:g}: give a finite number of seconds, and omit it with `pairs`.")
    output_path, pairs_path = convert_to_path(output), convert_to_path(pairs)
    _check_output(output_path, results, pairs_path, overwrite)
    actions = _ActionSource(results, combinations, tiers, convert_to_path(media), coder)
    dyads = (
        resolve_pairs(actions.codings, read_pairs(pairs_path))
        if pairs_path
        else infer_dyads(actions.codings, offset)
    )
    rows: list[tuple[Cell, ...]] = []
    for first, second, offset_s in dyads:
        first_tracks, second_tracks = actions.build_tracks(first), actions.build_tracks(second)
        for name in actions.names:
            synchrony = measure_synchrony(
                get_track(first_tracks, name), get_track(second_tracks, name), offset_s, max_lag
            )
            values = (
                round(value, _DECIMALS) + 0.0 if isinstance(value, float) else value
                for value in astuple(synchrony)
            )
            rows.append((first.recording, first.face, second.recording, second.face, offset_s, name, *values))
    measures = [field.name for field in fields(Synchrony)]
    return _publish_table(output_path, (*PAIR_COLUMNS, "action", *measures), rows, measures[:-1])


def _check_output(output: Path | None, results: Results, other_input: Path | None, overwrite: bool) -> None:
    if output:
        check_table_suffix(output)
        sources = [] if isinstance(results, Result) else convert_to_paths(results)
        tables = [find_labels_table(source) for source in sources if source.is_dir()]
        check_outputs([output], [*sources, *tables, other_input], overwrite=overwrite)


class _ActionSource:
    """Loads `results`, and builds each coding's tracks.

    Attributes:
        codings: One for each recording and face.
        names: The actions to report, the user's combinations last.
    """

    def __init__(
        self,
        results: Results,
        combinations: Definitions | None,
        tiers: str | Sequence[str] | None,
        media: Path | None,
        coder: str | None,
    ) -> None:
        sources = [] if isinstance(results, Result) else convert_to_paths(results)
        self.codings = list(results.codings) if isinstance(results, Result) else []
        self._durations: dict[str, float | None] = {}
        for source in sources:
            codings = load_codings(source, tiers=convert_to_strings(tiers), media=media, coder=coder)
            if labels := [
                coding for coding in codings if coding.observation is None and coding.coded is None
            ]:
                videos = find_media(labels, source, media)
                self._durations |= {name: video.duration_s for name, video in videos.items()}
            self.codings += codings
        _check_distinct(self.codings)
        self._action_names = list_action_names(self.codings)
        self._combinations: list[Combination] = parse_combinations(combinations or {}, self._action_names)
        self.names = [*self._action_names, *(combination.name for combination in self._combinations)]

    def build_tracks(self, coding: Coding, segments: Sequence[Segment] = ()) -> dict[str, ActionTrack]:
        """Return the tracks of `coding`. Without its video, `segments` that name it show what it covers."""
        duration_s = self._durations.get(coding.recording)
        known_spans = [(segment.onset_s, segment.offset_s) for segment in segments if segment.recording]
        tracks = build_tracks(
            coding, self._action_names, [(0.0, duration_s)] if duration_s else known_spans or None
        )
        return tracks | {item.name: build_combination_track(item, tracks) for item in self._combinations}


def _check_distinct(codings: Sequence[Coding]) -> None:
    if not codings:
        raise MienspotError("`results` lists no recordings. Give the JSON that spot wrote, or labels.")
    (recording, *_), count = Counter((coding.recording, coding.face) for coding in codings).most_common(1)[0]
    if count > 1:
        raise MienspotError(f"`results` holds {recording!r} {count} times. Give each recording once.")


def _publish_table(
    path: Path | None, columns: Sequence[str], rows: Sequence[Sequence[Cell]], numeric_columns: Sequence[str]
) -> "DataFrame":
    """Write the table if there is a `path`, and return it with NaN for unknown numbers."""
    from pandas import DataFrame

    if path:
        write_table(path, columns, rows)
    return DataFrame(rows, columns=list(columns)).astype(dict.fromkeys(numeric_columns, float))
