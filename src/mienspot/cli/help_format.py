"""Help pages without Python type names or truncated summaries, and with examples."""

import inspect
import re
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from mienspot.cli.examples import EXAMPLES

_METAVARS = {"path": "PATH", "int": "N", "float": "NUMBER", "str": "TEXT"}
_TYPE_NAME = re.compile(r"<(?:list\[)?(?P<name>[^<>\]]+?)(?: range)?\]?>")


class _HelpMixin:
    help: str | None
    params: list[Any]

    def get_short_help_str(self, limit: int = 0) -> str:
        """Return the docstring's first paragraph. The list of commands wraps it instead of cutting it off."""
        return " ".join(inspect.cleandoc(self.help or "").partition("\n\n")[0].split())

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        """Write the command's examples, each on one line so that it can be copied."""
        if examples := EXAMPLES.get(ctx.command_path.partition(" ")[2]):
            with formatter.section("Examples"):
                for description, command_line in examples:
                    formatter.write(f"  # {description}\n  mienspot {command_line}\n")


class _Group(_HelpMixin, TyperGroup):
    pass


class _Command(_HelpMixin, TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = [parameter for parameter in self.params if parameter.param_type_name == "argument"]
        names = [get_argument_name(argument) for argument in arguments]
        return ["[OPTIONS]", *(n if a.required else f"[{n}]" for n, a in zip(names, arguments, strict=True))]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                term, description = record[0], _format_ranges(record[1])
                if parameter.param_type_name == "option":
                    sections["Options"].append((_TYPE_NAME.sub(_format_metavar, term), description))
                else:
                    choices = re.search(r"<([\w-]+(?:\|[\w-]+)+)>", term)
                    prefix = f"One of {choices[1].replace('|', ', ')}. " if choices else ""
                    sections["Arguments"].append((get_argument_name(parameter), prefix + description))
        for title, rows in sections.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)


def get_argument_name(argument: Any) -> str:
    """Return the name of a positional argument as help pages show it, such as `INPUT...`."""
    return str(argument.metavar or argument.name.upper() + ("..." if argument.nargs < 0 else ""))


def _format_ranges(description: str) -> str:
    description = re.sub(r"([\d.]+)<=x<=([\d.]+)", r"\1 to \2", description)
    return re.sub(r"\bx>=([\d.]+)", r"\1 or more", description)


def _format_metavar(match: re.Match[str]) -> str:
    return _METAVARS.get(match["name"].lower(), match["name"])


def apply_help_format(app: typer.Typer) -> None:
    """Give this format to `app` and to all the commands that are registered below it."""
    app.info.cls = _Group
    for command in app.registered_commands:
        command.cls = _Command
    for group in app.registered_groups:
        if group.typer_instance:
            apply_help_format(group.typer_instance)
