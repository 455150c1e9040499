"""Figures of a spotter: its probabilities over a recording, and its graph of the regions."""

import numpy as np
from matplotlib.figure import Figure

from mienspot.core.events import KINDS, Coding
from mienspot.core.recording import MODEL_FPS, Motion
from mienspot.core.regions import REGION_COUNT, REGION_NAMES
from mienspot.spotting.features import iter_observed_paths
from mienspot.spotting.spotter import Spotter

_CURVE_COLOURS = ("#0072b2", "#009e73", "#cc79a7", "0.45")
_MAIN_LINE, _OTHER_LINE = {"linewidth": 1.2, "zorder": 3}, {"linewidth": 0.6, "alpha": 0.7}
_PREDICTED_COLOUR = "#d55e00"
_TRUE_COLOUR = "#f0e442"


def plot_spotter_curves(spotter: Spotter, motion: Motion, true: Coding, predicted: Coding) -> Figure:
    """Plot the curves of `spotter` over `motion` for each kind, with the `true` and `predicted` events."""
    figure = Figure(figsize=(12, 5), layout="constrained")
    panels = figure.subplots(len(KINDS), sharex=True)
    for (start_s, _), path in iter_observed_paths(motion):
        curves = spotter.compute_curves(path)
        for index, ((name, kinds), colour) in enumerate(zip(curves.items(), _CURVE_COLOURS, strict=True)):
            times = start_s + np.arange(kinds.shape[1]) / MODEL_FPS
            for panel, values in zip(panels, kinds, strict=True):
                panel.plot(
                    times, values, color=colour, label=name, **(_MAIN_LINE if index == 0 else _OTHER_LINE)
                )
    for panel, kind in zip(panels, KINDS, strict=True):
        for coding, name, band, colour in (
            (true, "true", (0, 1.1), _TRUE_COLOUR),
            (predicted, "predicted", (1.02, 0.06), _PREDICTED_COLOUR),
        ):
            spans = [(event.onset_s, event.duration_s) for event in coding.events if event.kind == kind]
            panel.broken_barh(spans, band, color=colour, alpha=0.45 if coding is true else 1, label=name)
        panel.set(ylabel=kind, ylim=(0, 1.1), xlim=(motion.times[0], motion.times[-1]))
    panels[0].set_title(true.recording, loc="left", parse_math=False)
    panels[-1].set_xlabel("seconds")
    handles, names = panels[0].get_legend_handles_labels()
    legend = dict(zip(names, handles, strict=True))
    figure.legend(legend.values(), legend.keys(), loc="outside upper right", ncols=len(legend), frameon=False)
    return figure


def plot_adjacency(spotter: Spotter) -> Figure:
    """Plot the adjacency matrix of `spotter`."""
    figure = Figure(figsize=(6.6, 5.6), layout="constrained")
    panel = figure.subplots()
    image = panel.imshow(spotter.adjacency, cmap="RdBu_r" if spotter.adjacency.min() < 0 else "Blues")
    panel.set_xticks(range(REGION_COUNT), REGION_NAMES, rotation=60, ha="right", rotation_mode="anchor")
    panel.set_yticks(range(REGION_COUNT), REGION_NAMES)
    panel.set_title(f"Adjacency ({spotter.recipe.graph}): what each row takes from each column", fontsize=10)
    figure.colorbar(image, shrink=0.8)
    return figure
