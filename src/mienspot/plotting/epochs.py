"""A figure of stimulus-locked signals: each trial's curve, and the mean with its interval."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from mienspot.analysis.epochs import MeanCurve, Trial
from mienspot.core.arrays import Floats
from mienspot.core.errors import UsageError
from mienspot.plotting.figures import COLORS, FIGURE_WIDTH_IN, use_figure_style
from mienspot.plotting.labels import format_channel_label, format_channel_unit

_MAX_COLUMN_COUNT = 4
_MAX_PANEL_COUNT = 128
_ROW_HEIGHT_IN = 1.6
_MIN_INTENSITY_RANGE = 1.0  # the threshold of presence, so that an absent AU looks flat


def draw_epochs(
    figure: Figure, times: Floats, names: Sequence[str], trials: Sequence[Trial], curves: Sequence[MeanCurve]
) -> None:
    """Draw a panel for each of the signals `names` and each of `curves`. A signal's panels share a scale."""
    if len(names) * len(curves) > _MAX_PANEL_COUNT:
        raise UsageError(
            f"{len(names)} signals of {len(curves)} segment names exceed a figure's {_MAX_PANEL_COUNT} "
            "panels. Select `channels`, or give the trials of one condition one name."
        )
    panels_per_row = min(_MAX_COLUMN_COUNT, len(curves))
    column_count = panels_per_row if len(curves) > 1 else min(len(names), _MAX_COLUMN_COUNT)
    slots_per_signal = -(-len(curves) // panels_per_row) * panels_per_row
    row_count = -(-slots_per_signal * len(names) // column_count)
    figure.set_size_inches(min(FIGURE_WIDTH_IN, 0.6 + 3 * column_count), 0.6 + _ROW_HEIGHT_IN * row_count)
    with use_figure_style():
        grid = figure.add_gridspec(row_count, column_count)
        for signal, name in enumerate(names):
            first = None
            for index, (curve, color) in enumerate(zip(curves, cycle(COLORS))):
                axes = figure.add_subplot(grid[signal * slots_per_signal + index], sharey=first)
                first = first or axes
                lines = [
                    np.column_stack([times, trial.values[:, signal]])
                    for trial in trials
                    if trial.segment.name == curve.segment
                ]
                alpha = float(np.clip(3 / len(lines), 0.03, 0.5))
                axes.add_collection(
                    LineCollection(
                        lines, color="0.35", linewidth=0.5, alpha=alpha, rasterized=len(lines) > 200
                    )
                )
                axes.fill_between(
                    times,
                    curve.lower[:, signal],
                    curve.upper[:, signal],
                    color=color,
                    alpha=0.22,
                    linewidth=0,
                )
                axes.plot(times, curve.mean[:, signal], color=color, linewidth=1.4)
                axes.axvline(0, color="0.3", linewidth=0.6, linestyle=":")
                if name.startswith("au"):
                    axes.update_datalim([(0, 0), (0, _MIN_INTENSITY_RANGE)])
                count = int(curve.count[:, signal].max())
                axes.set_title(
                    f"{curve.segment} ({count} {curve.unit}{'s' * (count != 1)})", loc="left", fontsize=7.5
                )
                axes.set_xlim(times[0], times[-1])
                if index % panels_per_row == 0:
                    axes.set_ylabel(f"{format_channel_label(name)}\n({format_channel_unit(name)})")
        figure.align_ylabels()
        figure.supxlabel("Time from onset (s). Grey: trials. Colour: mean and 95% interval.", fontsize=7.5)
