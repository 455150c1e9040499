"""Leave-one-subject-out accuracy of recognition from landmarks, beside its baselines."""

import argparse
from pathlib import Path

import numpy as np
from recognition_data import unpack_study

from mienspot.api.recognize import evaluate_recognizer
from mienspot.evaluation.recognition_baselines import METHOD_NAMES

COMMON = ("i.parcial", "i.polarizada", "n.no", "n.resto")


def print_methods(title, methods, labels, by_label=True):
    """Print AUC / F1 of each method, with their means over `labels`."""
    columns = [held_out.as_dict() for held_out in methods.values()]
    print(
        f"\n| {title} |",
        *(f"{METHOD_NAMES[method]} |" for method in methods),
        "\n" + "|---" * (len(columns) + 1) + "|",
    )
    rows = {name: [name] for name in columns[0]["auc"] if by_label} | {
        f"Mean of {len(labels)} labels": labels
    }
    for row, names in rows.items():
        means = (
            [np.mean([column[key][name] for name in names]) for key in ("auc", "f1")] for column in columns
        )
        print(f"| {row} |", *(f"{auc:.3f} / {f1:.3f} |" for auc, f1 in means))
    for key in ("accuracy", "calibration_error"):
        if key in columns[0]:
            print(
                f"| {key.replace('_', ' ').capitalize()} |", *(f"{column[key]:.3f} |" for column in columns)
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    data = arguments.data
    with unpack_study(data, "lse_gfe") as study:
        evaluation = evaluate_recognizer(study, jobs=arguments.jobs)
    print_methods("`lse_gfe`, frames", evaluation.methods, COMMON)
    chained = [
        bool(recognizer.parameters.setting.coupling)
        for recognizer in evaluation.methods["sparse_crf"].recognizers.values()
    ]
    print(f"\n{sum(chained)} of {len(chained)} folds chose the chain.")
    with unpack_study(data, "buhmap") as study:
        evaluation = evaluate_recognizer(study, jobs=arguments.jobs)
    print_methods(
        "`buhmap`, clips", evaluation.methods, evaluation.methods["sparse_crf"].targets.names, by_label=False
    )


if __name__ == "__main__":
    main()
