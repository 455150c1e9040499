"""The whole path, on expressions planted on a portrait, in many containers and codecs."""

import av
import numpy as np
import pytest
from clips import assert_same_events, hit_of, remake

import mienspot
from mienspot.synthetic.footage import load_portrait
from mienspot.synthetic.movements import PlantedMovement
from mienspot.synthetic.planting import CaptureConditions, write_planted
from mienspot.tracking.extraction import extract_recording

PLAN = (PlantedMovement("smile", 0.6, 2.0, 0.05, hold=0.3), PlantedMovement("brow raise", 3.0, 3.4, 0.04))


@pytest.fixture(scope="module")
def face():
    return load_portrait()


@pytest.fixture(scope="module")
def video(face, tmp_path_factory):
    path = tmp_path_factory.mktemp("planted") / "planted.mp4"
    write_planted(path, face, PLAN, 4.5, CaptureConditions(noise=2.0, sway=0.03))
    return path


@pytest.fixture(scope="module")
def events(video):
    return mienspot.spot(video).events


def test_each_planted_expression_is_found_once_with_its_kind_and_action_units(events):
    smile, brows = (hit_of(event.expression, events) for event in PLAN)
    assert (len(events), smile.kind, brows.kind) == (2, "macro", "micro")
    assert "12" in smile.action_units.split("+")
    assert {"1", "2"} & set(brows.action_units.split("+"))
    assert all(event.onset_s < event.apex_s < event.offset_s and not event.cut for event in events)


def test_the_flow_is_in_the_published_units(video):
    displacement = extract_recording(video, name="planted").faces[0].motion.compute_displacement()
    lifted = (displacement[90] - displacement[96])[:6, 1].mean()
    assert lifted == pytest.approx(0.04 * 134 / 20, rel=0.15)


def test_the_demo_finds_what_it_planted(run, tmp_path):
    process = run("demo", cwd=tmp_path)
    assert process.returncode == 0, process.stderr
    assert "Found 5 of 5 planted expressions, and 0 extra." in process.stdout
    assert "XNNPACK" not in process.stderr
    assert (tmp_path / "mienspot-demo" / "planted-portrait.html").is_file()


@pytest.mark.parametrize(
    ("name", "filters", "options"),
    [
        ("flagged.mp4", ["transpose=1"], {"rotation": 90}),
        ("unflagged.mp4", ["transpose=2"], {}),
        ("mirrored.mkv", ["hflip"], {}),
        ("small.mov", ["scale=300:-2"], {}),
        ("double.mp4", ["fps=60"], {}),
        ("film.mp4", ["fps=24"], {}),
        ("variable.mkv", ["select=gt(mod(n*n,11),1)+eq(n,0)"], {}),
        ("deep.mp4", ["null"], {"pixels": "yuv420p10le"}),
        ("grey.mkv", ["null"], {"pixels": "gray"}),
        ("old.avi", ["null"], {"codec": "mpeg4"}),
        ("broadcast.ts", ["null"], {}),
        ("raw.h264", ["null"], {}),
    ],
)
def test_the_events_are_the_same_however_the_video_is_stored(video, events, tmp_path, name, filters, options):
    assert_same_events(mienspot.spot(remake(video, tmp_path / name, *filters, **options)), events)


def test_start_and_end_seek_and_shift_no_times(video, events):
    result = mienspot.spot(video, start=2.3, end=4.2, neutral=(2.3, 2.7))  # too short to estimate rest
    assert_same_events(result, events[1:])
    assert result.codings[0].observation.observed == (pytest.approx((2.3, 4.2), abs=0.04),)


def test_slow_footage_gives_macro_expressions_and_a_warning(video, tmp_path):
    with pytest.warns(
        mienspot.MienspotWarning, match="at 15 frames a second micro-expressions cannot be seen"
    ):
        result = mienspot.spot(remake(video, tmp_path / "slow.mp4", "fps=15"))
    assert [event.kind for event in result] == ["macro"]


