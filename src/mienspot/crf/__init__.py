"""The sparse Gaussian CRF and its solvers. It contains no face-specific code."""
