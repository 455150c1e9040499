"""Simulated expressions, and movements that are not expressions, on a face without noise."""

import numpy as np

from mienspot.core.anatomy import get_displacement
from mienspot.core.arrays import Floats
from mienspot.core.events import KINDS, classify_duration
from mienspot.core.facs import BLINK
from mienspot.core.recording import MODEL_FPS
from mienspot.core.regions import REGION_SIDES
from mienspot.spotting.nms import INTERVAL
from mienspot.spotting.training.dataset import ConcatenatedDataset

_SMILE, _BLINK = get_displacement(12).T, get_displacement(BLINK).T
_COMMON_ACTIONS = ((1, 2), (4,), (12,))
_RARE_ACTIONS = ((1,), (2,), (9,), (12, 25), (14,), (15, 17), (17,), (18,), (24,), (26,))
_ACTIONS = tuple(get_displacement(*units).T for units in _COMMON_ACTIONS * 3 + _RARE_ACTIONS)


def extract_onset_patterns(dataset: ConcatenatedDataset) -> Floats:
    """Return the displacement from onset to apex of the events of `dataset` that exceed the noise."""
    events = dataset.events[np.isfinite(dataset.events["apex"])]
    events = events[(events["apex"] > events["onset"]) & (events["apex"] <= events["offset"])]
    displacement = (
        dataset.path[events["apex"].round().astype(int)] - dataset.path[events["onset"].round().astype(int)]
    )
    return np.compress(_compute_magnitude(displacement) > 0.08, displacement, axis=0)


def simulate_dataset(frames: int, patterns: Floats, random: np.random.Generator) -> ConcatenatedDataset:
    """Return `frames` frames of successive movements, drawn from FACS anatomy and from `patterns`."""
    steps = np.zeros((frames, 2, 12), np.float32)
    events = []
    start = 0
    while True:
        start += int(random.integers(0, 8) if random.random() < 0.15 else random.integers(15, 110))
        choice = random.random()
        if choice < 0.04:
            displacement, curve = (
                _perturb_pattern(_SMILE, random) * _draw_log_uniform(0.05, 1.5, random),
                _draw_release_curve(random),
            )
        elif choice < 0.14:
            displacement, curve = (
                _perturb_pattern(_BLINK, random) * _draw_log_uniform(0.01, 0.07, random),
                _draw_blink_curve(random),
            )
        else:
            is_observed = len(patterns) > 0 and random.random() < 0.6 * min(1, len(patterns) / 30)
            if is_observed:
                displacement = _perturb_pattern(patterns[random.integers(len(patterns))], random)
            else:
                displacement = _draw_anatomical_pattern(random)
            curve = _draw_expression_curve(random)
            kind = classify_duration((len(curve) - 1) / MODEL_FPS)
            large = kind == "macro" and random.random() < 0.15
            displacement = displacement * (
                _draw_log_uniform(0.4, 3, random) if large else _draw_log_uniform(0.04, 0.45, random)
            )
            events.append((start, np.nan, start + len(curve) - 1, KINDS.index(kind), 1.0))
        if start + len(curve) >= frames:
            break
        steps[start + 1 : start + len(curve)] = np.diff(curve)[:, None, None] * displacement
        start += len(curve)
    table = np.array(events, INTERVAL)
    return ConcatenatedDataset(
        np.cumsum(steps, axis=0), np.ones(frames, bool), table[table["onset"] < start], np.zeros(frames, int)
    )


def _compute_magnitude(patterns: Floats) -> Floats:
    """Return the largest movement of any region."""
    size: Floats = np.linalg.norm(patterns, axis=-2).max(axis=-1)
    return size


def _draw_log_uniform(low: float, high: float, random: np.random.Generator) -> float:
    return float(low * (high / low) ** random.random())


def _perturb_pattern(pattern: Floats, random: np.random.Generator) -> Floats:
    """Return `pattern` with random variation between faces, scaled to a magnitude of 1."""
    varied = pattern * random.normal(1, 0.2, 12) + random.normal(0, 0.12, (2, 12)) * np.hypot(*pattern)
    result: Floats = varied / _compute_magnitude(varied)
    return result


def _draw_anatomical_pattern(random: np.random.Generator) -> Floats:
    first, second = random.integers(len(_ACTIONS), size=2)
    pattern = _ACTIONS[first] + _ACTIONS[second] * (random.uniform(0.2, 0.8) if random.random() < 0.25 else 0)
    if random.random() < 0.3:
        pattern = pattern * (1 + random.choice([-1, 1]) * min(1, random.uniform(0.4, 1.5)) * REGION_SIDES)
    return _perturb_pattern(pattern, random)


def _apply_easing(progress: Floats) -> Floats:
    eased: Floats = 0.5 - 0.5 * np.cos(np.pi * np.clip(progress, 0, 1))
    return eased


def _draw_release_curve(random: np.random.Generator) -> Floats:
    return -_apply_easing(np.linspace(0, 1, random.integers(5, 25)))


def _draw_blink_curve(random: np.random.Generator) -> Floats:
    time = np.linspace(0, 1, random.integers(5, 10))
    return _apply_easing(time / 0.35) * _apply_easing((1 - time) / 0.65)


def _draw_expression_curve(random: np.random.Generator) -> Floats:
    """Return intensity from onset to offset: a rise, perhaps a hold, and a possibly partial fall."""
    micro = random.random() < 0.35
    long = random.random() < 0.15
    length = int(
        random.integers(8, 16) if micro else _draw_log_uniform(*((60, 160) if long else (19, 66)), random)
    )
    time = np.arange(length + 1.0)
    if random.random() < 0.4:  # posed: smooth, and back to rest
        ramps = length * min(1, random.uniform(0.4, 1.4)) if length < 66 else random.uniform(12, 50)
        rise = ramps * random.uniform(0.35, 0.6)
        return _apply_easing(time / rise) * _apply_easing((length - time) / (ramps - rise))
    # Spontaneous: coders mark the onset a little early, the rise is quick, and the fall tails off.
    delay = random.uniform(0, 2 if micro else 4)
    rise = min(random.uniform(0.2, 0.5) * length, _draw_log_uniform(4, 25, random))
    fall = (length - delay - rise) * random.uniform(0.4, 1)
    residual = random.uniform(0, 0.6) * (random.random() < 0.6)
    decay = 1 - random.uniform(0, 0.4) * time / length
    falling = _apply_easing((length - time) / fall) ** random.uniform(1, 2)
    curve: Floats = _apply_easing((time - delay) / rise) * (residual + (1 - residual) * falling * decay)
    return curve
