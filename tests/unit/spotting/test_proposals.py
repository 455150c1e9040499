"""The prior, the features, the proposals and their suppression."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from spotting_cases import make_motion

from mienspot.core.events import THRESHOLD
from mienspot.core.regions import MIRROR_ORDER
from mienspot.spotting.anchors import ANCHOR_KINDS, LENGTHS, decode_anchor_proposals
from mienspot.spotting.boundaries import (
    APEX,
    OFFSET,
    ONSET,
    compute_boundary_probabilities,
    decode_boundary_proposals,
)
from mienspot.spotting.features import compute_path, compute_scale_features, mirror_path
from mienspot.spotting.nms import apply_nms, compute_interval_iou, is_same_movement, make_intervals
from mienspot.spotting.prior import build_prior_adjacency

seeds = st.integers(0, 10_000)


def test_prior_counts_every_ordered_pair_of_units():
    adjacency = build_prior_adjacency([frozenset({2, 12}), frozenset({2})], published=True)
    assert adjacency[2].nonzero()[0].tolist() == [2, 3, 8, 10]
    assert adjacency[2, [2, 3, 8, 10]] == pytest.approx([2 / 6, 2 / 6, 1 / 6, 1 / 6])
    assert adjacency[8, [2, 3, 8, 10]] == pytest.approx([1 / 4] * 4)
    assert not adjacency[[0, 6, 7, 9]].any()


@given(st.lists(st.frozensets(st.integers(1, 45), max_size=4), max_size=12))
def test_anatomical_prior_is_normalised_and_mirror_symmetric(events):
    adjacency = build_prior_adjacency(events)
    assert adjacency.sum(axis=1) == pytest.approx(np.ones(12))
    assert adjacency.diagonal().all()
    assert adjacency[np.ix_(MIRROR_ORDER, MIRROR_ORDER)] == pytest.approx(adjacency)


def test_anatomical_prior_links_inner_brows_for_au4():
    assert build_prior_adjacency([frozenset({4})])[2, 3] > 0
    assert not build_prior_adjacency([frozenset({4})], published=True).any()


def test_features_ignore_initial_position_and_constant_bias():
    motion = make_motion([("smile", 1, 2, 0.2)], 10)
    path = compute_path(motion)
    assert compute_scale_features(path + 0.3) == pytest.approx(compute_scale_features(path), abs=1e-3)
    motion.flow[:] += 0.0003
    assert compute_path(motion) == pytest.approx(path, abs=1e-4)


def test_mirror_path_swaps_sides():
    smile, one_brow = (compute_path(make_motion([(name, 1, 2, 0.2)], 3, 0)) for name in ("smile", "one brow"))
    assert mirror_path(smile) == pytest.approx(smile)
    assert mirror_path(one_brow)[1, 3:6] == pytest.approx(one_brow[1, :3])


@given(st.lists(st.tuples(st.integers(0, 200), st.integers(1, 60), st.floats(0, 1)), max_size=40))
def test_apply_nms_matches_greedy_reference(rows):
    onsets, lengths, scores = np.array(sorted(rows)).reshape(-1, 3).T
    intervals = make_intervals(onsets, 0, onsets + lengths, 0, scores)
    kept = []
    for index in np.argsort(-scores, kind="stable"):
        if not is_same_movement(intervals[index], intervals[kept]).any():
            kept.append(index)
    assert apply_nms(intervals, is_same_movement).tolist() == intervals[sorted(kept)].tolist()


def test_boundary_proposal_joins_likeliest_onset_and_offset():
    curves = np.full((2, 5, 200), 0.01)
    curves[0, APEX, [100, 160, 180]] = 0.8, 0.45, 0.39
    curves[0, ONSET, [60, 85, 90]] = 0.9, 0.6, 0.5  # the first is too far back
    curves[0, OFFSET, [103, 120]] = 0.9, 0.7  # the first is too near
    found, weak = decode_boundary_proposals(curves).tolist()
    assert (weak[1], weak[-1] < THRESHOLD) == (160, True)
    assert found == pytest.approx((85, 100, 120, 0, THRESHOLD * (1 + 0.6 * 0.8 * 0.7)))


@given(seeds, st.integers(1, 150))
def test_boundary_proposals_are_in_range_and_suppressed(seed, frames):
    probabilities = compute_boundary_probabilities(np.random.default_rng(seed).normal(0, 2, (10, frames)))
    assert probabilities[:, :APEX].sum(axis=1) == pytest.approx(np.ones((2, frames)))
    found = decode_boundary_proposals(probabilities)
    assert all(0 <= onset < apex < offset < frames for onset, apex, offset, *_ in found.tolist())
    assert all(compute_interval_iou(a, b) <= 0.5 for a, b in combinations(found, 2) if a["kind"] == b["kind"])


@given(seeds, st.integers(8, 300))
def test_anchor_proposals_are_in_range_and_suppressed(seed, frames):
    random = np.random.default_rng(seed)
    found = decode_anchor_proposals(
        random.random((len(LENGTHS), frames)) ** 8, random.normal(size=(2, 12, frames))
    )
    assert all(0 <= onset <= apex <= offset < frames for onset, apex, offset, *_ in found.tolist())
    assert (found["offset"] > found["onset"]).all()
    assert all(compute_interval_iou(a, b) < 0.5 for a, b in combinations(found, 2))


def test_anchor_proposal_takes_higher_scoring_kind_and_farthest_apex():
    scores = np.zeros((len(LENGTHS), 91))
    micro = np.flatnonzero(ANCHOR_KINDS)[-1]
    scores[0, 31], scores[micro, 30] = 0.7, 0.8
    (found,) = decode_anchor_proposals(
        scores, compute_path(make_motion([("smile", 1, 1.4, 0.2)], 3, 0))
    ).tolist()
    assert found == pytest.approx((30, 36, 30 + LENGTHS[micro], 1, 0.8))
