"""A study's labels, each with the measurements of its face. Footage is extracted once, and then cached."""

import warnings
from collections.abc import Sequence
from pathlib import Path

from mienspot.core.errors import MienspotWarning
from mienspot.core.events import Coding
from mienspot.core.progress import Progress, ignore_progress
from mienspot.core.recording import Face, Recording, Sample, Study
from mienspot.io.input_types import InputType, get_input_type, get_recording_name
from mienspot.io.study import align_coding, make_label_error, read_study
from mienspot.parallel.mapping import map_parallel
from mienspot.parallel.workers import get_available_cores
from mienspot.pipeline.faces import count_observed_frames
from mienspot.pipeline.inputs import FOOTAGE, get_motion_cache_path, load_recording

_MIN_PRESENCE_FRACTION = 0.2  # a face with less than this fraction of the main one's frames is a bystander
_INPUTS_WITH_TIMESTAMPS = (InputType.VIDEO, InputType.STORED_MOTION)

_Source = tuple[Path, float | None]  # an input and its frame rate


def load_study(
    directory: Path,
    *,
    fps: float | None = None,
    tiers: Sequence[str] | None = None,
    jobs: int | None = None,
    progress: Progress = ignore_progress,
) -> Study:
    """Read the labels of the study in `directory`, and measure its recordings.

    Args:
        directory: Holds the labels and the recordings.
        fps: The frame rate of recordings that have no timestamps and no `fps` in the labels. Only the labels
            can override a video's rate, since their times depend on it.
        tiers: The ELAN tiers to read.
        jobs: How many cores to use. By default, all.
        progress: Receives the numbers of loaded and of all labelled faces.
    """
    labelled = read_study(directory, tiers)
    indices_by_source: dict[_Source, list[int]] = {}
    for index, (path, coding) in enumerate(labelled):
        rate = coding.fps or (None if get_input_type(path) in _INPUTS_WITH_TIMESTAMPS else fps)
        indices_by_source.setdefault((path, rate), []).append(index)
    samples: dict[int, Sample] = {}

    def add_samples(source: _Source, recording: Recording) -> None:
        if recording.damage:
            message = f"{source[0]}: {recording.damage}. The rest is used."
            warnings.warn(message, MienspotWarning, stacklevel=2)
        for index in indices_by_source[source]:
            coding = align_coding(directory, labelled[index][1], recording)
            samples[index] = Sample(_select_labelled_face(directory, coding, recording), coding)
        progress(len(samples), len(labelled))

    # Inputs that need no extraction are loaded first, so that their errors precede the long work.
    uncached = []
    for source in indices_by_source:
        if get_input_type(source[0]) in FOOTAGE and not get_motion_cache_path(*source).exists():
            uncached.append(source)
        else:
            add_samples(source, _load_source(source))
    for index, recording in map_parallel(_load_source, uncached, jobs=jobs):
        add_samples(uncached[index], recording)
    return Study(get_recording_name(directory), tuple(samples[index] for index in range(len(labelled))))


def _load_source(source: _Source) -> Recording:
    path, fps = source
    threads = get_available_cores() if get_input_type(path) in FOOTAGE else 1
    return load_recording(path, fps=fps, threads=threads, cached=True)


def _select_labelled_face(directory: Path, coding: Coding, recording: Recording) -> Face:
    faces = {face.number: face for face in recording.faces}
    description = f"{coding.recording!r} has face {' and '.join(map(str, faces))}"
    if coding.face is not None:
        if coding.face not in faces:
            raise make_label_error(
                directory, coding, f"face is {coding.face}, but {description}. Correct it."
            )
        return faces[coding.face]
    main, *others = sorted(recording.faces, key=count_observed_frames, reverse=True)
    if others and count_observed_frames(others[0]) >= _MIN_PRESENCE_FRACTION * count_observed_frames(main):
        raise make_label_error(
            directory, coding, f"{description}. Say which in a face column; the review page shows them."
        )
    if others:
        message = f"{directory}: {description}. Face {main.number}, which is there longest, is used."
        warnings.warn(message, MienspotWarning, stacklevel=2)
    return main
