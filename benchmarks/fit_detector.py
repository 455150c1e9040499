"""Fit the event detector's thresholds and scorer on the corpus, and write `models/detector.json`."""

import argparse
import json
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from event_corpus import EXPECTED_ACTION_UNITS, Corpus, CorpusEntry

from mienspot.core.facs import format_action_units, parse_action_units
from mienspot.core.recording import Face
from mienspot.spotting.detection.adaptation import (
    ScorerExample,
    fit_thresholds,
    fit_weights,
    label_candidates,
)
from mienspot.spotting.detection.candidates import SOURCES
from mienspot.spotting.detection.coding import describe_candidate
from mienspot.spotting.detection.detector import generate_candidates
from mienspot.spotting.detection.evidence import Evidence, collect_evidence
from mienspot.spotting.detection.features import FEATURE_NAMES
from mienspot.spotting.detection.parameters import (
    SHIPPED_PARAMETERS,
    DetectorParameters,
    Variant,
    decode_parameters,
)
from mienspot.spotting.spotter import Spotter, load_spotter

# The means of the Gaussian prior on the weights. They were set by hand, and decide the features that few
# recordings show, such as head turns.
PRIOR_WEIGHTS = {
    # Feature: (action, displacement, network)
    "bias": (0.5, -4, 0),
    "signal_strength": (2, 1.5, 0),
    "signal_change": (0.5, 0, 0),
    "landmark_change": (0, 0.5, 0.3),
    "flow_amplitude": (0.5, 1.5, 0),
    "round_trip": (0, 0.5, 0.7),
    "network_support": (0, 1, 0),
    "brevity": (-2, -1, 0),
    "head_speed": (-1.5, -2, -1.5),
    "head_coupling": (-1, -3, -2),
    "unconfirmed_flow": (-1, -1.5, -2),
    "head_turn": (-1.5, -1, -1),
    "blink": (-1, -2, -3),
    "speech_mouth": (-2, -1.5, -4),
    "speech_brows": (0, 0, -2),
    "speech_margin": (-1.5, -2.5, -3),
    "speech_posture": (-5, 0, 0),
    "uncertain_unit": (-3, 0, 0),
    "codec_noise": (0, 0, -1),
    "large_rotation": (-1.5, -2, -2),
    "low_resolution": (-1.5, 0, 0),
    "release": (0, 0, -3),
    "gap_edge": (-1.5, -2, -3),
    "truncation": (-3, -3, 0),
    "stillness": (-4, 0, 0),
    "never_at_rest": (-3, -3, 0),
}
PRIOR_PRECISION = 3.0
# For each AU, the classes of PEDFE that should show it and those that should not. AU1 and AU2 keep a
# threshold of 1, since people raise their brows in every class.
CONTRASTS = {
    4: ("anger disgust sadness", "happiness surprise"),
    5: ("surprise fear", "happiness disgust sadness"),
    6: ("happiness", "surprise fear sadness"),
    9: ("disgust", "happiness surprise sadness"),
    12: ("happiness", "anger disgust sadness"),  # surprise and fear often end in a real smile
    15: ("sadness", "happiness surprise"),
    26: ("surprise", "sadness anger"),
}
# The `geometry` variant serves models that are free of research-only data, so it learns from these alone.
OPEN_PERSONS = ("portrait/", "speech", "video/speech_", "video/head_turns", "video/small_face")
SPOTTERS: dict[Variant, str] = {"appearance": "default", "geometry": "simulated"}
REAL_VIDEO_WEIGHT = 2.0  # planted videos outnumber real ones

CLIP_WEIGHT = 0.4  # PEDFE gives no negatives, and its positives outnumber those of all other recordings
Labelled = tuple[CorpusEntry, Evidence]


def prepare_entries(faces: Sequence[tuple[CorpusEntry, Face]], variant: Variant) -> list[Labelled]:
    """Return the entries that `variant` may learn from, with their evidence."""
    return [
        (entry, collect_evidence(face, None, variant == "appearance"))
        for entry, face in faces
        if entry.group != "pedfe unclear"
        and (variant == "appearance" or entry.person.startswith(OPEN_PERSONS))
    ]


