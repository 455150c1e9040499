"""Render the templates, with their styles and scripts inlined so that a page is one file."""

import base64
import os
import re
from functools import cache
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from mienspot.core.storage import write_atomically
from mienspot.core.version import __version__
from mienspot.pipeline.overview import compute_observed_fraction, get_analysed_span
from mienspot.review.summary import escape_undecodable

_DIRECTORY = Path(__file__).parent
_IMPORT = re.compile(r'^(?:import|\}) .*from "(#scripts/.+)";$', re.MULTILINE)


def render_template(template: str, **values: object) -> str:
    """Return `template` rendered with `values`, which are escaped so that users' text stays text."""
    return escape_undecodable(_create_environment().get_template(template).render(values))


def write_page(path: Path, template: str, **values: object) -> None:
    """Write `template` rendered with `values` to `path`, without holding the whole page in memory."""
    stream = _create_environment().get_template(template).stream(values)
    with write_atomically(path) as temporary:
        stream.dump(str(temporary), "utf-8", "backslashreplace")


def make_relative_url(page: Path, target: Path) -> str:
    """Return the URL of `target` from `page`, which stays valid when both are moved together."""
    target = target.resolve()
    directory = page.resolve().parent
    if directory.anchor != target.anchor:
        return target.as_uri()
    return quote(os.fsencode(Path(os.path.relpath(target, directory)).as_posix()))


def format_duration(duration_s: float) -> str:
    """Return `duration_s` as `4.2 s`, `3:07` or `1:02:05`."""
    if duration_s < 60:
        return f"{duration_s:.1f} s"
    minutes, seconds = divmod(round(duration_s), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"


@cache
def _build_import_map(entry_point: str) -> dict[str, dict[str, str]]:
    """Return an import map that holds `entry_point` and the modules it imports, as data URLs.

    Browsers refuse to import a module from a file on disk, and a bundler would make users need Node.js.
    """
    imports: dict[str, str] = {}
    pending = [entry_point]
    while pending:
        if (specifier := pending.pop()) not in imports:
            name = specifier.removeprefix("#")
            source = (_DIRECTORY / name).read_text("utf-8")
            data = _encode_base64(f"{source}//# sourceURL={name}".encode())
            imports[specifier] = f"data:text/javascript;base64,{data}"
            pending += _IMPORT.findall(source)
    return {"imports": imports}


def _read_styles(*names: str) -> Markup:
    return Markup("\n".join((_DIRECTORY / "styles" / f"{name}.css").read_text("utf-8") for name in names))


def _encode_base64(data: bytes) -> Markup:
    return Markup(base64.b64encode(data).decode())


@cache
def _create_environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_DIRECTORY / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters.update(format_duration=format_duration, encode_base64=_encode_base64)
    environment.globals.update(
        version=__version__,
        get_analysed_span=get_analysed_span,
        compute_observed_fraction=compute_observed_fraction,
        read_styles=_read_styles,
        build_import_map=_build_import_map,
    )
    return environment
