"""One LiteRT interpreter."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from mienspot.core.arrays import Floats, Pixels

INPUT_SIDE = 192  # of both face models, in pixels
_stderr_lock = threading.Lock()


@contextmanager
def _suppress_native_logging() -> Iterator[None]:
    """Redirect file descriptor 2, on which LiteRT logs its delegate with no option to disable that."""
    with _stderr_lock, Path(os.devnull).open("wb") as null_device:
        saved_descriptor = os.dup(2)
        try:
            os.dup2(null_device.fileno(), 2)
            yield
        finally:
            os.dup2(saved_descriptor, 2)
            os.close(saved_descriptor)


class Network:
    """The model in the flatbuffer `content`. An instance must be used by one thread at a time."""

    def __init__(self, content: bytes) -> None:
        with _suppress_native_logging():
            self._interpreter = Interpreter(model_content=content, num_threads=1)
            self._interpreter.allocate_tensors()
        self._inputs = [
            self._interpreter.tensor(details["index"]) for details in self._interpreter.get_input_details()
        ]
        self._output_indices = [details["index"] for details in self._interpreter.get_output_details()]

    def run_image(self, image: Pixels, black_level: float) -> list[Floats]:
        """Return the outputs for an RGB `image`, scaled so that 0 becomes `black_level` and 255 becomes 1."""
        (get_input,) = self._inputs
        np.multiply(image, np.float32((1 - black_level) / 255), out=get_input()[0])
        if black_level:
            np.add(get_input(), np.float32(black_level), out=get_input())
        return self._invoke()

    def run_tensors(self, tensors: Sequence[Floats]) -> list[Floats]:
        """Return the outputs for `tensors`, one for each of the model's inputs."""
        for get_input, tensor in zip(self._inputs, tensors, strict=True):
            get_input()[0] = tensor
        return self._invoke()

    def _invoke(self) -> list[Floats]:
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index) for index in self._output_indices]
