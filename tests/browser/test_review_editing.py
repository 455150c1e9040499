"""Judging and correcting events and actions, on constructed results."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect
from review_cases import FPS, HOSTILE_NAME, OBSERVED, SMILE, TWITCH

import mienspot
from mienspot.io.events import read_codings

pytestmark = pytest.mark.browser


def describe_events(coding):
    """Return each event's status, onset, apex and offset frames, and kind."""
    return [
        (
            event.status,
            *(time_s and round(time_s * FPS) for time_s in (event.onset_s, event.apex_s, event.offset_s)),
            event.kind,
        )
        for event in coding.expressions
    ]


def test_every_edit_survives_reload_save_and_load(user):
    path = user.open_result(HOSTILE_NAME)
    user.press_keys("1 , , 2 . 3 . . . h e")
    user.page.keyboard.type("L12B+25?")
    user.press_keys("Enter a m r Home" + " Shift+ArrowRight" * 8 + " w +" + " ArrowRight" * 3 + " p")
    user.press_keys("ArrowRight " * 6 + "o w")
    user.page.reload()
    user.expect_text("#progress", "3 of 4 reviewed, 2% watched")

    saved = user.save_table()
    (coding,) = read_codings(saved)
    assert (saved.name, coding.recording, coding.coder) == ("labels-_b_é_1-Ann.csv", HOSTILE_NAME, "Ann")
    assert describe_events(coding) == [
        ("accepted", 28, 46, 78, "macro"),
        ("rejected", 120, 123, 129, "macro"),
        ("accepted", 240, 243, 249, "micro"),
        ("unreviewed", 330, 345, 360, "macro"),
    ]
    smile, twitch, _, last = coding.expressions
    assert (smile.action_units, smile.side, last.cut) == ("L12B+25?", "left", "end")
    assert (twitch.during_speech, twitch.unassessed_action_units) == (True, (12,))
    assert (coding.coded, coding.assessed_action_units, coding.actions) == (((8, 8.3),), (4, 6, 12), ())

    user.page.evaluate("localStorage.clear()")
    user.open_page(path)
    user.expect_text("#progress", "0 of 3 reviewed")
    user.load_table(saved)
    user.expect_text("#progress", "3 of 4 reviewed")
    assert user.save_table("again.txt").read_bytes() == saved.read_bytes()


def test_timeline_click_inside_neighbor_keeps_selection(user):
    user.open_result()
    user.page.mouse.click(*user.get_timeline_point(4.2))
    user.press_keys("o")
    assert [event.offset_s for event in user.save_coding().expressions] == [4.2, 4.3, 12]
    user.page.mouse.dblclick(*user.get_timeline_point(11.3))
    user.expect_text("#title", "3 of 3")


def test_dragging_moves_boundary_on_zoomed_timeline(user):
    user.open_result()
    user.press_keys("Home z")
    user.page.mouse.move(*user.get_timeline_point(2.5, view=(0, 6)))
    user.page.mouse.down()
    user.page.mouse.move(*user.get_timeline_point(3, view=(0, 6)), steps=3)
    user.page.mouse.up()
    assert user.save_coding().expressions[0].offset_s == 3


def read_playhead_time(user):
    return float(user.page.locator("#now").inner_text().removeprefix("0:"))


def test_only_played_and_observed_time_is_coded(user):
    user.open_result()
    user.press_keys("Home w Space")
    user.page.wait_for_function("document.querySelector('#now').textContent >= '0:01'")
    user.press_keys("Space")
    user.expect_text('[data-command="play"]', "Play")
    played_s = read_playhead_time(user)
    user.press_keys("j j")  # the last event's loop plays, which is not watching the recording
    user.page.wait_for_function("document.querySelector('#now').textContent >= '0:11'")
    assert user.save_coding().coded == (pytest.approx((0, played_s), abs=0.01),)  # with watching still on

    user.page.mouse.click(*user.get_timeline_point(8.8))
    user.press_keys("t")
    user.page.wait_for_function("document.querySelector('#now').textContent >= '0:10.2'")
    user.page.reload()
    user.wait_until_ready()
    _, before_gap, after_gap = user.save_coding().coded
    assert (before_gap, after_gap[0]) == ((8.8, 9), 10)
    user.press_keys("Shift+W")
    assert user.save_coding().coded == OBSERVED


def test_apex_beyond_offset_of_added_event_extends_it(user):
    user.open_result(events=())
    user.press_keys("Home + Shift+ArrowRight" + " ArrowRight" * 6 + " p Shift+ArrowRight o")
    assert describe_events(user.save_coding()) == [("accepted", 0, 36, 66, "macro")]


def test_correction_accepts_event_and_updates_kind(user):
    user.open_result()
    user.press_keys("e 1 2 Enter j 1 Shift+ArrowRight Shift+ArrowRight o")
    assert describe_events(user.save_coding())[:2] == [
        ("accepted", 30, 45, 75, "macro"),
        ("accepted", 120, 123, 180, "macro"),
    ]


def test_backspace_and_double_clicks_change_nothing_more(user):
    user.open_result()
    user.press_keys("3 . Backspace")
    user.page.locator('[data-command="accept"]').dblclick()
    user.press_keys("Home")
    user.page.locator('[data-command="add"]').dblclick()
    assert describe_events(user.save_coding())[:3] == [
        ("accepted", 0, 15, 30, "macro"),
        ("accepted", 30, 45, 76, "macro"),
        ("unreviewed", 120, 123, 129, "micro"),
    ]


