"""Grouping of tracklets by person."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mienspot.core.arrays import Floats
from mienspot.face.appearance import compute_descriptors
from mienspot.face.mesh import compute_eye_pose
from mienspot.tracking.tracklet import Tracklet

# Two people filmed alike reached a similarity of 0.81. One person, seconds apart, is usually above 0.9.
_SAME_PERSON_SIMILARITY = 0.86
_MIN_SAME_POSITION_SIMILARITY = 0.7
_SHORT_GAP_SIMILARITY = 0.35
_SHORT_GAP_S = 1.5
_MAX_DESCRIPTOR_COUNT = 200
_FITS_PER_DESCRIPTOR = 8


@dataclass(frozen=True, slots=True, eq=False)
class TrackletDescriptor:
    """What identifies the person in a tracklet.

    Attributes:
        start_s: The time of the first frame.
        end_s: The time of the last frame.
        first_position: x, y and the inter-ocular distance in the first frame, in pixels.
        last_position: The same in the last frame.
        appearance: `(descriptors, features)` float16 unit vectors from `compute_descriptors`.
        follows_cut: Whether it starts just after a shot boundary.
    """

    start_s: float
    end_s: float
    first_position: Floats
    last_position: Floats
    appearance: Floats
    follows_cut: bool


def describe_tracklet(tracklet: Tracklet) -> TrackletDescriptor:
    """Return the position and appearance of the face in `tracklet`."""
    first, last = (_compute_position(tracklet, row) for row in (0, -1))
    intensities = tracklet.vertex_intensities
    groups = np.array_split(intensities, max(1, len(intensities) // _FITS_PER_DESCRIPTOR))
    appearance = compute_descriptors(
        np.array([group.mean(axis=0) for group in groups]), tracklet.vertex_layout
    )
    start_s, end_s = tracklet.times[[0, -1]].tolist()
    return TrackletDescriptor(
        start_s, end_s, first, last, appearance.astype(np.float16), tracklet.follows_cut
    )


def _compute_position(tracklet: Tracklet, row: int) -> Floats:
    origin, axis = compute_eye_pose(np.column_stack([tracklet.points[row], tracklet.depth[row]]))
    return np.array([origin.real, origin.imag, abs(axis)])


def _compute_affinity(person: Sequence[TrackletDescriptor], candidate: TrackletDescriptor) -> float:
    """Return a score that is positive if `candidate` may show `person`, and higher the likelier that is."""
    last = person[-1]
    offset = (last.last_position - candidate.first_position) * [1, 1, 3]
    distance = float(np.linalg.norm(offset) / last.last_position[2])  # in inter-ocular distances
    gap_s = candidate.start_s - last.end_s
    if gap_s <= 0:  # simultaneous: one face at a section boundary, or else two people
        return 10 - distance if gap_s == 0 and distance < 0.4 else -1.0
    gallery = np.concatenate([descriptor.appearance for descriptor in person[-_MAX_DESCRIPTOR_COUNT:]])
    gallery = gallery[:: -(1 + len(gallery) // _MAX_DESCRIPTOR_COUNT)].astype(np.float32)
    appearance = candidate.appearance.astype(np.float32)
    threshold = _SAME_PERSON_SIMILARITY
    if distance < 2:  # at the same position, the threshold adapts to the person's own variation
        self_similarity = min(float(np.median(rows @ rows[0])) for rows in (gallery, appearance))
        threshold = float(np.clip(self_similarity - 0.08, _MIN_SAME_POSITION_SIMILARITY, threshold))
    if distance < 1 and gap_s < _SHORT_GAP_S and not candidate.follows_cut:
        threshold = _SHORT_GAP_SIMILARITY
    similarity = float((gallery @ appearance.T).max())
    return similarity + 0.1 / (1 + distance) if similarity >= threshold else -1.0


def group_by_person(descriptors: Sequence[TrackletDescriptor]) -> list[list[int]]:
    """Return each person's indices into `descriptors`, in time order. They never overlap in time."""
    people: list[list[int]] = []
    indices_by_start: dict[float, list[int]] = {}
    for index, descriptor in sorted(enumerate(descriptors), key=lambda pair: pair[1].start_s):
        indices_by_start.setdefault(descriptor.start_s, []).append(index)
    for unassigned in indices_by_start.values():
        pairs = [
            (_compute_affinity([descriptors[member] for member in person], descriptors[index]), number, index)
            for number, person in enumerate(people)
            for index in unassigned
        ]
        extended = set()
        for affinity, number, index in sorted(pairs, reverse=True):
            if affinity > 0 and number not in extended and index in unassigned:
                people[number].append(index)
                extended.add(number)
                unassigned.remove(index)
        people.extend([index] for index in unassigned)
    return people
