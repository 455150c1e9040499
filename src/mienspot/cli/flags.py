"""Rewrite the Python parameters that library messages name, in backticks, as the command's flags."""

import os
import re
from collections.abc import Sequence
from typing import Any

from mienspot.cli.help_format import get_argument_name

# A value as `repr` quotes it is a user's text. So is a parameter's name inside a word, a path or a file name.
_QUOTED = r"""(?<!\w)(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")(?!\w)"""
_PARAMETER = (
    r"(?<![\w/\\-])`(?P<name>[a-z_]+)(?:=(?P<inner>[^`]+))?`"
    r"(?![\w/\\]|\.\w| column)(?P<equals>=(?P<outer>True\b|False\b)?)?"
)


def replace_parameters_with_flags(message: str, root: Any, arguments: Sequence[str]) -> str:
    """Return `message` with `start`=3 as `--start 3`, `overwrite=True` as `--overwrite`, and so on.

    Args:
        message: An error or a warning, of one or more lines.
        root: The program's top-level command.
        arguments: The command line. It selects the subcommand whose parameters are replaced.
    """
    command = root
    for argument in arguments:
        command = getattr(command, "commands", {}).get(argument, command)
    parameters = {parameter.name: parameter for parameter in command.params}
    # Messages start with a file's name, which may have come from a directory listing.
    leading_paths = [line.partition(": ")[0] for line in message.splitlines()]
    user_texts = [text for text in (*arguments, *filter(os.path.lexists, leading_paths)) if "`" in text]
    pattern = "|".join([*map(re.escape, sorted(user_texts, key=len, reverse=True)), _QUOTED, _PARAMETER])

    def replace_match(match: re.Match[str]) -> str:
        name = match["name"] or ""
        # A repeatable flag is singular (`tiers`, --tier), and a flag carries no unit (`start_s`, --start).
        for candidate in (name, name.removesuffix("_s"), name.removesuffix("s"), f"{name}s"):
            if candidate in parameters:
                value = match["inner"] or match["outer"]
                return _format_flag(parameters[candidate], value, has_equals=bool(match["equals"]))
        return match[0]

    return re.sub(pattern, replace_match, message)


def _format_flag(parameter: Any, value: str | None, *, has_equals: bool) -> str:
    if parameter.param_type_name == "argument":
        flag = get_argument_name(parameter).removesuffix("...")
    else:
        flag = max(parameter.secondary_opts if value == "False" else (), key=len, default="")
        flag = flag or max(parameter.opts, key=len)
    if value in ("True", "False") and getattr(parameter, "is_flag", False):
        return flag
    if value is not None:
        return f"{flag} {value.strip('"\'')}"
    return f"{flag} " if has_equals else flag
