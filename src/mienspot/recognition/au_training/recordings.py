"""The training recordings of a data directory, their labels, and the folds of their subjects."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from mienspot.core.errors import MienspotError
from mienspot.core.signals import format_channel_name
from mienspot.face.action_units import ACTION_UNITS

LABEL_COLUMNS = [format_channel_name(unit) for unit in ACTION_UNITS]
FRAME_KEY = ["recording", "frame"]
# Videos with event labels and speech clips are absent, so that they can test any model.
TRAINING_VIDEOS = (
    "eyes_and_brows.mp4",
    "hd_portrait.mp4",
    "looking_around.mp4",
    "many_expressions.mp4",
    "talking_face.mp4",
    "unordered_timestamps.avi",
)
_PEDFE_FRAME_STEP = 8  # that of LibreFace's labels
_VIDEO_FRAME_STEP = 2
_LABELS_PATH = Path(__file__).with_name("model_labelled_frames.csv")


@dataclass(frozen=True, slots=True)
class TrainingRecording:
    """One video or portrait.

    Attributes:
        path: Its file, whose stem is its name in the label tables.
        subject: `pedfe/<subject>`, `portrait/<subject>` or `video/<name>`.
        frame_step: Every `frame_step`-th frame is a sample.
        rater_class: The class that PEDFE gives it. Empty for other sources.
        rater_agreement: The fraction of PEDFE's raters who chose that class.
    """

    path: Path
    subject: str
    frame_step: int = 1
    rater_class: str = ""
    rater_agreement: float = 0.0


def list_recordings(data_directory: Path) -> list[TrainingRecording]:
    """Return the PEDFE clips, the portraits and the `TRAINING_VIDEOS` of `data_directory`."""
    for name in ("studies/pedfe/labels.csv", "portraits", "reference_aus", "video"):
        if not (data_directory / name).exists():
            raise MienspotError(f"{data_directory}: {name} is missing. Give the project's data directory.")
    pedfe = data_directory / "studies" / "pedfe"
    clips = [
        TrainingRecording(
            pedfe / f"{row['recording']}.mp4",
            f"pedfe/{row['subject']}",
            _PEDFE_FRAME_STEP,
            row["label"],
            row["rater_agreement"],
        )
        for row in pd.read_csv(pedfe / "labels.csv").to_dict("records")
    ]
    portraits = [
        TrainingRecording(path, f"portrait/{path.stem.partition('_')[0]}")
        for path in sorted(data_directory.glob("portraits/*.jpg"))
    ]
    videos = [
        TrainingRecording(data_directory / "video" / name, f"video/{Path(name).stem}", _VIDEO_FRAME_STEP)
        for name in TRAINING_VIDEOS
    ]
    return clips + portraits + videos


def read_frame_labels(recordings: list[TrainingRecording]) -> pd.DataFrame:
    """Return the `LABEL_COLUMNS` by `FRAME_KEY`: the model-labelled frames, and 0 for neutral portraits."""
    names = [recording.path.stem for recording in recordings]
    neutral = pd.DataFrame({"recording": [name for name in names if name.endswith("_neutral")], "frame": 0})
    return pd.concat([pd.read_csv(_LABELS_PATH), neutral]).set_index(FRAME_KEY)[LABEL_COLUMNS].fillna(0)


def read_libreface_outputs(data_directory: Path) -> pd.DataFrame:
    """Return the outputs of LibreFace's three models, such as `a_au01` and `p_au24`, by `FRAME_KEY`."""
    other = pd.read_csv(data_directory / "reference_aus" / "other.csv")
    other["recording"] = [Path(path).stem for path in other.pop("path")]
    return pd.concat([pd.read_csv(data_directory / "reference_aus" / "pedfe.csv"), other]).set_index(
        FRAME_KEY
    )
