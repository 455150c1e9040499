"""The names, signatures, commands, flags and documented attributes of mienspot 0.1.0 still exist."""

import dataclasses
import inspect
import json
from pathlib import Path

import numpy as np
import pytest
import typer

import mienspot
from mienspot.cli.app import app, run_cli
from mienspot.io.events import read_codings
from mienspot.spotting.recipes import Settings
from mienspot.spotting.spotter import load_spotter

RELEASE = Path(__file__).parent / "release_0_1_0"
INTERFACE = json.loads((RELEASE / "interface.json").read_text())
# The constructor of `Result` is not documented, and takes private fields.
SIGNATURES = {name: parameters for name, parameters in INTERFACE["signatures"].items() if name != "Result"}


def test_released_names_are_exported():
    assert [
        name for name in INTERFACE["names"] if name not in mienspot.__all__ or not hasattr(mienspot, name)
    ] == []
    assert Settings is mienspot.Settings
    assert issubclass(mienspot.UsageError, mienspot.MienspotError)


@pytest.mark.parametrize("name", SIGNATURES)
def test_released_calls_bind_to_the_same_parameters(name):
    parameters = dict(inspect.signature(getattr(mienspot, name)).parameters)
    positions = {parameter: index for index, parameter in enumerate(parameters)}
    for index, (parameter_name, kind, *default) in enumerate(SIGNATURES[name]):
        parameter = parameters.pop(parameter_name)
        if kind != "KEYWORD_ONLY":
            assert (parameter.kind.name, positions[parameter_name]) == (kind, index)
        if default == ["..."]:
            assert parameter.default is not parameter.empty
        elif default:
            assert repr(parameter.default) == default[0], parameter_name
    assert [added for added in parameters.values() if added.default is added.empty] == []


@pytest.mark.parametrize("command_line", INTERFACE["commands"])
def test_released_command_keeps_its_arguments_and_flags(command_line):
    command = typer.main.get_command(app)
    for word in command_line.split()[1:]:
        command = command.commands[word]
    options = [parameter for parameter in command.params if parameter.param_type_name == "option"]
    flags = {flag for option in options for flag in (*option.opts, *option.secondary_opts)}
    expected = INTERFACE["commands"][command_line]
    assert set(expected["options"]) - flags == set()
    assert len(command.params) - len(options) == expected["arguments"]


def test_exit_codes_are_0_for_success_1_for_bad_input_and_2_for_bad_usage(tmp_path):
    calls = (("labels.csv", "a.json"), ("absent.csv", "b.json"), ("labels.csv", "c.doc"))
    codes = [run_cli(["convert", str(RELEASE / source), str(tmp_path / output)]) for source, output in calls]
    assert codes == [0, 1, 2]


@pytest.mark.parametrize("name", ["default", "paper", "simulated"])
def test_released_model_name_loads(name):
    assert load_spotter(name).name == name


def test_result_has_its_documented_attributes(tmp_path):
    result = mienspot.spot(RELEASE / "motion.npz", jobs=1)
    assert (result.run.failures, result.run.damage, result.run.reused) == ({}, {}, ())
    assert result.codings[0].observation.unobserved == ()
    assert list(result.to_dataframe().columns[:10]) == (RELEASE / "events.csv").read_text().split(",")[:10]
    assert result.summary()["all_count"].tolist() == [len(result)]
    assert "12" in result[0].action_units
    result.save(tmp_path / "events.eaf")
    assert len(read_codings(tmp_path / "events.eaf", tiers=["mienspot"])[0].events) == len(result) == 2


def test_evaluation_has_its_documented_attributes():
    assert "studies" in {field.name for field in dataclasses.fields(mienspot.SpottingEvaluation)}
    subjects = {name: mienspot.Scores(micro=mienspot.Counts(tp=1, fp=1, fn=1)) for name in ("a", "b")}
    result = mienspot.StudyResult(predictions=(), subjects=subjects, paper_selection={})
    assert (result.scores.micro.f1, result.f1_interval("micro"), result.subjects) == (
        0.5,
        (0.5, 0.5),
        subjects,
    )


def test_estimator_has_its_documented_fitted_attributes():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(60, 4))
    crf = mienspot.SparseGCRF(alpha=0.05).fit(inputs, inputs[:, :2] + random.normal(size=(60, 2)))
    mean, covariance = crf.predict(inputs, return_cov=True)
    assert (crf.precision_.shape, crf.theta_.shape) == ((2, 2), (4, 2))
    assert (mean.shape, covariance.shape) == ((60, 2), (2, 2))
    assert crf.history_.objective[-1] < crf.history_.objective[0]
