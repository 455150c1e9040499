"""Voice activity in a sound track, by Silero VAD 6.3 (MIT licence, shipped in `models/`) run in NumPy."""

import json
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mienspot.core.activations import compute_sigmoid
from mienspot.core.arrays import Floats
from mienspot.core.storage import SHIPPED_MODELS
from mienspot.signals.speech import VoiceActivity
from mienspot.video.audio import SAMPLE_RATE, iter_audio_chunks
from mienspot.video.reader import open_video

WINDOW_SAMPLE_COUNT = 512  # 32 ms at 16 kHz

_CONTEXT_SAMPLE_COUNT = 64
_FFT_SIZE = 256
_FFT_STRIDE = 128
_CONVOLUTION_STRIDES = {"conv1": 1, "conv2": 2, "conv3": 2, "conv4": 1}
_STATE_SIZE = 128
_BATCH_WINDOW_COUNT = 256
_MARGIN_S = 1.0  # the recurrent state needs sound before the first frame


def detect_voice(path: Path, fps: float | None, start_s: float, end_s: float) -> VoiceActivity | None:
    """Return the voice activity of the video `path` from `start_s` to `end_s`, or None if it has no sound.

    `fps` replaces the video's own frame rate, as in `open_video`.
    """
    start_s = max(start_s - _MARGIN_S, 0.0)
    chunks = iter_audio_chunks(open_video(path, fps), start_s, end_s + _MARGIN_S)
    probabilities = estimate_voice_probabilities(chunks)
    times = start_s + (np.arange(len(probabilities)) + 0.5) * WINDOW_SAMPLE_COUNT / SAMPLE_RATE
    return VoiceActivity(times, probabilities) if len(times) else None


@cache
def _load_weights() -> dict[str, Floats]:
    """Read the safetensors file: the length of a JSON header, the header, then float32 data."""
    content = (SHIPPED_MODELS / "silero_vad_16k.safetensors").read_bytes()
    data_start = 8 + int.from_bytes(content[:8], "little")
    data = content[data_start:]
    return {
        name: np.frombuffer(data[slice(*tensor["data_offsets"])], "<f4").reshape(tensor["shape"])
        for name, tensor in json.loads(content[8:data_start]).items()
    }


def estimate_voice_probabilities(chunks: Iterable[Floats]) -> Floats:
    """Return the probability of speech in every whole window of `WINDOW_SAMPLE_COUNT` samples.

    Args:
        chunks: Consecutive pieces of any length of 16 kHz mono float32 sound, from -1 to 1.
    """
    weights = _load_weights()
    state = np.zeros((2, _STATE_SIZE), np.float32)
    logits: list[Floats] = [np.empty(0, np.float32)]
    for windows in _iter_window_batches(chunks):
        hidden = np.maximum(_run_lstm(_encode_windows(windows), state), 0)
        logits.append(hidden @ weights["final_conv.weight"].ravel() + weights["final_conv.bias"])
    return compute_sigmoid(np.concatenate(logits))


def _iter_window_batches(chunks: Iterable[Floats]) -> Iterator[Floats]:
    """Yield `(windows, samples)` batches in which each window is preceded by its context."""
    length = _CONTEXT_SAMPLE_COUNT + WINDOW_SAMPLE_COUNT
    pending: list[Floats] = [np.zeros(_CONTEXT_SAMPLE_COUNT, np.float32)]
    pending_count = 0
    for chunk in chunks:
        pending.append(chunk)
        pending_count += len(chunk)
        if pending_count >= _BATCH_WINDOW_COUNT * WINDOW_SAMPLE_COUNT:
            samples = np.concatenate(pending)
            pending_count %= WINDOW_SAMPLE_COUNT
            pending = [samples[-_CONTEXT_SAMPLE_COUNT - pending_count :]]
            yield sliding_window_view(samples, length)[::WINDOW_SAMPLE_COUNT]
    if pending_count >= WINDOW_SAMPLE_COUNT:
        yield sliding_window_view(np.concatenate(pending), length)[::WINDOW_SAMPLE_COUNT]


def _encode_windows(windows: Floats) -> Floats:
    """Return `(windows, 128)` features: a magnitude spectrogram passed through four convolutions."""
    weights = _load_weights()
    padded = np.pad(windows, ((0, 0), (0, _CONTEXT_SAMPLE_COUNT)), mode="reflect")
    segments = sliding_window_view(padded, _FFT_SIZE, axis=1)[:, ::_FFT_STRIDE]
    real, imaginary = np.split(_apply_kernel(segments, weights["stft_conv.weight"]), 2, axis=2)
    features = np.sqrt(real**2 + imaginary**2)
    for name, stride in _CONVOLUTION_STRIDES.items():
        segments = sliding_window_view(np.pad(features, ((0, 0), (1, 1), (0, 0))), 3, axis=1)[:, ::stride]
        features = np.maximum(_apply_kernel(segments, weights[f"{name}.weight"]) + weights[f"{name}.bias"], 0)
    return np.asarray(features[:, 0])


def _apply_kernel(segments: Floats, kernel: Floats) -> Floats:
    """Convolve `(windows, positions, ...)` segments as one matrix product."""
    matrix = kernel.reshape(len(kernel), -1).T
    return (segments.reshape(-1, len(matrix)) @ matrix).reshape(*segments.shape[:2], -1)


def _run_lstm(features: Floats, state: Floats) -> Floats:
    """Return the hidden vector after each row of `features`, and update `state` (hidden, cell) in place."""
    weights = _load_weights()
    inputs = features @ weights["lstm_cell.weight_ih"].T
    inputs += weights["lstm_cell.bias_ih"] + weights["lstm_cell.bias_hh"]
    outputs = np.empty_like(features)
    hidden, cell = state
    for index, gate_inputs in enumerate(inputs):
        gates = (gate_inputs + weights["lstm_cell.weight_hh"] @ hidden).reshape(4, _STATE_SIZE)
        input_gate, forget_gate, _, output_gate = compute_sigmoid(gates)
        cell[:] = forget_gate * cell + input_gate * np.tanh(gates[2])
        outputs[index] = hidden[:] = output_gate * np.tanh(cell)
    return outputs
