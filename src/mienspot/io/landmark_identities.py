"""Decide which person each row of a landmark table shows.

OpenFace's `face_id` is a tracker slot, which goes to whoever is detected next, so it holds only while a
track is unbroken. Py-Feat's `Identity` clusters face embeddings, and often splits one person into several.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from mienspot.core.arrays import Floats, Ints

# Distances are in face widths.
_MAX_DISTANCE = 1.0  # a face further than this from where a person last was is someone else
_MAX_SPEED = 2.0  # per second, for a person who is alone and was out of view
_MAX_CONTINUOUS_STEP = 0.1


@dataclass(frozen=True, slots=True)
class Detections:
    """The rows of a table that hold a face.

    Attributes:
        frames: `(rows,)` consecutive indices of the table's frames.
        times: `(rows,)` seconds.
        centers: `(rows, 2)` positions of the nose, in pixels.
        widths: `(rows,)` face widths, in pixels.
    """

    frames: Ints
    times: Floats
    centers: Floats
    widths: Floats

    def compute_distance(self, first: Ints, second: Ints) -> Floats:
        """Return the distances between the rows `first` and `second`, which broadcast, in face widths."""
        pixels = np.linalg.norm(self.centers[first] - self.centers[second], axis=-1)
        distances: Floats = pixels / np.maximum(self.widths[first], self.widths[second])
        return distances


def assign_slots(detections: Detections) -> Ints:
    """Return a slot for each row of a table without any: the nearest, with slots numbered from the left."""
    slots = np.zeros(len(detections.frames), int)
    face_counts = np.bincount(detections.frames)
    if face_counts.max() == 1:
        return slots
    from scipy.optimize import linear_sum_assignment

    groups = np.split(
        np.argsort(detections.frames, kind="stable"), np.cumsum(face_counts[face_counts > 0])[:-1]
    )
    fullest = detections.centers[max(groups, key=len)]
    positions = fullest[np.argsort(fullest[:, 0])]
    for rows in groups:
        slots[rows] = linear_sum_assignment(
            np.linalg.norm(detections.centers[rows, None] - positions, axis=2)
        )[1]
        positions[slots[rows]] = detections.centers[rows]
    return slots


def identify_by_position(detections: Detections, slots: Ints) -> Ints:
    """Return each row's person, from 0. A track continues the absent person who was last nearest to it."""
    order = np.lexsort((detections.frames, slots))
    before, after = order[:-1], order[1:]
    is_break = (slots[before] != slots[after]) | (detections.frames[after] - detections.frames[before] > 1)
    is_break |= detections.compute_distance(before, after) > _MAX_DISTANCE
    tracks = sorted(
        np.split(order, np.flatnonzero(is_break) + 1), key=lambda rows: detections.frames[rows[0]]
    )
    max_speed = _MAX_SPEED if np.bincount(detections.frames).max() == 1 else 0.0
    people = np.empty(len(slots), int)
    last_rows: list[int] = []
    first_slots: list[int] = []
    for rows in tracks:
        previous = np.array(last_rows, int)
        distances = detections.compute_distance(previous, rows[:1])
        elapsed_s = detections.times[rows[0]] - detections.times[previous]
        distances[(elapsed_s <= 0) | (distances > _MAX_DISTANCE + max_speed * elapsed_s)] = np.inf
        if np.isfinite(distances).any():
            person = int(distances.argmin())
            last_rows[person] = rows[-1]
        else:
            person = len(last_rows)
            last_rows.append(rows[-1])
            first_slots.append(slots[rows[0]])
        people[rows] = person
    # The first person in each slot is numbered by that slot, and later ones follow.
    ranks = [(first_slots[:person].count(slot), slot) for person, slot in enumerate(first_slots)]
    return _renumber(people, sorted(range(len(ranks)), key=ranks.__getitem__))


def identify_by_name(detections: Detections, names: Ints) -> Ints:
    """Return each row's person, from 0 and from the left, given the codes of Py-Feat's `names`.

    Two names are one person if an unbroken track changes between them more than once, and no frame has both.
    """
    slots = assign_slots(detections)
    keys = names * (detections.frames.max() + 1) + detections.frames
    unique_keys, counts = np.unique(keys, return_counts=True)
    is_shared = np.isin(names, names[np.isin(keys, unique_keys[counts > 1])])  # two faces of a frame have it
    people = np.where(is_shared, names.max() + 1 + names * (slots.max() + 1) + slots, names)
    order = np.lexsort((detections.frames, slots))
    before, after = order[:-1], order[1:]
    is_handover = (people[before] != people[after]) & (
        detections.frames[after] - detections.frames[before] == 1
    )
    is_handover &= detections.compute_distance(before, after) < _MAX_CONTINUOUS_STEP
    handovers = list(zip(before[is_handover].tolist(), after[is_handover].tolist(), strict=True))
    pairs = [frozenset((int(people[first]), int(people[second]))) for first, second in handovers]
    pair_counts = Counter(pairs)
    for pair, (first, second) in dict(zip(pairs, handovers, strict=True)).items():
        first_rows, second_rows = people == people[first], people == people[second]
        if (
            pair_counts[pair] > 1
            and not np.isin(detections.frames[first_rows], detections.frames[second_rows]).any()
        ):
            people[second_rows] = people[first]
    labels = np.unique(people).tolist()
    return _renumber(
        people, sorted(labels, key=lambda label: np.median(detections.centers[people == label, 0]))
    )


def _renumber(people: Ints, ordered_labels: list[int]) -> Ints:
    numbers = np.zeros(people.max() + 1, int)
    numbers[ordered_labels] = np.arange(len(ordered_labels))
    return numbers[people]
