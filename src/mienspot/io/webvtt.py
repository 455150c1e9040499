"""WebVTT subtitles: one cue for each event or behaviour. Cues may overlap, and their text is markup."""

from collections.abc import Sequence
from html import escape
from itertools import chain
from pathlib import Path

from mienspot.core.storage import write_text
from mienspot.io.captions import format_assessed_note
from mienspot.io.transcript import Person, select_accepted


def write_webvtt(path: Path, people: Sequence[Person]) -> None:
    """Write the accepted events and behaviours of `people`, with their unobserved intervals as notes."""
    codings = [person.coding for person in people]
    notes = [*dict.fromkeys(coding.recording for coding in codings), format_assessed_note(codings)]
    cues = []
    for person in people:
        intervals = chain(person.events, *(behavior.intervals for behavior in person.behaviors))
        cues += [
            (cue.start_ms, cue.end_ms, person.format_title(cue.text)) for cue in select_accepted(intervals)
        ]
        for gap in person.gaps:
            times = f"{_format_time(gap.start_ms)} to {_format_time(gap.end_ms)}"
            notes.append(person.format_title(f"not observed from {times} ({gap.text})"))
    blocks = [
        "WEBVTT",
        *(f"NOTE {_escape_text(note)}" for note in notes if note),
        *(
            f"{_format_time(start)} --> {_format_time(end)}\n{_escape_text(text)}"
            for start, end, text in sorted(cues)
        ),
    ]
    write_text(path, "\n\n".join(blocks) + "\n")


def _escape_text(text: str) -> str:
    return escape(" ".join(text.split()), quote=False)


def _format_time(time_ms: int) -> str:
    minutes, remainder_ms = divmod(time_ms, 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{remainder_ms / 1000:06.3f}"
