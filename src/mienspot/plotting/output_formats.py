"""The file formats of figures and annotated videos. Importing this module loads no renderer."""

from pathlib import Path

from mienspot.core.errors import UsageError

_FIGURE_SUFFIXES = (".png", ".svg", ".pdf")
_VIDEO_SUFFIXES = (".mp4", ".mov", ".mkv")


def check_figure_path(path: Path) -> None:
    """Raise `UsageError` unless `path` ends in .png, .svg or .pdf."""
    if path.suffix.lower() not in _FIGURE_SUFFIXES:
        raise UsageError(f"{path}: its extension names no figure format. Use {', '.join(_FIGURE_SUFFIXES)}.")


def check_video_path(path: Path) -> None:
    """Raise `UsageError` unless `path` ends in .mp4, .mov or .mkv."""
    if path.suffix.lower() not in _VIDEO_SUFFIXES:
        raise UsageError(f"{path}: its extension names no video format. Use {', '.join(_VIDEO_SUFFIXES)}.")
