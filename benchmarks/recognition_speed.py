"""Time the `recognize` commands on one core, from one short track up to a table of a million rows."""

import argparse
import os
from itertools import cycle
from pathlib import Path

from recognition_data import unpack_study
from timing import measure_command_cost

LENGTHS = (100_000, 1_000_000)


def write_long_table(path, study, rows):
    """One person's OpenFace tracks, end to end and over again, without the pose columns."""
    tables = [
        table_path.read_text().replace(" ", "").splitlines()
        for table_path in sorted(study.glob("abuzer_*.csv"))
    ]
    first = tables[0][0].split(",").index("x_0")
    points = [line.split(",", first)[-1] for table in tables for line in table[1:]]
    with path.open("w") as file:
        print("frame,timestamp,success", tables[0][0].split(",", first)[-1], sep=",", file=file)
        file.writelines(
            f"{row + 1},{row / 30:.3f},1,{line}\n"
            for row, line in zip(range(rows), cycle(points), strict=False)
        )


def report_cost(name, *arguments):
    seconds, megabytes = measure_command_cost("recognize", *arguments, "--jobs", 1)
    print(f"| {name} | {seconds:.1f} | {megabytes:,.0f} |", flush=True)


def main():
    os.environ["OMP_NUM_THREADS"] = "1"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    with unpack_study(parser.parse_args().data, "buhmap") as study:
        model, table, output = (study.parent / name for name in ("model.npz", "long.csv", "out.csv"))
        print("| Command | Seconds | Peak MB |\n|---|---|---|")
        report_cost("`train` on `buhmap`", "train", study, "-o", model)
        report_cost("`predict`, one 2 s track", "predict", model, study / "abuzer_1_1.csv", "-o", output)
        for rows in LENGTHS:
            write_long_table(table, study, rows)
            name = f"`predict`, {rows:,} rows ({table.stat().st_size / 1e6:.0f} MB)"
            report_cost(name, "predict", model, table, "-o", output)


if __name__ == "__main__":
    main()
