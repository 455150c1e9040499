"""Fit and score the `speaking` channel: `python benchmarks/speaking.py DATA_DIRECTORY`.

Every row is scored by lip weights that were fitted without its people. The last line is the fit on all of
them, which is `LIP_WEIGHTS`.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from mienspot.core.errors import MienspotError
from mienspot.core.signals import FrameSignals
from mienspot.pipeline.inputs import load_recording
from mienspot.signals.lip_activity import (
    LIP_CHANNELS,
    PHRASE_FEATURES,
    compute_lip_features,
    estimate_lip_probability,
)
from mienspot.signals.speech import VOICE_CONFIG, VoiceActivity, detect_speaking, find_active_frames
from mienspot.signals.voice_activity import detect_voice

FOLD_COUNT = 4
PEDFE_STRIDE = 4
# Each video's fold. `speech_1` shows the speaker of `speech/`.
SPEECH_VIDEOS = {"speech_1.mpg": 0, "long_address.mp4": 1, "speech_2.mpg": 2, "speech_3.mpg": 3}
# A set's total weight in the fit, whatever its length.
SET_WEIGHTS = {"speech/": 500, "long_address": 500, "speech_1-3": 350, "PEDFE": 1500}
SIMULATED_WEIGHT = 100
MIN_CONFUSABLE_LOGIT = -2  # a veto learns only from frames that the first classifier might accept
AUGMENTATIONS = ((1.0, 1), (0.5, 1), (0.75, 2))  # the scale of the movement, and the stride of the frames
# Ranges of the mean lip gap, its amplitude and its frequency in Hz.
SIMULATED_MOVEMENTS = {
    "Chewing, simulated": ((0, 0.7), (0.5, 3), (1, 2)),
    "Laughter, simulated": ((8, 20), (0.5, 2), (3.5, 5.5)),
    "Repeated gapes, simulated": ((12, 25), (12, 25), (0.4, 1)),
}


@dataclass(frozen=True)
class Clip:
    """One face's signals, with `is_speaking` for each frame and the sound that is scored with them."""

    set_name: str
    fold: int
    signals: FrameSignals
    is_speaking: np.ndarray
    voice: VoiceActivity


def load_signals(path: Path, fps: float | None = None) -> FrameSignals:
    return load_recording(path, fps=fps, cached=True).faces[0].signals


def build_silent_clip(set_name: str, fold: int, signals: FrameSignals) -> Clip:
    """A face that does not speak, under a simulated continuous voice-over."""
    times = signals.times
    return Clip(
        set_name, fold, signals, np.zeros(len(times), bool), VoiceActivity(times, np.ones(len(times)))
    )


def iter_speech_clips(data_directory: Path) -> Iterator[Clip]:
    for row in pd.read_csv(data_directory / "speech" / "speech_spans.csv").itertuples():
        signals = load_signals(path := data_directory / "speech" / f"{row.recording}.mp4")
        is_speaking = (signals.times >= row.onset_s) & (signals.times < row.offset_s)
        yield Clip("speech/", 0, signals, is_speaking, detect_voice(path, None, 0, np.inf))
    for name, fold in SPEECH_VIDEOS.items():
        signals = load_signals(path := data_directory / "video" / name)
        voice = detect_voice(path, None, 0, np.inf)
        probabilities = np.interp(signals.times, voice.times, voice.probabilities)
        is_speaking = find_active_frames(signals.times, probabilities, VOICE_CONFIG)
        yield Clip(path.stem if path.stem in SET_WEIGHTS else "speech_1-3", fold, signals, is_speaking, voice)


def iter_silent_clips(data_directory: Path) -> Iterator[Clip]:
    studies = data_directory / "studies"
    for path in sorted((studies / "pedfe").glob("*.mp4"))[PEDFE_STRIDE - 1 :: PEDFE_STRIDE]:
        with suppress(MienspotError):  # a few clips are too short to track
            yield build_silent_clip("PEDFE", int(path.stem.split("_")[0]) % FOLD_COUNT, load_signals(path))
    for name, set_name, fps in (("casme2", "CAS(ME)²", 30), ("samm", "SAMM", 25)):
        for path in sorted((studies / name).glob("*.npy")):
            yield build_silent_clip(set_name, 0, load_signals(path, fps))


