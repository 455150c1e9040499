import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session", autouse=True)
def isolate_cache(tmp_path_factory):
    """Tests share the user's face models, and nothing else from the cache."""
    from mienspot.face.model_store import get_models_directory

    os.environ["MIENSPOT_MODELS"] = str(get_models_directory())
    os.environ["MIENSPOT_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def shared():
    """The directory of real studies and videos, which is not part of the repository."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the real data is not in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def run():
    """Run the command in a process of its own."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "mienspot", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    return run
