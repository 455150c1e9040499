"""Plant expressions on a portrait and spot them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mienspot.api.result import Result
from mienspot.api.spotting import spot
from mienspot.core.arguments import Location, convert_to_path
from mienspot.core.events import Expression
from mienspot.core.outputs import check_output_directory, check_outputs
from mienspot.core.progress import Progress, ignore_progress
from mienspot.metrics.matching import match_events
from mienspot.synthetic.planting import write_demo_video


@dataclass(frozen=True, slots=True)
class Demo:
    """What `run_demo` made.

    Attributes:
        video: The video with simulated expressions.
        report: Its review page.
        planted: The simulated expressions. Each `label` names the movement.
        result: What `spot` found.
    """

    video: Path
    report: Path
    planted: Sequence[Expression]
    result: Result

    def pairs(self) -> list[tuple[Expression | None, Expression | None]]:
        """Return (planted, found) pairs in time order. None stands for a miss or a false alarm."""
        hits = {planted: found for found, planted in match_events(self.result, self.planted)}
        pairs: list[tuple[Expression | None, Expression | None]]
        pairs = [(planted, hits.get(planted)) for planted in self.planted]
        pairs += [(None, found) for found in self.result if found not in hits.values()]
        return sorted(pairs, key=lambda pair: min(event.onset_s for event in pair if event))


def run_demo(
    folder: Location = "mienspot-demo", *, overwrite: bool = False, progress: Progress = ignore_progress
) -> Demo:
    """Write a video with simulated expressions, spot them, and write its review page.

    Args:
        folder: The directory for both files.
        overwrite: Whether to replace files that were edited, or that mienspot did not write.
        progress: Receives the completed and the total amount of work.

    Returns:
        The files, and the planted and found expressions.
    """
    directory = convert_to_path(folder)
    video, report = directory / "planted-portrait.mp4", directory / "planted-portrait.html"
    check_output_directory(directory)
    check_outputs([video, report], overwrite=overwrite)
    planted = [movement.expression for movement in write_demo_video(video)]
    return Demo(video, report, planted, spot(video, report=report, overwrite=overwrite, progress=progress))
