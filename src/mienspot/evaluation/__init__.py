"""Folds by subject, and their tables."""
