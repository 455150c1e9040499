"""Frames to face tracks, identities and validity masks."""