def iter_simulated_clips() -> Iterator[Clip]:
    """Four seconds of oscillation between two seconds of rest."""
    random, times = np.random.default_rng(0), np.arange(180) / 30
    envelope = np.interp(times, [0.8, 1.2, 4.8, 5.2], [0, 1, 1, 0])
    for set_name, ranges in SIMULATED_MOVEMENTS.items():
        for index in range(40):
            mean, amplitude, frequency_hz = (random.uniform(*bounds) for bounds in ranges)
            wave = np.sin(2 * np.pi * np.cumsum(frequency_hz * random.uniform(0.5, 1.5, len(times))) / 30)
            gap = envelope * np.maximum(mean + amplitude * wave, -3)
            channels = {"lip_gap": gap} | dict.fromkeys(LIP_CHANNELS[1:], random.uniform(-0.4, 0.4) * gap)
            noisy = {name: values + random.normal(0, 0.1, len(times)) for name, values in channels.items()}
            yield build_silent_clip(set_name, index % FOLD_COUNT, FrameSignals(times, noisy))


def build_training_table(clips: list[Clip], set_name: str, total_weight: float) -> np.ndarray:
    """Return rows of the features, the label and the sample weight."""
    tables = [table for clip in clips if clip.set_name == set_name for table in iter_training_rows(clip)]
    table = np.vstack(tables) if tables else np.empty((0, PHRASE_FEATURES.stop + 1))
    table = table[np.isfinite(table[:, 0])]
    return np.column_stack([table, np.full(len(table), total_weight / max(len(table), 1))])


def fit_classifier(table: np.ndarray, columns: slice) -> np.ndarray:
    model = LogisticRegression(max_iter=1000).fit(table[:, columns], table[:, -2], table[:, -1])
    weights = np.append(np.zeros(PHRASE_FEATURES.stop), model.intercept_)
    weights[columns] = model.coef_[0]
    return weights


def fit_weights(clips: list[Clip]) -> np.ndarray:
    table = np.vstack([build_training_table(clips, name, weight) for name, weight in SET_WEIGHTS.items()])
    weights = [fit_classifier(table, slice(PHRASE_FEATURES.stop))]
    for set_name in SIMULATED_MOVEMENTS:
        negatives = build_training_table(clips, set_name, SIMULATED_WEIGHT)
        negatives = negatives[negatives[:, :-2] @ weights[0][:-1] + weights[0][-1] > MIN_CONFUSABLE_LOGIT]
        negatives[:, -1] = SIMULATED_WEIGHT / len(negatives)
        weights.append(fit_classifier(np.vstack([table[table[:, -2] == 1], negatives]), PHRASE_FEATURES))
    return np.array(weights)


def iter_training_rows(clip: Clip) -> Iterator[np.ndarray]:
    for scale, stride in AUGMENTATIONS:
        scaled = clip.signals.add_channels({name: scale * clip.signals[name] for name in LIP_CHANNELS})
        rows = slice(None, None, stride)
        yield np.column_stack([compute_lip_features(scaled.select_frames(rows)), clip.is_speaking[rows]])


def print_scores(clips: list[Clip]) -> None:
    weights = [fit_weights([clip for clip in clips if clip.fold != fold]) for fold in range(FOLD_COUNT)]
    agreements = defaultdict(list)
    for clip in clips:
        probability = estimate_lip_probability(clip.signals, weights[clip.fold])
        speaking = np.array(
            [detect_speaking(clip.signals, probability, voice) for voice in (clip.voice, None)]
        )
        agreements[clip.set_name].append((speaking == clip.is_speaking)[:, np.isfinite(probability)])
    print("| Set | Frames | With sound | Without |\n|---|---|---|---|")
    for set_name, parts in agreements.items():
        with_sound, without_sound = np.hstack(parts)
        print(f"| {set_name} | {len(with_sound):,} | {with_sound.mean():.1%} | {without_sound.mean():.1%} |")
    print("\nLIP_WEIGHTS:", fit_weights(clips).round(2).tolist())


def main(data_directory: Path) -> None:
    print_scores(
        [*iter_speech_clips(data_directory), *iter_silent_clips(data_directory), *iter_simulated_clips()]
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
