"""Cross-validation by subject, and scoring a finished model."""

from dataclasses import replace

import numpy as np
import pytest
from spotting_cases import make_sample, write_study

import mienspot
from mienspot.core.errors import MienspotError, UsageError
from mienspot.core.recording import Face
from mienspot.core.signals import FrameSignals
from mienspot.evaluation import folds as folds_module
from mienspot.evaluation.folds import FoldConfig, split_by_subject, train_folds
from mienspot.evaluation.selection import compute_selection_scores
from mienspot.spotting.recipes import Settings

SAMPLES = [make_sample(subject, seed) for seed, subject in enumerate("abc")]
QUICK = Settings(rounds=2)


@pytest.fixture(autouse=True)
def fresh_cache(tmp_path, monkeypatch):
    def use_cache(name):
        monkeypatch.setenv("MIENSPOT_CACHE", str(tmp_path / name))

    use_cache("cache")
    return use_cache


def get_digests(trained):
    return {fold.held_out[0].coding.subject: fold.spotter.digest for fold in trained}


@pytest.mark.parametrize("method", ["default", "paper"])
def test_fold_model_is_independent_of_held_out_subject(method, fresh_cache):
    config = FoldConfig(replace(QUICK, method=method).build_recipe())
    before = get_digests(train_folds(split_by_subject(SAMPLES, config), jobs=1))
    fresh_cache("again")
    other = make_sample("a", 7, "smile", "4+12", size=2)
    other = replace(other, coding=replace(other.coding, expressions=other.coding.expressions[1:]))
    after = get_digests(train_folds(split_by_subject([other, *SAMPLES[1:]], config), jobs=1))
    assert after["a"] == before["a"]
    assert after["b"] != before["b"]


@pytest.mark.parametrize("count", [None, 2, 3])
def test_split_by_subject_holds_out_every_subject_once(count):
    samples = [replace(make_sample(f"s{seed % 7}", seed), study="xy"[seed % 2]) for seed in range(16)]
    folds = split_by_subject(samples, FoldConfig(QUICK.build_recipe()), count)
    assert len(folds) == (count or 7)
    assert sorted(samples.index(sample) for fold in folds for sample in fold.held_out) == list(range(16))
    for fold in folds:
        assert len(fold.training) + len(fold.held_out) == 16
        assert not {sample.coding.subject for sample in fold.training} & {
            x.coding.subject for x in fold.held_out
        }


def test_split_by_subject_rejects_missing_or_too_few_subjects():
    config = FoldConfig(QUICK.build_recipe())
    with pytest.raises(MienspotError, match="`subject` column"):
        split_by_subject([*SAMPLES, make_sample("", 0)], config)
    with pytest.raises(MienspotError, match="one subject"):
        split_by_subject(SAMPLES[:1], config)
    with pytest.raises(UsageError, match="Give 2 to 3"):
        split_by_subject(SAMPLES, config, 4)


def test_train_folds_resumes_and_retrains_changed_folds(monkeypatch):
    trained, train = [], folds_module._train_fold
    monkeypatch.setattr(folds_module, "_train_fold", lambda fold: trained.append(fold) or train(fold))
    config = FoldConfig(QUICK.build_recipe())
    folds = split_by_subject(SAMPLES, config)

    def interrupt(done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_folds(folds, jobs=1, progress=interrupt)
    train_folds(folds, jobs=1)
    assert trained == folds
    relabelled = [replace(SAMPLES[0], coding=replace(SAMPLES[0].coding, expressions=())), *SAMPLES[1:]]
    train_folds(split_by_subject(relabelled, config), jobs=1)
    assert len(trained) == 3 + 2  # the fold without that subject stands


@pytest.mark.slow
def test_folds_on_a_dask_cluster_equal_serial_ones(tmp_path, fresh_cache):
    from distributed import LocalCluster

    study = write_study(tmp_path / "study", SAMPLES)

    def run_folds(**options):
        predictions = mienspot.evaluate_spotter(study, QUICK, **options).studies["study"].predictions
        return [(prediction.spotter.digest, prediction.coding) for prediction in predictions]

    serial = run_folds(jobs=1)
    fresh_cache("again")
    with LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None, local_directory=tmp_path
    ) as cluster:
        assert run_folds(scheduler=cluster.scheduler_address) == serial


def test_fold_keys_change_with_signals_that_adaptation_reads():
    def compute_keys(value):
        motion = SAMPLES[0].motion
        face = Face(1, motion, signals=FrameSignals(motion.times, {"au12": motion.times * value}))
        samples = [replace(SAMPLES[0], face=face), *SAMPLES[1:]]
        return folds_module._compute_fold_keys(split_by_subject(samples, FoldConfig(QUICK.build_recipe())))

    assert len(set(compute_keys(1)) & set(compute_keys(2))) == 1  # the fold that holds that subject out


def test_paper_selection_takes_best_epoch_per_subject():
    counts = np.zeros((2, 2, 2, 2, 3), int)  # epochs, lessons, ways to count, kinds, (tp, fp, fn)
    counts[0, 0, :, 0] = counts[1, 1, :, 0] = 3, 0, 0
    counts[1, 0, :, 0] = counts[0, 1, :, 0] = 0, 3, 3
    scores = compute_selection_scores([(SAMPLES[:2], counts)], "study")
    assert (scores["capped"].overall.f1, scores["selected"].overall.f1) == (0.5, 1)
