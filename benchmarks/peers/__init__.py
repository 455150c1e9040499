"""Other programs, each run in an environment of its own, which is made on first use."""

import os
import subprocess
import sys
from pathlib import Path

WORK_DIRECTORY = Path(__file__).parents[1] / "work"
_REQUIREMENTS = {
    # This MediaPipe has no build for Python 3.13 or later.
    "face_mesh": (os.environ.get("MEDIAPIPE_PYTHON", "python3.12"), "mediapipe==0.10.21"),
    "dense_flow": (sys.executable, "opencv-contrib-python-headless<5"),
}


def install_peer(name: str) -> Path:
    """Create the environment of the peer `name` if necessary, and return its interpreter."""
    python = WORK_DIRECTORY / name / "bin" / "python"
    if not (marker := WORK_DIRECTORY / name / "ready").exists():
        base_python, requirement = _REQUIREMENTS[name]
        subprocess.run([base_python, "-m", "venv", WORK_DIRECTORY / name], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", requirement], check=True)
        marker.touch()
    return python


def run_peer(name: str, *arguments: object) -> float:
    """Return the frames per second of the peer `name`, without its start-up."""
    command = [install_peer(name), Path(__file__).with_name(f"{name}.py"), *map(str, arguments)]
    frames, seconds = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()
    return int(frames) / float(seconds)
