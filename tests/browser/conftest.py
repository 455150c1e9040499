import pytest
from review_browser import browser, user  # noqa: F401
from review_cases import write_indexed_video


@pytest.fixture(scope="session")
def indexed_video(tmp_path_factory):
    return write_indexed_video(tmp_path_factory.mktemp("video") / "a #1.mp4")
