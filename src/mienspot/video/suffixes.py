"""The file extensions of videos and images. Importing this module loads no decoder."""

from pathlib import Path

VIDEO_SUFFIXES = (
    ".mp4", ".m4v", ".mov", ".qt", ".3gp", ".3g2", ".f4v", ".mkv", ".webm", ".avi", ".divx", ".wmv", ".asf",
    ".mpg", ".mpeg", ".mpe", ".m1v", ".m2v", ".m2p", ".vob", ".vro", ".mod", ".tod", ".mts", ".m2ts",
    ".m2t", ".ts", ".flv", ".ogv", ".mxf", ".dv", ".dif", ".nut", ".ivf", ".y4m", ".h264", ".264", ".avc",
    ".hevc", ".h265", ".265",
)  # fmt: skip
IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".pgm", ".ppm", ".webp")


def is_image_file(path: Path) -> bool:
    """Return whether `path` has the extension of a supported image format."""
    return path.suffix.lower() in IMAGE_SUFFIXES
