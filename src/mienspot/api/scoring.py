"""Score one file of events against another."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mienspot.core.arguments import Location, convert_to_path, convert_to_strings
from mienspot.core.errors import MienspotError, MienspotWarning, UsageError
from mienspot.core.events import Coding
from mienspot.core.messages import format_names
from mienspot.io.events import is_megc_table
from mienspot.metrics.comparison import Comparison, compare_codings, normalize_recording_name
from mienspot.metrics.rules import RULES, Rule
from mienspot.pipeline.codings import load_codings


@dataclass(frozen=True, slots=True)
class _Source:
    """One side of a comparison, and what to read from it."""

    path: Path
    tiers: Sequence[str] | None
    coder: str | None
    coder_parameter: str

    def load_codings(self, others: Sequence[Coding], fps: float | None) -> list[Coding]:
        """Return its codings. An ELAN file with several videos is read for one that `others` are about."""
        videos = list(dict.fromkeys(coding.media or coding.recording for coding in others))
        return load_codings(
            self.path,
            fps=fps,
            tiers=self.tiers,
            videos=videos,
            coder=self.coder,
            coder_parameter=self.coder_parameter,
        )


def score(
    predicted: Location,
    true: Location,
    *,
    rule: Rule = "one-to-one",
    any_kind: bool = False,
    fps: float | None = None,
    tiers: Sequence[str] | str | None = None,
    true_tiers: Sequence[str] | str | None = None,
    coder: str | None = None,
    true_coder: str | None = None,
) -> Comparison:
    """Count hits, false alarms and misses. A hit overlaps a true event by an IoU of 0.5 or more.

    Args:
        predicted: A table, results JSON, an ELAN file, a directory of ELAN files, or a study.
        true: The reference, or a second coder, in any of those formats.
        rule: `one-to-one`, or `megc2020`, under which one prediction may hit several true events.
        any_kind: Whether macro- and micro-expressions may match each other.
        fps: The frame rate, where a MEGC table is compared with seconds.
        tiers: The ELAN tiers to read, which may hold `*`.
        true_tiers: The tiers of `true`, where they differ from `tiers`.
        coder: Whose rows to read from `predicted`, if it has a `coder` column.
        true_coder: Whose rows to read from `true`.

    Returns:
        The scores, the agreement on AUs, and what was left out, which is also reported as warnings.
    """
    if rule not in RULES:
        raise UsageError(f"`rule`={rule!r}: choose {' or '.join(RULES)}.")
    sources = (
        _Source(convert_to_path(predicted), convert_to_strings(tiers), coder, "coder"),
        _Source(convert_to_path(true), convert_to_strings(true_tiers or tiers), true_coder, "true_coder"),
    )
    predictions, references = _load_sources(sources, fps)
    if not references:
        raise MienspotError(f"{true}: it lists no recordings, so there is nothing to score against.")
    predictions = _name_unlinked(predictions, sources[0].path, references)
    references = _name_unlinked(references, sources[1].path, predictions)
    reference_names = {normalize_recording_name(coding.recording) for coding in references}
    predicted_names = dict.fromkeys(coding.recording for coding in predictions)
    unshared = [name for name in predicted_names if normalize_recording_name(name) not in reference_names]
    if unshared and len(unshared) == len(predicted_names):
        raise MienspotError(
            f"No recording of {predicted} ({format_names(unshared)}) is in {true} "
            f"({format_names(coding.recording for coding in references)}). Give them the same names."
        )
    if is_megc_table(sources[1].path):  # it cannot list a recording without events
        references += map(Coding, unshared)
    result = compare_codings(predictions, references, rule, any_kind)
    _warn_of_omissions(result, predictions)
    return result


def _load_sources(sources: tuple[_Source, _Source], fps: float | None) -> tuple[list[Coding], list[Coding]]:
    """Load MEGC tables and ELAN files last, since the other side may give their frame rate or their video."""
    is_megc = [is_megc_table(source.path) for source in sources]
    is_elan = [source.path.suffix.lower() == ".eaf" or source.path.is_dir() for source in sources]
    first, second = sorted((0, 1), key=lambda index: (is_megc[index], is_elan[index]))
    if all(is_megc):
        fps = fps or 1.0  # any frame rate gives the same overlaps
    loaded = {first: sources[first].load_codings((), fps)}
    frame_rates = {coding.frame_rate for coding in loaded[first]}
    fps = fps or (frame_rates.pop() if len(frame_rates) == 1 else None)
    loaded[second] = sources[second].load_codings(loaded[first], fps)
    return loaded[0], loaded[1]


def _name_unlinked(codings: list[Coding], path: Path, others: Sequence[Coding]) -> list[Coding]:
    """An ELAN file that links no video is taken to be about the other side's only recording."""
    is_unlinked = path.suffix.lower() == ".eaf" and all(
        not c.media and c.recording == path.stem for c in codings
    )
    if is_unlinked and len({coding.recording for coding in others}) == 1:
        return [replace(coding, recording=others[0].recording) for coding in codings]
    return codings


def _warn_of_omissions(result: Comparison, predictions: Sequence[Coding]) -> None:
    unreviewed_count = sum(
        event.status == "unreviewed" for coding in predictions for event in coding.expressions
    )
    for names, message in (
        (result.unlabelled, "Left out, as the truth does not list them"),
        (result.unpredicted, "No predictions, so all events are misses"),
        (result.pooled, "One side names no face, so all faces are pooled"),
    ):
        if names:
            warnings.warn(f"{message}: {format_names(names, 20)}.", MienspotWarning, stacklevel=3)
    for count, message in (
        (result.uncoded, "prediction(s) are left out, where the truth is not coded or is unreviewed."),
        (
            result.unassessed_micro,
            "micro-expression(s) are left out, where the other side did not assess that kind.",
        ),
        (unreviewed_count, "unreviewed candidate(s) are not counted as predictions."),
    ):
        if count:
            warnings.warn(f"{count} {message}", MienspotWarning, stacklevel=3)
