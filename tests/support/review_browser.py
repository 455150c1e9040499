"""Real browsers and Node.js, for pages that are opened from disk. Import the fixtures where they are used."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from review_cases import STRIPE_COUNT, make_result

from mienspot.io.events import read_codings
from mienspot.review.page import write_review

_CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_TIMEOUT_MS = 30_000  # the machine may be busy with other tests
expect.set_options(timeout=_TIMEOUT_MS)

# Reads the frame's index from its stripes, below the arrows.
_READ_STRIPES = """(canvas, stripeCount) => {
  const context = canvas.getContext("2d");
  const row = context.getImageData(0, Math.floor(canvas.height * 0.9), canvas.width, 1).data;
  const { a: scale, e: center } = context.getTransform();
  let index = 0;
  for (let bit = 0; bit < stripeCount; bit++) {
    const x = Math.round(center + scale * 1.8 * ((bit + 0.5) / stripeCount - 0.5));
    index |= (row[4 * x] > 128) << bit;
  }
  return index;
}"""


def find_program(*names):
    """Return the path of the first of `names` on PATH. Without one, skip the test, or fail it in CI."""
    if path := next(filter(None, map(shutil.which, names)), None):
        return path
    stop_test = pytest.fail if os.environ.get("MIENSPOT_REQUIRE_BROWSER") == "1" else pytest.skip
    return stop_test(f"the review pages were not tested: {names[0]} is not on PATH")


@pytest.fixture(scope="module")
def browser():
    path = find_program(*_CHROMIUM_NAMES)
    with sync_playwright() as playwright:
        # Without a graphics card, an emulated one costs more than drawing directly.
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture
def user(browser, tmp_path):
    user = BrowserUser(browser, tmp_path)
    yield user
    user.context.close()
    assert user.errors == []


class BrowserUser:
    """A user of one browser profile. `errors` collects console errors and network requests."""

    def __init__(self, browser, directory):
        self.directory = directory
        self.errors = []
        self.context = browser.new_context(viewport={"width": 1366, "height": 700})
        self.context.set_default_timeout(_TIMEOUT_MS)
        self.context.on("weberror", lambda error: self.errors.append(str(error.error)))
        self.context.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        self.context.on("request", self._record_request)
        self.page = self.context.new_page()

    def _record_request(self, request):
        if not request.url.startswith(("file:", "blob:", "data:")):
            self.errors.append(request.url)

    def open_tab(self):
        self.page = self.context.new_page()

    def open_page(self, path, coder="Ann"):
        """Open the page at `path`, and enter as `coder` if it asks."""
        self.page.goto(path.as_uri())
        self.page.locator("#coder-dialog[open], #coder:not(:empty)").wait_for()
        if self.page.locator("#coder-dialog").is_visible():
            self.enter_name(coder)
        self.wait_until_ready()

    def open_result(self, name="interview", **result_options):
        """Write the review page of a constructed result, open it, and return its path."""
        path = self.directory / "review.html"
        write_review(path, *make_result(name, **result_options))
        self.open_page(path)
        return path

    def wait_until_ready(self):
        self.page.locator("#progress:not(:empty), [data-progress] .badge").first.wait_for()

    def enter_name(self, coder):
        self.page.locator("#coder-name").fill(coder)
        self.press_keys("Enter")

    def press_keys(self, keys):
        for key in keys.split():
            self.page.keyboard.press(key)

    def click_button(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def get_timeline_point(self, time_s, view=(0, 12), canvas="#event-canvas", height_fraction=0.7):
        box = self.page.locator(canvas).bounding_box()
        x = box["x"] + box["width"] * (time_s - view[0]) / (view[1] - view[0])
        return x, box["y"] + height_fraction * box["height"]

    def expect_text(self, selector, text):
        expect(self.page.locator(selector)).to_contain_text(text)

    def read_frame_index(self, time_s):
        """Return the index in the frame's stripes, once the page has drawn the time `time_s`."""
        canvas = self.page.locator("#loop")
        expect(canvas).to_have_attribute("data-time", f"{time_s:.3f}")
        return canvas.evaluate(_READ_STRIPES, STRIPE_COUNT)

    def save_table(self, name=None):
        """Save the page's or the study's labels, under `name` or else the name that the page suggests."""
        with self.page.expect_download() as download:
            self.page.locator("header .primary").click()
        path = self.directory / (name or download.value.suggested_filename)
        download.value.save_as(path)
        self.click_button("It is saved")
        return path

    def save_coding(self):
        (coding,) = read_codings(self.save_table())
        return coding

    def choose_files(self, button_name, *paths):
        with self.page.expect_file_chooser() as chooser:
            self.click_button(button_name)
        chooser.value.set_files(paths)

    def load_table(self, path):
        self.choose_files("Load…", path)
