"""Numba kernels that measure optical flow between two face crops."""
