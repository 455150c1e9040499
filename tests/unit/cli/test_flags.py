import pytest
import typer

from mienspot.cli.app import app
from mienspot.cli.flags import replace_parameters_with_flags

ROOT = typer.main.get_command(app)


@pytest.mark.parametrize(
    ("arguments", "message", "expected"),
    [
        (["spot"], "frames/ has no timestamps: pass `fps`.", "frames/ has no timestamps: pass --fps."),
        (["spot"], "`start`=-1: give 0 or more.", "--start -1: give 0 or more."),
        (["spot"], "Pass `fresh=True` or `faces`=False.", "Pass --fresh or --no-faces."),
        (["spot"], "It's over: change `end_s`, or don't.", "It's over: change --end, or don't."),
        (["spot"], "`inputs` is empty.", "INPUT is empty."),
        (["convert"], "Choose `tiers`.", "Choose --tier."),
        (["train"], "`start`='a': no such model.", "--from 'a': no such model."),
        (["recognize", "evaluate"], "`folds`=1", "--folds 1"),
    ],
)
def test_parameters_become_the_flags_of_the_running_command(arguments, message, expected):
    assert replace_parameters_with_flags(message, ROOT, arguments) == expected


@pytest.mark.parametrize(
    "message",
    [
        "Row 2: onset_s is 'see `fps` here'.",
        "videos/`fps`/a.mp4 and `start`.mp4 failed.",
        "my `end` take: no such file.",
        "listed `fps` take.mp4: not a video.",
        "Fill the `face` column, and run `mienspot extract` or `unknown`.",
    ],
)
def test_user_text_and_other_backticks_are_unchanged(message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "listed `fps` take.mp4").touch()
    assert replace_parameters_with_flags(message, ROOT, ["spot", "my `end` take"]) == message
