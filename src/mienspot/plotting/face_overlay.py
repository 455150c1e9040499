"""What an annotated video shows of one face: marks on the picture, and a panel beside it."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.events import MOVEMENT_ACTIONS, Action, Coding, Expression, Span
from mienspot.core.recording import FaceTrack
from mienspot.core.resampling import compute_median_step
from mienspot.core.signals import FrameSignals
from mienspot.plotting.canvas import Canvas, convert_color, render_glyphs
from mienspot.plotting.labels import format_channel_label, list_action_unit_channels
from mienspot.video.frame import Size

BACKGROUND = convert_color("#181a1f")
HEADER_ROW_COUNT = 3  # the face's number, its event and its other actions
PANEL_WIDTH_IN_ROWS = 16
_BAR_WIDTH_IN_ROWS = 4
_BAR_BACKGROUND, _INACTIVE_BAR = convert_color("#30343c"), convert_color("#8a909c")
_GAZE_COLOR = convert_color("#ffffff")
_FACE_COLORS = tuple(map(convert_color, ("#56d4ff", "#ffb02e", "#5fe3a1", "#ff8fcf", "#f0e442")))
_MAX_INTENSITY = 5.0
_EYE_CORNERS = [[36, 39], [42, 45]]
_GAZE_LENGTH = 0.8  # of a gaze line at right angles to the camera, in inter-ocular distances


class _IntervalIndex[T]:
    """Finds the values whose spans contain a time, in logarithmic time."""

    def __init__(self, items: Sequence[tuple[Span, T]]) -> None:
        self._items = sorted(items, key=lambda item: item[0])
        self._starts = [start for (start, _), _ in self._items]
        self._max_ends = list(accumulate((end for (_, end), _ in self._items), max))

    def find_values(self, time_s: float) -> list[T]:
        candidates = self._items[bisect_right(self._max_ends, time_s) : bisect_right(self._starts, time_s)]
        return [value for (_, end), value in candidates if time_s < end]


def _get_span(item: Action | Expression) -> Span:
    return item.onset_s, item.offset_s


def _describe_event(event: Expression) -> str:
    side = event.side if event.side in ("left", "right") else ""
    units = event.action_units and f"AU {event.action_units}"
    return ", ".join(filter(None, (units or "movement", side, "micro" * (event.kind == "micro"))))


class FaceOverlay:
    """Draws one face. `signals` is on the time axis of `track`, or None for motion without signals."""

    def __init__(self, number: int, track: FaceTrack, signals: FrameSignals | None, coding: Coding) -> None:
        self.number = number
        self._track = track
        self._color = _FACE_COLORS[(number - 1) % len(_FACE_COLORS)]
        self._signals = signals or FrameSignals(track.times, {})
        self.channels = list_action_unit_channels(self._signals)
        self._action_names = [f"AU{int(name[2:])}" for name in self.channels]
        self._gaze = [self._signals.get_channel(name) for name in ("gaze_yaw_deg", "gaze_pitch_deg")]
        self._tolerance_s = 0.75 * compute_median_step(track.times)
        self._events = _IntervalIndex([(_get_span(event), _describe_event(event)) for event in coding.events])
        self._actions = _IntervalIndex(
            [(_get_span(action), action.action) for action in coding.actions if action.status == "accepted"]
        )
        gaps = coding.observation.unobserved if coding.observation else ()
        self._gaps = _IntervalIndex([((gap.start_s, gap.end_s), gap.reason) for gap in gaps])
        seen_times = track.times[track.seen]
        self.span_s: Span = (float(seen_times[0]), float(seen_times[-1])) if len(seen_times) else (0.0, 0.0)

    def find_frame(self, time_s: float) -> int | None:
        """Return the index of the analysed frame at `time_s`, or None if the face was not seen there."""
        times = self._track.times
        index = min(int(times.searchsorted(time_s)), len(times) - 1)
        if index and time_s - times[index - 1] < times[index] - time_s:
            index -= 1
        is_seen = abs(times[index] - time_s) <= self._tolerance_s and np.isfinite(
            self._track.points[index, 0, 0]
        )
        return index if is_seen else None

    def draw_marks(
        self, canvas: Canvas, index: int, scale: Floats, shift: Floats, bounds: Size, row_height: int
    ) -> None:
        """Draw the landmarks, gaze and number of frame `index`, transformed by `scale` and `shift`."""
        points = self._track.points[index] * scale + shift
        eye_distance = float(np.hypot(*(points[45] - points[36])))
        canvas.draw_points(points, max(2, round(eye_distance / 60)), self._color, bounds)
        yaw, pitch = np.radians([angles[index] for angles in self._gaze])
        if np.isfinite(yaw + pitch):
            eyes = points[_EYE_CORNERS].mean(axis=1)
            direction = _GAZE_LENGTH * eye_distance * np.array([np.sin(yaw) * np.cos(pitch), np.sin(pitch)])
            lines = np.stack([eyes, eyes + direction], axis=1)
            canvas.draw_lines(lines, max(1, round(eye_distance / 100)), _GAZE_COLOR, bounds)
        text, height = f" {self.number} ", row_height * 3 // 4 * 2
        width = render_glyphs(text, height).shape[1] // 2 * 2
        corner = points.min(axis=0) - (0, 1.5 * height)
        left, top = (
            (corner.clip(0, np.maximum(np.subtract(bounds, (width, height)), 0)) // 2 * 2)
            .astype(int)
            .tolist()
        )
        canvas.fill_rectangle(left, top, width, height, self._color)
        canvas.draw_text(text, left, top, height, max_width=width, is_dark=True)

    def render_panel(self, row_height: int) -> Canvas:
        """Return the parts of the panel that never change: the face's number and the AUs' names."""
        width = PANEL_WIDTH_IN_ROWS * row_height
        panel = Canvas((width, (HEADER_ROW_COUNT + len(self.channels)) * row_height))
        panel.fill_rectangle(0, 0, width, len(panel.planes[0]), BACKGROUND)
        panel.fill_rectangle(row_height // 2, 0, width - row_height, row_height, self._color)
        panel.draw_text(f"Face {self.number}", row_height, 0, row_height, max_width=width, is_dark=True)
        for row, name in enumerate(self.channels, HEADER_ROW_COUNT):
            panel.draw_text(
                format_channel_label(name), row_height // 2, row * row_height, row_height, max_width=width
            )
        return panel

    def draw_panel(
        self, canvas: Canvas, index: int | None, time_s: float, left: int, top: int, row_height: int
    ) -> None:
        """Draw the current event, actions and AU bars over a copy of `render_panel` at `left`, `top`."""
        width = PANEL_WIDTH_IN_ROWS * row_height
        actions = self._actions.find_values(time_s)
        events = self._events.find_values(time_s)
        status = [name.replace("_", " ") for name in MOVEMENT_ACTIONS if name in actions]
        status += [f"not observed: {reason}" for reason in self._gaps.find_values(time_s)[:1]]
        if events:
            canvas.fill_rectangle(
                left + row_height // 2, top + row_height, width - row_height, row_height, _BAR_BACKGROUND
            )
        for row, text in enumerate(("; ".join(reversed(events)), ", ".join(status)), 1):
            if text:
                canvas.draw_text(
                    text,
                    left + row_height,
                    top + row * row_height,
                    row_height,
                    max_width=width - 3 * row_height // 2,
                )
        if index is None:
            return
        bar_width, margin = _BAR_WIDTH_IN_ROWS * row_height, row_height // 8 * 2
        bar_left, bar_height = (left + width - bar_width - row_height // 2) // 2 * 2, row_height - 2 * margin
        for row, (channel, action) in enumerate(
            zip(self.channels, self._action_names, strict=True), HEADER_ROW_COUNT
        ):
            intensity = float(self._signals[channel][index])
            if not math.isnan(intensity):  # an unknown intensity has no bar at all, and zero has an empty one
                bar_top = top + row * row_height + margin
                length = round(bar_width * min(max(intensity / _MAX_INTENSITY, 0), 1))
                canvas.fill_rectangle(bar_left, bar_top, bar_width, bar_height, _BAR_BACKGROUND)
                if length:
                    canvas.fill_rectangle(
                        bar_left,
                        bar_top,
                        length,
                        bar_height,
                        self._color if action in actions else _INACTIVE_BAR,
                    )
