"""Task phases and stimuli."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Segment:
    """One named interval. Several may share a name, and they may overlap.

    Attributes:
        name: The phase, condition or stimulus.
        onset_s: Its start, in seconds from the first frame.
        offset_s: Its end. It equals `onset_s` for a stimulus whose end was not given.
        recording: The recording that it belongs to. Empty if it holds for all.
        face: The face that it belongs to. None if it holds for all.
        subject: The participant that this recording and face show, or empty.
    """

    name: str
    onset_s: float
    offset_s: float
    recording: str = ""
    face: int | None = None
    subject: str = ""
