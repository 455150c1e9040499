"""Signals locked to stimulus onsets."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from mienspot.analysis.epochs import MeanCurve, Trial, compute_mean_curves, iter_trials, make_epoch_times
from mienspot.analysis.segments import assign_segments, get_subject
from mienspot.api.measuring import Measurement
from mienspot.core.arguments import Location, convert_to_path, convert_to_paths, convert_to_strings
from mienspot.core.arrays import Floats
from mienspot.core.errors import MienspotError, UsageError
from mienspot.core.events import Coding
from mienspot.core.outputs import check_outputs, check_table_suffix
from mienspot.core.signals import PUBLIC_CHANNELS, FaceSignals, format_channel_name
from mienspot.io.signals_table import read_signals
from mienspot.io.table import Cell, normalize_column_name, write_table
from mienspot.pipeline.segments import load_segments
from mienspot.plotting.output_formats import check_figure_path

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

_MEAN_COLUMNS = ("segment", "signal", "time_s", "mean", "lower", "upper", "count", "unit")
_TRIAL_COLUMNS = ("recording", "face", "subject", "segment", "trial", "onset_s", "time_s")
_MAX_SAMPLE_COUNT = 100_000  # of one trial


@dataclass(frozen=True, eq=False, repr=False)
class Epochs:
    """What `extract_epochs` returns.

    Attributes:
        times: Seconds from the onset, at which every curve is sampled.
        channels: The names of the signals.
    """

    times: Floats
    channels: tuple[str, ...]
    _trials: Sequence[Trial]
    _curves: Sequence[MeanCurve]

    def __repr__(self) -> str:
        return f"<Epochs: {len(self._trials)} trial(s) of {len(self.channels)} signal(s)>"

    @property
    def means(self) -> "DataFrame":
        """A row for each segment name, signal and time: the mean, its 95% interval, and the count."""
        from pandas import DataFrame

        table = DataFrame(self._iter_mean_rows(), columns=list(_MEAN_COLUMNS))
        return table.astype(dict.fromkeys(("mean", "lower", "upper"), float))

    @property
    def trials(self) -> "DataFrame":
        """A row for each trial and time, with a column for each signal."""
        from pandas import DataFrame

        table = DataFrame(self._iter_trial_rows(), columns=[*_TRIAL_COLUMNS, *self.channels])
        return table.astype(dict.fromkeys(self.channels, float))

    def plot(self) -> "Figure":
        """Return a pyplot figure of each trial's curve, and the mean with its interval."""
        from mienspot.plotting.figures import create_pyplot_figure

        return self._draw_figure(create_pyplot_figure())

    def _draw_figure(self, figure: "Figure") -> "Figure":
        from mienspot.plotting.epochs import draw_epochs

        draw_epochs(figure, self.times, self.channels, self._trials, self._curves)
        return figure

    def _iter_mean_rows(self) -> Iterator[tuple[Cell, ...]]:
        for curve in self._curves:
            for index, name in enumerate(self.channels):
                values = np.column_stack(
                    [self.times, *(array[:, index] for array in (curve.mean, curve.lower, curve.upper))]
                )
                for cells, count in zip(
                    _convert_to_cells(values), curve.count[:, index].tolist(), strict=True
                ):
                    yield curve.segment, name, *cells, count, curve.unit

    def _iter_trial_rows(self) -> Iterator[tuple[Cell, ...]]:
        for trial in self._trials:
            key = (
                trial.recording,
                trial.face,
                trial.subject,
                trial.segment.name,
                trial.number,
                trial.segment.onset_s,
            )
            for cells in _convert_to_cells(np.column_stack([self.times, trial.values])):
                yield *key, *cells


def _convert_to_cells(values: Floats) -> list[list[float | None]]:
    return [
        [None if math.isnan(value) else value for value in row] for row in (values.round(4) + 0.0).tolist()
    ]


