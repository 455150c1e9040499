"""Find the recordings among the paths that a user gives, and name them."""

import os
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from mienspot.core.errors import MienspotError, MienspotWarning
from mienspot.core.messages import format_names
from mienspot.io.input_types import InputType, get_input_type, get_recording_name
from mienspot.io.landmarks import is_landmark_table
from mienspot.io.table import TABLE_SUFFIXES
from mienspot.video.suffixes import VIDEO_SUFFIXES, is_image_file

_MOTION_SUFFIXES = (".npz", ".npy")
# Tables, annotations, documents and sound cannot be recordings, so they are skipped without a warning.
_COMPANION_SUFFIXES = {
    *TABLE_SUFFIXES,
    *(".json", ".eaf", ".pfsx", ".boris", ".textgrid", ".vtt", ".srt", ".megc", ".xml", ".yaml", ".yml"),
    *(".html", ".pdf", ".svg", ".md", ".doc", ".docx", ".log", ".ini", ".db", ".py", ".r", ".ipynb"),
    *(".wav", ".mp3", ".m4a", ".flac", ".aac"),
}
_MAX_NAMED_COUNT = 50


def find_inputs(
    paths: Iterable[Path], *, landmarks: bool = False, stills: bool = False, without: Iterable[Path] = ()
) -> dict[str, Path]:
    """Return each input by its recording's name, and warn of what a directory search skipped.

    Args:
        paths: Files, and directories to search. A path that cannot be an input is kept, so that it fails
            when loaded and the others still finish.
        landmarks: Whether landmark tables are inputs.
        stills: Whether each image is an input of its own, and not a frame of its directory.
        without: Files and directories that the search ignores, such as the outputs of the run.
    """
    found: dict[Path, tuple[str, Path]] = {}
    skipped: list[Path] = []
    excluded = {path.resolve() for path in without}
    for root in paths:
        search = _DirectorySearch(landmarks, stills)
        inputs = list(search.iter_inputs(root, excluded - {root.resolve()})) if root.is_dir() else []
        skipped += search.skipped
        for path in inputs or [root]:
            name = get_recording_name(path)
            if path != root:
                name = (path.relative_to(root).parent / name).as_posix()
            found.setdefault(_make_absolute(path), (name, path))
    if omitted := [str(path) for path in skipped if _make_absolute(path) not in found]:
        message = (
            f"The directory search skipped {format_names(omitted, _MAX_NAMED_COUNT)}. "
            "To read one as a recording, give its own path."
        )
        warnings.warn(message, MienspotWarning, stacklevel=2)
    names = _disambiguate_names({absolute: name for absolute, (name, _) in found.items()})
    return {names[absolute]: path for absolute, (_, path) in found.items()}


def _make_absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (two links to one file are two recordings)


@dataclass(slots=True)
class _DirectorySearch:
    landmarks: bool
    stills: bool
    skipped: list[Path] = field(default_factory=list)

    def iter_inputs(
        self, directory: Path, excluded: set[Path], has_video_twin: bool = False
    ) -> Iterator[Path]:
        """Yield the inputs below `directory`. With `has_video_twin`, a file beside it has its name."""
        if (resolved := directory.resolve()) in excluded:
            return
        try:
            with os.scandir(directory) as listing:
                entries = sorted(
                    (entry.name, entry.is_dir())
                    for entry in listing
                    if not entry.name.startswith((".", "__MACOSX"))
                )
        except OSError:
            yield directory
            return
        files = [
            directory / name
            for name, is_directory in entries
            if not is_directory and resolved / name not in excluded
        ]
        recordings = self._select_recordings(files)
        yield from recordings
        images = [path for path in files if is_image_file(path)]
        if self.stills:
            yield from images
        elif recordings or not self._is_recording(directory):
            self.skipped += images
        elif has_video_twin:  # probably the frames of that video, which must not count twice
            self.skipped.append(directory)
        else:
            yield directory
        stems = {path.stem for path in recordings}
        for name, is_directory in entries:
            if is_directory:  # a link may lead back to an ancestor
                yield from self.iter_inputs(directory / name, excluded | {resolved}, name in stems)

    def _select_recordings(self, files: list[Path]) -> list[Path]:
        by_stem = defaultdict(list)
        for path in files:
            suffix = path.suffix.lower()
            if suffix in (*VIDEO_SUFFIXES, *_MOTION_SUFFIXES) or (self.landmarks and is_landmark_table(path)):
                by_stem[path.stem].append(path)
            elif suffix not in _COMPANION_SUFFIXES and not is_image_file(path):
                self.skipped.append(path)
        recordings = []
        for candidates in by_stem.values():  # a video takes precedence over the files derived from it
            videos = [path for path in candidates if get_input_type(path) is InputType.VIDEO]
            recordings += videos or [min(candidates, key=get_input_type)]
        return recordings

    def _is_recording(self, directory: Path) -> bool:
        from mienspot.video.image_sequence import list_numbered_images

        if self.landmarks and get_input_type(directory) is InputType.LANDMARKS:
            return True
        try:
            return len(list_numbered_images(directory)) > 1
        except MienspotError:
            return True  # loading it reports the error


def _disambiguate_names(names: dict[Path, str]) -> dict[Path, str]:
    """Add extensions to equal names within a directory, and parent directories to other equal names."""
    sibling_counts = Counter((path.parent, name) for path, name in names.items())
    names = {
        path: name + path.suffix if sibling_counts[path.parent, name] > 1 and not path.is_dir() else name
        for path, name in names.items()
    }
    while True:
        counts = Counter(name.casefold() for name in names.values())  # they become file names, on any system
        extended = {
            path: f"{path.parts[-name.count('/') - 2]}/{name}"
            for path, name in names.items()
            if counts[name.casefold()] > 1 and name.count("/") + 2 < len(path.parts)
        }
        if not extended:
            return names
        names |= extended