def test_a_long_hold_is_one_event_and_its_release_is_none(face, tmp_path):
    held = PlantedMovement("brow raise", 0.5, 8.5, 0.03, hold=0.9)
    write_planted(tmp_path / "held.mp4", face, [held], 10, CaptureConditions(scale=0.6))
    assert_same_events(mienspot.spot(tmp_path / "held.mp4"), [held.expression], within_s=0.3)


@pytest.mark.parametrize(
    "conditions",
    [
        CaptureConditions(sway=0.08),
        CaptureConditions(flicker=0.1),
        CaptureConditions(noise=4, crf=38, key_interval=15),
    ],
)
def test_a_calm_face_gives_nothing(face, tmp_path, conditions):
    write_planted(tmp_path / "calm.mp4", face, [], 5, conditions)
    assert not mienspot.spot(tmp_path / "calm.mp4").events


def test_parts_read_on_two_cores_equal_one_pass(face, tmp_path):
    across_sections = PlantedMovement("smile", 19.2, 20.8, 0.05)
    write_planted(tmp_path / "long.mp4", face, [across_sections], 31, CaptureConditions(scale=0.5, fps=20))
    one, two = (
        extract_recording(tmp_path / "long.mp4", name="long", threads=count).faces for count in (1, 2)
    )
    assert len(one) == len(two) == 1
    np.testing.assert_array_equal(one[0].motion.flow, two[0].motion.flow)
    assert one[0].motion.observed.all()


@pytest.mark.parametrize(
    ("filters", "reason"),
    [
        (["drawbox=0:0:512:480:black:fill:enable='between(t,2.2,2.7)'"], "no face"),
        (["select=not(between(t,2.2,2.7))"], "missing frames"),
    ],
)
def test_a_damaged_span_is_unobserved_and_its_edges_make_no_events(video, events, tmp_path, filters, reason):
    result = mienspot.spot(remake(video, tmp_path / "damaged.mp4", *filters))
    (gap,) = result.codings[0].observation.unobserved
    assert (gap.start_s, gap.end_s, gap.reason) == (
        pytest.approx(2.2, abs=0.1),
        pytest.approx(2.7, abs=0.1),
        reason,
    )
    assert_same_events(result, events, within_s=0.2)


def write_audio_only(path):
    with av.open(path, "w") as container:
        stream = container.add_stream("aac", 8000)
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
        frame.sample_rate = 8000
        container.mux([*stream.encode(frame), *stream.encode()])


BAD_INPUTS = {
    "missing.mp4": (lambda video, path: None, "no such file"),
    "empty.mp4": (lambda video, path: path.touch(), "is empty"),
    "notes.mp4": (lambda video, path: path.write_text("notes\n" * 99), "not a video"),
    "sound.mp4": (lambda video, path: write_audio_only(path), "only sound"),
    "unindexed.mp4": (lambda video, path: path.write_bytes(video.read_bytes()[:9000]), "without its index"),
    "list.mp4": (lambda video, path: path.write_text(f"#EXTM3U\n#EXTINF:4,\n{video}\n"), "a playlist"),
    "wall.mp4": (lambda video, path: remake(video, path, "crop=120:120:390:0"), "no face"),
    "far.mp4": (lambda video, path: remake(video, path, "scale=88:-2"), "too small"),
    "vast.mp4": (lambda video, path: remake(video, path, "trim=0:0.1", "scale=8200:16"), "limit of 8K"),
}


@pytest.mark.parametrize("name", BAD_INPUTS)
def test_bad_input_gets_one_line_that_names_the_file_and_the_cause(video, tmp_path, name):
    make, cause = BAD_INPUTS[name]
    make(video, tmp_path / name)
    with pytest.raises(mienspot.MienspotError, match=rf"\A.*{name}: .*{cause}.*\Z") as raised:
        mienspot.spot(tmp_path / name, tmp_path / "events.csv")
    assert not isinstance(raised.value, mienspot.UsageError)
    assert not (tmp_path / "events.csv").exists()


def test_a_url_is_refused(video):
    with pytest.raises(mienspot.MienspotError, match="only local files"):
        mienspot.spot(video.as_uri())
