"""AU intensities on every frame, from the estimates at the mesh fits.

The intensities follow a Gaussian chain over time whose coupling depends on the optical flow: an AU can
change only as fast as its part of the face moves. That removes the jitter of a still face, and gives a
movement between two fits the timing of the flow.
"""

import numpy as np
from scipy.linalg import solveh_banded

from mienspot.core.arrays import Bools, Floats
from mienspot.core.recording import Face, Motion, find_runs
from mienspot.core.regions import BROWS, MOUTH, UNITS_PER_EYE_SPAN
from mienspot.core.resampling import compute_median_step, resample_linear
from mienspot.core.signals import ACTION_UNIT_PARTS, FacePart, FrameSignals, format_channel_name
from mienspot.signals.filters import fill_dips

# No region lies on the cheeks or lids, so their AUs follow both the brows and the mouth.
_PART_REGIONS: dict[FacePart, slice] = {"brows": BROWS, "eyes": slice(None), "mouth": MOUTH}
# The path length per second that stands for change which the regions miss, in % of the eye span.
_UNSEEN_SPEED: dict[FacePart, float] = {"brows": 1.0, "eyes": 2.0, "mouth": 1.0}
# Over this path length, in % of the eye span, the expected change equals the noise of one estimate.
_NOISE_PATH_LENGTH = 0.8
_MAX_PITCH_CHANGE_DEGREES = 25.0  # from the usual pitch: beyond it the neutral face no longer applies
_MAX_BLINK_S = 0.5
_MAX_BLINK_OPENNESS = 0.85  # of the opening before and after


def interpolate_action_units(face: Face) -> dict[str, Floats]:
    """Return a `(frames,)` array of static intensities for each AU channel of `face.mesh_signals`.

    The frames are those of `face.motion`. Each tracked span uses only its own fits, and only those at
    which the AU's part of the face was visible. All other frames are NaN, as are those with an unusual pitch.
    """
    fits, motion = face.mesh_signals, face.motion
    channels: dict[str, Floats] = {}
    if fits is None or motion is None:
        return channels
    is_blink = _find_blink_fits(fits, motion.times)
    for part in _PART_REGIONS:
        names = [format_channel_name(unit) for unit, own in ACTION_UNIT_PARTS.items() if own == part]
        if names := [name for name in names if name in fits]:
            estimates = fits.stack_channels(names)
            if part != "mouth":
                estimates[is_blink] = np.nan
            values = _interpolate_part(face, motion, part, fits.times, estimates)
            channels.update(zip(names, values, strict=True))
    return channels


def _find_blink_fits(fits: FrameSignals, frame_times: Floats) -> Bools:
    """Return a mask of the fits during a blink, which the AU model would take for a squint or a frown."""
    if "eye_openness_left" not in fits or len(fits.times) < 3:
        return np.zeros(len(fits.times), bool)
    openness = np.nan_to_num(fits["eye_openness_left"] + fits["eye_openness_right"])
    size = round(_MAX_BLINK_S / compute_median_step(frame_times)) | 1
    envelope = fill_dips(resample_linear(fits.times, openness, frame_times), size)
    return openness < _MAX_BLINK_OPENNESS * resample_linear(frame_times, envelope, fits.times)


def _interpolate_part(face: Face, motion: Motion, part: FacePart, times: Floats, values: Floats) -> Floats:
    """Return `(channels, frames)` from `values` `(fits, channels)` measured at `times`."""
    fit_rows = np.searchsorted(motion.times, times).clip(max=len(motion.times) - 1)
    is_usable = (motion.times[fit_rows] == times) & np.isfinite(values).all(axis=1)
    if face.signals is not None and f"{part}_visible" in face.signals:
        is_usable &= face.signals[f"{part}_visible"][fit_rows] > 0
    is_steep = np.zeros(len(motion.times), bool)
    if face.signals is not None and "head_pitch_deg" in face.signals:
        pitch = face.signals["head_pitch_deg"]
        is_steep = np.abs(pitch - np.nanmedian(pitch)) > _MAX_PITCH_CHANGE_DEGREES
        is_usable &= ~is_steep[fit_rows]
    fit_rows, values = fit_rows[is_usable], values[is_usable]
    result = np.full((values.shape[1], len(motion.times)), np.nan, np.float32)
    for start, end in find_runs(np.isfinite(motion.flow[..., 0]).any(axis=1)):
        first_fit, end_fit = np.searchsorted(fit_rows, (start, end + 1))
        if first_fit < end_fit:
            path = _compute_path_length(motion.times[start : end + 1], motion.flow[start:end], part)
            fit_path = path[fit_rows[first_fit:end_fit] - start]
            smoothed = _solve_chain(fit_path, values[first_fit:end_fit])
            result[:, start : end + 1] = resample_linear(fit_path, smoothed, path).T
    result[:, is_steep] = np.nan
    return result


def _compute_path_length(times: Floats, flow: Floats, part: FacePart) -> Floats:
    """Return the strictly increasing distance that `part` has travelled at each of `times`."""
    steps = np.nan_to_num(flow[:, _PART_REGIONS[part]])
    lengths = np.sqrt(np.einsum("sra,sra->sr", steps, steps).max(axis=1)) * (100 / UNITS_PER_EYE_SPAN)
    return np.append(0.0, np.cumsum(lengths + _UNSEEN_SPEED[part] * np.diff(times)))


def _solve_chain(positions: Floats, values: Floats) -> Floats:
    """Return the posterior mean of a chain that is observed as `values` at `positions` along the path."""
    if len(positions) < 2:
        return values
    coupling = (_NOISE_PATH_LENGTH / np.maximum(np.diff(positions), 1e-3)) ** 2
    bands = np.zeros((2, len(positions)))
    bands[0] = 1 + np.append(coupling, 0) + np.append(0, coupling)
    bands[1, :-1] = -coupling
    return np.asarray(solveh_banded(bands, values, lower=True, check_finite=False), np.float32)
