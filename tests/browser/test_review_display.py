"""The aligned face, the full video and the layout, on a video whose frames show their indices."""

import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import expect
from review_cases import FPS, SMILE, make_result, write_study

from mienspot.review.page import write_review

pytestmark = pytest.mark.browser

COUNT_OPAQUE_PIXELS = """canvases => canvases.map((canvas) => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return data.filter((value, index) => index % 4 === 3 && value).length;
})"""


def test_each_frame_shown_is_the_one_at_its_time(user, indexed_video):
    user.open_result(media=indexed_video, events=(replace(SMILE, onset_s=1.02),))
    user.press_keys("1")
    assert user.read_frame_index(31 / FPS) == 31
    user.press_keys(".")
    assert user.read_frame_index(32 / FPS) == 32
    user.press_keys("Home Shift+ArrowRight Shift+ArrowRight")
    for key, indices in (("ArrowLeft", (59, 58)), ("ArrowRight", (59, 60, 61))):  # across two clips
        for index in indices:
            user.press_keys(key)
            assert user.read_frame_index(index / FPS) == index
    user.page.mouse.click(*user.get_timeline_point(9.5))
    user.expect_text("#remark", "Not observed: no face")


def test_evidence_names_own_side_and_compares_cut_event_with_offset(user):
    user.open_result(events=(SMILE, replace(SMILE, onset_s=1.5, cut="start")))
    user.expect_text("#regions", "↑right mouth corner4.0")  # on the image's left
    user.expect_text("#unit-list", "AU 12lip corner puller0.97")
    user.press_keys("f")
    user.expect_text("#phase", "apex")
    user.expect_text("#phase", "onset")
    user.press_keys("j")
    user.expect_text("#evidence", "Offset to apex")
    user.expect_text("#phase", "offset")


def test_previous_images_are_cleared_while_next_are_decoded(user, indexed_video):
    user.page.add_init_script("""
      const { flush } = VideoDecoder.prototype;
      VideoDecoder.prototype.flush = async function () {
        await window.gate?.promise;
        return flush.call(this);
      };
    """)
    user.open_result(media=indexed_video, face_count=2)
    user.press_keys("1")
    expect(user.page.locator("canvas[data-time]")).to_have_count(4)
    canvases = user.page.locator("#loop, .still canvas")
    assert all(canvases.evaluate_all(COUNT_OPAQUE_PIXELS))

    user.page.evaluate("() => { window.gate = Promise.withResolvers(); }")
    user.press_keys("g")
    user.expect_text("#title", "Face 2")
    user.expect_text("#remark", "Loading")
    assert canvases.evaluate_all(COUNT_OPAQUE_PIXELS) == [0, 0, 0, 0]
    user.page.evaluate("gate.resolve()")
    expect(user.page.locator("canvas[data-time]")).to_have_count(4)


def test_full_video_follows_its_own_clock_and_marks_faces(user, indexed_video):
    path, video = user.directory / "review.html", user.directory / indexed_video.name
    shutil.copy(indexed_video, video)
    recording, codings = make_result(media=video, face_count=2)
    first, second = recording.faces
    top_right_quarter = second.track.alignment * 0.5 + [[0, 0, 80], [0, 0, 0]]
    faces = (first, replace(second, track=replace(second.track, alignment=top_right_quarter)))
    write_review(path, replace(recording, faces=faces, media_start_s=0.5), codings)
    user.open_page(path)
    user.press_keys("2")
    user.page.wait_for_function("Math.floor(30 * document.querySelector('video').currentTime) === 60")

    markers = user.page.locator(".face-marker")
    expect(markers).to_have_text(["Face 1", "Face 2"])
    expect(markers.last).to_be_visible()
    frame, marker = markers.first.bounding_box(), markers.last.bounding_box()  # face 1 fills the frame
    assert frame["width"] / frame["height"] == pytest.approx(160 / 192, abs=0.02)
    assert marker == pytest.approx(
        frame
        | {"x": frame["x"] + frame["width"] / 2, "width": frame["width"] / 2, "height": frame["height"] / 2},
        abs=2,
    )
    markers.last.click()
    user.expect_text("#title", "Face 2")
    expect(markers.last).to_have_attribute("aria-pressed", "true")
    user.press_keys("s")
    expect(user.page.locator("video")).to_have_js_property("paused", False)
    expect(user.page.locator("video")).to_have_js_property("playbackRate", 0.5)

    video.write_bytes(b"a codec that no browser has")
    user.open_page(path)
    expect(user.page.get_by_text("cannot find or play")).to_be_visible()


def test_browser_without_storage_or_decoder_says_so(user, indexed_video):
    user.page.add_init_script(
        "delete window.VideoDecoder; Storage.prototype.setItem = () => { throw new Error('full'); }"
    )
    user.open_result(media=indexed_video)
    user.press_keys("a")
    user.expect_text("#storage-notice", "cannot keep edits")
    user.expect_text("#remark", "cannot decode the clips")
    assert len(user.save_coding().events) == 1


def test_pages_fit_every_width(user):
    name = "participant_017_session_2_camera_left"
    index = write_study(user.directory / "study.html", [make_result(name, face_count=2)])
    user.open_page(index)
    for width in (360, 750, 1180):
        user.page.set_viewport_size({"width": width, "height": 700})
        assert user.page.evaluate("document.documentElement.scrollWidth") == width
        assert user.page.locator(".name a").first.bounding_box()["height"] < 45  # at most two lines
        assert user.page.locator(".strip").first.bounding_box()["width"] > 200
    user.page.get_by_role("link", name=name).first.click()
    user.wait_until_ready()
    for width in (360, 750, 1180, 1920):
        user.page.set_viewport_size({"width": width, "height": 700})
        assert user.page.evaluate("document.documentElement.scrollWidth") == width
