"""A study's index, and two coders from the first page to the agreed table."""

import os
from dataclasses import replace

import pytest
from playwright.sync_api import expect
from review_cases import HOSTILE_NAME, OBSERVED, SMILE, TWITCH, make_result, write_study

import mienspot
from mienspot.io.events import read_codings

pytestmark = pytest.mark.browser


def follow_link(user, name):
    user.page.get_by_role("link", name=name).first.click()


def review_recordings(user, keys_by_name):
    """From the index, press keys on each page in turn, and return to the index by the last page's link."""
    follow_link(user, next(iter(keys_by_name)))
    for name, keys in keys_by_name.items():
        expect(user.page.locator("h1")).to_have_text(name)
        user.expect_text("#progress", "0 of")  # nothing of another coder's is shown
        user.press_keys(keys)
        follow_link(user, "Next recording")
    user.expect_text("#message", "That was the last recording")


def test_two_coders_on_one_computer_reach_agreed_table(user):
    index = write_study(user.directory / "study.html", [make_result("first"), make_result("second")])
    user.open_page(index, coder="Ann")
    review_recordings(user, {"first": "a a r Shift+W", "second": "a a a Shift+W"})
    expect(user.page.locator("[data-progress] .accepted")).to_have_text(["3 of 3 reviewed, 100% watched"] * 2)
    ann_table = user.save_table()

    user.click_button("Coder: Ann")
    user.enter_name("Ben")
    user.expect_text("#coder", "Coder: Ben")
    expect(user.page.locator("[data-progress]")).to_have_text(["not started"] * 2)
    review_recordings(user, {"first": "e 1 2 Enter a r r Shift+W", "second": "3 . . . a a a Home + Shift+W"})
    ben_table = user.save_table()
    assert (ann_table.name, ben_table.name) == ("labels-Ann.csv", "labels-Ben.csv")
    assert [(coding.coder, len(coding.events)) for coding in read_codings(ann_table)] == [
        ("Ann", 2),
        ("Ann", 3),
    ]

    user.click_button("Coder: Ben")
    user.click_button("Compare")
    cells = user.page.locator("#agreement tr").nth(1).locator("td")
    # Of 22 s watched: 4.3 s in both coders' events, 0.3 s in Ann's only, and 1.1 s in Ben's only.
    expect(cells).to_have_text(["events", "4", "1", "1", "0.80", "0.82", "0.00", "0.03"])
    comparison = mienspot.score(ann_table, ben_table, any_kind=True)
    assert comparison.scores.overall.f1 == pytest.approx(0.8)
    user.expect_text("#agreement", f"AU agreement {comparison.agreement.ratio:.2f}, over the 3 ")

    follow_link(user, "first")
    user.expect_text("#progress", "0 of 2 resolved")
    user.expect_text("#facts", "Differs: AUs")
    expect(user.page.locator("#versions button")).to_contain_text(["Ann6+12", "Ben12"])
    user.press_keys("5")
    user.expect_text("#facts", "Differs: presence")
    user.press_keys("4")
    follow_link(user, "Next recording")
    expect(user.page.locator("h1")).to_have_text("second")
    user.expect_text("#versions", "nothing here")
    user.press_keys("4 5")
    user.click_button("Agreement")
    user.expect_text("#agreement", "Same kind in 3 of 3")
    user.press_keys("Escape")
    follow_link(user, "All recordings")
    expect(user.page.locator("[data-progress] .accepted")).to_have_count(2)
    agreed_table = user.save_table()
    expect(user.page.locator("#problems")).to_be_hidden()

    first, second = read_codings(agreed_table)
    assert (agreed_table.name, first.coder, first.coded) == ("labels-Ann+Ben.csv", "Ann+Ben", OBSERVED)
    assert [(event.onset_s, event.action_units) for event in first.events] == [(1, "12"), (4, "4")]
    assert [(event.onset_s, event.offset_s) for event in second.events] == [(1, 2.6), (4, 4.3), (11, 12)]

    user.page.goto("about:blank")
    user.open_page(index, coder="Ann")  # it asks again, and a coder's own review is as they left it
    assert user.save_table("again.txt").read_bytes() == ann_table.read_bytes()


def test_saving_study_names_missing_outdated_damaged_and_incomplete(user):
    index = user.directory / "study.html"
    names = ("outdated", "damaged", "unwatched", HOSTILE_NAME)
    write_study(index, [make_result(name) for name in names])
    user.open_page(index)
    review_recordings(user, dict(zip(names, ("a r", "a", "a a a", ""), strict=True)))
    key = user.page.evaluate("Object.keys(localStorage).find((key) => !localStorage[key].includes('\"p1\"'))")
    user.page.evaluate("key => localStorage[key] = localStorage[key].slice(0, 50)", key)
    new_events = (
        replace(SMILE, onset_s=1.1, score=0.8),
        replace(TWITCH, onset_s=7, apex_s=7.1, offset_s=7.3),
    )
    results = [make_result("outdated", events=new_events), *map(make_result, names[1:])]
    write_study(
        index, results, failures={"<i>bad": "<i>bad.mp4: not a video"}, damage={"unwatched": "cut short"}
    )
    user.open_page(index)
    user.expect_text("#failures", "<i>bad.mp4: not a video")
    expect(user.page.locator("[data-progress] .accepted")).to_have_count(0)

    outdated, unwatched = read_codings(user.save_table())
    assert [event.status for event in outdated.expressions] == ["accepted", "rejected", "unreviewed"]
    assert (unwatched.recording, len(unwatched.events)) == ("unwatched", 3)
    for problem in (
        "outdated: out of date",
        "damaged: damaged",
        "unwatched: incomplete, with 3 of 3 reviewed, 0% watched",
        "unwatched: damaged",
        f"{HOSTILE_NAME}: missing",
        "<i>bad: missing",
    ):
        user.expect_text("#problems", problem)


def test_index_merges_files_of_different_faces_and_names_the_others(user):
    index = write_study(user.directory / "study.html", [make_result("pair", face_count=2)])
    files = []
    for name, keys in (("old.csv", "r"), ("face1.csv", "a Shift+W"), ("face2.csv", "g r a")):
        user.open_page(user.directory / "study_pages" / "pair.html")
        user.press_keys(keys)
        files.append(user.save_table(name))
        user.page.evaluate("localStorage.clear()")
    os.utime(files[0], (0, 0))
    for name, content in (
        ("truncated.csv", b'recording,onset_s,offset_s\npair,1,"2'),
        ("other.csv", b"recording,onset_s,offset_s\nstranger,1,2\n"),
        ("namesake.csv", b"recording,face,onset_s,offset_s,page_id\npair,1,7,8,r00000000-00000000\n"),
    ):
        files.append(user.directory / name)
        files[-1].write_bytes(content)
    user.open_page(index)
    user.choose_files("Add saved files…", *files)
    user.expect_text("#message", "Added labels for 1 recording")

    first, second = read_codings(user.save_table())
    assert [event.status for event in first.expressions] == ["accepted", "unreviewed", "unreviewed"]
    assert [event.status for event in second.expressions] == ["rejected", "accepted", "unreviewed"]
    assert (first.coded, second.coded) == (OBSERVED, ())
    for problem in (
        "old.csv: “pair” is out of date",
        "truncated.csv, row 2: a quote is not closed",
        "other.csv: “stranger” is from another study",
        "namesake.csv: “pair” is from another study",
    ):
        user.expect_text("#problems", problem)
