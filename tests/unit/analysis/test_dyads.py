import numpy as np
import pytest
from analysis_cases import make_actions, make_coding

from mienspot import UsageError, compare_dyads
from mienspot.analysis.dyads import measure_synchrony
from mienspot.cli.app import run_cli
from mienspot.core.action_tracks import ActionTrack
from mienspot.core.events import Action
from mienspot.io.events import write_codings

ONSETS = np.array([11.0, 19, 36, 45, 67, 74, 98, 111])


def make_smiles(onsets, duration_s=2.0):
    return make_actions("AU12", *((onset_s, onset_s + duration_s) for onset_s in onsets.tolist()))


def compare_smiles(directory, codings, **options):
    write_codings(directory / "results.json", codings)
    table = compare_dyads(directory / "results.json", **options)
    return table[table.action == "AU12"].iloc[0]


@pytest.mark.parametrize("lag_s", [0.5, -0.75])
def test_one_camera_gives_planted_overlap_and_lag(tmp_path, lag_s):
    row = compare_smiles(
        tmp_path, [make_coding(make_smiles(ONSETS)), make_coding(make_smiles(ONSETS + lag_s), face=2)]
    )
    assert (row.lag_s, row.match_count, row.overlap_s) == (lag_s, 8, 8 * (2 - abs(lag_s)))
    assert row.chance_overlap_s == pytest.approx(16 * 16 / 120, rel=0.01)
    assert row.chance_match_count == pytest.approx(8 * 8 * 4 / 120, rel=0.05)
    assert max(row.overlap_p, row.match_p) < 0.05


def test_two_cameras_use_offset_and_joint_time(tmp_path):
    codings = [make_coding(make_smiles(ONSETS), "a"), make_coding(make_smiles(ONSETS[2:] - 30 + 0.4), "b")]
    row = compare_smiles(tmp_path, codings, offset=30)
    assert (row.observed_s, row.first_count, row.second_count, row.lag_s) == (90, 6, 6, 0.4)
    (tmp_path / "pairs.csv").write_text("first_recording;second_recording;offset_s\nb.mp4;a;-30,0\n")
    assert compare_smiles(tmp_path, codings, pairs=tmp_path / "pairs.csv").lag_s == -0.4
    with pytest.raises(UsageError, match="`offset`"):
        compare_smiles(tmp_path, codings)
    assert (
        run_cli(["dyads", str(tmp_path / "results.json"), "--offset", "30", "-o", str(tmp_path / "d.csv")])
        == 0
    )
    assert "a,1,b,1,30.0,AU12,90.0,6,6,12.0,12.0,9.6," in (tmp_path / "d.csv").read_text()


def test_unobserved_time_is_excluded_from_chance():
    observed = [(0, 20), (100, 120)]
    first = ActionTrack(make_actions("AU12", (0, 10), (50, 60)), [(0, 120)])
    second = ActionTrack([Action("AU12", 5, 15), Action("AU12", 100, 110, cut="start")], observed)
    result = measure_synchrony(first, second, 0, 2)
    assert (result.observed_s, result.overlap_s, result.first_count, result.second_count) == (40, 5, 1, 1)
    assert (result.chance_overlap_s, result.lag_s) == (pytest.approx(10 * 20 / 40, rel=1e-3), None)
    assert measure_synchrony(first, second, 500, 2).reason == "never observed in both at once"


def test_independent_people_are_significant_at_nominal_rate():
    random = np.random.default_rng(0)

    def make_track():
        return ActionTrack(make_smiles(np.cumsum(1 + random.exponential(6, 30)), 1.0), [(0, 120)])

    results = [measure_synchrony(make_track(), make_track(), 0, 1) for _ in range(200)]
    assert 0.05 < np.mean([result.overlap_p <= 0.1 for result in results]) < 0.15
    assert 0.01 < np.mean([result.match_p <= 0.1 for result in results]) < 0.15
