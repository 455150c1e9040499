"""A recogniser's probabilities for the frames of a face."""

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.core.recording import MODEL_FPS, Face
from mienspot.core.resampling import resample_linear
from mienspot.crf.chain import smooth_chain
from mienspot.recognition.frame_inputs import extract_frame_inputs
from mienspot.recognition.recognizer import Recognizer


def predict_frame_probabilities(recognizer: Recognizer, face: Face) -> tuple[Floats, Floats]:
    """Return the frame times of `face`, and `(frames, labels)` probabilities that are NaN if unobserved."""
    parameters, inputs = recognizer.parameters, extract_frame_inputs(face, recognizer.features)
    times = inputs.times
    probabilities = np.full((len(times), len(recognizer.targets.names)), np.nan)
    for segment in inputs.segments:
        chunks = segment.iter_features(whole_clip=recognizer.targets.whole_clip)
        means = np.concatenate([parameters.predict_frame_wise(rows) for rows in chunks])
        means = smooth_chain(means, np.ones(len(means), bool), parameters.setting.coupling)
        frames = slice(*np.searchsorted(times, [segment.times[0], segment.times[-1] + 0.51 / MODEL_FPS]))
        frame_means = resample_linear(segment.times, means, times[frames])
        probabilities[frames] = recognizer.calibration.compute_probabilities(frame_means)
    probabilities[~inputs.observed] = np.nan
    return times, probabilities
