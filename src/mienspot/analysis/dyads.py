"""Overlap and lag of one action in two people, against circularly shifted copies."""

from dataclasses import dataclass

import numpy as np

from mienspot.analysis.coverage import compute_covered_time, convert_spans_to_array, select_covered
from mienspot.core.action_tracks import ActionTrack
from mienspot.core.arrays import Floats, Ints
from mienspot.core.intervals import intersect_spans

SHIFT_COUNT = 1000
_TOLERANCE_S = 1e-6


@dataclass(frozen=True, slots=True)
class Synchrony:
    """How one action of two people coincides, within the time in which it was observed in both.

    Attributes:
        observed_s: That time.
        first_count: The first person's onsets in it, and likewise `second_count`.
        first_s: The seconds in which the first person's action was active, and likewise `second_s`.
        overlap_s: The seconds in which both were active.
        chance_overlap_s: Its mean over the shifted copies.
        overlap_p: The fraction of the copies, the unshifted one included, that overlap at least as much.
        match_count: Pairs of onsets that are nearest to each other, and within the maximum lag.
        chance_match_count: Its mean over the shifted copies.
        match_p: The fraction of the copies, the unshifted one included, with at least as many matches.
        lag_s: The median, over the matches, of the second person's onset minus the first's.
        reason: Why values are None.
    """

    observed_s: float | None = None
    first_count: int | None = None
    second_count: int | None = None
    first_s: float | None = None
    second_s: float | None = None
    overlap_s: float | None = None
    chance_overlap_s: float | None = None
    overlap_p: float | None = None
    match_count: int | None = None
    chance_match_count: float | None = None
    match_p: float | None = None
    lag_s: float | None = None
    reason: str = ""


def measure_synchrony(
    first: ActionTrack, second: ActionTrack, offset_s: float, max_lag_s: float
) -> Synchrony:
    """Compare two people's tracks of one action.

    The spans that were observed in both are joined into a circle, and the second person's actions are
    rotated around it in `SHIFT_COUNT` equal steps. That keeps each person's rate and durations.

    Args:
        first: The first person's track.
        second: The second person's track.
        offset_s: The time, in the first recording, of the second recording's first frame.
        max_lag_s: The greatest difference between two onsets that match.
    """
    if first.observed is None or second.observed is None or first.reason or second.reason:
        return Synchrony(reason=first.reason or second.reason)
    shifted = [(start + offset_s, end + offset_s) for start, end in second.observed]
    joint = convert_spans_to_array(intersect_spans(first.observed, shifted))
    if not len(joint):
        return Synchrony(0.0, reason="never observed in both at once")
    period_s = float(np.diff(joint).sum())
    shifts = np.arange(SHIFT_COUNT) * period_s / SHIFT_COUNT
    active, onsets = [], []
    for track, shift_s in ((first, 0.0), (second, offset_s)):
        active.append(compute_covered_time(joint, convert_spans_to_array(track.active_spans) + shift_s))
        # An action that was under way when observation began has no known onset.
        times = np.sort(
            [item.onset_s + shift_s for item in track.occurrences if item.cut not in ("start", "both")]
        )
        onsets.append(times[select_covered(joint, times + _TOLERANCE_S)])

    tiled = np.vstack([active[0], active[0] + period_s])
    overlaps = np.diff(compute_covered_time(tiled, active[1] + shifts[:, None, None])).sum(axis=(1, 2))
    circular = [compute_covered_time(joint, times) for times in onsets]
    match_counts = (
        np.abs(_match_onsets(circular[0], circular[1], shifts, period_s)) <= max_lag_s + _TOLERANCE_S
    ).sum(axis=1)
    # The reported matches are in real time: a period of this length keeps the two ends apart.
    lags = _match_onsets(onsets[0], onsets[1], np.zeros(1), float(np.ptp(joint)) * 2 + max_lag_s)
    lags = lags[np.abs(lags) <= max_lag_s + _TOLERANCE_S]
    return Synchrony(
        observed_s=period_s,
        first_count=len(onsets[0]),
        second_count=len(onsets[1]),
        first_s=float(np.diff(active[0]).sum()),
        second_s=float(np.diff(active[1]).sum()),
        overlap_s=float(overlaps[0]),
        chance_overlap_s=float(overlaps.mean()),
        overlap_p=float(np.mean(overlaps >= overlaps[0] - _TOLERANCE_S)),
        match_count=len(lags),
        chance_match_count=float(match_counts.mean()),
        match_p=float(np.mean(match_counts >= len(lags))),
        lag_s=float(np.median(lags)) if len(lags) else None,
        reason="" if len(lags) else "no onsets within the maximum lag",
    )


def _match_onsets(first: Floats, second: Floats, shifts: Floats, period_s: float) -> Floats:
    """Return `(shifts, len(first))` lags to the mutually nearest of `second + shifts`, or else NaN."""
    if not (len(first) and len(second)):
        return np.empty((len(shifts), 0))
    first, second = np.sort(first % period_s), np.sort(second % period_s)
    nearest_second, lags = _find_nearest(second, first - shifts[:, None], period_s)
    nearest_first, _ = _find_nearest(first, second + shifts[:, None], period_s)
    is_mutual = np.take_along_axis(nearest_first, nearest_second, axis=1) == np.arange(len(first))
    return np.where(is_mutual, lags, np.nan)


def _find_nearest(times: Floats, queries: Floats, period_s: float) -> tuple[Ints, Floats]:
    """Return the index in the sorted `times` nearest to each query on a circle, and its signed distance."""
    queries = queries % period_s
    padded = np.concatenate([times[-1:] - period_s, times, times[:1] + period_s])
    indices = np.searchsorted((padded[:-1] + padded[1:]) / 2, queries)
    return (indices - 1) % len(times), padded[indices] - queries
