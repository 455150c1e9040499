"""`mienspot recognize train`, `predict` and `evaluate`."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from mienspot.cli.batch_options import Fresh, Overwrite
from mienspot.cli.console import print_note, print_table, show_progress
from mienspot.cli.training_options import AsJson, Fps, HeldOutFolds, Jobs, ModelOutput, Studies, Tiers

command = typer.Typer(help="Learn your own labels or action units with a CRF.", no_args_is_help=True)


Target = Annotated[
    Literal["label", "action_units"] | None,
    typer.Option(help="The column to learn. By default label, or action_units if that is empty."),
]
Features = Annotated[
    Literal["landmarks", "signals", "motion"] | None,
    typer.Option(
        help="Landmarks and signals label frames, and motion labels events.  [default: landmarks, if any]"
    ),
]
Labels = Annotated[
    list[str] | None,
    typer.Option("--label", metavar="NAME", help="Learn only this label. Repeat it for more."),
]


@command.command("train")
def run_train(
    studies: Studies,
    output: ModelOutput,
    target: Target = None,
    features: Features = None,
    labels: Labels = None,
    folds: Annotated[
        int,
        typer.Option(min=2, metavar="N", help="Groups of subjects that choose the penalties and calibrate."),
    ] = 4,
    plots: Annotated[
        Path | None, typer.Option(metavar="DIRECTORY", help="For graph.png and convergence.png.")
    ] = None,
    fps: Fps = None,
    tiers: Tiers = None,
    jobs: Jobs = None,
    overwrite: Overwrite = False,
) -> None:
    """Train on labelled intervals, clips or frames."""
    from mienspot.api.recognize import train_recognizer

    with show_progress("Training") as progress:
        model = train_recognizer(
            studies,
            output,
            target=target,
            features=features,
            labels=labels or (),
            folds=folds,
            plots=plots,
            fps=fps,
            tiers=tiers,
            jobs=jobs,
            overwrite=overwrite,
            progress=progress,
        )
    print_table(
        ("label", "AUC in tuning"), ((label, _format_figure(auc)) for label, auc in model.tuning_auc.items())
    )
    print_note(f"Wrote {output}. For figures that tuning has not seen, run `mienspot recognize evaluate`.")


@command.command("predict")
def run_predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A file from `recognize train`.")],
    inputs: Annotated[
        list[Path],
        typer.Argument(metavar="INPUT...", help="Videos, extracted motion, landmark tables or directories."),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="TABLE.csv", help="The CSV table to write.")
    ],
    fps: Fps = None,
    jobs: Jobs = None,
    fresh: Fresh = False,
    overwrite: Overwrite = False,
) -> None:
    """Write each label's probability for every frame."""
    from mienspot.api.recognizer import load_recognizer

    with show_progress("Recognising") as progress:
        predictions = load_recognizer(model).predict(
            inputs, output, fps=fps, jobs=jobs, fresh=fresh, overwrite=overwrite, progress=progress
        )
    if classes := predictions.classes():
        print_table(
            ("recording", "face", "class", "mean probability"),
            ((recording, face, label, _format_figure(mean)) for recording, face, label, mean in classes),
        )
    print_note(f"Wrote {output}.")
    if predictions.failures:
        raise typer.Exit(1)


@command.command("evaluate")
def run_evaluate(
    studies: Studies,
    target: Target = None,
    features: Features = None,
    labels: Labels = None,
    folds: HeldOutFolds = None,
    baselines: Annotated[
        bool, typer.Option(help="Also run the dense CRF, ridge and logistic regression.")
    ] = True,
    plots: Annotated[Path | None, typer.Option(metavar="DIRECTORY", help="For roc.png.")] = None,
    fps: Fps = None,
    tiers: Tiers = None,
    jobs: Jobs = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Measure AUC and F1 on held-out subjects."""
    from mienspot.api.recognize import evaluate_recognizer

    with show_progress("Evaluating") as progress:
        evaluation = evaluate_recognizer(
            studies,
            target=target,
            features=features,
            labels=labels or (),
            folds=folds,
            baselines=baselines,
            plots=plots,
            fps=fps,
            tiers=tiers,
            jobs=jobs,
            overwrite=overwrite,
            progress=progress,
        )
    if as_json:
        print(json.dumps(evaluation.as_dict(), indent=2))
    else:
        _print_figures({method: held_out.as_dict() for method, held_out in evaluation.methods.items()})


def _print_figures(methods: dict[str, dict[str, Any]]) -> None:
    columns = list(methods.values())
    rows = [
        [
            label,
            *(
                f"{_format_figure(column['auc'][label])} / {_format_figure(column['f1'][label])}"
                for column in columns
            ),
        ]
        for label in columns[0]["auc"]
    ]
    rows.append(
        [
            "mean",
            *(
                f"{_format_figure(column['mean_auc'])} / {_format_figure(column['mean_f1'])}"
                for column in columns
            ),
        ]
    )
    for key in ("accuracy", "calibration_error"):
        if key in columns[0]:
            rows.append([key.replace("_", " "), *(_format_figure(column[key]) for column in columns)])
    print_table(("AUC / F1", *methods), rows)


def _format_figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"
