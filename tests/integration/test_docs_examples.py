"""Run each page's `console`, `python` and `py` blocks in order, in a directory that holds interview.mp4.

A page with `py` blocks also gets a labelled study in `study/`, and its training is cut to a few steps.
"""

import re
import shlex
import shutil
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import matplotlib
import pytest
import typer

import mienspot
from mienspot.cli.app import app, run_cli
from mienspot.synthetic.planting import DEMO_PLAN, write_demo_video

CHECKOUT = Path(__file__).parents[2]
PAGES = [*CHECKOUT.glob("*.md"), *sorted((CHECKOUT / "docs").rglob("*.md"))]
COMMAND = typer.main.get_command(app)
SUBJECT_COUNT = 5
TRAINING_ROUNDS = 2


def find_blocks(page, languages="console|python|py"):
    return re.findall(rf"^```({languages})\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def parse_commands(text, prompt):
    lines = re.findall(rf"^{prompt}(.*)", text.replace("\\\n", " "), re.M)
    return [shlex.split(line, comments=True) for line in lines]


def get_page_name(page):
    return page.relative_to(CHECKOUT).as_posix()


@pytest.fixture(scope="module")
def interview(tmp_path_factory):
    path = tmp_path_factory.mktemp("docs") / "interview.mp4"
    write_demo_video(path)
    return path


@pytest.fixture(scope="module")
def study(interview, tmp_path_factory):
    directory = tmp_path_factory.mktemp("study")
    (motion,) = mienspot.extract(interview, tmp_path_factory.mktemp("motion")).files.values()
    rows = ["recording,subject,onset_s,offset_s,action_units,label"]
    for subject in (f"p{number}" for number in range(SUBJECT_COUNT)):
        shutil.copy(motion, directory / f"{subject}.npz")
        for event in (movement.expression for movement in DEMO_PLAN):
            rows.append(
                f"{subject},{subject},{event.onset_s},{event.offset_s},{event.action_units},{event.label}"
            )
    (directory / "labels.csv").write_text("\n".join(rows) + "\n")
    return directory


@pytest.fixture
def short_training(monkeypatch):
    build_recipe = mienspot.Settings.build_recipe
    monkeypatch.setattr(
        mienspot.Settings, "build_recipe", lambda *args: replace(build_recipe(*args), rounds=TRAINING_ROUNDS)
    )


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::mienspot.MienspotWarning")
@pytest.mark.parametrize("page", list(filter(find_blocks, PAGES)), ids=get_page_name)
def test_examples_run(page, interview, tmp_path, monkeypatch, request):
    shutil.copy(interview, tmp_path)
    if find_blocks(page, "py"):
        shutil.copytree(request.getfixturevalue("study"), tmp_path / "study")
        request.getfixturevalue("short_training")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # starting workers would cost more than these examples
    matplotlib.use("agg")
    namespace = {"__name__": "__main__"}
    for language, text in find_blocks(page):
        if language != "console":
            exec(compile(text, get_page_name(page), "exec"), namespace)
            continue
        for program, *arguments in parse_commands(text, r"\$ "):
            assert Path(program).name == "mienspot", "only mienspot is run from a console block"
            assert run_cli(arguments) == 0, arguments


@pytest.mark.parametrize("page", [page for page in PAGES if find_blocks(page, "sh")], ids=get_page_name)
def test_commands_in_sh_blocks_parse(page):
    for _, text in find_blocks(page, "sh"):
        for words in parse_commands(text, r"(?:\.venv/bin/)?mienspot "):
            command, arguments = COMMAND, list(takewhile(lambda word: word[:1] not in "|>&", words))
            while hasattr(command, "commands") and not arguments[0].startswith("-"):
                command = command.commands[arguments.pop(0)]
            if not {"--help", "--version"} & set(arguments):
                command.make_context(command.name, arguments)


def list_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=get_page_name)
def test_links_and_named_benchmarks_exist(page):
    text = page.read_text(encoding="utf-8")
    for file, anchor in re.findall(r"\]\((?![a-z]+:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in list_anchors(target), f"{file}#{anchor}"
    assert [path for path in re.findall(r"benchmarks/\w+\.py", text) if not (CHECKOUT / path).exists()] == []
