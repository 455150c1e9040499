"""Extracting, caching, loading studies, spotting and batches."""
