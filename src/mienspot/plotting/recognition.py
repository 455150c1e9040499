"""Figures for recognition: the solvers' convergence, ROC curves, and the learnt graph between labels."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from mienspot.core.arrays import Floats
from mienspot.crf.problem import History

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#7f7f7f")  # told apart with any colour vision
LINES = ("-", "--", "-.", ":")
SOLVER_NAMES = {"admm": "consensus ADMM", "paper": "the paper's splitting", "steepest": "steepest descent"}
MIN_EDGE_CORRELATION = 0.01


def plot_solver_histories(histories: Mapping[str, History], tol: float) -> Figure:
    """Plot the objective and residual in `histories` by iteration and by time, with the tolerance `tol`."""
    figure = Figure(figsize=(9, 6.4), layout="constrained")
    axes = figure.subplots(2, 2, sharex="col", sharey="row")
    minimum = min(history.objective.min() for history in histories.values())
    for (solver, history), colour, line in zip(histories.items(), COLOURS, LINES, strict=False):
        for row, values in zip(axes, (history.objective - minimum, history.residual), strict=True):
            for panel, progress in zip(row, (history.iteration + 1, history.seconds), strict=True):
                panel.loglog(
                    progress, np.maximum(values, tol**2), line, color=colour, label=SOLVER_NAMES[solver]
                )
    for panel, name in zip(axes[1], ("iteration + 1", "seconds"), strict=True):
        panel.axhline(tol, color="0.4", linewidth=0.8, label="tolerance")
        panel.set_xlabel(name)
    for panel in axes.flat:
        panel.grid(alpha=0.25)
    axes[0, 0].set_ylabel("objective above its minimum")
    axes[1, 0].set_ylabel("largest subgradient entry")
    figure.legend(*axes[1, 0].get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
    return figure


def plot_roc_curves(labels: Sequence[str], truth: Floats, probabilities: Mapping[str, Floats]) -> Figure:
    """Plot a panel for each of `labels`, with a curve for each method. NaN in `truth` is left out."""
    from sklearn.metrics import auc, roc_curve

    columns = min(len(labels), max(3, int(np.ceil(np.sqrt(len(labels) * 1.5)))))
    rows = -(-len(labels) // columns)
    figure = Figure(figsize=(2.7 * columns + 0.5, 2.8 * rows + 0.4), layout="constrained")
    for index, label in enumerate(labels):
        panel = figure.add_subplot(rows, columns, index + 1, aspect="equal", xlim=(-0.02, 1), ylim=(0, 1.02))
        panel.set_title(label, parse_math=False)
        known = np.isfinite(truth[:, index])
        if len(np.unique(truth[known, index])) < 2:
            panel.text(0.5, 0.5, "always or never present", ha="center")
            continue
        for order, (method, values) in enumerate(probabilities.items()):
            false, true, _ = roc_curve(truth[known, index], values[known, index])
            name = f"{method} {auc(false, true):.3f}"
            panel.plot(false, true, LINES[order], color=COLOURS[order], label=name, zorder=10 - order)
        panel.legend(title="AUC", loc="lower right", fontsize=8, title_fontsize=8, frameon=False)
    figure.supxlabel("false positive rate")
    figure.supylabel("true positive rate")
    return figure


def plot_label_graph(labels: Sequence[str], precision: Floats) -> Figure:
    """Plot `labels` on a circle, joined by the partial correlations that `precision` implies."""
    root = np.sqrt(precision.diagonal())
    correlations = np.triu(-precision / np.outer(root, root), 1)
    angles = np.pi / 2 - 2 * np.pi * np.arange(len(labels)) / len(labels)
    x, y = np.cos(angles), np.sin(angles)
    figure = Figure(figsize=(7, 7.4), layout="constrained")
    panel = figure.add_subplot(aspect="equal", xlim=(-1.3, 1.3), ylim=(-1.15, 1.15))
    panel.set_axis_off()
    edges = np.argwhere(np.abs(correlations) >= MIN_EDGE_CORRELATION)
    strongest = np.abs(correlations).max()
    for ends in edges:
        relative = correlations[*ends] / strongest
        colour = COLOURS[int(relative < 0)]
        panel.plot(
            x[ends],
            y[ends],
            color=colour,
            linewidth=0.3 + 6 * abs(relative),
            alpha=0.25 + 0.7 * abs(relative),
        )
    box = {"boxstyle": "round,pad=0.4", "facecolor": "white", "edgecolor": "0.5"}
    for label, label_x, label_y in zip(labels, x, y, strict=True):
        panel.text(label_x, label_y, label, ha="center", va="center", bbox=box, parse_math=False)
    scale = f"the thickest line is {strongest:.2f}" if len(edges) else f"none reaches {MIN_EDGE_CORRELATION}"
    panel.set_title(f"Partial correlation between labels, given the features\n({scale})")
    keys = [Line2D([], [], color=colour, linewidth=3) for colour in COLOURS[:2]]
    figure.legend(keys, ["positive", "negative"], loc="outside lower center", ncols=2, frameon=False)
    return figure
