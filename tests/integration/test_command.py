import csv
import os
import pickle
import resource
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import av
import cv2
import numpy as np
import pandas as pd
import pytest
from planted_clips import SMILE, write_clip

import mienspot
from mienspot.cli.app import run_cli
from mienspot.cli.run_summary import format_run_summary
from mienspot.core.errors import MienspotError, UsageError
from mienspot.core.events import Coding, Gap
from mienspot.io.events import read_codings, write_codings
from mienspot.io.motion import read_motion, write_motion
from mienspot.io.study import read_study
from mienspot.pipeline.studies import load_study
from mienspot.spotting.spotter import load_spotter, save_spotter


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("video") / "interview.mkv", duration_s=5.0)


@pytest.fixture(scope="module")
def motion(video, tmp_path_factory):
    return mienspot.extract(video, tmp_path_factory.mktemp("motion")).files["interview"]


@pytest.fixture(scope="module")
def broad_smile(motion):
    """The planted smile, with an AU12 that is strong enough to be an action."""
    recording = read_motion(motion)
    (face,) = recording.faces
    intensities = (
        np.array([SMILE.compute_amplitude(time_s) for time_s in face.signals.times]) * 3 / SMILE.size
    )
    face = replace(face, signals=face.signals.add_channels({"au12": intensities.astype(np.float32)}))
    write_motion(path := motion.with_name("broad.npz"), replace(recording, faces=(face,)))
    return path


@pytest.fixture
def call(capsys):
    """Run the command in this process, and return its exit code, standard output and standard error."""
    return lambda *arguments: (run_cli(list(map(str, arguments))), *capsys.readouterr())


@pytest.fixture(scope="module")
def result(video):
    return mienspot.spot(video)


def list_imported_modules(*arguments):
    command = [sys.executable, "-X", "importtime", *map(str, arguments)]
    process = subprocess.run(command, capture_output=True, text=True, check=True)
    return {
        line.rpartition("|")[2].strip()
        for line in process.stderr.splitlines()
        if line.startswith("import time")
    }


@pytest.mark.parametrize("arguments", [("-c", "import mienspot"), ("-m", "mienspot", "--help")])
def test_importing_and_help_load_no_numpy(arguments):
    modules = list_imported_modules(*arguments)
    assert "mienspot" in modules
    assert "numpy" not in modules


def test_spot_loads_nothing_that_it_does_not_need(video, result, tmp_path):
    modules = list_imported_modules("-m", "mienspot", "spot", video, "-o", tmp_path / "events.csv")
    assert "av" in modules
    assert not modules & {"sklearn", "pandas", "scipy.signal", "matplotlib", "torch", "jinja2", "distributed"}


def test_every_public_name_resolves():
    assert all(getattr(mienspot, name) for name in dir(mienspot))
    assert not hasattr(mienspot, "nothing")


def test_version(run):
    assert run("--version").stdout == f"mienspot {mienspot.__version__}\n"


def test_events_go_to_stdout_and_the_summary_to_stderr_with_au_names(call, motion):
    exit_code, stdout, stderr = call("spot", motion)
    header, row = stdout.splitlines()
    assert " ".join(header.split()[:7]) == "recording onset_s apex_s offset_s kind score action_units"
    assert (exit_code, row.split()[0], row.split()[4]) == (0, "interview", "macro")
    assert "12 lip corner puller" in row
    assert stderr.startswith("interview: 1 macro and 0 micro in 5.0 s observed")
    assert "Action units assessed (others may have moved too):\n  1 inner brow raiser, 2 outer" in stderr


def test_unobserved_time_is_totalled_by_reason(result):
    (coding,) = result.codings
    gaps = (Gap(0, 0.5, "covered"), Gap(1, 2, "no face"), Gap(3, 4.25, "no face"))
    lines = list(
        format_run_summary([replace(coding, observation=replace(coding.observation, unobserved=gaps))])
    )
    assert [line for line in lines if "Not observed" in line] == [
        "  Not observed, no face: 2.2 s (1.0-2.0 s, 3.0-4.2 s).",
        "  Not observed, covered: 0.5 s (0.0-0.5 s).",
    ]


