"""A recording as a figure: each face's events, AU intensities, and left and right sides over time."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from mienspot.core.events import KINDS, MOVEMENT_ACTIONS, THRESHOLD, Coding, Expression, Span
from mienspot.core.recording import Face, Motion, Recording
from mienspot.core.signals import FrameSignals
from mienspot.pipeline.overview import get_analysed_span, get_face, get_observation
from mienspot.plotting import signal_panels
from mienspot.plotting.figures import (
    COLORS,
    FIGURE_WIDTH_IN,
    create_pyplot_figure,
    save_figure,
    use_figure_style,
)
from mienspot.plotting.labels import list_action_unit_channels
from mienspot.signals.activity import TRACE_NAMES, compute_activity
from mienspot.signals.neutral import remove_neutral

_KIND_COLORS = {"macro": COLORS[2], "micro": COLORS[4]}
_MAX_LABEL_COUNT = 25  # side by side, without overlap
_MIN_SPEED_RANGE = 10.0  # % of the inter-ocular distance per second, so that a still face looks still
_PANEL_WIDTH_IN, _PANEL_HEIGHT_IN = 4.55, 0.72
_LANE_HEIGHT_IN = 0.11
_LEFT_IN, _TITLE_IN, _SPACING_IN, _FOOTER_IN, _SCATTER_IN = 1.4, 0.28, 0.13, 0.3, 0.9


@dataclass(frozen=True, slots=True)
class _SidePair:
    """A left and a right channel. The minimum ranges keep noise from filling a panel."""

    stem: str
    label: str
    min_range: Span
    min_velocity_range: Span | None = None


_SIDE_PAIRS = (
    _SidePair("brow", "Brow\n(% IOD)", (-2, 2), (-20, 20)),
    _SidePair("mouth_corner", "Mouth corner\n(% IOD)", (-2, 2), (-20, 20)),
    _SidePair("eye_openness", "Eye openness\n(neutral = 1)", (0, 1.2)),
)


def plot_timeline(
    recording: Recording, codings: Sequence[Coding], neutral_span: Span | None = None
) -> Figure:
    """Return a pyplot figure with a block of panels for each face.

    Args:
        recording: The measurements.
        codings: The results of the faces to draw.
        neutral_span: The span that shows the neutral face, or None to estimate it.
    """
    return _draw_timeline(create_pyplot_figure(), recording, codings, neutral_span)


def write_timeline(
    path: Path, recording: Recording, codings: Sequence[Coding], neutral_span: Span | None = None
) -> None:
    """Write the figure of `plot_timeline` to `path`, as PNG, SVG or PDF."""
    save_figure(_draw_timeline(Figure(), recording, codings, neutral_span), path)


def _draw_timeline(
    figure: Figure, recording: Recording, codings: Sequence[Coding], neutral_span: Span | None
) -> Figure:
    """Lay the panels out in inches, so that all faces share one time scale and every lane is legible."""
    span = get_analysed_span(codings)
    blocks = [_FaceBlock(get_face(recording, coding), coding, neutral_span) for coding in codings]
    top_in = sum(block.height_in for block in blocks)
    figure.set_layout_engine("none")
    figure.set_size_inches(FIGURE_WIDTH_IN, top_in)
    with use_figure_style():
        for block in blocks:
            title = f"{recording.name}, face {block.face.number}" if len(blocks) > 1 else recording.name
            block.draw_panels(figure, top_in, title, span)
            top_in -= block.height_in
    return figure


def _add_axes(
    figure: Figure, left_in: float, bottom_in: float, width_in: float, height_in: float, label: str
) -> Axes:
    width, height = figure.get_size_inches()
    return figure.add_axes(
        (left_in / width, bottom_in / height, width_in / width, height_in / height), label=label
    )


class _FaceBlock:
    """One face's panels, which need `height_in` inches."""

    def __init__(self, face: Face, coding: Coding, neutral_span: Span | None) -> None:
        self.face, self._coding = face, coding
        self._signals = FrameSignals(np.empty(0), {})
        if face.signals:
            self._signals = signal_panels.insert_gap_samples(remove_neutral(face, neutral_span))
        self._channels = list_action_unit_channels(self._signals)
        self._lanes = [name for name in MOVEMENT_ACTIONS if name in coding.action_spans]
        self._pairs = [pair for pair in _SIDE_PAIRS if f"{pair.stem}_left" in self._signals]
        heights = {
            "events": _PANEL_HEIGHT_IN,
            "intensities": _LANE_HEIGHT_IN * len(self._channels),
            "actions": _LANE_HEIGHT_IN * len(self._lanes),
            "speed": _PANEL_HEIGHT_IN * bool(face.motion and not self._pairs),
        }
        for pair in self._pairs:
            heights[pair.stem] = _PANEL_HEIGHT_IN
            heights[f"{pair.stem} velocity"] = 0.75 * _PANEL_HEIGHT_IN * bool(pair.min_velocity_range)
        self._heights = {name: height for name, height in heights.items() if height}
        self.height_in = (
            _TITLE_IN + sum(height + _SPACING_IN for height in self._heights.values()) + _FOOTER_IN
        )

    def draw_panels(self, figure: Figure, top_in: float, title: str, span: Span) -> None:
        """Draw the panels over the times `span`, from `top_in` inches above the figure's bottom down."""
        panels, bottoms = dict[str, Axes](), dict[str, float]()
        top_in -= _TITLE_IN
        for name, height in self._heights.items():
            bottoms[name] = top_in - height
            top_in -= height + _SPACING_IN
            panels[name] = axes = _add_axes(figure, _LEFT_IN, bottoms[name], _PANEL_WIDTH_IN, height, name)
            if name != "events":
                axes.sharex(panels["events"])
            if name != "intensities":
                _draw_gaps(axes, self._coding, "not observed" if name == "events" else None)
            axes.tick_params(labelbottom=len(panels) == len(self._heights))
        axes.set_xlabel("Time (s)")
        panels["events"].set_title(title, loc="left")
        _draw_events(panels["events"], self._coding, span)
        if self._channels:
            signal_panels.draw_intensities(panels["intensities"], self._signals, self._channels, span)
        if self._lanes:
            accepted = [action for action in self._coding.actions if action.status == "accepted"]
            signal_panels.draw_action_lanes(panels["actions"], accepted, self._lanes)
        if "speed" in panels and self.face.motion:
            _draw_speed(panels["speed"], self.face.motion)
        for pair in self._pairs:
            self._draw_pair(figure, pair, panels, bottoms[pair.stem])
        for name in panels.keys() & {"events", "speed", _SIDE_PAIRS[-1].stem}:
            panels[name].legend(loc="center left", bbox_to_anchor=(1.02, 0.5), labelspacing=0.2)
        for axes in panels.values():
            axes.yaxis.label.set(rotation=0, horizontalalignment="right", verticalalignment="center")
            axes.yaxis.set_label_coords(-0.105, 0.5)
        panels["events"].set_xlim(span)

    def _draw_pair(self, figure: Figure, pair: _SidePair, panels: dict[str, Axes], bottom_in: float) -> None:
        times, axes = self._signals.times, panels[pair.stem]
        sides = [self._signals.get_channel(f"{pair.stem}_{side}") for side in ("left", "right")]
        signal_panels.draw_sides(axes, times, sides, pair.min_range)
        axes.set_ylabel(pair.label)
        if pair.min_velocity_range:
            velocity_axes = panels[f"{pair.stem} velocity"]
            velocities = [signal_panels.compute_velocity(times, values) for values in sides]
            signal_panels.draw_sides(velocity_axes, times, velocities, pair.min_velocity_range)
            velocity_axes.set_ylabel("Velocity\n(% IOD / s)")
            corner = FIGURE_WIDTH_IN - _SCATTER_IN - _SPACING_IN, bottom_in + _PANEL_HEIGHT_IN - _SCATTER_IN
            scatter_axes = _add_axes(
                figure, *corner, _SCATTER_IN, _SCATTER_IN, f"{pair.stem} left against right"
            )
            signal_panels.draw_left_against_right(scatter_axes, sides, axes.get_ylim())


