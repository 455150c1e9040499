"""An unsaved review that release 0.1.0 left in Chromium, opened in a page with other results.

`local_storage.json` is the browser's storage after a review of the demo's video, and `labels.csv` is what
that page then saved. `video_sample.json` holds the only parts of the video that identify it to the page.
"""

import csv
import json
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect
from review_browser import browser, user  # noqa: F401
from review_cases import LAST_EVENT, SMILE, TWITCH, make_result

from mienspot.review.index import write_index
from mienspot.review.page import write_review

pytestmark = pytest.mark.browser

DIRECTORY = Path(__file__).parent
STORAGE = json.loads((DIRECTORY / "local_storage.json").read_text())
# One reviewed event is found with other bounds, one differently, and two not at all. Two are new.
NEW_EVENTS = (
    replace(SMILE, onset_s=0.2, apex_s=0.4, offset_s=0.8),
    replace(SMILE, onset_s=1.1, offset_s=2.9),
    replace(TWITCH, offset_s=4.5),
    LAST_EVENT,
)


@pytest.fixture
def coder(user):  # noqa: F811
    """A user whose browser holds the stored review, beside `review.html` and `index.html` of new results."""
    sample = json.loads((DIRECTORY / "video_sample.json").read_text())
    video = user.directory / "planted-portrait.mp4"
    video.write_bytes(
        (bytes(sample["size"] // 2) + bytes.fromhex(sample["middle_hex"])).ljust(sample["size"])
    )
    recording, codings = make_result("planted-portrait", media=video, events=NEW_EVENTS)
    write_review(user.directory / "review.html", recording, codings, faces=False)
    write_index(user.directory / "index.html", codings)
    user.page.goto((user.directory / "index.html").as_uri())
    user.page.evaluate("entries => Object.assign(localStorage, entries)", STORAGE)
    return user


def read_rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def expect_released_rows(path):
    """Assert that `path` has every cell of the released table, except the old model's untouched event."""
    expected = [row for row in read_rows(DIRECTORY / "labels.csv") if row["onset_s"] != "9.812331"]
    rows = [{column: row.get(column, "") for column in expected[0]} for row in read_rows(path)]
    assert [row for row in expected if row not in rows] == []
    return [row for row in rows if row not in expected]


def test_stored_review_opens_whole_for_one_coder_and_is_never_changed(coder):
    page = coder.directory / "review.html"
    coder.open_page(coder.directory / "index.html")
    coder.expect_text("[data-progress]", "review from 0.1.0")
    coder.open_page(page)
    coder.expect_text(".notice", "from mienspot 0.1.0, without a coder's name: 5 edits and 2 watched spans")
    coder.click_button("It is mine: import it")
    coder.open_page(page)
    expect(coder.page.locator(".notice")).to_have_count(0)

    new_rows = expect_released_rows(coder.save_table())
    assert [(row["onset_s"], row["status"]) for row in new_rows] == [
        ("0.2", "unreviewed"),
        ("11", "unreviewed"),
    ]
    assert coder.page.evaluate("({ ...localStorage })").items() >= STORAGE.items()

    coder.open_tab()
    coder.open_page(page, coder="Ben")
    coder.expect_text("#progress", "0 of 4 reviewed")
    expect(coder.page.locator(".notice")).to_have_count(0)


def test_released_table_loads_whole(coder):
    coder.open_page(coder.directory / "review.html")
    coder.load_table(DIRECTORY / "labels.csv")
    coder.expect_text("#message", "Loaded 6 annotations")
    assert len(expect_released_rows(coder.save_table())) == 3
