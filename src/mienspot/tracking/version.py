"""The extractor's version, which invalidates cached results. Raise it when a video's measurements change."""

EXTRACTOR_VERSION = 8
