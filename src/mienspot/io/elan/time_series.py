"""Signals as ELAN time series: a CSV for each person, a `_tsconf.xml` of tracks, and a `.pfsx` of panels.

ELAN's CSV reader skips lines that start with `#`, reads a time with a decimal point as seconds, and needs
`NaN` for a missing value. It creates a track only where `source-url` equals the CSV's `LINK_URL`.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.errors import MienspotError
from mienspot.core.signals import CHANNELS, FrameSignals, format_channel_name
from mienspot.io.elan.document import read_xml
from mienspot.io.elan.links import format_file_url, resolve_link, set_link_target
from mienspot.io.elan.xml_output import SCHEMA_ATTRIBUTE, format_current_time, write_xml
from mienspot.io.signals_table import read_signals
from mienspot.io.table import write_lines
from mienspot.io.transcript import Person

type SignalIndex = Mapping[tuple[str, int], FrameSignals]  # by recording and face

_CONFIG_SUFFIX = "_tsconf.xml"
_PROVIDER = "mpi.eudico.client.annotator.timeseries.csv.CSVServiceProvider"
_COLORS = ("0,114,178", "213,94,0", "0,158,115", "204,121,167", "230,159,0")
_EYE_CHANNELS = ("eye_openness_left", "eye_openness_right")
_ACTION_CHANNELS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("blink", "eye_closure", "wink"), _EYE_CHANNELS),
    "nod": ("head_pitch_deg",),
    "shake": ("head_yaw_deg",),
    "speech": ("speaking",),
}
_DEFAULT_PANEL = ("AU12", "AU1", "AU4")


def index_signals(table: Path | None, people: Sequence[Person]) -> SignalIndex | None:
    """Return the signals in `table`, which must hold every face of `people`, or None for no table."""
    if table is None:
        return None
    faces = {(face.recording, face.face): face.signals for face in read_signals(table)}
    for recording, face in map(_get_face_key, people):
        if (recording, face) not in faces:
            raise MienspotError(f"{table}: no row is of face {face} of {recording!r}. Measure it too.")
    return faces


def list_time_series_paths(path: Path, person_count: int) -> list[Path]:
    """Return the configuration that goes with the ELAN file `path`, and then each person's CSV."""
    numbers = range(1, person_count + 1)
    return [
        path.with_name(path.stem + end) for end in (_CONFIG_SUFFIX, *(f"_signals_{n}.csv" for n in numbers))
    ]


def add_time_series(path: Path, header: Element, people: Sequence[Person], faces: SignalIndex) -> None:
    """Write the companions of the ELAN file `path`, and link them in its `header`.

    Args:
        path: Where the ELAN file will be saved.
        header: Its header. Time series that it already links are kept.
        people: Each gets a track for every measured channel.
        faces: Their signals.
    """
    config_path, *csv_paths = list_time_series_paths(path, len(people))
    config = _take_config(path, header)
    panels = []
    for person, key, csv_path in zip(people, map(_get_face_key, people), csv_paths, strict=True):
        write_lines(csv_path, _iter_csv_lines(person, faces[key]))
        config.append(_build_track_source(person, faces[key], csv_path))
        _link_file(header, csv_path, "text/plain", path)
        panels += _list_panels(person, faces[key])
    write_xml(config_path, config)
    _link_file(header, config_path, "text/xml", path)
    if not (preferences := path.with_suffix(".pfsx")).exists():  # ELAN keeps the user's own layout in it
        write_xml(preferences, _build_preferences(panels))


def _get_face_key(person: Person) -> tuple[str, int]:
    return person.coding.recording, person.coding.face or 1


def _take_config(path: Path, header: Element) -> Element:
    """ELAN reads one configuration, so that of a linked one is returned, and its link is removed."""
    for link in header.findall("LINKED_FILE_DESCRIPTOR"):
        if (target := resolve_link(path, link)).endswith(_CONFIG_SUFFIX):
            header.remove(link)
            if os.path.isfile(target):  # noqa: PTH113 (never raises)
                return read_xml(Path(target), "a time series configuration")
    return Element("timeseries", date=format_current_time(), version="1.0")


def _link_file(header: Element, target: Path, mime_type: str, path: Path) -> None:
    set_link_target(SubElement(header, "LINKED_FILE_DESCRIPTOR", MIME_TYPE=mime_type), target, path)


def _iter_csv_lines(person: Person, signals: FrameSignals) -> Iterator[str]:
    times = person.clock.start_s + signals.times * person.clock.scale
    rows = np.column_stack([times, *signals.channels.values()])[times >= 0]
    template = ",".join(["%.3f"] * rows.shape[1]) + "\n"
    yield f"#{','.join(['time_s', *signals.channels])}\n"
    yield from ((template % tuple(row.tolist())).replace("nan", "NaN") for row in rows)


def _build_track_source(person: Person, signals: FrameSignals, csv_path: Path) -> Element:
    attributes = {
        "sample-type": "Discontinuous Rate",
        "source-url": format_file_url(csv_path),
        "time-column": "0",
    }
    source = Element("tracksource", attributes)
    SubElement(source, "property", key="provider", value=_PROVIDER)
    for column, ((name, values), color) in enumerate(zip(signals.channels.items(), cycle(_COLORS)), 1):
        track = SubElement(source, "track", derivative="0", name=person.format_title(name))
        SubElement(track, "property", key="detect-range", value="false")
        SubElement(SubElement(track, "sample-position"), "pos", col=str(column), row="0")
        SubElement(track, "description")
        SubElement(track, "units").text = CHANNELS[name].unit
        minimum, maximum = _compute_range(name, values)
        SubElement(track, "range", max=f"{maximum:.1f}", min=f"{minimum:.1f}")
        SubElement(track, "color").text = color
    return source


def _compute_range(name: str, values: Floats) -> tuple[float, float]:
    if name.startswith("au"):
        return 0.0, 5.0
    return min(0.0, float(np.floor(np.nanmin(values)))), max(1.0, float(np.ceil(np.nanmax(values))))


def _list_panels(person: Person, signals: FrameSignals) -> list[list[str]]:
    """Return the track names of each panel: one for each behaviour, or else one for smiles and brows."""
    panels = []
    for actions in [behavior.base for behavior in person.behaviors] or [_DEFAULT_PANEL]:
        channels = [channel for action in actions for channel in _get_action_channels(action)]
        if panel := [person.format_title(channel) for channel in channels if channel in signals]:
            panels.append(panel)
    return panels


def _get_action_channels(action: str) -> tuple[str, ...]:
    number = action.removeprefix("AU")
    return (format_channel_name(int(number)),) if number.isdecimal() else _ACTION_CHANNELS.get(action, ())


def _build_preferences(panels: Sequence[Sequence[str]]) -> Element:
    root = Element(
        "preferences", {"version": "1.1", SCHEMA_ATTRIBUTE: "http://www.mpi.nl/tools/elan/Prefs_v1.1.xsd"}
    )
    SubElement(SubElement(root, "pref", key="TimeSeriesViewer.NumberOfPanels"), "Int").text = str(len(panels))
    for number, track_names in enumerate(panels, 1):
        panel = SubElement(root, "prefList", key=f"TimeSeriesViewer.Panel-{number}")
        for name in track_names:
            SubElement(panel, "String").text = name
    return root