def _draw_events(axes: Axes, coding: Coding, span: Span) -> None:
    observation, events = get_observation(coding), coding.events
    _draw_bars(axes, observation.candidates, "0.6", "weaker candidate")
    for kind in KINDS:
        _draw_bars(axes, [event for event in events if event.kind == kind], _KIND_COLORS[kind], kind)
    threshold = float(observation.settings.get("threshold") or THRESHOLD)
    axes.axhline(threshold, color="0.5", linewidth=0.6, linestyle="--", label="threshold")
    axes.set(ylim=(0, 1.08), yticks=(0, 0.5, 1), ylabel="Event score")
    if 0 < len(events) <= _MAX_LABEL_COUNT:
        _label_events(axes, events, (span[1] - span[0]) / _MAX_LABEL_COUNT)


def _label_events(axes: Axes, events: Sequence[Expression], spacing_s: float) -> None:
    """Mark the apexes, and write the AUs of events that are at least `spacing_s` apart."""
    apexes = np.array([(event.apex_s, _get_height(event)) for event in events], float)
    axes.plot(*apexes.T, "v", color="0.25", markersize=3, label="apex")
    previous_s = -np.inf
    for middle_s, units in sorted(
        ((event.onset_s + event.offset_s) / 2, event.action_units) for event in events
    ):
        if units and middle_s - previous_s >= spacing_s:
            text = re.sub(r"(.{8,}?\+)", "\\1\n", f"AU {units}")
            axes.text(
                middle_s, 0.04, text, rotation=90, ha="center", va="bottom", fontsize=6, in_layout=False
            )
            previous_s = middle_s


def _get_height(event: Expression) -> float:
    return 1.0 if event.score is None else event.score


def _draw_bars(axes: Axes, events: Sequence[Expression], color: str, label: str) -> None:
    bars = [
        [
            (event.onset_s, 0),
            (event.onset_s, _get_height(event)),
            (event.offset_s, _get_height(event)),
            (event.offset_s, 0),
        ]
        for event in events
    ]
    if bars:
        axes.add_collection(
            PolyCollection(bars, facecolor=(color, 0.3), edgecolor=color, linewidth=0.6, label=label)
        )


def _draw_gaps(axes: Axes, coding: Coding, label: str | None) -> None:
    if spans := [(gap.start_s, gap.end_s - gap.start_s) for gap in get_observation(coding).unobserved]:
        bars = axes.broken_barh(spans, (0, 1), transform=axes.get_xaxis_transform(), label=label)
        bars.set(facecolor="0.96", edgecolor="0.8", hatch="///", linewidth=0)


def _draw_speed(axes: Axes, motion: Motion) -> None:
    """Draw the regions' speed, which is all that motion without signals has."""
    speeds = compute_activity(motion)
    for speed, name, color in zip(speeds.T, TRACE_NAMES, COLORS[3:], strict=False):
        axes.plot(motion.times, speed, color=color, label=name)
    axes.set(ylim=(0, 1.05 * np.nanmax(speeds, initial=_MIN_SPEED_RANGE)), ylabel="Speed\n(% IOD / s)")
