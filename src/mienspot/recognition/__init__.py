"""The sparse Gaussian CRF, its solvers and its features."""
