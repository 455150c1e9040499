"""Training: the networks, their losses, what the labels allow them to learn, and adapting a model."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from spotting_cases import make_events, make_motion, make_sample, write_study

import mienspot
from mienspot.core.errors import MienspotError
from mienspot.core.events import THRESHOLD, Coding
from mienspot.metrics.matching import count_matches
from mienspot.spotting.boundaries import APEX, NEITHER, ONSET
from mienspot.spotting.features import compute_path, compute_scale_features, compute_step_features
from mienspot.spotting.layers import run_layers
from mienspot.spotting.prior import build_prior_adjacency
from mienspot.spotting.recipes import Settings
from mienspot.spotting.samples import TrainingSample
from mienspot.spotting.spotter import load_spotter
from mienspot.spotting.training import network as network_module
from mienspot.spotting.training.batches import STRIDE, BatchSampler
from mienspot.spotting.training.dataset import concatenate_samples
from mienspot.spotting.training.default import build_default_stages
from mienspot.spotting.training.network import (
    ConvBlock,
    GraphLayer,
    Network,
    initialize_weight,
    select_device,
)
from mienspot.spotting.training.paper import build_paper_stages, compute_focal_loss
from mienspot.spotting.training.trainer import train_spotter

PRIOR = build_prior_adjacency([frozenset({1, 2}), frozenset({4, 12})])
RANDOM = np.random.default_rng(0)


def compute_f1(spotter, held_out):
    found = [event for event in spotter.propose_expressions(held_out.motion) if event.score >= THRESHOLD]
    return count_matches(found, held_out.coding.events).overall.f1


@pytest.mark.parametrize("method", ["default", "paper"])
@pytest.mark.parametrize(("graph", "layers"), [("prior", 1), ("learned", 2), ("none", 1)])
def test_run_layers_matches_pytorch_forward(method, graph, layers, monkeypatch):
    monkeypatch.setattr(network_module, "_select_dtype", lambda device: torch.float32)
    recipe, path = Settings(method, graph, layers).build_recipe(), compute_path(make_sample("a", 0).motion)
    if method == "paper":
        stride, network, features = (
            1,
            Network(build_paper_stages(recipe, PRIOR, RANDOM)),
            compute_step_features(path),
        )
    else:
        stride, network, features = (
            STRIDE,
            Network(build_default_stages(recipe, PRIOR, RANDOM), STRIDE),
            compute_scale_features(path),
        )
    inputs = network.convert_features(features[:, None, ::stride])
    network(inputs)  # moves the running statistics
    expected = network.eval()(inputs)[0].detach().cpu().numpy()
    found = run_layers(network.export_layers(), features)[:, ::stride]
    np.testing.assert_allclose(found, expected, atol=2e-4)


def test_graph_layer_computes_axw_with_batch_normalisation():
    layer, values = (
        GraphLayer(torch.tensor(PRIOR), initialize_weight(RANDOM, 16, 1, 2)),
        torch.randn(4, 50, 24) + 0.5,
    )
    mixed = torch.tensor(PRIOR) @ values.view(4, 50, 12, 2) @ layer.weight[:, 0].T
    expected = torch.nn.BatchNorm1d(16)(mixed.view(-1, 16)).view(4, 50, -1)
    torch.testing.assert_close(layer(values), expected, atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(ConvBlock.forward(layer, values), expected, atol=1e-4, rtol=1e-4)


def test_paper_network_has_ten_outputs_and_receptive_field_of_eleven():
    layers = Network(build_paper_stages(Settings("paper").build_recipe(), PRIOR, RANDOM)).export_layers()
    assert [len(layer.bias) for layer in layers] == [192, 64, 64, 64, 10]
    assert 1 + 2 * sum(layer.radius for layer in layers) == 11


def test_focal_loss_follows_the_formula():
    logits, targets = torch.zeros(1, 2, 5, 2), torch.zeros(1, 2, 5, 2)
    logits[0, :, APEX] = float(np.log(3))  # p = 0.75
    targets[0, :, APEX, 0] = targets[0, :, ONSET, 0] = targets[0, :, NEITHER, 1] = 1
    loss = compute_focal_loss(logits, targets)[0].numpy()
    hit, false_alarm = -0.9 * 0.25 * np.log(0.75), -0.1 * (0.75 - 0.16) * np.log(0.25)
    assert loss[0, APEX] == pytest.approx([hit, false_alarm])
    assert loss[1, APEX] == pytest.approx(1.8 * loss[0, APEX])
    assert loss[0, ONSET] == pytest.approx([-0.1 * 0.45 * (2 / 3) * np.log(1 / 3), 0])


@pytest.mark.slow
@pytest.mark.parametrize(("method", "rounds"), [("default", 80), ("paper", 60)])
def test_train_spotter_learns_labelled_movement(method, rounds):
    samples = [make_sample(f"s{seed}", seed, "nose") for seed in range(5)]
    assert (
        compute_f1(train_spotter(samples[1:], Settings(method, rounds=rounds).build_recipe()), samples[0])
        >= 0.6
    )


def test_train_spotter_is_deterministic_for_a_seed():
    recipe = Settings(rounds=2).build_recipe()
    first, again, other = (train_spotter([make_sample("a", 0)], recipe, seed=seed) for seed in (1, 1, 2))
    assert first.digest == again.digest != other.digest


def make_partly_reviewed_sample(coded=()):
    movements = [("smile", start_s, start_s + 1, 0.3) for start_s in (2, 22, 42, 62)]
    accepted, rejected, unreviewed, _ = make_events(movements)
    expressions = (accepted, replace(rejected, status="rejected"), replace(unreviewed, status="unreviewed"))
    return TrainingSample("study", make_motion(movements, 80), Coding("clip", expressions, coded=coded))


def test_only_judged_events_and_coded_spans_count_as_known():
    dataset = concatenate_samples([make_partly_reviewed_sample(coded=((40, 50),))])
    known = dataset.coded[-80 * 30 - 1 :]
    assert len(dataset.events) == 1
    assert [known[round(30 * time_s)] for time_s in (2.5, 10, 22.5, 42.5, 45, 62.5)] == [1, 0, 1, 0, 1, 0]


def test_draw_batch_gives_unreviewed_spans_zero_weight():
    batches = BatchSampler(concatenate_samples([make_partly_reviewed_sample()]), 1, np.random.default_rng(0))
    fractions = (batches.draw_batch().weights > 0).mean(axis=(1, 2))
    assert np.median(fractions[:20]) < 0.25  # the real windows, of which a second is judged
    assert fractions[-1] == 1  # a simulated one


@pytest.mark.parametrize("method", ["default", "paper"])
def test_train_spotter_ignores_motion_in_unreviewed_spans(method):
    reviewed = make_partly_reviewed_sample()
    flow = reviewed.motion.flow.copy()
    flow[1700:2000] = flow[1700:2000][::-1]  # moves the unreviewed smile earlier
    altered = replace(reviewed, motion=replace(reviewed.motion, flow=flow))
    recipe, path = Settings(method, rounds=2).build_recipe(), compute_path(reviewed.motion)
    first, other = (train_spotter([sample], recipe).compute_logits(path) for sample in (reviewed, altered))
    np.testing.assert_allclose(first, other, atol=1e-3)


def test_train_spotter_rejects_unreviewed_study():
    unseen = make_partly_reviewed_sample()
    coding = replace(unseen.coding, expressions=unseen.coding.expressions[2:])
    with pytest.raises(MienspotError, match="Accept or reject"):
        train_spotter([replace(unseen, coding=coding)], Settings(rounds=1).build_recipe())


def test_adapting_learns_the_new_movement_and_keeps_the_old(tmp_path):
    study = write_study(tmp_path / "study", [make_sample(f"s{seed}", seed, "nose") for seed in range(4)])
    mienspot.train_spotter(study, tmp_path / "mine.npz", start="default", jobs=1)
    before, after = load_spotter(), load_spotter(tmp_path / "mine.npz")
    assert (
        compute_f1(before, make_sample("new", 9, "nose"))
        < 0.6
        < compute_f1(after, make_sample("new", 9, "nose"))
    )
    assert compute_f1(after, make_sample("new", 9, "smile")) == 1
    assert after.research_only
    assert len(after.seen) == len(before.seen) + 4


@pytest.mark.parametrize(("available", "device"), [(True, "cuda"), (False, "cpu")])
def test_select_device_prefers_gpu(available, device, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: available)
    assert select_device().type == device


@pytest.mark.parametrize("method", ["default", "paper"])
def test_network_keeps_tensors_on_selected_device(method, monkeypatch):
    """PyTorch's `meta` device stands in for a GPU: it too refuses tensors from the CPU."""
    monkeypatch.setattr(network_module, "select_device", lambda: torch.device("meta"))
    stages = (build_paper_stages if method == "paper" else build_default_stages)(
        Settings(method).build_recipe(), PRIOR, RANDOM
    )
    network = Network(stages)
    features = (compute_step_features if method == "paper" else compute_scale_features)(
        np.zeros((2, 12, 3, 40), np.float32)
    )
    assert (
        network(network.convert_features(features), network.draw_dropout_masks(3, 0.1, RANDOM)).device.type
        == "meta"
    )
