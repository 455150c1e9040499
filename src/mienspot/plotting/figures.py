"""What the figures of signals share: their style, and saving them."""

from contextlib import AbstractContextManager
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

from mienspot.core.storage import write_atomically
from mienspot.plotting.output_formats import check_figure_path

# Okabe and Ito's palette, which readers with a colour vision deficiency can tell apart.
COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
FIGURE_WIDTH_IN = 7.5  # the text width of a two-column journal page
_DPI = 300
_MAX_PIXEL_COUNT = 16_000  # along the longer side


def use_figure_style() -> AbstractContextManager[None]:
    """Return a context in which figures are built in the shared style, with users' names as plain text."""
    return mpl.rc_context(
        {
            "font.size": 7.5,
            "axes.titlesize": 8.5,
            "axes.linewidth": 0.6,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "lines.linewidth": 0.9,
            "legend.frameon": False,
            "legend.fontsize": 7,
            "text.parse_math": False,
        }
    )


def create_pyplot_figure() -> Figure:
    """Return an empty figure that `matplotlib.pyplot.show` displays."""
    import matplotlib.pyplot as plt

    figure = plt.figure(layout="constrained")
    if "inline" in plt.get_backend():
        plt.close(figure)  # a notebook would show it twice: as an open figure, and as the cell's value
    return figure


def save_figure(figure: Figure, path: Path) -> None:
    """Write `figure` to `path` as PNG at 300 dpi, or as SVG or PDF with editable text."""
    check_figure_path(path)
    dpi = min(_DPI, _MAX_PIXEL_COUNT / max(figure.get_size_inches()))
    with write_atomically(path) as temporary, mpl.rc_context({"svg.fonttype": "none", "pdf.fonttype": 42}):
        figure.savefig(temporary, dpi=dpi)
