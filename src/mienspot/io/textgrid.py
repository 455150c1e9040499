"""Praat TextGrids: tiers of intervals that never overlap, in seconds on the transcript's clock."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from praatio.textgrid import IntervalTier, PointTier, Textgrid

from mienspot.core.storage import write_atomically
from mienspot.io.captions import format_assessed_note
from mienspot.io.transcript import Interval, Person, assign_lanes, select_accepted
from mienspot.io.transcript_options import EVENT_TIER


def write_textgrid(path: Path, people: Sequence[Person], durations: Mapping[str, float]) -> None:
    """Write the accepted events and behaviours of `people`. `durations` has each recording's, in seconds."""
    tiers: dict[str, Sequence[Interval]] = {}
    apex_tiers: dict[str, set[float]] = {}
    for person in people:
        events = select_accepted(person.events)
        lanes = assign_lanes(person.format_title(EVENT_TIER), events)
        note = format_assessed_note([person.coding])
        for index, (title, lane) in enumerate(lanes.items()):
            tiers[f"{title} [{note}]" if note and not index else title] = lane
        for behavior in person.behaviors:
            tiers |= assign_lanes(person.format_title(behavior.name), select_accepted(behavior.intervals))
        if person.gaps:
            tiers |= assign_lanes(person.format_title("unobserved"), person.gaps)
        apexes = (event.item.apex_s for event in events if event.item and event.item.apex_s is not None)
        apex_tiers[person.format_title("apex")] = {
            round(person.clock.convert_to_clock(time_s), 3) for time_s in apexes
        }

    end_s = max(
        0.001,
        *(round(person.clock.convert_to_clock(durations[person.coding.recording]), 3) for person in people),
        *(lane[-1].end_ms / 1000 for lane in tiers.values() if lane),
    )
    grid = Textgrid(0, end_s)
    for title, intervals in tiers.items():
        entries = [
            (interval.start_ms / 1000, interval.end_ms / 1000, interval.text) for interval in intervals
        ]
        grid.addTier(IntervalTier(title, entries, 0, end_s))
    for title, times in apex_tiers.items():
        if points := [(time_s, "apex") for time_s in sorted(times) if 0 <= time_s <= end_s]:
            grid.addTier(PointTier(title, points, 0, end_s))
    with write_atomically(path) as temporary:
        grid.save(str(temporary), format="long_textgrid", includeBlankSpaces=True)
