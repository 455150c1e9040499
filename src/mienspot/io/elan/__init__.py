"""ELAN annotation files (`.eaf`)."""
