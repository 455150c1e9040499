import base64
import json
import os
import zlib
from dataclasses import replace

import numpy as np
import pytest
from lxml import html
from review_cases import make_face, make_result, write_indexed_video, write_study

from mienspot.core.errors import MienspotWarning
from mienspot.core.recording import Face
from mienspot.review.page import write_review

FACE_MARKERS = ('id="clip-1-0"', "videos/a%20%231.mp4", "<video", "This page contains faces", '"boxes"')


@pytest.fixture
def video(tmp_path):
    (tmp_path / "videos").mkdir()
    return write_indexed_video(tmp_path / "videos" / "a #1.mp4")


def render_page(directory, recording, codings, **options):
    write_review(directory / "page.html", recording, codings, **options)
    return (directory / "page.html").read_text("utf-8")


def unpack_series(packed):
    deltas = np.frombuffer(zlib.decompress(base64.b64decode(packed["data"])), "<i4")
    return deltas.reshape(-1, packed["width"]).cumsum(axis=0) * packed["step"]


@pytest.mark.parametrize("faces", [True, False])
def test_page_has_clips_and_video_path_only_with_faces(tmp_path, video, faces):
    page = render_page(tmp_path, *make_result(media=video), faces=faces)
    assert [marker in page for marker in FACE_MARKERS] == [faces] * len(FACE_MARKERS)
    assert (tmp_path.name in page) == faces


def test_page_omits_video_that_replaced_the_measured_one(tmp_path, video):
    recording, codings = make_result(media=video)
    write_indexed_video(video, first_index=400)
    with pytest.warns(MienspotWarning, match="not the video that was measured as 'interview'"):
        page = render_page(tmp_path, recording, codings)
    assert not any(marker in page for marker in FACE_MARKERS)
    assert "not the video that was measured" in page


def test_name_cannot_close_the_script_that_holds_it(tmp_path):
    assert "<i>" not in render_page(tmp_path, *make_result("</script><i>", warnings=("<i>",)))


def test_name_that_is_not_utf8_is_escaped_and_linked(tmp_path):
    index = write_study(tmp_path / "study.html", [make_result(os.fsdecode(b"caf\xe9"))])
    document = html.fromstring(index.read_text("utf-8"))
    (link,) = document.findall(".//li//a")
    assert (link.text, link.get("href")) == (r"caf\udce9", "study_pages/caf%E9.html")
    assert json.loads(document.get_element_by_id("data").text)[0]["name"] == r"caf\udce9"


def test_bare_motion_gets_page_without_faces(tmp_path):
    recording, codings = make_result()
    bare = replace(recording, faces=(Face(1, make_face().motion),))
    assert "No pictures of faces" in render_page(tmp_path, bare, codings)


def test_traces_keep_one_frame_blinks_and_mark_unobserved_time(tmp_path):
    document = html.fromstring(render_page(tmp_path, *make_result()))
    (face,) = json.loads(document.get_element_by_id("data").text)["faces"]
    times = unpack_series(face["series"]["traceTimes"])[:, 0]
    traces = dict(zip(face["traceNames"], unpack_series(face["series"]["traces"]).T, strict=True))
    assert list(traces) == ["AU12", "speech", "blink"]
    assert times[traces["blink"] > 0.5] == pytest.approx([3.1, 5.1, 8.1], abs=0.07)
    assert traces["AU12"].max() == pytest.approx(3, abs=0.2)
    assert times[traces["AU12"] < 0][[0, -1]] == pytest.approx([9.1, 9.9], abs=0.07)
