"""A study's index page, which links to each recording's review page and saves the labels of all."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from mienspot.core.events import Coding
from mienspot.io.labels import group_by_recording
from mienspot.review.rendering import make_relative_url, write_page
from mienspot.review.summary import build_summary


def get_page_path(index: Path, recording: str) -> Path:
    """Return the path of the review page that the page `index` links to for the name `recording`."""
    return index.with_name(f"{index.stem}_pages") / f"{recording}.html"


def write_index(
    path: Path,
    codings: Sequence[Coding],
    *,
    failures: Mapping[str, str] | None = None,
    damage: Mapping[str, str] | None = None,
    faces: bool = True,
) -> None:
    """Write the index of a study to `path`.

    Args:
        path: The HTML file.
        codings: The results of every recording that has any.
        failures: The error message of each recording that has none, by name.
        damage: Where and why decoding stopped early, by name.
        faces: Whether the linked pages hold clips of the faces.
    """
    recordings = group_by_recording(codings)
    write_page(
        path,
        "index.html",
        recordings=recordings,
        urls={name: make_relative_url(path, get_page_path(path, name)) for name in recordings},
        summaries=[build_summary(group) for group in recordings.values()],
        event_count=sum(len(coding.events) for coding in codings),
        failures=failures or {},
        damage=damage or {},
        has_faces=faces,
    )
