import numpy as np

from mienspot.core.jit import compile_kernel


def test_kernel_runs_where_numba_has_no_cache_directory():
    # numba can locate no cache for source without a file, and fails as in a read-only installation.
    namespace = {}
    exec("def add_ends(values):\n    return values[0] + values[-1]", namespace)
    assert compile_kernel(namespace["add_ends"])(np.arange(2.0, 6.0)) == 7
