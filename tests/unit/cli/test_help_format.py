import re
import shlex

import pytest
import typer

from mienspot.cli.app import app, run_cli
from mienspot.cli.examples import EXAMPLES

ROOT = typer.main.get_command(app)


def list_command_paths(command=ROOT, path=()):
    children = getattr(command, "commands", {}).items()
    return [path, *(below for name, child in children for below in list_command_paths(child, (*path, name)))]


@pytest.mark.parametrize("path", list_command_paths(), ids=" ".join)
def test_help_has_examples_and_no_type_names_or_truncated_summaries(path, capsys):
    assert run_cli([*path, "--help"]) == 0
    text = capsys.readouterr().out
    assert "\nExamples:\n" in text
    assert re.findall(r"<[\w|\[\] -]+>|[{}]|[a-z]\.\.\.$", text, re.M) == []


@pytest.mark.parametrize("line", [line for examples in EXAMPLES.values() for _, line in examples])
def test_example_is_a_valid_command_line(line):
    command, arguments = ROOT, shlex.split(line)
    while hasattr(command, "commands"):
        command = command.commands[arguments.pop(0)]
    if arguments != ["--help"]:
        assert command.make_context(command.name, arguments).args == []
