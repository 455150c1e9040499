"""A video goes through `spot --report`, a browser, and the commands that read the saved labels."""

import os
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect
from review_cases import HOSTILE_NAME

import mienspot
from mienspot.cli.app import run_cli
from mienspot.core.errors import MienspotWarning
from mienspot.io.events import read_codings
from mienspot.spotting.samples import hash_name
from mienspot.spotting.spotter import load_spotter
from mienspot.synthetic.footage import load_portrait
from mienspot.synthetic.movements import PlantedMovement
from mienspot.synthetic.planting import CaptureConditions, write_planted

pytestmark = [pytest.mark.browser, pytest.mark.slow]

MOVEMENTS = (PlantedMovement("smile", 0.7, 1.9, 0.08), PlantedMovement("smile", 3.3, 4.5, 0.08))
READ_CHEEK_COLOR = """(canvas) => {
  const pixel = new OffscreenCanvas(1, 1).getContext("2d");
  pixel.drawImage(canvas, canvas.width * 0.3, canvas.height * 0.45, canvas.width * 0.4, 9, 0, 0, 1, 1);
  return [...pixel.getImageData(0, 0, 1, 1).data];
}"""


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    path = tmp_path_factory.mktemp("planted") / f"{HOSTILE_NAME}.mp4"
    write_planted(path, load_portrait(), MOVEMENTS, 5.0, CaptureConditions(scale=0.75, noise=2.0))
    return path


@pytest.fixture(scope="module")
def motion(video):
    (path,) = mienspot.extract(video, video.parent / "motion").files.values()
    return path


def is_showing_skin(user):
    """The portrait's cheeks are pink, and the diagram is blue-gray."""
    user.press_keys("1")
    red, _, blue, _ = user.page.locator("#loop[data-time]").evaluate(READ_CHEEK_COLOR)
    return red > blue + 20


def approximate_observed_spans(*results):
    spans = [span for result in results for span in result.codings[0].observation.observed]
    return pytest.approx(np.array(spans), abs=0.05)


def test_saved_review_is_scored_and_trained_on(user, video):
    page, found = user.directory / "review.html", user.directory / "found.json"
    result = mienspot.spot(video, output=found, report=page)
    first_event, *other_events = result
    user.open_page(page)
    assert user.page.locator("h1").inner_text() == HOSTILE_NAME
    assert is_showing_skin(user)
    expect(user.page.locator("video")).to_have_js_property("duration", 5)
    user.press_keys("3 , , a" + " r" * len(other_events) + " Shift+W")

    labels = user.save_table("labels.csv")
    (coding,) = read_codings(labels)
    assert coding.recording == HOSTILE_NAME
    assert np.array(coding.coded) == approximate_observed_spans(result)
    expected_offset_s = (round(30 * first_event.offset_s) - 2) / 30
    assert [event.offset_s for event in coding.events] == [pytest.approx(expected_offset_s, abs=1e-3)]
    counts = mienspot.score(found, labels).scores.overall
    assert (counts.tp, counts.fp, counts.fn) == (1, len(other_events), 0)

    shutil.copy(video, user.directory)
    model = user.directory / "own.npz"
    run_cli(
        ["train", str(user.directory), "--from", "default", "--rounds", "2", "--jobs", "1", "-o", str(model)]
    )
    assert any(
        record.recording_hash == hash_name(HOSTILE_NAME, record.salt) for record in load_spotter(model).seen
    )


def test_parts_of_extracted_motion_are_reviewed_in_turn(user, motion):
    page = user.directory / "review.html"
    first_result = mienspot.spot(motion, end=2.5, report=page)
    user.open_page(page)
    user.press_keys("Home + Shift+W")
    assert is_showing_skin(user)
    first_part = user.save_table("first.csv")

    second_result = mienspot.spot(motion, start=3.0, report=page)
    user.open_page(page)
    user.expect_text("header", "3.0 s to 5.0 s of 5.0 s")
    user.load_table(first_part)
    user.expect_text("#message", "Loaded")
    user.expect_text("#progress", f"0 of {len(second_result)} reviewed, 0% watched")
    user.press_keys("Home + Shift+W")
    coding = user.save_coding()
    assert [event.onset_s for event in coding.events] == [0, 3]
    assert np.array(coding.coded) == approximate_observed_spans(first_result, second_result)


def test_batch_without_faces_has_failure_and_name_that_is_not_utf8(user, motion):
    inputs = user.directory / "inputs"
    inputs.mkdir()
    (inputs / "broken.mp4").write_bytes(b"not a video")
    shutil.copy(motion, inputs / os.fsdecode(b"caf\xe9.npz"))
    index, events = user.directory / "batch.html", user.directory / "events.csv"
    with pytest.warns(MienspotWarning, match="broken.mp4"):
        mienspot.spot(inputs, output=events, report=index, faces=False, jobs=1)
    user.open_page(index)
    user.expect_text("#failures", "broken.mp4")
    user.page.get_by_role("link", name="caf").click()
    user.expect_text("#progress", "0 of ")
    assert not is_showing_skin(user)
    user.press_keys("a")
    user.page.get_by_role("link", name="All recordings").click()
    user.expect_text("[data-progress]", "0% watchednot saved")
    assert user.save_coding().recording == read_codings(events)[0].recording
