"""Write docs/api.md from the docstrings of the names in `mienspot.__all__`."""

import dataclasses
import inspect
import re
import textwrap
from annotationlib import Format, get_annotations
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

import mienspot

OUTPUT_PATH = Path(__file__).with_name("api.md")
_MAX_SIGNATURE_WIDTH = 100
_SECTION = re.compile(r"^(Args|Attributes|Returns|Yields|Raises):\n((?:    .*\n?|\n(?=    ))+)", re.M)
_SECTION_TITLES = {"Args": "Parameters"}
# Users pass these on or read their docstring's attributes. Their weights and methods are internal.
_OPAQUE_CLASSES = ("Recognizer", "Spotter", "TrainingSample")
_INTRODUCTION = """\
# API reference

<!-- Generated from the docstrings by `python docs/build_api_reference.py`. Do not edit. -->

Every name on this page is imported from `mienspot`. Times are seconds from the first frame, and intervals
are half-open. A `Location` is a path, as a string or a `Path`, and may start with `~`. A `Span` is a start
and an end in seconds. A `Progress` is a function that receives the completed and the total amount of work.
"""


def list_public_objects() -> dict[str, object]:
    """Return the public functions and classes by name."""
    return {name: getattr(mienspot, name) for name in mienspot.__all__ if not name.startswith("_")}


def iter_members(cls: type) -> Iterator[tuple[str, Callable[..., object], bool]]:
    """Yield the name and function of each public method or property, and whether it is a property."""
    members: dict[str, object] = {}
    for base in reversed(cls.__mro__):
        if base.__module__.startswith("mienspot") and cls.__name__ not in _OPAQUE_CLASSES:
            members |= vars(base)
    for name, member in members.items():
        is_property = isinstance(member, property | cached_property)
        wrapped = (getattr(member, attribute, None) for attribute in ("fget", "func", "__func__"))
        function = next(filter(None, wrapped), member)
        if not name.startswith("_") and inspect.isfunction(function):
            yield name, function, is_property


def get_field_types(cls: type) -> dict[str, str]:
    """Return the annotation of each public field of a dataclass, or nothing for another class."""
    annotations: dict[str, str] = {}
    if dataclasses.is_dataclass(cls) and cls.__name__ not in _OPAQUE_CLASSES:
        for base in reversed(cls.__mro__):
            annotations |= get_annotations(base, format=Format.STRING)
    return {name: annotation for name, annotation in annotations.items() if not name.startswith("_")}


def _format_default(value: object) -> str:
    if callable(value):
        return value.__name__
    return f"{type(value).__name__}()" if dataclasses.is_dataclass(value) else repr(value)


def _format_signature(name: str, function: Callable[..., object]) -> str:
    signature = inspect.signature(function, annotation_format=Format.STRING)
    parts = []
    for parameter in signature.parameters.values():
        if parameter.kind is parameter.KEYWORD_ONLY and "*" not in parts:
            parts.append("*")
        if parameter.name not in ("self", "cls"):
            annotation = "" if parameter.annotation is parameter.empty else f": {parameter.annotation}"
            has_default = parameter.default is not parameter.empty
            default = f" = {_format_default(parameter.default)}" if has_default else ""
            parts.append(parameter.name + annotation + default)
    is_returned = signature.return_annotation not in (signature.empty, "None")
    returns = f" -> {signature.return_annotation}" if is_returned else ""
    line = f"{name}({', '.join(parts)}){returns}"
    if len(line) > _MAX_SIGNATURE_WIDTH:
        line = f"{name}(\n" + "".join(f"    {part},\n" for part in parts) + f"){returns}"
    return f"```text\n{line}\n```"


def _format_docstring(source: object, field_types: dict[str, str] | None = None) -> list[str]:
    """Return the paragraphs of a Google-style docstring as Markdown. Every field gets a list item."""
    docstring = inspect.cleandoc(source.__doc__ or "")
    undocumented = dict(field_types or {})

    def format_item(names: str, description: str = "") -> str:
        types = [undocumented.pop(name) for name in names.split(", ") if name in undocumented]
        label = ", ".join(f"`{name}`" for name in names.split(", ")) + (f" (`{types[0]}`)" if types else "")
        return f"- {label}: {' '.join(description.split())}" if description else f"- {label}"

    paragraphs = [_SECTION.sub("", docstring).strip()]
    sections = {}
    for title, body in _SECTION.findall(docstring):
        if title in ("Returns", "Yields"):
            sections[title] = [" ".join(body.split())]
        else:
            items = re.split(r"\n(?=\S)", textwrap.dedent(body).strip())
            sections[title] = [format_item(*item.split(":", 1)) for item in items]
    if undocumented:
        sections.setdefault("Attributes", []).extend(map(format_item, list(undocumented)))
    for title, lines in sections.items():
        separator = "\n\n" if lines[0].startswith("- ") else " "
        paragraphs.append(f"**{_SECTION_TITLES.get(title, title)}:**{separator}" + "\n".join(lines))
    return [paragraph for paragraph in paragraphs if paragraph]


def _format_class(name: str, cls: type) -> list[str]:
    paragraphs = [f"### {name}"]
    if "__init__" in vars(cls) and not dataclasses.is_dataclass(cls):
        paragraphs.append(_format_signature(name, cls.__init__))
    paragraphs += _format_docstring(cls, get_field_types(cls))
    for member_name, function, is_property in iter_members(cls):
        paragraphs.append(f"#### {name}.{member_name}")
        if is_property:
            paragraphs.append(f"Property: `{get_annotations(function, format=Format.STRING)['return']}`")
        else:
            paragraphs.append(_format_signature(member_name, function))
        paragraphs += _format_docstring(function)
    return paragraphs


def build_reference() -> str:
    """Return the text of the page."""
    objects = list_public_objects()
    classes = {name: value for name, value in objects.items() if isinstance(value, type)}
    errors = {name: cls for name, cls in classes.items() if issubclass(cls, Exception)}
    groups = {
        "Functions": [name for name in objects if name not in classes],
        "Classes": [name for name in classes if name not in errors],
        "Errors and warnings": list(errors),
    }
    paragraphs = [_INTRODUCTION.strip()]
    for title, names in groups.items():
        paragraphs.append(f"**{title}:** " + ", ".join(f"[{name}](#{name.lower()})" for name in names))
    for title, names in groups.items():
        paragraphs.append(f"## {title}")
        for name in names:
            if name in classes:
                paragraphs += _format_class(name, classes[name])
            else:
                function = objects[name]
                paragraphs += [f"### {name}", _format_signature(name, function), *_format_docstring(function)]
    return "\n\n".join(paragraphs) + "\n"


if __name__ == "__main__":
    OUTPUT_PATH.write_text(build_reference(), encoding="utf-8")
