"""Simulated training images for the occlusion classifier, made from portraits."""