def test_result_is_a_sequence_of_events_with_tables(result):
    (event,) = result
    assert event is result[0]
    assert event.onset_s == pytest.approx(SMILE.onset_s, abs=0.3)
    assert result.to_dataframe().offset_s.tolist() == pytest.approx([event.offset_s])
    assert result.summary().macro_count.tolist() == [1]
    assert "interview" in result._repr_html_()
    assert pickle.loads(pickle.dumps(result)).events == result.events


def test_dataframes_equal_the_written_tables(broad_smile, tmp_path):
    result = mienspot.spot(broad_smile, actions=tmp_path / "actions.csv", signals=tmp_path / "signals.csv")
    actions, written_actions = result.actions_to_dataframe(), pd.read_csv(tmp_path / "actions.csv")
    assert actions.action.tolist() == written_actions.action.tolist()
    assert actions.query("action == 'AU12'").onset_s.tolist() == pytest.approx([SMILE.onset_s], abs=0.3)
    signals = result.signals_to_dataframe()
    pd.testing.assert_frame_equal(
        signals, pd.read_csv(tmp_path / "signals.csv"), check_dtype=False, atol=0.006
    )
    assert signals.frame.tolist() == list(range(150))


def test_plot_spans_the_recording(result):
    assert result.plot().axes[0].get_xlim() == pytest.approx((0, 5), abs=0.1)
    with pytest.raises(UsageError, match="give one of interview"):
        result.plot("absent")


def test_saved_events_read_back(result, video, tmp_path):
    result.save(tmp_path / "x.eaf")
    (event,) = read_codings(tmp_path / "x.eaf")[0].events
    assert (event.onset_s, event.offset_s) == pytest.approx(
        (result[0].onset_s, result[0].offset_s), abs=0.001
    )
    with pytest.raises(UsageError, match="names no format"):
        result.save(video)


def test_transcript_tiers_take_the_given_names(call, result, motion, tmp_path):
    assert call("spot", motion, "-o", tmp_path / "a.eaf", "--person", "P1", "--behavior", "smile=12")[0] == 0
    result.save(tmp_path / "b.eaf", people="P1", behaviors={"smile": "12"})
    for name in ("a.eaf", "b.eaf"):
        assert 'TIER_ID="P1: smile"' in (tmp_path / name).read_text(encoding="utf-8")


def test_threshold_above_an_events_score_makes_it_a_candidate(result, motion):
    threshold = 0.9999
    (coding,) = mienspot.spot(motion, threshold=threshold).codings
    assert (coding.events, coding.observation.settings["threshold"]) == ((), threshold)
    strongest = max(coding.observation.candidates, key=lambda candidate: candidate.score)
    assert strongest.onset_s == pytest.approx(result[0].onset_s, abs=0.1)


@pytest.mark.parametrize("research_only", [False, True])
def test_action_units_are_output_only_with_a_research_only_model(broad_smile, tmp_path, research_only):
    save_spotter(tmp_path / "model.npz", replace(load_spotter("default"), research_only=research_only))
    result = mienspot.spot(broad_smile, model=tmp_path / "model.npz", signals=tmp_path / "signals.csv")
    assert ("au12" in pd.read_csv(tmp_path / "signals.csv")) == research_only
    assert ("au12" in result.signals_to_dataframe()) == research_only
    assert ("AU12" in result.actions_to_dataframe().action.tolist()) == research_only


