"""Synthetic landmark tracks and studies, with known labels."""

import numpy as np
import pandas as pd

from mienspot.core.recording import FaceTrack
from mienspot.face.registration import REFERENCE_SHAPE

DISPLACEMENTS = {"smile": np.zeros((68, 2)), "raise": np.zeros((68, 2))}
DISPLACEMENTS["smile"][[48, 54, 57, 66]] = [(-0.09, -0.07), (0.09, -0.07), (0, 0.06), (0, 0.06)]
DISPLACEMENTS["raise"][17:27, 1] = -0.06
UNITS = {"smile": "12", "raise": "1+2"}


def make_track(events, seed=0, seconds=4.0, fps=30.0, noise=0.002):
    """Return a person's track, in pixels, with `(label, onset, offset)` events."""
    random, times = np.random.default_rng(seed), np.arange(round(seconds * fps)) / fps
    shapes = REFERENCE_SHAPE + random.normal(0, 0.01, (68, 2)) + random.normal(0, noise, (len(times), 68, 2))
    for label, onset, offset in events:
        shapes += (
            np.clip(np.minimum(times - onset, offset - times) / 0.15, 0, 1)[:, None, None]
            * DISPLACEMENTS[label]
        )
    return FaceTrack(times, (shapes * 100 + 300).astype(np.float32))


def write_track(path, *tracks):
    tables = []
    for face, track in enumerate(tracks):
        points = np.nan_to_num(track.points).transpose(0, 2, 1).reshape(-1, 136).round(2)
        table = pd.DataFrame(points, columns=[f"{axis}_{n}" for axis in "xy" for n in range(68)])
        metadata = {
            "frame": table.index + 1,
            "face_id": face,
            "timestamp": track.times,
            "success": track.seen * 1,
        }
        tables.append(pd.concat([pd.DataFrame(metadata), table], axis=1))
    pd.concat(tables).sort_values("frame", kind="stable").to_csv(path, index=False)
    return path


def make_study(directory, style, subjects=3):
    directory.mkdir()
    rows = []
    for person in range(subjects):
        for take, label in enumerate(["smile", "raise"] * 2):
            name, onset = f"p{person}_{take}", 0.8 + 0.3 * take
            offset = 3.6 if style == "clips" else onset + 1.2
            write_track(directory / f"{name}.csv", make_track([(label, onset, offset)], 10 * person + take))
            row = {"recording": name, "subject": f"p{person}"}
            if style == "clips":
                rows.append(row | {"label": label})
            elif style == "intervals":
                rows.append(row | {"onset_s": onset, "offset_s": offset, "label": label})
            else:  # one frame at rest and one at the peak, and the rest uncoded
                rows.append(row | {"onset_s": 0, "offset_s": 1 / 30, "status": "coded"})
                peak = {"onset_s": onset + 0.6, "offset_s": onset + 0.61, "status": "accepted"}
                rows.append(row | peak | {"action_units": UNITS[label]})
    pd.DataFrame(rows).to_csv(directory / "labels.csv", index=False)
    return directory
