"""Install mienspot as a user would, in a clean environment outside the checkout, and use it there."""

import argparse
import csv
import os
import shlex
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
PACKAGE = CHECKOUT / "src" / "mienspot"
REAL_VIDEO = CHECKOUT.parent / "shared" / "data" / "video" / "smile_30fps.mp4"
MAX_ENVIRONMENT_BYTES = 1.1e9


def require_condition(condition: object, problem: str) -> None:
    if not condition:
        sys.exit(f"Install check failed: {problem}")


class Environment:
    """A new virtual environment, with an empty cache as on a first run."""

    def __init__(self, directory: Path) -> None:
        self.directory, self.root = directory, directory / "environment"
        venv.create(self.root, symlinks=True, with_pip=True)  # as `python -m venv` does
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith(("MIENSPOT", "PYTHON"))
        }
        self._variables = inherited | {"MIENSPOT_CACHE": str(directory / "cache")}

    def run_program(self, program: str, *arguments: object, exit_code: int = 0) -> str:
        command = [str(self.root / "bin" / program), *map(str, arguments)]
        process = subprocess.run(
            command, cwd=self.directory, env=self._variables, capture_output=True, text=True
        )
        output = process.stdout + process.stderr
        require_condition(
            process.returncode == exit_code, f"{shlex.join(command)} gave {process.returncode}:\n{output}"
        )
        return output

    def read_table(self, name: str) -> list[dict[str, str]]:
        return list(csv.DictReader((self.directory / name).read_text().splitlines()))

    def measure_size(self) -> int:
        return sum(path.lstat().st_size for path in self.root.rglob("*"))


def build_wheel(environment: Environment) -> Path:
    environment.run_program("pip", "wheel", "--no-deps", CHECKOUT)
    wheel = next(environment.directory.glob("*.whl"))
    require_condition(wheel.name.endswith("py3-none-any.whl"), f"{wheel.name} is not pure Python")
    sources = (path for path in PACKAGE.rglob("[!.]*") if path.is_file() and "__pycache__" not in path.parts)
    with zipfile.ZipFile(wheel) as archive:
        missing = {path.relative_to(PACKAGE.parent).as_posix() for path in sources} - set(archive.namelist())
    require_condition(not missing, f"the wheel lacks {sorted(missing)}")
    return wheel


def check_commands(environment: Environment) -> None:
    environment.run_program("mienspot", "demo")
    environment.run_program("mienspot", "measure", "mienspot-demo/planted-portrait.mp4", "-o", "signals.csv")
    rows = environment.read_table("signals.csv")
    for channel in ("au12", "eye_openness_left", "gaze_yaw_deg", "speaking"):
        require_condition(any(row.get(channel) for row in rows), f"`measure` gave no {channel}")
    if not REAL_VIDEO.is_file():
        print(f"Skipped `spot` on a real video: {REAL_VIDEO} is absent.")
        return
    outputs = ("-o", "events.csv", "--report", "review.html", "--plot", "plot.png", "--video", "copy.mp4")
    environment.run_program("mienspot", "spot", REAL_VIDEO, *outputs)
    events = environment.read_table("events.csv")
    require_condition(any(event["kind"] == "macro" for event in events), f"the smile was not found: {events}")


def check_extras(environment: Environment) -> None:
    """Each message must hold an install command, and pip must take one of them as it stands."""
    require_condition("torch" not in environment.run_program("pip", "freeze"), "PyTorch was installed")
    output = environment.run_program("mienspot", "train", ".", "-o", "model.npz", exit_code=1)
    require_condition("pip install" in output and "[train]" in output, f"no install command in: {output}")
    output = environment.run_program("mienspot", "spot", "a.mp4", "--scheduler", "none://", exit_code=1)
    planned = environment.run_program(*shlex.split(output.partition("Run: ")[2]), "--dry-run")
    require_condition(
        "distributed" in planned.partition("Would install")[2], f"this installs no Dask: {output}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="+", choices=("wheel", "git"), help="git installs the last commit")
    for method in parser.parse_args().methods:
        with tempfile.TemporaryDirectory() as scratch:
            environment = Environment(Path(scratch))
            source = build_wheel(environment) if method == "wheel" else f"git+{CHECKOUT.as_uri()}"
            pins = CHECKOUT / "constraints.txt"
            environment.run_program("pip", "install", "--only-binary", ":all:", "--constraint", pins, source)
            check_commands(environment)
            check_extras(environment)
            size = environment.measure_size()
            require_condition(size < MAX_ENVIRONMENT_BYTES, f"the environment is {size / 1e6:.0f} MB")
            print(f"Installed from {method}: it works, in an environment of {size / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
