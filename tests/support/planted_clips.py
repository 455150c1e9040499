"""Short simulated clips for the tests of the command and of batches."""

from mienspot.synthetic.footage import load_portrait
from mienspot.synthetic.movements import PlantedMovement
from mienspot.synthetic.planting import CaptureConditions, write_planted

SMILE = PlantedMovement("smile", 0.6, 1.8, 0.07, hold=0.3)
LATE_SMILE = PlantedMovement("smile", 1.0, 2.1, 0.08, hold=0.3)
CLIP_DURATION_S = 2.5
CLIP_FRAME_COUNT = 75


def write_clip(path, movement=SMILE, duration_s=CLIP_DURATION_S):
    write_planted(path, load_portrait(), [movement], duration_s, CaptureConditions(noise=2.0, sway=0.02))
    return path
