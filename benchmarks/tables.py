"""Time start-up and the commands that work on tables, small and large, each in a process of its own.

The tables are generated, so this benchmark needs no data directory.
"""

import tempfile
from pathlib import Path

import numpy as np
from timing import measure_python_cost

from mienspot.core.events import Action, Coding
from mienspot.io.results_json import write_json

READ_LANDMARKS = (
    "import pathlib, sys; from mienspot.io.landmarks import read_landmarks\n"
    "for path in pathlib.Path(sys.argv[1]).iterdir(): read_landmarks(path)"
)
READ_JSON = (
    "import pathlib, sys; from mienspot.io.results_json import read_json\n"
    "read_json(pathlib.Path(sys.argv[1]))"
)
EVENT_COUNTS = (100, 10_000, 100_000)
ACTIONS_PER_HOUR = 3600


def write_events(path: Path, event_count: int, recording_count: int, seed: int) -> Path:
    random = np.random.default_rng(seed)
    onsets = 2 * (np.arange(event_count) // recording_count) + random.uniform(0, 0.5, event_count)
    offsets = onsets + random.uniform(0.2, 2.5, event_count)
    units = random.choice(["4", "4+7", "6+12", "1+2"], event_count)
    rows = (
        f"r{i % recording_count},{onsets[i]:.3f},{offsets[i]:.3f},{units[i]}\n" for i in range(event_count)
    )
    path.write_text("recording,onset_s,offset_s,action_units\n" + "".join(rows))
    return path


def write_actions(path: Path, hour_count: int) -> Path:
    onsets = np.sort(np.random.default_rng(0).uniform(0, 3600, ACTIONS_PER_HOUR)).tolist()
    actions = tuple(Action("AU12", onset, onset + 0.7, onset + 0.3, 2.5, "both", 4.0) for onset in onsets)
    write_json(path, [Coding(f"r{hour}", actions=actions) for hour in range(hour_count)])
    return path


def write_openface_tables(directory: Path, table_count: int, row_count: int) -> Path:
    names = ", ".join(f"{axis}_{point}" for axis in "xy" for point in range(68))
    shapes = np.random.default_rng(0).uniform(100, 400, (97, 136))
    points = [", ".join(f"{value:.1f}" for value in shape) for shape in shapes]
    directory.mkdir()
    for table in range(table_count):
        with (directory / f"{table}.csv").open("w") as file:
            file.write(f"frame, face_id, timestamp, confidence, success, {names}\n")
            file.writelines(
                f"{i + 1}, 0, {i / 30:.3f}, 0.98, 1, {points[i % 97]}\n" for i in range(row_count)
            )
    return directory


def time_python(*arguments: object) -> str:
    return "{:.2f} s, {:.0f} MB".format(*measure_python_cost(*arguments))


def time_command(*arguments: object) -> str:
    return time_python("-m", "mienspot", *arguments)


def time_event_commands(directory: Path, event_count: int) -> dict[str, str]:
    directory.mkdir()
    predicted, reference = (write_events(directory / f"{seed}.csv", event_count, 1, seed) for seed in (0, 1))
    batches = [
        write_events(directory / f"batch{seed}.csv", event_count, event_count // 10, seed) for seed in (0, 1)
    ]
    return {
        "`score`, one recording": time_command("score", predicted, reference),
        "`score`, ten events a recording": time_command("score", *batches),
        "`mienspot.score()`": time_python(
            "-c", f"import mienspot; mienspot.score(r'{predicted}', r'{reference}')"
        ),
        "`convert --summary`": time_command("convert", batches[0], directory / "summary.csv", "--summary"),
        **{
            f"`convert` to `{suffix}`": time_command("convert", predicted, directory / f"out{suffix}")
            for suffix in (".json", ".eaf", ".boris", ".TextGrid", ".vtt")
        },
        "`convert` from `.eaf`": time_command("convert", directory / "out.eaf", directory / "back.csv"),
    }


def main() -> None:
    print("| Job | |\n|---|---|")
    print(f"| `mienspot --help` | {time_command('--help')} |")
    print(f"| `import mienspot` | {time_python('-c', 'import mienspot')} |")
    with tempfile.TemporaryDirectory() as scratch:
        cost = time_python("-c", READ_JSON, write_actions(Path(scratch, "actions.json"), 100))
        print(f"| Read JSON with 100 hours of actions, one a second | {cost} |")
        for table_count, row_count in ((440, 50), (1, 100_000), (1, 1_000_000)):
            tables = write_openface_tables(
                Path(scratch, f"{table_count}x{row_count}"), table_count, row_count
            )
            cost = time_python("-c", READ_LANDMARKS, tables)
            print(f"| Read {table_count} OpenFace table(s) of {row_count:,} rows | {cost} |")
        columns = [time_event_commands(Path(scratch, str(count)), count) for count in EVENT_COUNTS]
    print(f"\n| Events | {' | '.join(f'{count:,}' for count in EVENT_COUNTS)} |")
    print(f"|---{'|---' * len(EVENT_COUNTS)}|")
    for job in columns[0]:
        print(f"| {job} | {' | '.join(column[job] for column in columns)} |")


if __name__ == "__main__":
    main()
