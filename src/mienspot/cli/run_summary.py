"""A few lines on what was observed, so that "no events" is never mistaken for "a calm face"."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched

from mienspot.cli.event_table import describe_action_units
from mienspot.core.events import MOVEMENT_ACTIONS, Coding, Gap
from mienspot.core.intervals import sum_durations
from mienspot.core.messages import format_count, format_names
from mienspot.core.signals import FaceSignals

_MAX_FACE_COUNT = 12  # a larger batch is summarised as a whole
_ACTION_UNITS_PER_LINE = 5
_PART_CHANNELS = {"brows": "brow_left", "eyes": "eye_openness_left", "mouth": "mouth_corner_left"}


def format_run_summary(codings: Sequence[Coding]) -> Iterator[str]:
    """Yield a few lines for each face of `codings`, or for all together in a large batch."""
    face_counts = Counter(coding.recording for coding in codings)
    if len(codings) > _MAX_FACE_COUNT:
        subject = f"{format_count(len(face_counts), 'recording')}, {format_count(len(codings), 'face')}"
        yield f"{subject}: {_format_events(codings)}. --summary lists them."
        yield from _format_details(codings, lists_spans=False)
    else:
        for coding in codings:
            is_only_face = face_counts[coding.recording] == 1
            subject = coding.recording if is_only_face else f"{coding.recording}, face {coding.face}"
            yield f"{subject}: {_format_events([coding])}{_format_quality(coding)}."
            yield from _format_details([coding], lists_spans=True)
    if action_units := sorted({unit for coding in codings for unit in coding.assessed_action_units}):
        yield "Action units assessed (others may have moved too):"
        for row in batched(action_units, _ACTION_UNITS_PER_LINE, strict=False):
            yield f"  {describe_action_units(row)}"
    else:
        yield "No action units were assessed: they need a model that is marked research-only."


def _format_events(codings: Sequence[Coding]) -> str:
    kinds = Counter(event.kind for coding in codings for event in coding.events)
    events = f"{kinds['macro']} macro and {kinds['micro']} micro" if kinds else "no expressions"
    observations = [coding.observation for coding in codings if coding.observation]
    if kinds and not any(observation.micro_assessed for observation in observations):
        events = f"{kinds['macro']} macro (micro not assessed)"
    observed_s = sum(sum_durations(observation.observed) for observation in observations)
    duration_s = sum(observation.duration_s for observation in observations)
    return f"{events} in {observed_s:.1f} s observed, of {duration_s:.1f} s"


def _format_quality(coding: Coding) -> str:
    if (observation := coding.observation) is None:
        return ""
    size = "" if observation.eye_span_px is None else f"eye span {observation.eye_span_px:.0f} px, "
    return f" ({size}noise {observation.noise_percent:.2f}% of the eye span)"


def _format_details(codings: Sequence[Coding], *, lists_spans: bool) -> Iterator[str]:
    counts = Counter(action.action for coding in codings for action in coding.actions)
    movements = {name: counts.pop(name) for name in MOVEMENT_ACTIONS if name in counts}
    nouns = {"AU activation": counts.total()} | {
        "utterance" if name == "speech" else name.replace("_", " "): count
        for name, count in movements.items()
    }
    if phrases := [format_count(count, noun) for noun, count in nouns.items() if count]:
        yield f"  Actions: {', '.join(phrases)}."
    gaps_by_reason: dict[str, list[Gap]] = defaultdict(list)
    for coding in codings:
        for gap in coding.observation.unobserved if coding.observation else ():
            gaps_by_reason[gap.reason].append(gap)
    totals_s = {
        reason: sum(gap.end_s - gap.start_s for gap in gaps) for reason, gaps in gaps_by_reason.items()
    }
    for reason in sorted(totals_s, key=totals_s.__getitem__, reverse=True):
        spans = format_names(f"{gap.start_s:.1f}-{gap.end_s:.1f} s" for gap in gaps_by_reason[reason])
        detail = spans if lists_spans else format_count(len(gaps_by_reason[reason]), "span")
        yield f"  Not observed, {reason}: {totals_s[reason]:.1f} s ({detail})."


def format_measurement_summary(faces: Iterable[FaceSignals]) -> Iterator[str]:
    """Yield the numbers of recordings, faces and rows, and how often each part of the face was measured."""
    recordings: set[str] = set()
    face_count = row_count = 0
    valid_counts: Counter[str] = Counter()
    for face in faces:
        recordings.add(face.recording)
        face_count += 1
        row_count += len(face.frame_indices)
        valid_counts.update(
            {part: int(face.signals.is_valid(name).sum()) for part, name in _PART_CHANNELS.items()}
        )
    fractions = ", ".join(f"{part} {100 * valid_counts[part] // row_count}%" for part in _PART_CHANNELS)
    yield (
        f"{format_count(len(recordings), 'recording')}, {format_count(face_count, 'face')}, "
        f"{format_count(row_count, 'row')}. Rows in which each part was measured: {fractions}."
    )
