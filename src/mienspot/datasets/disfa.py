"""DISFA: `ActionUnit_Labels/SN001/SN001_au1.txt`, with one video a subject from each of two cameras.

A line is a frame, counted from 1, and an intensity from 0 to 5. Every frame is coded, so each run of frames
with the same action units becomes one row.
"""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import groupby
from pathlib import Path

from mienspot.core.errors import MienspotError, MienspotWarning
from mienspot.core.events import Coding, Expression, classify_duration
from mienspot.core.facs import format_action_units
from mienspot.datasets.frame_labels import FrameRange, find_frame_range
from mienspot.datasets.layout import VIDEO_SUFFIX_PATTERN, FileTree, RecordingEntry
from mienspot.io.table import translate_read_errors

_FPS = 20.0
_LINE = re.compile(r"\s*(\d+)\s*,\s*([0-5])\s*")


def read_disfa(tree: FileTree, min_intensity: int) -> list[RecordingEntry]:
    """Return the recordings and labels of DISFA in `tree`. An AU is present from `min_intensity`."""
    files: dict[str, dict[int, Path]] = defaultdict(dict)
    for match, path in tree.find_paths(r"(SN\d{3})_au(\d+)\.txt"):
        files[match[1].upper()][int(match[2])] = path
    if not files:
        raise tree.make_missing_error("ActionUnit_Labels/SN001/SN001_au1.txt, or any file like it,")
    # The last match of a name is used, which is the left camera's where both exist.
    found = (
        *tree.find_paths(rf"[^/]*(SN\d{{3}})[^/]*{VIDEO_SUFFIX_PATTERN}"),
        *tree.find_paths(rf"Left[^/]*(SN\d{{3}})[^/]*{VIDEO_SUFFIX_PATTERN}"),
    )
    videos = {match[1].upper(): path for match, path in found}
    entries = []
    for name, by_unit in files.items():
        frame_range = (find_frame_range(videos[name], _FPS) if name in videos else None) or FrameRange(_FPS)
        frames = _read_frame_units(by_unit, min_intensity)
        last = min(len(frames), frame_range.last or len(frames))
        if last < len(frames):
            message = f"{videos[name]}: it has {last} frames, so the labels of {len(frames)} are clipped."
            warnings.warn(message, MienspotWarning, stacklevel=2)
        coding = Coding(
            name,
            tuple(_iter_events(frames[:last], frame_range.fps)),
            subject=name,
            fps=frame_range.fps,
            coded=((0.0, last / frame_range.fps),) if last + 1 < (frame_range.last or 0) else None,
            assessed_action_units=tuple(sorted(by_unit)),
        )
        entries.append(RecordingEntry(coding, videos.get(name)))
    return entries


def _read_frame_units(files: Mapping[int, Path], min_intensity: int) -> list[set[int]]:
    frames: dict[int, set[int]] = defaultdict(set)
    for unit, path in files.items():
        with translate_read_errors(path):
            lines = path.read_text(encoding="utf-8-sig").splitlines()
        for number, line in enumerate(lines, 1):
            if match := _LINE.fullmatch(line):
                frames[int(match[1])].update([unit] if int(match[2]) >= min_intensity else [])
            elif line.strip():
                raise MienspotError(
                    f"{path}, row {number}: {line!r} is not frame,intensity. Restore the file."
                )
    return [frames[frame] for frame in range(1, max(frames, default=0) + 1)]


def _iter_events(frames: list[set[int]], fps: float) -> Iterator[Expression]:
    """A short run inside a long expression is no micro-expression, so runs take their kind from the whole."""
    start = 0
    for moving, group in groupby(frames, bool):
        episode = list(group)
        for units, run in groupby(episode):
            end = start + len(list(run))
            if moving:
                kind = classify_duration(len(episode) / fps)
                yield Expression(start / fps, end / fps, kind, action_units=format_action_units(units))
            start = end
