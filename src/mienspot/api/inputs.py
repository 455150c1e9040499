"""Resolve the inputs of `spot`, `measure_signals` and `extract`, and the settings of each recording."""

import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from mienspot.core.arguments import Location, convert_to_path, convert_to_paths
from mienspot.core.errors import MienspotWarning, UsageError
from mienspot.core.events import Span
from mienspot.core.messages import format_names
from mienspot.io.neutral_table import read_neutral_spans
from mienspot.metrics.comparison import normalize_recording_name
from mienspot.pipeline.discovery import find_inputs
from mienspot.pipeline.spotting import SpotSettings

Neutral = Span | Mapping[str, Span | None] | Location


def resolve_inputs(
    inputs: Location | Iterable[Location],
    *,
    scheduler: str | None,
    stills: bool = False,
    without: Iterable[Path] = (),
) -> dict[str, Path]:
    """Return each recording's path by name. For a `scheduler`, whose workers run elsewhere, it is absolute.

    `stills` and `without` are those of `find_inputs`.
    """
    if not (paths := convert_to_paths(inputs)):
        raise UsageError("`inputs` is empty. Give a video, or a directory of videos.")
    found = find_inputs(paths, stills=stills, without=without)
    return {name: path.absolute() for name, path in found.items()} if scheduler else found


def get_neutral_table(neutral: Neutral | None) -> Path | None:
    """Return the table that `neutral` names, or None if it holds the spans itself."""
    return convert_to_path(neutral) if isinstance(neutral, str | os.PathLike) else None


def apply_neutral_spans(
    settings: SpotSettings, neutral: Neutral | None, inputs: Mapping[str, Path]
) -> dict[str, SpotSettings]:
    """Return, for each recording of `inputs`, `settings` with that recording's span from `neutral`."""
    if isinstance(neutral, str | os.PathLike):
        source, spans = str(neutral), read_neutral_spans(convert_to_path(neutral))
    elif isinstance(neutral, Mapping):
        source, spans = "`neutral`", {str(name): span for name, span in neutral.items()}
    else:
        return dict.fromkeys(inputs, replace(settings, neutral=_convert_to_span(neutral)))
    keys = _match_recordings(source, spans, inputs)
    settings_by_name = dict.fromkeys(inputs, settings)
    for name, key in keys.items():
        try:
            settings_by_name[name] = replace(settings, neutral=_convert_to_span(spans[key]))
        except UsageError as error:
            raise UsageError(f"{source}, recording {key!r}: {error}") from error
    return settings_by_name


def _convert_to_span(span: Iterable[float] | None) -> Span | None:
    if span is None:
        return None
    try:
        onset_s, offset_s = map(float, span)
    except (TypeError, ValueError) as error:
        raise UsageError(f"`neutral`={span!r}: give a start and an end in seconds.") from error
    return onset_s, offset_s


def _match_recordings(source: str, keys: Iterable[str], inputs: Mapping[str, Path]) -> dict[str, str]:
    """Return the key that names each recording, with or without its extension. Warn of unlisted ones."""
    keys_by_spelling = {normalize_recording_name(key): key for key in keys}
    matches = {}
    for name, path in inputs.items():
        for spelling in map(normalize_recording_name, (name, name + path.suffix)):
            if spelling in keys_by_spelling:
                matches[name] = keys_by_spelling.pop(spelling)
                break
    unlisted = format_names(repr(name) for name in inputs if name not in matches)
    unused = format_names(map(repr, keys_by_spelling.values()))
    if not matches:
        raise UsageError(
            f"{source} lists {unused or 'nothing'}, but not {unlisted}. Use the recordings' names."
        )
    if unlisted:
        message = f"{source} has no span for {unlisted}, so the neutral face is estimated there."
        message += f" No input is named {unused}." if unused else ""
        warnings.warn(message, MienspotWarning, stacklevel=4)
    return matches
