"""The HTML that notebooks display for a result."""

from collections.abc import Sequence

from mienspot.core.events import Coding
from mienspot.pipeline.overview import collect_warnings
from mienspot.review.rendering import render_template

_MAX_ROW_COUNT = 20


def render_result_html(codings: Sequence[Coding]) -> str:
    """Return a summary, a strip and the first events of each of `codings`, with no script or image."""
    return render_template(
        "notebook.html", codings=codings, warnings=collect_warnings(codings), max_row_count=_MAX_ROW_COUNT
    )
