"""Matching predicted events to true ones."""
