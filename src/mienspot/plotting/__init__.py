"""Figures and annotated video."""
