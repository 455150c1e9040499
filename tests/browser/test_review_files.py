"""Saving, loading, and the review that the browser stores."""

import csv
from dataclasses import replace

import pytest
from playwright.sync_api import expect
from review_cases import LAST_EVENT, SMILE, TWITCH

from mienspot.io.events import read_codings

pytestmark = pytest.mark.browser


def expect_unsaved(user, is_unsaved):
    expect(user.page.locator("button.unsaved")).to_have_count(int(is_unsaved))


def test_untouched_recording_without_events_is_not_saved_as_coded(user):
    user.open_result("=calm", events=())
    user.expect_text("#nothing", "No events to review")
    saved = user.save_table()
    assert [(coding.recording, coding.coded) for coding in read_codings(saved)] == [("=calm", ())]
    assert saved.read_text().splitlines()[1].startswith("'=calm,")


def test_loading_is_saved_keeps_own_columns_and_is_undone_with_its_threshold(user):
    user.open_result()
    table = user.directory / "own.csv"
    table.write_text(
        "recording,onset_s,apex_s,offset_s,score,status,room,unassessed_action_units\n"
        "interview,0,,5,,coded,quiet\ninterview,5,,8,,coded,noisy\ninterview,6,6.5,7,0.32,unreviewed,,4+6+12\n"
    )
    user.load_table(table)
    user.expect_text("#threshold-value", "0.32")
    expect_unsaved(user, False)
    user.press_keys("Shift+W")
    with user.save_table().open() as file:
        coded = [row for row in csv.DictReader(file) if row["status"] == "coded"]
    assert [(row["onset_s"], row["room"]) for row in coded] == [
        ("0", "quiet"),
        ("5", "noisy"),
        ("8", ""),
        ("10", ""),
    ]
    user.press_keys("u u")
    user.expect_text("#threshold-value", "0.50")


def test_cancelled_download_does_not_count_as_saved(user):
    user.open_result()
    user.press_keys("a")
    with user.page.expect_download() as download:
        user.press_keys("Control+s")
    download.value.cancel()
    user.click_button("I cancelled")
    user.page.reload()
    user.expect_text("#progress", "1 of 3")
    expect_unsaved(user, True)
    user.save_table()
    user.page.reload()
    user.expect_text("#progress", "1 of 3")
    expect_unsaved(user, False)


def test_loading_over_unsaved_edits_asks_first(user):
    user.open_result()
    untouched = user.save_table("untouched.csv")
    user.press_keys("a")
    with user.page.expect_event("dialog") as question:
        user.load_table(untouched)
    question.value.dismiss()
    assert len(user.save_coding().events) == 1


def test_spreadsheet_of_study_loads_whole_and_invalid_tables_change_nothing(user):
    user.open_result()
    table = user.directory / "study.csv"
    table.write_text(
        "My study\r\nRecording;Onset (s);Offset (s);Subject;Note\r\n"
        'other;1,250;2,5;s1;"a;b"\r\n\r\ninterview;1,1;2,5;s2;big\r\n',
        "utf-8-sig",
    )
    user.load_table(table)
    user.expect_text("#progress", "1 of 3 reviewed")
    saved = user.save_table()
    own, other = read_codings(saved)
    assert (own.subject, own.coded, own.events[0].onset_s) == ("s2", ((0, 12),), 1.1)
    assert (other.subject, other.coded, other.events[0].onset_s) == ("s1", None, 1.25)
    assert all(f",{note}\n" in saved.read_text() for note in ("Note", "a;b", "big"))

    for row, expected in (
        ("someone,1,2,", "labels “someone”, not “interview”"),
        ("interview,3,2,", "row 2: offset_s 2 is not after onset_s 3"),
        ("interview,100,200,", "outside the recording"),
        ("interview,1,2,Ben", "holds the labels of Ben"),
    ):
        table.write_text(f"recording,onset_s,offset_s,coder\n{row}\n")
        user.load_table(table)
        user.expect_text("#message", expected)
    assert user.save_table("after.txt").read_bytes() == saved.read_bytes()


def test_review_belongs_to_one_recording_and_outlives_new_results(user):
    user.open_result()
    user.press_keys("r")
    user.open_result("another")
    user.expect_text("#progress", "0 of 3 reviewed")
    expect(user.page.locator(".notice")).to_have_count(0)

    earlier = replace(TWITCH, onset_s=0.2, apex_s=0.3, offset_s=0.5)
    path = user.open_result(events=(earlier, replace(SMILE, onset_s=1.1, score=0.8), LAST_EVENT))
    user.click_button("Import it")
    user.open_page(path)
    expect(user.page.locator(".notice")).to_have_count(0)
    assert [(event.status, event.onset_s) for event in user.save_coding().expressions] == [
        ("unreviewed", 0.2),
        ("rejected", 1),
        ("unreviewed", 11),
    ]


def test_two_tabs_of_one_coder_keep_both_edits(user):
    path = user.open_result()
    user.press_keys("r")
    first_tab = user.page
    user.open_tab()
    user.open_page(path, coder="ann")
    user.press_keys("a")
    user.page = first_tab
    user.expect_text("#progress", "2 of 3 reviewed")
    user.press_keys("j r")
    assert [event.status for event in user.save_coding().expressions] == [
        "rejected",
        "accepted",
        "rejected",
    ]
