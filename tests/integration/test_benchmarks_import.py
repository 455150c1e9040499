import subprocess
import sys
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
IMPORT_ALL = """
import importlib, sys
sys.path.insert(0, sys.argv[1])
for name in sys.argv[2:]:
    importlib.import_module(name)
"""


@pytest.mark.slow
def test_every_benchmark_imports_without_side_effects(tmp_path):
    names = sorted(path.stem for path in BENCHMARKS.glob("*.py"))
    assert "speed" in names
    command = [sys.executable, "-c", IMPORT_ALL, BENCHMARKS, *names]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120, check=False)
    assert (process.returncode, process.stdout, list(tmp_path.iterdir())) == (0, "", []), process.stderr