@pytest.mark.parametrize("flag", ["-o", "--summary", "--actions", "--signals"])
def test_edited_output_is_kept_unless_overwrite_is_given(call, motion, tmp_path, flag):
    arguments = ("spot", motion, flag, table := tmp_path / "labels.csv")
    assert (call(*arguments)[0], call(*arguments)[0]) == (0, 0)
    original = table.read_text()
    table.write_text(edited := original.replace("recording", "Recording", 1))
    exit_code, _, stderr = call(*arguments)
    assert (exit_code, table.read_text()) == (2, edited)
    assert "pass --overwrite to replace it" in stderr
    assert (call(*arguments, "--overwrite")[0], table.read_text()) == (0, original)


@pytest.mark.parametrize(
    ("parameter", "name"),
    [("output", "a.eaf"), ("output", "a.json"), ("report", "a.html"), ("plot", "a.png"), ("video", "a.mp4")],
)
def test_foreign_output_is_refused_before_the_input_is_opened(tmp_path, parameter, name):
    (tmp_path / name).write_text("a person's work")
    with pytest.raises(UsageError, match="`overwrite=True`"):
        mienspot.spot(tmp_path / "absent.mp4", **{parameter: tmp_path / name})


def test_review_saved_during_the_run_is_kept(result, motion, tmp_path, monkeypatch):
    labels, actions = tmp_path / "labels.csv", tmp_path / "actions.csv"

    def save_review_and_spot(*_):
        labels.write_text("review")
        return result.codings

    monkeypatch.setattr("mienspot.api.spot_job.spot_recording", save_review_and_spot)
    with pytest.raises(MienspotError, match="edited"):
        mienspot.spot(motion, labels, actions=actions)
    assert (labels.read_text(), actions.exists()) == ("review", True)


def test_save_keeps_a_foreign_file_and_expands_the_home_directory(result, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "labels.csv").write_text("review")
    with pytest.raises(UsageError, match="`overwrite=True`"):
        result.save("~/labels.csv")
    result.save("~/labels.csv", overwrite=True)
    assert len(read_codings(tmp_path / "labels.csv")[0].events) == 1


