"""The shipped models, on synthetic motion. This checks behaviour, and says nothing of accuracy on people."""

from dataclasses import replace

import numpy as np
import pytest
from spotting_cases import make_events, make_motion, make_pattern, make_sample

from mienspot.core.errors import MienspotError, MienspotWarning
from mienspot.core.events import THRESHOLD
from mienspot.core.recording import Motion
from mienspot.core.regions import MOUTH, mirror_flow
from mienspot.core.storage import read_archive, write_archive
from mienspot.evaluation.spotting import warn_if_seen
from mienspot.metrics.matching import count_matches
from mienspot.spotting import spotter as spotter_module
from mienspot.spotting.features import compute_path
from mienspot.spotting.spotter import SHIPPED_SPOTTERS, load_spotter, resolve_spotter_path, save_spotter

MOVEMENTS = [
    (name, 2 + 4 * index, 2 + 4 * index + duration_s, 0.2)
    for index, (name, duration_s) in enumerate(
        (name, duration_s)
        for name in ("brow raise", "frown", "smile", "one brow")
        for duration_s in (0.4, 0.9, 1.8)
    )
]


def find_events(motion, model="default"):
    return [event for event in load_spotter(model).propose_expressions(motion) if event.score >= THRESHOLD]


@pytest.mark.parametrize("model", ["default", "simulated"])
@pytest.mark.parametrize("noise", [0, 0.001, 0.004])
def test_spotter_finds_movements_with_their_kind(model, noise):
    counts = count_matches(
        find_events(make_motion(MOVEMENTS, 50, noise), model), make_events(MOVEMENTS)
    ).overall
    assert (counts.tp, counts.fp) == (len(MOVEMENTS), 0)


def test_spotter_finds_event_in_two_second_clip():
    movements = [("smile", 0.4, 1.6, 0.2)]
    assert count_matches(find_events(make_motion(movements, 2)), make_events(movements)).overall.f1 == 1


def test_brows_are_found_where_the_mouth_is_blanked():
    brows = [movement for movement in MOVEMENTS if movement[0] != "smile"]
    motion = make_motion(MOVEMENTS, 50, 0.004)
    motion.flow[:, MOUTH] = 0
    assert count_matches(find_events(motion), make_events(brows)).overall.f1 == 1


@pytest.mark.parametrize("noise", [0, 0.001, 0.004])
def test_noise_blinks_and_a_release_are_not_events(noise):
    blinks = [("brow raise", start_s, start_s + 0.2, -0.03) for start_s in (3, 8, 20)]
    motion = make_motion(blinks, 40, noise)
    motion.flow[400:415] -= (0.3 * np.hanning(15) / 7)[:, None, None] * make_pattern("smile")
    assert find_events(motion) == []


def test_spotter_is_mirror_invariant():
    motion = make_motion(MOVEMENTS, 50)
    plain, flipped = (
        np.array([(event.onset_s, event.offset_s, event.score) for event in find_events(view)])
        for view in (motion, replace(motion, flow=mirror_flow(motion.flow)))
    )
    assert flipped == pytest.approx(plain, abs=1e-3)


def test_no_event_enters_an_unobserved_span():
    motion = make_motion([("smile", 2, 4, 0.3), ("frown", 7, 8, 0.3)], 10)
    motion.flow[100:150] = motion.flow[152:160] = np.nan
    found = load_spotter().propose_expressions(motion)
    assert all(
        any(a <= event.onset_s < event.offset_s <= b for a, b in motion.observed_spans) for event in found
    )
    assert any(abs(event.onset_s - 7) < 0.2 for event in found)
    assert load_spotter().propose_expressions(Motion(motion.times, motion.flow * np.nan)) == []


@pytest.mark.parametrize("model", ["default", "paper"])
def test_compute_logits_is_independent_of_chunk_size(model, monkeypatch):
    path, spotter = compute_path(make_motion(MOVEMENTS, 50)), load_spotter(model)
    whole = spotter.compute_logits(path)
    monkeypatch.setattr(spotter_module, "_CHUNK_FRAMES", 200)
    np.testing.assert_allclose(spotter.compute_logits(path), whole, atol=1e-3)


@pytest.mark.parametrize("model", SHIPPED_SPOTTERS)
def test_shipped_spotter_round_trips_with_training_records(model, tmp_path):
    spotter = load_spotter(model)
    assert resolve_spotter_path(model).stat().st_size < 2e6
    assert spotter.research_only == (model != "simulated")
    assert len(spotter.seen) == (0 if model == "simulated" else 97 + 147)
    save_spotter(tmp_path / "copy.npz", spotter)
    copy = load_spotter(tmp_path / "copy.npz")
    assert (copy.digest, copy.recipe, copy.seen) == (spotter.digest, spotter.recipe, spotter.seen)


def test_load_spotter_rejects_unknown_name_and_foreign_file(tmp_path):
    with pytest.raises(MienspotError, match="Name default, paper, simulated"):
        load_spotter("best")
    np.savez(tmp_path / "other.npz", weights=np.zeros(3))
    with pytest.raises(MienspotError, match=r"other\.npz"):
        load_spotter(tmp_path / "other.npz")


def test_scorer_is_stored_and_changes_digest(tmp_path):
    spotter = load_spotter()
    adapted = replace(spotter, scorer={"appearance.au12": np.array([1.5])})
    save_spotter(tmp_path / "adapted.npz", adapted)
    copy = load_spotter(tmp_path / "adapted.npz")
    assert copy.scorer == {"appearance.au12": [1.5]}
    assert spotter.digest != copy.digest == adapted.digest


@pytest.mark.parametrize("name", ["adjacency", "weight2", "bias0"])
def test_load_spotter_names_missing_array(name, tmp_path):
    meta, arrays = read_archive(resolve_spotter_path("default"), "spotter", 2)
    del arrays[name]
    write_archive(tmp_path / "model.npz", "spotter", 2, meta, arrays)
    with pytest.raises(MienspotError, match=rf"model\.npz: .*'{name}' is missing"):
        load_spotter(tmp_path / "model.npz")


def test_load_spotter_rejects_array_of_wrong_shape(tmp_path):
    meta, arrays = read_archive(resolve_spotter_path("default"), "spotter", 2)
    write_archive(tmp_path / "model.npz", "spotter", 2, meta, arrays | {"bias1": np.zeros(3)})
    with pytest.raises(MienspotError, match=r"model\.npz: the model is damaged"):
        load_spotter(tmp_path / "model.npz")


def test_version_1_file_still_warns_and_loses_clear_names_when_saved(tmp_path):
    meta, arrays = read_archive(resolve_spotter_path("simulated"), "spotter", 2)
    meta = {key: meta[key] for key in ("recipe", "layers", "research_only")}
    meta["seen"] = [{"study": "clinic", "recording": "jane_clip", "subject": "jane", "fingerprint": "0"}]
    write_archive(tmp_path / "old.npz", "spotter", 1, meta, arrays)
    spotter = load_spotter(tmp_path / "old.npz")
    assert spotter.scorer is None
    with pytest.warns(MienspotWarning, match="SEEN 1 of the 2 recordings"):
        warn_if_seen(spotter, [make_sample("jane", 0), make_sample("john", 1)])
    save_spotter(tmp_path / "new.npz", spotter)
    assert b"jane" in (tmp_path / "old.npz").read_bytes()
    assert b"jane" not in (tmp_path / "new.npz").read_bytes()
