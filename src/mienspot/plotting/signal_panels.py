"""Panels of one face's signals: AU intensities, other actions, and left against right."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm

from mienspot.core.arrays import Floats
from mienspot.core.events import Action, Span
from mienspot.core.resampling import resample_linear
from mienspot.core.signals import FrameSignals
from mienspot.plotting.figures import COLORS
from mienspot.plotting.labels import format_channel_label
from mienspot.signals.action_builder import VELOCITY_WINDOW_S

_SIDE_STYLES = (("left", COLORS[0], "solid"), ("right", COLORS[1], (0, (4, 1))))
_MAX_COLUMN_COUNT = 1200  # of the intensity image: about the panel's width in pixels
_MAX_INTENSITY = 5
_MAX_SCATTER_COUNT = 20_000
_MAX_STEP_RATIO = 2.5  # a step this many times the median is a gap, and is not drawn across


def insert_gap_samples(signals: FrameSignals) -> FrameSignals:
    """Return `signals` with a NaN sample inside each gap of its time axis, so that curves break there."""
    steps = np.diff(signals.times)
    indices = np.flatnonzero(steps > _MAX_STEP_RATIO * np.median(steps))
    times = np.insert(signals.times, indices + 1, signals.times[indices] + steps[indices] / 2)
    return FrameSignals(
        times, {name: np.insert(values, indices + 1, np.nan) for name, values in signals.channels.items()}
    )


def draw_intensities(axes: Axes, signals: FrameSignals, names: Sequence[str], span: Span) -> None:
    """Draw the AU channels `names` as the rows of an image. A column shows the maximum of its frames."""
    edges = np.linspace(*span, _MAX_COLUMN_COUNT + 1)
    values = signals.stack_channels(names)
    centres = (edges[:-1] + edges[1:]) / 2
    image = resample_linear(signals.times, values, centres)
    image[(centres < signals.times[0]) | (centres > signals.times[-1])] = np.nan
    np.fmax.at(image, np.searchsorted(edges[1:-1], signals.times), values)
    mappable = axes.imshow(
        image.T,
        cmap=colormaps["Blues"].with_extremes(bad="0.8"),
        norm=PowerNorm(0.7, 0, _MAX_INTENSITY),  # most activations are below half of the scale
        extent=(*span, len(names) - 0.5, -0.5),
        aspect="auto",
        interpolation="none",
    )
    axes.set_yticks(range(len(names)), map(format_channel_label, names), fontsize=6.5)
    axes.tick_params(axis="y", length=0)
    axes.figure.colorbar(mappable, axes.inset_axes((1.04, 0.1, 0.02, 0.8)), label="Intensity (grey: unknown)")


def draw_action_lanes(axes: Axes, actions: Sequence[Action], names: Sequence[str]) -> None:
    """Draw the `actions` of each of `names` as bars in a lane of their own."""
    for lane, name in enumerate(names):
        spans = [
            (action.onset_s, action.offset_s - action.onset_s) for action in actions if action.action == name
        ]
        axes.broken_barh(spans, (lane - 0.35, 0.7), color="0.3", linewidth=0.3)
    axes.set_yticks(range(len(names)), [name.replace("_", " ") for name in names], fontsize=6.5)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)


def compute_velocity(times: Floats, values: Floats) -> Floats:
    """Return the change of `values` per second, over the window that `Action.onset_velocity` uses."""
    after, before = (resample_linear(times, values, times + sign * VELOCITY_WINDOW_S / 2) for sign in (1, -1))
    return np.asarray((after - before) / VELOCITY_WINDOW_S)


def draw_sides(axes: Axes, times: Floats, sides: Sequence[Floats], min_range: Span) -> None:
    """Draw the left and right curves `sides`, on a scale that includes `min_range`."""
    for (side, color, linestyle), values in zip(_SIDE_STYLES, sides, strict=True):
        axes.plot(times, values, label=side, color=color, linestyle=linestyle)
    axes.update_datalim([(times[0], limit) for limit in min_range])


def draw_left_against_right(axes: Axes, sides: Sequence[Floats], limits: Span) -> None:
    """Draw each frame's left value over its right one. A symmetric face lies on the diagonal."""
    left, right = (values[:: len(values) // _MAX_SCATTER_COUNT + 1] for values in sides)
    axes.axline((0, 0), slope=1, color="0.7", linewidth=0.6)
    axes.plot(right, left, ".", color="0.15", markersize=1.5, markeredgewidth=0, alpha=0.6, rasterized=True)
    axes.set(xlim=limits, ylim=limits, xlabel="right", ylabel="left")
    axes.xaxis.labelpad = axes.yaxis.labelpad = 1
