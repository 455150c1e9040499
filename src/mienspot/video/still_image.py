"""Single image files."""

from pathlib import Path

import av

from mienspot.core.errors import MienspotError
from mienspot.video.frame import Frame
from mienspot.video.source import read_orientation

# The codec is chosen by the file's signature: exported images often have the wrong extension.
_CODECS = {
    b"\xff\xd8": "mjpeg", b"\x89P": "png", b"BM": "bmp", b"II": "tiff", b"MM": "tiff",
    b"P2": "pgm", b"P5": "pgm", b"P3": "ppm", b"P6": "ppm", b"RI": "webp",
}  # fmt: skip


def read_still_image(path: Path) -> Frame:
    """Return the image at `path` as a frame at 0 s, upright according to its EXIF orientation."""
    picture = decode_image(path)
    if picture is None:
        raise MienspotError(f"{path}: not an image that can be read. Save it as JPEG or PNG.")
    return Frame(picture, 0.0, read_orientation(picture))


def decode_image(path: Path) -> av.VideoFrame | None:
    """Return the picture in the image file at `path`, or None if it cannot be read."""
    try:
        data = path.read_bytes()
        decoder = av.CodecContext.create(_CODECS[data[:2]], "r")
        assert isinstance(decoder, av.VideoCodecContext)
        decoder.thread_count = 1
        return decoder.decode(av.Packet(data))[0]
    except av.FFmpegError, OSError, LookupError:
        return None
