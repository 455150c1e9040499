"""The main path in Firefox, which gives each file its own storage.

Playwright drives only its own build of Firefox, so a Puppeteer script drives the system's.
"""

import subprocess
from pathlib import Path

import pytest
from review_browser import find_program
from review_cases import OBSERVED, make_result, write_study

from mienspot.io.events import read_codings

SCRIPT = Path(__file__).with_name("firefox_main_path.js")


@pytest.mark.browser
@pytest.mark.slow
def test_two_coders_reach_agreed_table_in_firefox(tmp_path, indexed_video):
    node, firefox = find_program("node"), find_program("firefox-esr", "firefox")
    results = [make_result(name, media=indexed_video) for name in ("first", "second")]
    index = write_study(tmp_path / "study.html", results)
    subprocess.run([node, SCRIPT, firefox, index.as_uri(), tmp_path], check=True)

    assert [len(coding.events) for coding in read_codings(tmp_path / "labels-ann.csv")] == [2, 3]
    first, second = read_codings(tmp_path / "labels-ann+ben.csv")
    assert (first.coder, first.coded) == ("ann+ben", OBSERVED)
    assert [event.status for event in first.expressions] == ["accepted", "accepted", "rejected"]
    assert [event.offset_s for event in second.events] == [2.6, 4.3, 12]
