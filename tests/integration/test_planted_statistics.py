"""From pixels to tables: planted counts, sides, amplitudes and lags give those values."""

from dataclasses import replace

import pandas as pd
import pytest

import mienspot
from mienspot.synthetic.footage import load_portrait
from mienspot.synthetic.movements import BLINK, PlantedMovement
from mienspot.synthetic.planting import CaptureConditions, write_planted

pytestmark = pytest.mark.slow

SMILE = PlantedMovement("smile", 1.0, 2.2, 0.07, hold=0.4)
RIGHT_SMILE = PlantedMovement("one-sided smile", 3.6, 4.8, 0.04, hold=0.4)
LEFT_BROW = PlantedMovement("one brow raised", 5.6, 6.8, 0.04, hold=0.4)
BLINKS = [PlantedMovement(BLINK, onset_s, onset_s + 0.3, 1.1, hold=0.2) for onset_s in (0.3, 2.7, 7.4)]
LAG_S = 0.4
CAMERA_OFFSET_S = 0.7


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Person b repeats a's smiles after `LAG_S`, before a camera that starts `CAMERA_OFFSET_S` later."""
    directory = tmp_path_factory.mktemp("planted")
    portrait, conditions = load_portrait(), CaptureConditions(scale=0.75, noise=1.0)
    write_planted(directory / "a.mp4", portrait, [SMILE, RIGHT_SMILE, LEFT_BROW, *BLINKS], 8, conditions)
    shift_s = LAG_S - CAMERA_OFFSET_S
    smiles = [
        replace(smile, onset_s=smile.onset_s + shift_s, offset_s=smile.offset_s + shift_s)
        for smile in (SMILE, RIGHT_SMILE)
    ]
    write_planted(directory / "b.mp4", portrait, smiles, 5.5, replace(conditions, seed=1))
    videos = [directory / "a.mp4", directory / "b.mp4"]
    tables = {name: directory / f"{name}.csv" for name in ("signals", "actions")}
    mienspot.spot(videos, directory / "results.json", jobs=1, neutral=(0, 0.25), **tables)
    return directory


def test_summary_gives_planted_counts(study):
    (study / "segments.csv").write_text("segment,onset_s,offset_s\nearly,0,3.2\nlate,3.2,8\n")
    table = mienspot.summarize_actions(study / "results.json", segments=study / "segments.csv")
    counts = table.pivot(index="action", columns=["recording", "segment"], values="count")
    expected = {
        "AU12": [1, 1, 1, 1],
        "AU4": [0, 0, 0, 0],
        "blink": [2, 1, 0, 0],
        "expressivity": [1, 2, 1, 1],
    }
    assert {action: counts.loc[action].tolist() for action in expected} == expected


def test_actions_have_planted_sides(study):
    actions = pd.read_csv(study / "actions.csv").query("recording == 'a'")
    assert (
        actions[actions.action == "AU12"].side.tolist() == [SMILE.side, RIGHT_SMILE.side] == ["both", "right"]
    )
    assert set(actions[actions.action.isin(["AU1", "AU2"])].side) == {LEFT_BROW.side} == {"left"}


def test_epochs_give_planted_amplitudes_and_timing(study):
    rows = [f"a,{planted.movement},{planted.onset_s}" for planted in (SMILE, RIGHT_SMILE, LEFT_BROW)]
    (study / "stimuli.csv").write_text("\n".join(["recording,segment,onset_s", *rows]))
    with pytest.warns(mienspot.MienspotWarning, match="no segments"):
        epochs = mienspot.extract_epochs(
            study / "signals.csv", study / "stimuli.csv", before=0.2, after=1.2, baseline=True
        )
    curves = epochs.means.pivot(index="time_s", columns=["segment", "signal"], values="mean")
    for planted, stem in ((SMILE, "mouth_corner"), (RIGHT_SMILE, "mouth_corner"), (LEFT_BROW, "brow")):
        for side in ("left", "right"):
            curve = curves[planted.movement, f"{stem}_{side}"]
            if planted.side in (side, "both"):
                assert curve[0.6] == pytest.approx(100 * planted.size, rel=0.2)
                assert curve[curve > curve[0.6] / 2].index[[0, -1]].tolist() == pytest.approx(
                    [0.18, 1.02], abs=0.05
                )
            else:
                assert curve.abs().max() < 0.6


def test_dyads_give_planted_lag(study):
    table = mienspot.compare_dyads(study / "results.json", offset=CAMERA_OFFSET_S).set_index("action")
    smiles = table.loc["AU12"]
    assert (smiles.match_count, smiles.lag_s) == (2, pytest.approx(LAG_S, abs=0.05))
    assert smiles.overlap_s == pytest.approx(2 * (1.2 - LAG_S), abs=0.45)
