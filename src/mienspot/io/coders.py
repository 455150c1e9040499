"""Select one coder's rows from a table, so that two coders' judgements are never pooled."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from mienspot.core.errors import MienspotError
from mienspot.core.events import Coding


def select_coder(
    path: Path, codings: Sequence[Coding], coder: str | None = None, parameter: str | None = "coder"
) -> list[Coding]:
    """Return the codings of `coder`, or all of them if each face has only one coder.

    Args:
        path: The source of `codings`, for errors.
        codings: Codings by any number of coders.
        coder: A name from the `coder` column. An empty string selects the rows that have none.
        parameter: The caller's name for `coder`, for errors. None if the caller cannot select one.
    """
    if coder is not None:
        if selected := [coding for coding in codings if coding.coder == coder]:
            return selected
        names = ", ".join(map(repr, dict.fromkeys(coding.coder for coding in codings)))
        raise MienspotError(f"{path}: no row is by `{parameter}`={coder!r}. Choose among {names}.")
    by_recording: dict[str, list[Coding]] = defaultdict(list)
    for coding in codings:
        for other in by_recording[coding.recording]:
            faces = {other.face, coding.face}
            if other.coder != coding.coder and (len(faces) == 1 or None in faces):
                remedy = (
                    f"Choose one with `{parameter}`."
                    if parameter
                    else "Keep one coder's rows: `mienspot convert` can select them."
                )
                raise MienspotError(
                    f"{path}: {coding.recording!r} is coded by both {other.coder!r} and {coding.coder!r}. "
                    + remedy
                )
        by_recording[coding.recording].append(coding)
    return list(codings)
