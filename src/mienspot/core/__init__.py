"""Frozen types, errors, action units, regions and safe writes."""
