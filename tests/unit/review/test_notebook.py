import re

from lxml import html
from review_cases import HOSTILE_NAME, SMILE, make_coding

from mienspot.review.notebook import render_result_html


def test_notebook_display_is_truncated_and_escapes_names():
    document = html.fromstring(render_result_html([make_coding(HOSTILE_NAME, events=(SMILE,) * 25)]))
    text = re.sub(r"\s+", " ", document.text_content())
    assert f"{HOSTILE_NAME}: 25 macro and 0 micro in 12.0 s, 92% observed" in text
    assert "and 5 more" in text
    assert len(document.findall(".//tbody/tr")) == 20
