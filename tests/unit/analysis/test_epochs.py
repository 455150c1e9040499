import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mienspot import MienspotError, UsageError, extract_epochs
from mienspot.cli.app import run_cli
from mienspot.core.signals import FaceSignals, FrameSignals
from mienspot.io.signals_layout import SignalsLayout
from mienspot.io.signals_table import write_signals

TIMES = np.arange(500) / 25


def make_face(recording, amplitudes, offset=0.0, times=TIMES):
    """AU12 peaks 0.4 s after each of the onsets 2, 8 and 14 s."""
    peaks = [
        amplitude * np.maximum(1 - np.abs(times - 2.4 - 6 * index) / 0.4, 0)
        for index, amplitude in enumerate(amplitudes)
    ]
    return FaceSignals(
        recording, 1, np.arange(len(times)), FrameSignals(times, {"au12": offset + sum(peaks)})
    )


def write_inputs(directory, faces, onsets=(2, 8, 14)):
    write_signals(directory / "signals.csv", faces, SignalsLayout(action_units=(12,)))
    (directory / "stimuli.csv").write_text(
        "segment,onset_s\n" + "".join(f"$joke$,{onset}\n" for onset in onsets)
    )
    return directory / "signals.csv", directory / "stimuli.csv"


def assert_interval(row, samples, unit):
    expected = stats.ttest_1samp(samples, 0).confidence_interval()
    assert [row["mean"], row.lower, row.upper] == pytest.approx([np.mean(samples), *expected], abs=1e-3)
    assert (row["count"], row.unit) == (len(samples), unit)


def test_mean_has_planted_peak_and_t_interval(tmp_path):
    epochs = extract_epochs(*write_inputs(tmp_path, [make_face("a", [1, 2, 4], offset=0.5)]), baseline=True)
    peak = epochs.means.loc[epochs.means["mean"].idxmax()]
    assert (peak.signal, peak.time_s) == ("au12", 0.4)
    assert_interval(peak, [1, 2, 4], "trial")
    assert epochs.trials.groupby("trial").au12.max().tolist() == [1, 2, 4]


def test_participants_are_the_unit_where_there_are_several(tmp_path):
    faces = [make_face("a", [1, 1, 1]), make_face("b", [2, 3, 4]), make_face("c", [5], times=TIMES[:125])]
    means = extract_epochs(*write_inputs(tmp_path, faces), channels="AU12").means
    assert_interval(means[means.time_s == 0.4].iloc[0], [1, 3, 5], "participant")


def test_unobserved_samples_stay_unknown(tmp_path):
    face = make_face("a", [1, 2, 4], times=TIMES[(TIMES < 8.2) | (TIMES > 8.7)])
    face.signals["au12"][face.signals.times > 14.2] = np.nan
    epochs = extract_epochs(*write_inputs(tmp_path, [face], (0.5, 2, 8, 14)))
    curves = epochs.trials.pivot(index="time_s", columns="onset_s", values="au12")
    assert curves.loc[0.4].isna().tolist() == [False, False, True, True]
    assert curves.loc[[-0.6, -0.5], 0.5].isna().tolist() == [True, False]
    assert epochs.means.set_index("time_s").loc[0.4, "count"] == 2


def test_invalid_channel_and_onsets_are_rejected(tmp_path):
    inputs = write_inputs(tmp_path, [make_face("a", [1])], (2000, 8000))
    with pytest.raises(UsageError, match="'smile' was not measured"):
        extract_epochs(*inputs, channels="smile")
    with pytest.raises(MienspotError, match="no face was observed around any onset"):
        extract_epochs(*inputs)


def test_command_writes_tables_and_figure(tmp_path, monkeypatch):
    write_inputs(tmp_path, [make_face("a", [1, 2, 3])])
    monkeypatch.chdir(tmp_path)
    command = "epochs signals.csv --segments stimuli.csv --before 0.4 --after 1 --rate 5"
    assert run_cli([*command.split(), "-o", "m.csv", "--trials", "t.csv", "--plot", "p.svg"]) == 0
    assert pd.read_csv("m.csv")["mean"].tolist() == [0, 0, 0, 1, 2, 1, 0, 0]
    assert len(pd.read_csv("t.csv")) == 24
    assert ">$joke$ (3 trials)<" in (tmp_path / "p.svg").read_text()
