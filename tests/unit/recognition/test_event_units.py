import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from mienspot.api.recognize import train_recognizer
from mienspot.core.events import Expression
from mienspot.core.recording import Motion
from mienspot.core.regions import mirror_flow
from mienspot.recognition.event_path import EventPath
from mienspot.recognition.event_units import MIN_PROBABILITY, ActionUnitModel, load_action_unit_model

DIRECTIONS = {
    "1+2": dict.fromkeys(range(6), (0, -1)),
    "4": {1: (0.3, 0.5), 2: (0.6, 0.8), 3: (-0.6, 0.8), 4: (-0.3, 0.5)},
    "12": {8: (-0.7, -0.7), 10: (0.7, -0.7)},
}
EVENT = Expression(1.0, 2.2, "macro", 1.6)


def make_motion(units, size, fps=30, noise=0.003, seed=0):
    times, pattern = np.arange(3 * fps + 1) / fps, np.zeros((12, 2))
    pattern[list(DIRECTIONS[units])] = list(DIRECTIONS[units].values())
    curve = np.sin(np.pi * np.clip((times - 1) / 1.2, 0, 1)) ** 2
    flow = size * np.diff(curve)[:, None, None] * pattern
    return Motion(times, (flow + np.random.default_rng(seed).normal(0, noise, flow.shape)).astype(np.float32))


@pytest.fixture(scope="module")
def model():
    return load_action_unit_model()


def predict_units(model, motion, event=EVENT):
    return set(model.assign_action_units(motion, [event])[0].action_units.split("+"))


@pytest.mark.parametrize("units", DIRECTIONS)
@pytest.mark.parametrize(
    ("size", "fps", "noise"), [(0.1, 30, 0.003), (0.3, 15, 0), (0.3, 120, 0.001), (2.5, 25, 0.02)]
)
def test_plain_movements_get_their_own_units_and_not_each_others(model, units, size, fps, noise):
    found = predict_units(model, make_motion(units, size, fps, noise)) & {"1", "2", "4", "12"}
    assert found
    assert found <= set(units.split("+"))


def test_a_mirror_changes_nothing(model):
    motion = make_motion("12", 0.1, noise=0.01)
    (plain,), (flipped,) = (
        model.assign_action_units(variant, [EVENT])
        for variant in (motion, replace(motion, flow=mirror_flow(motion.flow)))
    )
    assert flipped.au_probabilities == pytest.approx(plain.au_probabilities, abs=1e-4)


def test_events_that_are_cut_or_have_no_apex_or_a_gap_are_described(model):
    motion = make_motion("12", 1.0)
    motion.flow[55:] = np.nan
    assert "12" in predict_units(model, motion, Expression(1.0, 1.6, "macro"))
    assert "12" in predict_units(model, motion, Expression(0.0, 3.5, "macro", 1.6))
    assert model.assign_action_units(motion, []) == []


@pytest.mark.parametrize("units", DIRECTIONS)
def test_an_event_seen_only_from_its_peak_is_not_read_as_the_opposite_movement(model, units):
    whole = make_motion(units, 0.5)
    motion = Motion(whole.times[48:], whole.flow[48:])
    for cut in ("start", "both"):
        found = predict_units(model, motion, Expression(1.6, 2.2, "macro", 1.62, cut=cut))
        assert found & {"1", "2", "4", "12"} == set(units.split("+"))


def test_a_large_pucker_is_not_a_smile(model):
    smile = make_motion("12", 1.0, noise=0.03)
    inwards = replace(smile, flow=smile.flow * np.float32([-0.6, 0.6]))
    unchecked = model.recognizer.predict_events([EventPath(inwards, EVENT)])[0]
    assert unchecked[model.recognizer.targets.names.index("AU12")] > MIN_PROBABILITY
    assert not predict_units(model, inwards) & {"6", "12"}


def test_factors_limit_and_weigh_the_assessed_units(model):
    motion = make_motion("12", 0.3)
    (plain,) = model.assign_action_units(motion, [EVENT])
    (weighted,) = model.assign_action_units(motion, [EVENT], {4: 1.0, 12: 0.5})
    expected = {4: plain.au_probabilities[4], 12: plain.au_probabilities[12] / 2}
    assert weighted.au_probabilities == pytest.approx(expected)


def test_an_event_below_all_thresholds_gets_its_likeliest_unit_unless_rest_was_never_seen(model):
    calibration = replace(
        model.recognizer.calibration, thresholds=model.recognizer.calibration.thresholds + 1
    )
    strict, motion = (
        ActionUnitModel(replace(model.recognizer, calibration=calibration)),
        make_motion("4", 0.3),
    )
    assert predict_units(strict, motion) == {"4"}
    assert predict_units(strict, motion, replace(EVENT, cut="both")) == {""}


def test_only_units_that_reached_the_bar_are_assessed(model):
    auc = dict(zip(model.recognizer.targets.names, model.recognizer.held_out_auc, strict=True))
    assert {1, 2, 4, 12} <= set(model.assessed)
    assert {f"AU{unit}" for unit in model.assessed} == {name for name in auc if auc[name] >= 0.75} - {"AU6"}
    lowered = np.where(np.array(list(auc)) == "AU12", 0.74, list(auc.values()))
    (event,) = ActionUnitModel(replace(model.recognizer, held_out_auc=lowered)).assign_action_units(
        make_motion("12", 0.3), [EVENT]
    )
    assert "12" not in event.action_units.split("+")
    assert set(event.au_probabilities) == set(model.assessed) - {12}


def test_the_shipped_model_needs_numpy_alone():
    code = (
        "import sys; from mienspot.recognition.event_units import load_action_unit_model\n"
        "load_action_unit_model(); print({'scipy', 'sklearn', 'pandas', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_study_of_motion_trains_a_model_of_events(tmp_path):
    rows = ["recording,subject,fps,onset_s,offset_s,action_units"]
    for index in range(36):
        units = list(DIRECTIONS)[index % 3]
        np.save(tmp_path / f"{index}.npy", make_motion(units, 0.1 + 0.01 * index, seed=index).flow)
        rows.append(f"{index},s{index // 9},30,1,2.2,{units}")
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    np.save(tmp_path / "new.npy", make_motion("4", 0.3, seed=99).flow)
    trained = train_recognizer(tmp_path, target="action_units")
    assert predict_units(ActionUnitModel(trained.recognizer), make_motion("4", 0.3, seed=99)) == {"4"}
    (event,) = trained.predict(tmp_path / "new.npy", fps=30).to_dataframe().itertuples()
    assert 1 < event.time_s < 2.2
    assert event.AU4 > 0.5 > event.AU12
