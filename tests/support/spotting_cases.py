"""Small synthetic studies of region motion, with known events."""

import numpy as np

from mienspot.core.events import Coding, Expression, classify_duration
from mienspot.core.recording import Motion
from mienspot.core.regions import BROWS
from mienspot.spotting.samples import TrainingSample

FPS = 30


def make_pattern(name):
    """Return each region's movement at the apex, for a size of 1."""
    displacement = np.zeros((12, 2))
    if name == "brow raise":
        displacement[BROWS, 1] = -1
    elif name == "one brow":
        displacement[:3, 1] = -1
    elif name == "frown":
        displacement[:3], displacement[3:6] = (0.5, 0.7), (-0.5, 0.7)
    elif name == "smile":
        displacement[8], displacement[10] = (-0.75, -0.65), (0.75, -0.65)
    elif name == "nose":  # no simulated expression looks like this
        displacement[6:8, 0], displacement[6:8, 1] = 0.3, (-1, 1)
    return displacement


def make_motion(movements, duration_s, noise=0.002, seed=0):
    """`movements` are `(pattern name, onset, offset, size)`, each a smooth rise and fall."""
    times = np.arange(round(duration_s * FPS) + 1) / FPS
    path = np.zeros((len(times), 12, 2))
    for name, onset_s, offset_s, size in movements:
        phase = np.clip((times - onset_s) / (offset_s - onset_s), 0, 1)
        path += size * np.sin(np.pi * phase)[:, None, None] ** 2 * make_pattern(name)
    flow = np.diff(path, axis=0) + np.random.default_rng(seed).normal(0, noise, (len(times) - 1, 12, 2))
    return Motion(times, flow.astype(np.float32))


def make_events(movements, **fields):
    return tuple(
        Expression(
            onset_s, offset_s, classify_duration(offset_s - onset_s), (onset_s + offset_s) / 2, **fields
        )
        for _, onset_s, offset_s, _ in movements
    )


def make_sample(subject, seed, name="brow raise", units="1+2", size=0.25):
    movements = [(name, 2.0, 3.2, size), (name, 6.0, 6.4, size), (name, 9.0, 10.0, size)]
    coding = Coding(f"{subject}_clip", make_events(movements, action_units=units), subject=subject)
    return TrainingSample("study", make_motion(movements, 12, seed=seed), coding)


def write_study(directory, samples):
    directory.mkdir()
    rows = ["recording,subject,fps,onset_s,apex_s,offset_s,kind,action_units,status"]
    for sample in samples:
        coding = sample.coding
        np.save(directory / f"{coding.recording}.npy", sample.motion.flow)
        rows += [
            f"{coding.recording},{coding.subject},{FPS},{event.onset_s},{event.apex_s},{event.offset_s},"
            f"{event.kind},{event.action_units},{'' if event.status == 'accepted' else event.status}"
            for event in coding.expressions
        ]
    (directory / "labels.csv").write_text("\n".join(rows) + "\n")
    return directory