def test_action_unit_input_refuses_text_that_is_not_facs(user):
    user.open_result()
    for text, invalid in (("12ajr", "ajr"), ("999", "999"), ("6+47", "47")):
        user.press_keys("e")
        user.page.keyboard.type(text)
        user.press_keys("Enter")
        user.expect_text("#message", f"“{invalid}” is not a FACS code")
        expect(user.page.locator("#units")).to_be_focused()
        user.press_keys("Tab")
        expect(user.page.locator("#units")).to_have_value("6+12")
    user.expect_text("#progress", "0 of 3 reviewed")
    user.press_keys("e 9")
    user.page.reload()  # while typing
    user.wait_until_ready()
    assert user.save_coding().events[0].action_units == "9"


def test_split_merge_delete_revert_and_redo_by_button(user):
    user.open_result()
    user.press_keys("1 Shift+ArrowRight")
    user.click_button("Split")
    assert describe_events(user.save_coding())[:2] == [
        ("accepted", 30, 45, 60, "macro"),
        ("accepted", 60, None, 75, "micro"),
    ]
    user.press_keys("j")
    user.click_button("Merge")
    merged = user.save_coding().expressions
    assert [(event.onset_s, event.offset_s, event.action_units) for event in merged] == [
        (1, 2, "6+12"),
        (2, 4.3, "4+6+12"),
        (11, 12, ""),
    ]
    user.click_button("Delete")
    user.expect_text("#progress", "1 of 2 reviewed")
    user.click_button("Undo")
    user.expect_text("#progress", "2 of 3 reviewed")
    user.click_button("Redo")
    user.click_button("Revert")
    user.expect_text("#message", "Discarded your changes")
    user.press_keys("Delete")
    assert describe_events(user.save_coding())[0] == ("rejected", 30, 45, 75, "macro")


def test_actions_are_reviewed_and_saved_by_lane(user):
    user.open_result()
    expect(user.page.locator("#action-legend button")).to_have_text(["AU12", "blink", "speech"])
    user.click_button("blink")
    user.expect_text("#title", "blink: 1 of 3")
    user.press_keys("r 3 . Home + Shift+W")
    user.expect_text("#progress", "3 of 7 reviewed, 50% watched")
    user.click_button("Accept all")
    user.page.mouse.dblclick(*user.get_timeline_point(2, canvas="#action-canvas", height_fraction=0.1))
    user.expect_text("#title", "AU12: 1 of 1")

    saved = user.save_table()
    (coding,) = read_codings(saved)
    assert [(action.action, action.status, action.offset_s) for action in coding.actions] == [
        ("blink", "accepted", 1),
        ("blink", "rejected", 3.2),
        ("blink", "accepted", pytest.approx(5.2 + 1 / FPS, abs=1e-3)),
        ("blink", "accepted", 8.2),
    ]
    assert (coding.action_spans, coding.coded, coding.events) == ({"blink": OBSERVED}, (), ())
    summary = mienspot.summarize_actions(saved).set_index("action")
    assert summary.loc["blink", ["count", "observed_s"]].tolist() == [3, 11]


def test_threshold_shows_candidates_with_reason_and_never_drops_events(user):
    user.open_result()
    user.page.locator("#threshold").fill("0.3")
    user.expect_text("#progress", "0 of 4 reviewed")
    user.press_keys("j j")
    user.expect_text("#facts", "below the threshold: blink")
    user.press_keys("a")
    user.page.locator("#threshold").fill("0.95")
    user.expect_text("#list-count", "1 shown, 3 weaker")
    user.expect_text("#progress", "1 of 4 reviewed")
    assert len(user.save_coding().expressions) == 4
    user.press_keys("3 i")
    user.expect_text("#message", "The onset must come before the offset")


def test_judging_last_event_of_face_stays_on_that_face(user):
    user.open_result(face_count=2, events=(SMILE,))
    user.press_keys("a")
    user.expect_text("#message", "Face 2 has more: press G")
    user.press_keys("a")
    user.expect_text("#title", "Face 1: 1 of 1")
    user.expect_text("#progress", "1 of 2 reviewed")
    user.press_keys("g")
    user.expect_text("#title", "Face 2: 1 of 1")


def test_labels_of_overlapping_events_do_not_overlap(user):
    user.page.add_init_script("""
      const { fillText, reset } = CanvasRenderingContext2D.prototype;
      CanvasRenderingContext2D.prototype.reset = function () { this.canvas.labels = []; reset.call(this); };
      CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
        this.canvas.labels.push({ text, left: x, right: x + this.measureText(text).width, y });
        fillText.call(this, text, x, y);
      };""")
    brow_flash = replace(SMILE, onset_s=1.1, offset_s=2.4, action_units="1+2")
    user.open_result(events=(SMILE, brow_flash, replace(TWITCH, onset_s=1.2, apex_s=2, offset_s=3)))
    labels = user.page.locator("#event-canvas").evaluate("canvas => canvas.labels")
    baselines = [label["y"] for label in labels if label["text"].startswith("○")]
    assert len(baselines) == 3
    assert all(baselines[index] - baselines[index + 1] >= 11 for index in (0, 1))
