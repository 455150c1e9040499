"""A digest that identifies a video or an image sequence by its content."""

import hashlib
from pathlib import Path

_BLOCK_COUNT = 16
_BLOCK_BYTES = 4096


def compute_media_digest(path: Path) -> str:
    """Return a hex digest of `path` that survives a move or a copy, in time independent of its duration.

    Args:
        path: A video file, of which the size and 16 evenly spaced blocks are hashed, or a directory of
            frames, of which 16 evenly spaced files are hashed in that way.
    """
    files = [path]
    if path.is_dir():
        files = sorted(file for file in path.iterdir() if file.is_file() and not file.name.startswith("."))
    digest = hashlib.sha256()
    for file in files[:: max(1, len(files) // _BLOCK_COUNT)]:
        size = file.stat().st_size
        digest.update(size.to_bytes(8))
        with file.open("rb") as stream:
            for index in range(_BLOCK_COUNT):
                stream.seek(size * index // _BLOCK_COUNT)
                digest.update(stream.read(_BLOCK_BYTES))
    return digest.hexdigest()[:32]