def fit_parameters(entries: Sequence[Labelled], variant: Variant) -> DetectorParameters:
    """Fit the AU thresholds to PEDFE's classes, and then the scorer to all of `entries`."""
    prior = {
        f"{variant}/{source}/{name}": weight
        for name, weights in PRIOR_WEIGHTS.items()
        for source, weight in zip(SOURCES, weights, strict=True)
    }
    parameters, spotter = decode_parameters(prior, variant), load_spotter(SPOTTERS[variant])
    clips = [(evidence, _code_class(entry)) for entry, evidence in entries if entry.group == "pedfe"]
    parameters = replace(parameters, thresholds=fit_thresholds(clips, parameters.thresholds))
    examples = [
        example for entry, evidence in entries for example in _label(spotter, entry, evidence, parameters)
    ]
    return replace(parameters, weights=fit_weights(examples, parameters.weights, PRIOR_PRECISION))


def _code_class(entry: CorpusEntry):
    """Return the clip's coding with the AUs that its class implies. The other AUs are not assessed."""
    label = entry.truth.label
    present = [unit for unit, (classes, _) in CONTRASTS.items() if label in classes]
    absent = [unit for unit, (_, classes) in CONTRASTS.items() if label in classes]
    event = replace(entry.truth.events[0], action_units=format_action_units(present))
    return replace(entry.truth, expressions=(event,), assessed_action_units=(*present, *absent))


def _label(
    spotter: Spotter, entry: CorpusEntry, evidence: Evidence, parameters: DetectorParameters
) -> list[ScorerExample]:
    if entry.group != "pedfe":
        examples = label_candidates(spotter, evidence, entry.truth, parameters)
        if entry.group == "address":  # only its mouth is labelled, and only in and near speech
            columns = [FEATURE_NAMES.index(name) for name in ("speech_mouth", "speech_posture")]
            examples = [item for item in examples if item.features[columns].max() > 0.1]
        is_real = not entry.group.startswith("planted")
        return [replace(item, weight=REAL_VIDEO_WEIGHT) if is_real else item for item in examples]
    # A clip has no event times. Its candidates from AU signals that name an expected AU are events.
    expected = EXPECTED_ACTION_UNITS[entry.truth.label]
    return [
        ScorerExample("action", features, 0.0, True, CLIP_WEIGHT)
        for candidate, features in generate_candidates(spotter, evidence, parameters)
        if candidate.source == "action"
        for event in [describe_candidate(evidence, candidate, parameters.thresholds)]
        if expected & parse_action_units(event.action_units).present
    ]


def attach_parameters(spotter: Spotter, parameters: DetectorParameters) -> Spotter:
    """Return `spotter` with `parameters` in place of the shipped ones."""
    return replace(spotter, scorer=parameters.encode_arrays())


def parse_corpus(description: str) -> Corpus:
    """Return the corpus that the command line names."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data_directory", type=Path, help="laid out as in docs/data-manifest.md")
    parser.add_argument("folds_directory", type=Path, help="the AU model's fold models and folds.json")
    parser.add_argument("--work-directory", type=Path, default=Path("benchmarks/work/events"))
    warnings.simplefilter("ignore")
    return Corpus(**vars(parser.parse_args()))


def main() -> None:
    corpus = parse_corpus(__doc__)
    faces = [
        (entry, face)
        for entry in corpus.list_entries()
        if entry.group != "pedfe unclear" and (face := corpus.load_face(entry))
    ]
    values = {}
    for variant in SPOTTERS:
        entries = prepare_entries(faces, variant)
        print(variant, dict(Counter(entry.group for entry, _ in entries)))
        values |= fit_parameters(entries, variant).encode_values()
    SHIPPED_PARAMETERS.write_text(json.dumps(values, indent=1) + "\n")


if __name__ == "__main__":
    main()
