from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pytest
from analysis_cases import make_actions, make_coding

from mienspot.core.errors import UsageError
from mienspot.core.events import Expression
from mienspot.core.recording import Face, Motion, Recording
from mienspot.core.signals import FrameSignals
from mienspot.plotting.timeline import plot_timeline, write_timeline

TIMES = np.arange(300) / 30
EVENTS = (Expression(4, 6, "macro", 5, 0.9, "12"), Expression(8, 8.4, "micro", 8.2, 0.7, "4"))
NEUTRAL_SPAN = (0, 1)


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def make_result(name="clip", face_count=1):
    peak = np.maximum(1 - np.abs(TIMES - 5), 0)
    channels = {
        "au04": np.where(TIMES > 9, np.nan, 0),
        "au12": 3 * peak,
        "mouth_corner_left": 8 * peak,
        "mouth_corner_right": 2 * peak,
    }
    motion = Motion(TIMES, np.zeros((299, 12, 2), np.float32))
    numbers = range(1, face_count + 1)
    faces = tuple(Face(number, motion, signals=FrameSignals(TIMES, channels)) for number in numbers)
    actions = make_actions("blink", (2, 2.2))
    return Recording(name, faces, 10, 30), [
        make_coding(actions, name, number, 10, expressions=EVENTS) for number in numbers
    ]


def get_panels(figure):
    return {axes.get_label(): axes for axes in figure.axes}


def test_panels_show_intensity_sides_amplitude_and_velocity():
    panels = get_panels(plot_timeline(*make_result(), NEUTRAL_SPAN))
    image = panels["intensities"].images[0].get_array()
    assert [label.get_text() for label in panels["intensities"].get_yticklabels()] == [
        "AU4 brow lowerer",
        "AU12 lip corner puller",
    ]
    assert (image[1].max(), image[1].argmax() / image.shape[1]) == pytest.approx((3, 0.5), abs=0.01)
    assert image.mask[0].mean() == pytest.approx(0.1, abs=0.01)
    for name in ("mouth_corner", "mouth_corner velocity"):
        assert {line.get_label(): line.get_ydata().max() for line in panels[name].lines} == pytest.approx(
            {"left": 8, "right": 2}
        )
    right, left = panels["mouth_corner left against right"].lines[-1].get_data()
    np.testing.assert_allclose(left, 4 * right)
    assert {bars.get_label(): len(bars.get_paths()) for bars in panels["events"].collections} == {
        "macro": 1,
        "micro": 1,
    }
    assert [text.get_text() for text in panels["events"].texts] == ["AU 12", "AU 4"]


def test_motion_without_signals_shows_speed_over_analysed_span():
    recording, (coding,) = make_result()
    recording = replace(recording, faces=(replace(recording.faces[0], signals=None),))
    coding = replace(
        coding, observation=replace(coding.observation, observed=((3.0, 10.0),), action_spans={})
    )
    panels = get_panels(plot_timeline(recording, [coding]))
    assert (list(panels), panels["speed"].get_xlim()) == (["events", "speed"], (3, 10))


def test_svg_has_each_face_and_names_as_text(tmp_path):
    write_timeline(tmp_path / "plot.svg", *make_result(r"$\frac$ <b>", face_count=2))
    assert all(
        rf">$\frac$ &lt;b&gt;, face {number}<" in (tmp_path / "plot.svg").read_text() for number in (1, 2)
    )
    assert plt.get_fignums() == []


@pytest.mark.parametrize(("name", "signature"), [("plot.png", b"\x89PNG"), ("plot.PDF", b"%PDF")])
def test_extension_selects_format(tmp_path, name, signature):
    write_timeline(tmp_path / name, *make_result())
    assert (tmp_path / name).read_bytes().startswith(signature)
    with pytest.raises(UsageError, match="no figure format"):
        write_timeline(tmp_path / "plot.doc", *make_result())