def test_failed_report_keeps_the_event_table(run, motion, tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    events, report = tmp_path / "events.csv", tmp_path / "review.html"
    process = run("spot", motion, "-o", events, "--report", report, preexec_fn=limit_file_size)
    assert (process.returncode, list(tmp_path.iterdir())) == (1, [events])
    assert process.stderr.splitlines()[-1].startswith(f"Error: {report}: cannot be written")
    assert len(read_codings(events)[0].events) == 1


def test_extract_refuses_a_table_name_and_accepts_one_motion_file(motion, tmp_path):
    with pytest.raises(UsageError, match="mienspot measure"):
        mienspot.extract(motion, tmp_path / "x.csv")
    assert mienspot.extract(motion, tmp_path / "x.npz").files == {"interview": tmp_path / "x.npz"}
    assert [(path.name, path.is_file()) for path in tmp_path.iterdir()] == [("x.npz", True)]


def test_fps_that_cannot_change_stored_motion_is_a_warning(motion):
    with pytest.warns(mienspot.MienspotWarning, match="fixed at 30 fps.*`fps`=120 does not change them"):
        mienspot.spot(motion, fps=120)


@pytest.mark.filterwarnings("ignore:.*overrides the file")
def test_fps_overrides_the_container_in_events_and_in_the_study_that_they_label(result, video, tmp_path):
    shutil.copy(video, tmp_path)
    (event,) = mienspot.spot(tmp_path, tmp_path / "labels.csv", fps=24, neutral=(0, 0.4))
    assert event.onset_s == pytest.approx(result[0].onset_s * 30 / 24, abs=0.1)
    assert load_study(tmp_path).samples[0].face.motion.times[-1] == pytest.approx(149 / 24, abs=0.01)
    (tmp_path / "labels.csv").write_text("recording,onset_s,offset_s\ninterview,1,2\n")
    assert load_study(tmp_path, fps=24).samples[0].face.motion.times[-1] == pytest.approx(149 / 30, abs=0.01)


def test_frame_directory_needs_fps_and_its_table_is_a_study(call, video, tmp_path):
    (tmp_path / "take 1").mkdir()
    with av.open(video) as container:
        for number, frame in zip(range(75), container.decode(video=0), strict=False):
            cv2.imwrite(str(tmp_path / "take 1" / f"{number}.jpg"), frame.to_ndarray(format="bgr24"))
    exit_code, _, stderr = call("spot", tmp_path / "take 1")
    assert (exit_code, "--fps" in stderr) == (2, True)
    mienspot.spot(tmp_path, tmp_path / "labels.csv", fps=30)
    ((path, coding),) = read_study(tmp_path)
    assert (path.name, coding.fps, len(coding.events)) == ("take 1", 30, 1)


def test_truncated_video_gives_results_a_warning_and_exit_1(run, video, tmp_path):
    data = video.read_bytes()
    (tmp_path / "cut.mkv").write_bytes(data[: len(data) * 7 // 10])
    process = run("spot", tmp_path / "cut.mkv", "-o", tmp_path / "events.csv", "--neutral", "0-0.4")
    assert (process.returncode, process.stderr.startswith("Warning: "), " s" in process.stderr) == (
        1,
        True,
        True,
    )
    assert len(list(csv.DictReader((tmp_path / "events.csv").read_text().splitlines()))) == 1


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"output": "x.doc"}, UsageError, "names no format"),
        ({"signals": "x.json"}, UsageError, r"\.csv"),
        ({"plot": "x.csv"}, UsageError, "png"),
        ({"threshold": 2}, UsageError, "`threshold`=2"),
        ({"neutral": (1,)}, UsageError, "`neutral`"),
        ({"output": "x.csv", "summary": "x.csv"}, UsageError, "two outputs"),
        ({"report": "x.csv"}, UsageError, r"\.html"),
        ({"jobs": 0}, UsageError, "`jobs`=0"),
        ({"start": 3, "end": 2}, UsageError, "`end`=2"),
        ({"model": "absent"}, MienspotError, "no such model"),
        ({"output": "unread.mp4/x.csv"}, MienspotError, "cannot be written"),
    ],
)
def test_invalid_argument_is_refused_before_the_input_is_opened(
    tmp_path, monkeypatch, options, error, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "unread.mp4").touch()
    with pytest.raises(error, match=message):
        mienspot.spot("unread.mp4", **options)


def test_missing_file_is_one_line_and_no_output(run, tmp_path):
    process = run("spot", tmp_path / "absent.mp4", "-o", tmp_path / "events.csv")
    assert (process.returncode, process.stdout, process.stderr.count("\n")) == (1, "", 1)
    assert not list(tmp_path.iterdir())


def test_malformed_neutral_span_is_a_usage_error(call):
    assert call("spot", "a.mp4", "--neutral", "1.5")[0] == 2


def test_name_that_is_not_utf8_or_not_ascii_is_printed_and_written(run, motion, tmp_path):
    shutil.copy(motion, tmp_path / "Zoë.npz")
    process = run("spot", tmp_path / "Zoë.npz", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (process.returncode, process.stdout.splitlines()[1].split()[0]) == (0, "Zo\\xeb")
    coding = Coding(os.fsdecode(b"caf\xe9"), media=os.fsdecode(b"/caf\xe9.mp4"))
    for name in ("x.csv", "x.eaf", "x.boris", "x.vtt", "x.json"):
        write_codings(tmp_path / name, [coding])
    assert read_codings(tmp_path / "x.json") == [coding]


def test_missing_extra_names_this_installation(monkeypatch):
    monkeypatch.setattr("mienspot.core.extras.find_spec", lambda _: None)
    with pytest.raises(MienspotError, match="pip install") as caught:
        mienspot.spot("a.mp4", scheduler="none://")
    assert f"{Path(__file__).resolve().parents[2]}[cluster]" in str(caught.value)
