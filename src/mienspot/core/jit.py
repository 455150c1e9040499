"""Compilation of the per-frame kernels."""

from collections.abc import Callable
from functools import partial
from typing import cast

import numba

# Without `forceinline`, the process that compiles rounds differently from those that load the cache.
_jit = partial(numba.njit, nogil=True, fastmath=True, forceinline=True, error_model="numpy")


def compile_kernel[Function: Callable[..., object]](function: Function) -> Function:
    """Return `function` compiled without the GIL, and cached on disk if any cache directory is writable."""
    try:
        return cast(Function, _jit(cache=True)(function))
    except RuntimeError:  # numba found no writable directory, so every process compiles
        return cast(Function, _jit(cache=False)(function))
