"""Results JSON: whole codings, with what the model observed and its settings. Numbers are exact.

Format 2 adds actions, and stores `media_start_s` on the player's clock. The keys are in `json_schema`.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from mienspot.core.errors import MienspotError
from mienspot.core.events import Coding
from mienspot.core.version import __version__
from mienspot.io.json_schema import decode_coding, encode_coding
from mienspot.io.media_clock import migrate_media_start
from mienspot.io.table import translate_read_errors, write_lines

_FORMAT = "mienspot-events"
_FORMAT_VERSION = 2
# `default` converts NumPy scalars.
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=lambda scalar: scalar.item())


def write_json(path: Path, codings: Sequence[Coding]) -> None:
    """Write `codings` to `path`, with one event or action on each line."""
    write_lines(path, _iter_document(codings))


def _iter_document(codings: Sequence[Coding]) -> Iterator[str]:
    header = {"format": _FORMAT, "format_version": _FORMAT_VERSION, "version": __version__}
    yield "{\n" + "".join(f" {_format_member(key, value)},\n" for key, value in header.items())
    yield ' "recordings": ['
    for index, coding in enumerate(codings):
        members = ",\n   ".join(_format_member(key, value) for key, value in encode_coding(coding).items())
        yield f"{',' if index else ''}\n  {{\n   {members}\n  }}"
    yield "\n ]\n}\n"


def _format_member(key: str, value: Any) -> str:
    if value and isinstance(value, list):
        return f'"{key}": [\n    ' + ",\n    ".join(map(_ENCODER.encode, value)) + "\n   ]"
    return f'"{key}": {_ENCODER.encode(value)}'


def read_json(path: Path) -> list[Coding]:
    """Read results JSON of format 1 or 2."""
    document = _load_document(path)
    location = "the top level"
    try:
        if (version := document["format_version"]) > _FORMAT_VERSION:
            raise MienspotError(f"{path}: format {version} is from a later mienspot. Upgrade to open it.")
        codings = []
        for number, entry in enumerate(document["recordings"], 1):
            location = f"recording {number}"
            codings.append(decode_coding(entry))
    except KeyError as error:
        raise MienspotError(f"{path}, {location}: {error} is missing. Restore it.") from error
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise MienspotError(f"{path}, {location}: {error}. Correct it.") from error
    if version == 1:
        return [
            replace(coding, media_start_s=migrate_media_start(coding.media, coding.media_start_s))
            for coding in codings
        ]
    return codings


def _load_document(path: Path) -> dict[str, Any]:
    with translate_read_errors(path):
        text = path.read_text(encoding="utf-8-sig")
        try:
            # Parsed JSON takes up to 25 times its size in memory, so other programs' files are not parsed.
            document = json.loads(text) if f'"{_FORMAT}"' in text else None
        except (ValueError, RecursionError) as error:
            raise MienspotError(f"{path}: not valid JSON ({error}). Export it again.") from error
    if not isinstance(document, dict) or document.get("format") != _FORMAT:
        raise MienspotError(f"{path}: not JSON that mienspot wrote. Give events from other tools as CSV.")
    return document
