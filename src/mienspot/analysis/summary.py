"""Counts, rates and durations of actions, by segment and speaking state."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter

import numpy as np

from mienspot.analysis.coverage import (
    compute_covered_time,
    convert_spans_to_array,
    remove_overlaps,
    select_covered,
)
from mienspot.core.action_tracks import ActionTrack, get_track
from mienspot.core.arrays import Floats
from mienspot.core.events import MAX_TIME_S, Coding, Span
from mienspot.core.intervals import intersect_spans, merge_spans, subtract_spans, sum_durations
from mienspot.core.segments import Segment
from mienspot.io.table import Cell

MEASURE_COLUMNS = ("observed_s", "count", "per_minute", "total_s", "mean_s", "mean_peak")
SUMMARY_COLUMNS = ("segment", "speaking", "action", *MEASURE_COLUMNS, "reason")

_ALL = "all"
_ALL_TIME = ((0.0, MAX_TIME_S),)
_ONSET_TOLERANCE_S = 1e-4  # tables round times, and an onset at the edge of an observed span must count
_EMPTY_MEASURES = (None,) * (len(MEASURE_COLUMNS) - 1)


@dataclass(frozen=True, slots=True)
class _Window:
    """The time that belongs to one segment name and one speaking state. `reason` says why there is none."""

    segment: str
    speaking: str
    spans: Sequence[Span]
    reason: str = ""


def iter_summary_rows(
    coding: Coding,
    tracks: Mapping[str, ActionTrack],
    action_names: Sequence[str],
    segments: Sequence[Segment] | None,
    *,
    by_speaking: bool,
) -> Iterator[tuple[Cell, ...]]:
    """Yield the `SUMMARY_COLUMNS` of one face, for each segment name, speaking state and action.

    Args:
        coding: Supplies the reasons for unobserved time.
        tracks: The actions that were assessed.
        action_names: The actions to report.
        segments: The face's segments. Those of one name are pooled. None stands for the whole recording.
        by_speaking: Whether to divide each segment into speaking and listening time.
    """
    windows = list(_iter_windows(coding, segments, get_track(tracks, "speech") if by_speaking else None))
    selected = [get_track(tracks, name) for name in action_names]
    for window, sums in zip(windows, _sum_in_windows(selected, windows).round(6).tolist(), strict=True):
        unobserved_reason = ""
        for name, track, (observed_s, total_s, count, duration_s, peak_count, peak_sum) in zip(
            action_names, selected, sums, strict=True
        ):
            key = window.segment, window.speaking, name
            is_unknown = track.observed is None
            has_count = (count or (track.is_complete and window.spans)) if is_unknown else observed_s
            if not has_count:
                unobserved_reason = (
                    unobserved_reason or window.reason or _explain_unobserved(coding, window.spans)
                )
                reason = (is_unknown and window.reason) or track.reason or unobserved_reason
                yield *key, None if is_unknown else 0.0, *_EMPTY_MEASURES, reason
                continue
            yield (
                *key,
                None if is_unknown else observed_s,
                int(count),
                None if is_unknown else round(60 * count / observed_s, 6),
                total_s,
                round(duration_s / count, 6) if count else None,
                round(peak_sum / peak_count, 6) if peak_count else None,
                track.reason,
            )


def _iter_windows(
    coding: Coding, segments: Sequence[Segment] | None, speech: ActionTrack | None
) -> Iterator[_Window]:
    by_name: dict[str, list[Span]] = defaultdict(list, {_ALL: list(_ALL_TIME)} if segments is None else {})
    for segment in segments or ():
        by_name[segment.name].append((segment.onset_s, segment.offset_s))
    if speech is None:
        yield from (_Window(name, _ALL, merge_spans(spans)) for name, spans in by_name.items())
        return
    speaking = speech.active_spans
    assessed = _ALL_TIME if speech.observed is None else speech.observed
    states = {"speaking": speaking, "listening": subtract_spans(assessed, speaking)}
    for name, spans in by_name.items():
        state_spans = {state: intersect_spans(spans, states[state]) for state in states}
        for state, window_spans in state_spans.items():
            if window_spans:
                yield _Window(name, state, window_spans)
            elif any(state_spans.values()):
                yield _Window(name, state, (), f"no {state} time")
            else:
                yield _Window(
                    name, state, (), speech.reason or _explain_unobserved(coding, merge_spans(spans))
                )


def _sum_in_windows(tracks: Sequence[ActionTrack], windows: Sequence[_Window]) -> Floats:
    """Return `(windows, tracks, 6)`: observed and active seconds, count, duration, peak count and peak sum.

    The tracks are laid end to end on one time axis, so that a few array operations serve all of them.
    """
    occurrences = [item for track in tracks for item in track.occurrences]
    onsets, offsets, peaks = (
        np.array(list(map(attrgetter(name), occurrences)), np.float64)
        for name in ("onset_s", "offset_s", "peak")
    )
    length_s = 1 + max(
        [offsets.max(initial=0), *(track.observed[-1][1] for track in tracks if track.observed)]
    )
    shifts = np.arange(len(tracks)) * (length_s + 1)
    track_spans = [[(0, length_s)] if track.observed is None else track.observed for track in tracks]
    observed = convert_spans_to_array(list(chain.from_iterable(track_spans)))
    observed += np.repeat(shifts, list(map(len, track_spans)))[:, None]
    values = np.column_stack(
        [np.ones_like(onsets), offsets - onsets, np.isfinite(peaks), np.nan_to_num(peaks)]
    )
    occurrence_shifts = np.repeat(shifts, [len(track.occurrences) for track in tracks])
    order = np.argsort(onsets + occurrence_shifts, kind="stable")
    onsets, offsets, values = (
        (onsets + occurrence_shifts)[order],
        (offsets + occurrence_shifts)[order],
        values[order],
    )

    spans = convert_spans_to_array([span for window in windows for span in window.spans])
    bounds = spans.clip(0, length_s).T[..., None] + shifts  # (2, spans, tracks)
    observed_s = compute_covered_time(observed, bounds)
    # On the axis of observed seconds, the unobserved parts of an occurrence have no length.
    active_s = compute_covered_time(
        compute_covered_time(observed, remove_overlaps(onsets, offsets)), observed_s
    )
    onsets += _ONSET_TOLERANCE_S
    values[~select_covered(observed, onsets)] = 0
    counted = np.vstack([np.zeros(4), values.cumsum(axis=0)])[np.searchsorted(onsets, bounds)]
    cumulative = np.concatenate([observed_s[..., None], active_s[..., None], counted], axis=-1)
    sums = np.zeros((len(windows), len(tracks), 6))
    window_indices = np.repeat(np.arange(len(windows)), [len(window.spans) for window in windows])
    np.add.at(sums, window_indices, cumulative[1] - cumulative[0])
    return sums


def _explain_unobserved(coding: Coding, spans: Sequence[Span]) -> str:
    """Return why an action that was assessed has no observed time in `spans`."""
    observation = coding.observation
    if coding.coded is not None and not intersect_spans(spans, coding.coded):
        return "not coded"
    if observation is None:
        return "not coded, or outside the recording"
    if not intersect_spans(spans, [(0, observation.duration_s)]):
        return "outside the recording"
    if intersect_spans(spans, observation.observed):
        return "not observed: speech or occlusion hid this action"
    durations = Counter[str]()
    for gap in observation.unobserved:
        durations[gap.reason] += round(
            1000 * sum_durations(intersect_spans(spans, [(gap.start_s, gap.end_s)]))
        )
    return f"not observed: {durations.most_common(1)[0][0]}" if durations.total() else "not analysed"
