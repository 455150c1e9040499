"""Labelled motion, and the anonymous record that a model keeps of its training data."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from mienspot.core.errors import MienspotError
from mienspot.core.events import Coding
from mienspot.core.recording import Face, Motion, Study


@dataclass(frozen=True, slots=True)
class TrainingRecord:
    """A recording that a model was trained on. It holds no name in clear text.

    Attributes:
        salt: Shared by the records of one training run.
        recording_hash: `hash_name` of the recording's name.
        subject_hash: `hash_name` of the subject's name. Empty where the study gave none.
        fingerprint: A hash of the motion, which identifies a renamed recording.
    """

    salt: str
    recording_hash: str
    subject_hash: str
    fingerprint: str


@dataclass(frozen=True, slots=True, eq=False)
class TrainingSample:
    """One face's motion in one recording of `study`, with its labels.

    Attributes:
        face: All that was measured of the face, which the event detector reads. None for motion alone.
    """

    study: str
    motion: Motion
    coding: Coding
    face: Face | None = None

    @property
    def fingerprint(self) -> str:
        """A hash of the motion."""
        return hashlib.sha256(np.ascontiguousarray(self.motion.flow, np.float32).data).hexdigest()[:16]


def hash_name(name: str, salt: str) -> str:
    """Return the salted hash of a recording's or a subject's `name`. An empty name stays empty."""
    return name and hashlib.sha256(f"{salt}:{name}".encode(errors="surrogatepass")).hexdigest()[:16]


def build_training_records(identities: Sequence[tuple[str, str, str]]) -> tuple[TrainingRecord, ...]:
    """Return a record for each `(recording, subject, fingerprint)` of one training run.

    The salt is derived from the fingerprints, so it differs between training sets and training stays
    reproducible.
    """
    salt = hashlib.sha256("".join(fingerprint for *_, fingerprint in identities).encode()).hexdigest()[:32]
    return tuple(
        TrainingRecord(salt, hash_name(recording, salt), hash_name(subject, salt), fingerprint)
        for recording, subject, fingerprint in identities
    )


def record_samples(samples: Iterable[TrainingSample]) -> tuple[TrainingRecord, ...]:
    """Return the records that a model trained on `samples` stores."""
    return build_training_records(
        [(sample.coding.recording, sample.coding.subject, sample.fingerprint) for sample in samples]
    )


def collect_training_samples(studies: Iterable[Study]) -> list[TrainingSample]:
    """Return the samples of all `studies`, each of which must have motion."""
    samples = []
    for study in studies:
        for sample in study.samples:
            if sample.face.motion is None:
                raise MienspotError(
                    f"{study.name}: {sample.coding.recording!r} has landmarks but no motion. "
                    "A spotter needs the video, or its extracted motion."
                )
            samples.append(TrainingSample(study.name, sample.face.motion, sample.coding, sample.face))
    return samples
