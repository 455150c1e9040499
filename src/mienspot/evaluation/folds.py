"""Cross-validation of a spotter by subject. Folds run in parallel, and finished ones are cached."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mienspot.core.errors import MienspotError, UsageError
from mienspot.core.messages import format_names
from mienspot.core.progress import Progress, ignore_progress
from mienspot.core.splits import split_subjects
from mienspot.evaluation.selection import EpochCounts, count_epochs, load_epoch_counts, save_epoch_counts
from mienspot.parallel.mapping import map_parallel
from mienspot.pipeline.cache import Cache, compute_cache_key
from mienspot.spotting.recipes import Recipe
from mienspot.spotting.samples import TrainingSample
from mienspot.spotting.spotter import Spotter, load_spotter, save_spotter

_SPOTTER_CACHE = Cache("folds", ".npz", load_spotter, save_spotter)
_COUNTS_CACHE = Cache("folds", ".epochs.npz", load_epoch_counts, save_epoch_counts)


@dataclass(frozen=True, slots=True, eq=False)
class FoldConfig:
    """How each fold's model is made."""

    recipe: Recipe
    seed: int = 0
    start: Spotter | None = None
    max_macro_count: int | None = None  # where set, every epoch is also scored as the paper's code does it


@dataclass(frozen=True, slots=True, eq=False)
class Fold:
    """The training and held-out samples of one fold."""

    config: FoldConfig
    training: tuple[TrainingSample, ...]
    held_out: tuple[TrainingSample, ...]


@dataclass(frozen=True, slots=True, eq=False)
class TrainedFold:
    """A fold's model, with the samples that it has not seen."""

    held_out: tuple[TrainingSample, ...]
    spotter: Spotter
    epoch_counts: EpochCounts | None = None


def split_by_subject(
    samples: Sequence[TrainingSample], config: FoldConfig, folds: int | None = None
) -> list[Fold]:
    """Return one fold for each subject, or `folds` folds that divide each study's subjects evenly.

    A name that occurs in two studies is taken for one person, who is never divided.
    """
    if nameless := [sample for sample in samples if not sample.coding.subject]:
        names = format_names(sample.coding.recording for sample in nameless)
        raise MienspotError(
            f"{nameless[0].study}: no subject is given for {names}. "
            "Fill the `subject` column of labels.csv, so that nobody is both trained and tested on."
        )
    studies = {sample.coding.subject: sample.study for sample in samples}
    if len(studies) < 2:
        raise MienspotError(
            f"{samples[0].study}: it shows one subject, and cross-validation needs two or more. "
            "To score a finished model on it, pass `model`."
        )
    if folds is not None and not 2 <= folds <= len(studies):
        raise UsageError(f"`folds`={folds}: there are {len(studies)} subjects. Give 2 to {len(studies)}.")
    shuffled = np.random.default_rng(config.seed).permutation(sorted(studies)).tolist()
    subjects = sorted(shuffled, key=studies.__getitem__)
    groups = [set(split.held_out) for split in split_subjects(subjects, folds)]
    return [
        Fold(
            config,
            tuple(sample for sample in samples if sample.coding.subject not in group),
            tuple(sample for sample in samples if sample.coding.subject in group),
        )
        for group in groups
    ]


def train_folds(
    folds: Sequence[Fold],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = ignore_progress,
) -> list[TrainedFold]:
    """Return each fold's model. Those made before by the same code, data and settings are reused."""
    keys = _compute_fold_keys(folds)
    trained = {index: cached for index, fold in enumerate(folds) if (cached := _load_fold(fold, keys[index]))}
    missing = [index for index in range(len(folds)) if index not in trained]
    progress(len(trained), len(folds))
    tasks = [folds[index] for index in missing]
    for task, (spotter, counts) in map_parallel(_train_fold, tasks, jobs=jobs, scheduler=scheduler):
        index = missing[task]
        if counts is not None:
            _COUNTS_CACHE.save(keys[index], counts)
        _SPOTTER_CACHE.save(keys[index], spotter)
        trained[index] = TrainedFold(folds[index].held_out, spotter, counts)
        progress(len(trained), len(folds))
    return [trained[index] for index in range(len(folds))]


def _load_fold(fold: Fold, key: str) -> TrainedFold | None:
    spotter, counts = _SPOTTER_CACHE.load(key), _COUNTS_CACHE.load(key)
    if spotter is None or (counts is None and fold.config.max_macro_count):
        return None
    return TrainedFold(fold.held_out, replace(spotter, name=""), counts)


def _train_fold(fold: Fold) -> tuple[Spotter, EpochCounts | None]:
    from mienspot.spotting.training.trainer import train_checkpoints, train_spotter

    config = fold.config
    if config.max_macro_count is None:
        return train_spotter(fold.training, config.recipe, seed=config.seed, start=config.start), None
    epochs = train_checkpoints(fold.training, config.recipe, config.seed)
    return epochs[-1], count_epochs(epochs, fold.held_out, config.max_macro_count)


def _compute_fold_keys(folds: Sequence[Fold]) -> list[str]:
    samples = {sample for fold in folds for sample in (*fold.training, *fold.held_out)}
    digests = {sample: _hash_sample(sample) for sample in samples}
    keys = []
    for fold in folds:
        config, start = fold.config, fold.config.start
        scored = fold.held_out if config.max_macro_count else ()
        keys.append(
            compute_cache_key(
                (config.recipe, config.seed, config.max_macro_count),
                start and (start.digest, start.research_only, start.seen),
                [digests[sample] for sample in fold.training],
                [digests[sample] for sample in scored],
            )
        )
    return keys


def _hash_sample(sample: TrainingSample) -> str:
    """Return a hash of the labels and of every measurement that training or adaptation reads."""
    coding, face = sample.coding, sample.face
    labels = (
        coding.recording,
        coding.subject,
        coding.expressions,
        coding.coded,
        coding.assessed_action_units,
    )
    arrays = {"times": sample.motion.times, "flow": sample.motion.flow}
    if face and face.track:
        arrays["points"] = face.track.points
    if face and face.signals:
        arrays |= face.signals.channels
    digest = hashlib.sha256(ascii((labels, sorted(arrays))).encode())
    for name in sorted(arrays):
        digest.update(np.ascontiguousarray(arrays[name]).data)
    return digest.hexdigest()
