"""Convert between seconds from a recording's first frame and the clock of a player or a transcript."""

from dataclasses import dataclass, replace
from pathlib import PurePath

from mienspot.core.events import Action, Coding, Expression, Span

# MPEG-TS, MPEG-PS, Matroska and FLV: players count from the container's start time.
_REBASED_SUFFIXES = frozenset(
    ".ts .mts .m2ts .m2t .tod .mpg .mpeg .vob .mod .mkv .webm .flv".split()  # noqa: SIM905
)


@dataclass(frozen=True, slots=True)
class MediaClock:
    """A clock that reads `start_s + t * scale` at `t` seconds from a recording's first frame."""

    start_s: float = 0.0
    scale: float = 1.0

    @classmethod
    def from_coding(cls, coding: Coding, origin_s: float = 0.0) -> MediaClock:
        """Return the clock of a transcript that starts when a player of the video shows `origin_s`."""
        return cls(coding.media_start_s - origin_s, coding.time_scale)

    def convert_to_clock(self, time_s: float) -> float:
        """Return the clock's reading in seconds at `time_s` from the first frame."""
        return self.start_s + time_s * self.scale

    def convert_from_clock(self, reading_s: float) -> float:
        """Return the seconds from the first frame, to a microsecond, at which the clock reads `reading_s`."""
        return round((reading_s - self.start_s) / self.scale, 6)

    def convert_span_to_ms(self, start_s: float, end_s: float) -> tuple[int, int]:
        """Return a span in the clock's whole milliseconds. It is never negative or empty."""
        start_ms = max(0, round(self.convert_to_clock(start_s) * 1000))
        return start_ms, max(start_ms + 1, round(self.convert_to_clock(end_s) * 1000))

    def convert_span_from_clock(self, start_s: float, end_s: float) -> Span | None:
        """Return a span of readings as seconds from the first frame, or None if it ends before that frame."""
        offset_s = self.convert_from_clock(end_s)
        return (max(0.0, self.convert_from_clock(start_s)), offset_s) if offset_s > 0 else None


def align_to_video(coding: Coding, media_start_s: float, time_scale: float = 1.0) -> Coding:
    """Return `coding` timed from the first frame of its video, and with that video's clock.

    Args:
        coding: Its times change only if it `has_player_times`, as a coder's ELAN file does.
        media_start_s: The first frame's time on a player's clock.
        time_scale: Seconds on that clock for each second of the recording.
    """
    aligned = replace(coding, media_start_s=media_start_s, time_scale=time_scale, has_player_times=False)
    if not coding.has_player_times:
        return aligned
    clock = MediaClock(media_start_s, time_scale)

    def convert_spans(spans: tuple[Span, ...]) -> tuple[Span, ...]:
        return tuple(filter(None, (clock.convert_span_from_clock(*span) for span in spans)))

    return replace(
        aligned,
        expressions=convert_items_from_clock(coding.expressions, clock),
        actions=convert_items_from_clock(coding.actions, clock),
        coded=coding.coded and convert_spans(coding.coded),
        coded_action_spans={name: convert_spans(spans) for name, spans in coding.coded_action_spans.items()},
    )


def convert_items_from_clock[Item: (Expression, Action)](
    items: tuple[Item, ...], clock: MediaClock
) -> tuple[Item, ...]:
    """Return `items`, whose times are readings of `clock`, in seconds from the first frame."""
    converted = []
    for item in items:
        if span := clock.convert_span_from_clock(item.onset_s, item.offset_s):
            apex_s = None if item.apex_s is None else max(0.0, clock.convert_from_clock(item.apex_s))
            converted.append(replace(item, onset_s=span[0], offset_s=span[1], apex_s=apex_s))
    return tuple(converted)


def migrate_media_start(media: str, raw_start_s: float) -> float:
    """Return the first frame's time on the player's clock, given the raw timestamp that 0.1.0 stored.

    The container's start time was not stored, so for rebased containers this is 0, which omits any lead of
    the audio stream. Opening the video, where it is available, gives the exact value.
    """
    return 0.0 if PurePath(media).suffix.lower() in _REBASED_SUFFIXES else raw_start_s
