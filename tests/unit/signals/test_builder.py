import numpy as np
import pytest

from mienspot.core.recording import Face, FaceTrack, Motion, Recording
from mienspot.core.regions import UNITS_PER_EYE_SPAN, Region
from mienspot.core.signals import FrameSignals
from mienspot.face.head_pose import POSE_CHANNELS
from mienspot.face.registration import REFERENCE_SHAPE
from mienspot.signals.builder import build_signals
from mienspot.signals.population import POPULATION_NEUTRAL

TIMES = np.arange(91) / 30
TRACK = FaceTrack(TIMES, np.tile(100 * REFERENCE_SHAPE + 200, (91, 1, 1)))
FLOW_CHANNELS = {"brow_left", "brow_right", "mouth_corner_left", "mouth_corner_right", "lip_gap", "speaking"}


def build_motion(regions=(), displacement=(0, 0)):
    """`regions` are displaced in frames 43 to 46, by `displacement` in % of the inter-ocular distance."""
    flow = np.zeros((90, 12, 2), np.float32)
    flow[42, regions] = np.array(displacement) * UNITS_PER_EYE_SPAN / 100
    flow[46] = -flow[42]
    return Motion(TIMES, flow)


def build(face):
    return build_signals(Recording("clip", (face,), 3.0, 30.0)).faces[0].signals


def build_tracked_face(motion, **tracked):
    """A neutral face that is fitted at every sixth frame."""
    at_fits = POPULATION_NEUTRAL | {"iris_x": 5.75, "iris_y": -2.0, "au01": 0.5, "au12": 0.5}
    fits = FrameSignals(TIMES[::6], {name: np.full(16, value, np.float32) for name, value in at_fits.items()})
    still = {name: np.zeros(91) for name in (*POSE_CHANNELS, "lid_flow_left", "lid_flow_right")}
    return Face(1, motion, TRACK, signals=FrameSignals(TIMES, still | tracked), mesh_signals=fits)


@pytest.mark.parametrize(
    "build_face",
    [build_tracked_face, lambda motion: Face(1, motion, TRACK), lambda motion: Face(1, motion)],
    ids=["mesh", "version-1", "bare"],
)
@pytest.mark.parametrize(
    ("regions", "displacement", "channel", "expected"),
    [
        ([0, 1, 2], (0, -2), "brow_right", 2),
        ([3, 4, 5], (0, 2), "brow_left", -2),
        ([Region.LEFT_MOUTH_CORNER], (-1, -1), "mouth_corner_right", 2**0.5),
        ([Region.RIGHT_MOUTH_CORNER], (1, -1), "mouth_corner_left", 2**0.5),
        ([Region.LOWER_LIP], (0, 2), "lip_gap", 2),
    ],
)
def test_flow_between_fits_moves_only_the_channel_of_the_persons_side(
    build_face, regions, displacement, channel, expected
):
    signals = build(build_face(build_motion(regions, displacement)))
    changes = {name: signals[name][45] - signals[name][40] for name in FLOW_CHANNELS}
    assert changes == pytest.approx(dict.fromkeys(FLOW_CHANNELS, 0) | {channel: expected}, abs=0.55)


def test_channels_that_the_input_cannot_provide_are_absent():
    assert build(Face(1, build_motion())).channels.keys() == FLOW_CHANNELS
    assert build(Face(1, build_motion(), TRACK)).channels.keys() == FLOW_CHANNELS | set(POSE_CHANNELS)
    assert build(Face(1, track=TRACK)).channels.keys() == FLOW_CHANNELS | set(POSE_CHANNELS)


def test_a_hidden_mouth_is_unknown_while_the_brows_are_measured():
    motion, is_visible = build_motion(), (TIMES < 1) | (TIMES > 2)
    motion.flow[~(is_visible[:-1] & is_visible[1:]), Region.NOSE_BRIDGE :] = np.nan
    signals = build(build_tracked_face(motion, mouth_visible=is_visible.astype(float)))
    for name in ("mouth_corner_left", "au12", "speaking"):
        np.testing.assert_array_equal(signals.is_valid(name), is_visible)
    for name in ("brow_left", "eye_openness_right", "gaze_yaw_deg", "au01"):
        assert signals.is_valid(name).all(), name


def test_lid_flow_closes_one_eye_between_fits_and_gaze_needs_open_eyes():
    lid_flow = np.zeros(91)
    lid_flow[[44, 46]] = 9, -9
    one_eye = build(build_tracked_face(build_motion(), lid_flow_left=lid_flow))
    assert (one_eye["eye_openness_left"][45], one_eye["eye_openness_right"][45]) == pytest.approx(
        (0.5, 9.5), abs=0.01
    )
    both_eyes = build(build_tracked_face(build_motion(), lid_flow_left=lid_flow, lid_flow_right=lid_flow))
    assert np.flatnonzero(~both_eyes.is_valid("gaze_yaw_deg")).tolist() == [44, 45]
    assert both_eyes["gaze_yaw_deg"][40] == pytest.approx(30)


def test_complete_signals_are_not_built_again():
    recording = build_signals(Recording("clip", (build_tracked_face(build_motion()),), 3.0, 30.0))
    assert recording.faces[0].mesh_signals is None
    assert build_signals(recording) is recording