def extract_epochs(
    signals: Measurement | Location | Iterable[Location],
    segments: Location,
    output: Location | None = None,
    *,
    channels: str | Sequence[str] | None = None,
    before: float = 1.0,
    after: float = 3.0,
    rate: float = 30.0,
    baseline: bool = False,
    segment_tier: str | None = None,
    trials: Location | None = None,
    plot: Location | None = None,
    overwrite: bool = False,
) -> Epochs:
    """Cut signals around each stimulus onset, and average the trials of each segment name.

    With several participants, each one's trials are averaged first, and the interval is across participants.

    Args:
        signals: What `measure_signals` returned, or signals tables in the native layout.
        segments: A table with `segment` and `onset_s`, an ELAN file, or a directory of them.
        output: A .csv or .tsv file for the means.
        channels: The signals to cut, such as `au12`. By default, all that were measured.
        before: Seconds before each onset.
        after: Seconds after each onset.
        rate: Samples per second of the curves.
        baseline: Whether to subtract each trial's mean before its onset.
        segment_tier: The ELAN tier that holds the segments.
        trials: A .csv or .tsv file for each trial's curve.
        plot: A .png, .svg or .pdf file for the figure.
        overwrite: Whether to replace outputs that were edited, or that mienspot did not write.
    """
    _check_window(before, after, rate, baseline)
    sources = [] if isinstance(signals, Measurement) else convert_to_paths(signals)
    segments_path = convert_to_path(segments)
    means_path, trials_path, plot_path = (
        convert_to_path(output),
        convert_to_path(trials),
        convert_to_path(plot),
    )
    for path in filter(None, (means_path, trials_path)):
        check_table_suffix(path)
    if plot_path:
        check_figure_path(plot_path)
    check_outputs([means_path, trials_path, plot_path], [*sources, segments_path], overwrite=overwrite)

    faces = _index_faces(signals if isinstance(signals, Measurement) else chain(*map(read_signals, sources)))
    names = _select_channels(convert_to_strings(channels), faces.values())
    codings = [Coding(recording, face=face) for recording, face in faces]
    assigned = assign_segments(
        load_segments(segments_path, segment_tier, codings, require_offsets=False), faces
    )
    times = make_epoch_times(before, after, rate)
    all_trials = [
        trial
        for key, face in faces.items()
        for trial in iter_trials(
            face, get_subject(assigned[key], key), assigned[key], names, times, baseline=baseline
        )
    ]
    if not any(np.isfinite(trial.values).any() for trial in all_trials):
        raise MienspotError(
            f"{segments_path}: no face was observed around any onset. Give seconds from the first frame."
        )
    epochs = Epochs(times, names, all_trials, compute_mean_curves(all_trials))
    if means_path:
        write_table(means_path, _MEAN_COLUMNS, epochs._iter_mean_rows())
    if trials_path:
        write_table(trials_path, (*_TRIAL_COLUMNS, *names), epochs._iter_trial_rows())
    if plot_path:
        from matplotlib.figure import Figure

        from mienspot.plotting.figures import save_figure

        save_figure(epochs._draw_figure(Figure(layout="constrained")), plot_path)
    return epochs


def _check_window(before: float, after: float, rate: float, baseline: bool) -> None:
    if not 0 <= before < math.inf:
        raise UsageError(f"`before`={before:g}: give 0 or more seconds.")
    for name, value in (("after", after), ("rate", rate)):
        if not 0 < value < math.inf:
            raise UsageError(f"`{name}`={value:g}: give a number above 0.")
    if not 1 <= after * rate <= _MAX_SAMPLE_COUNT - before * rate:
        raise UsageError(
            f"`after`={after:g} at `rate`={rate:g}: a trial needs between 2 and {_MAX_SAMPLE_COUNT} samples."
        )
    if baseline and before * rate < 1:
        raise UsageError(f"`before`={before:g} leaves no samples for `baseline`. Give more seconds.")


def _index_faces(all_faces: Iterable[FaceSignals]) -> dict[tuple[str, int | None], FaceSignals]:
    faces: dict[tuple[str, int | None], FaceSignals] = {}
    for face in all_faces:
        if faces.setdefault((face.recording, face.face), face) is not face:
            raise MienspotError(f"`signals` holds {face.recording!r} twice. Give each recording once.")
    if not faces:
        raise MienspotError("`signals` has no rows. Give the table that measure wrote.")
    return faces


def _select_channels(requested: Sequence[str] | None, faces: Iterable[FaceSignals]) -> tuple[str, ...]:
    present = {name for face in faces for name in face.signals.channels}
    measured = tuple(channel.name for channel in PUBLIC_CHANNELS if channel.name in present)
    names = []
    for text in requested or measured:
        name = normalize_column_name(text)
        number = name.removeprefix("au").lstrip("_")
        names.append(format_channel_name(int(number)) if number.isdecimal() else name)
        if names[-1] not in measured:
            raise UsageError(f"`channels`: {text!r} was not measured. Choose among {', '.join(measured)}.")
    return tuple(dict.fromkeys(names))
