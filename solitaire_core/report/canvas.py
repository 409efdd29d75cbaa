"""What all the plots share: their axes, colours and labels."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar

import pandas as pd
import seaborn as sns
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from solitaire_core.errors import shorten
from solitaire_core.report.words import percent

PALETTE = sns.color_palette("colorblind")
# A report swaps in plain figures: going through pyplot would change whether a notebook shows its own plots.
new_figure: ContextVar[Callable[..., Figure]] = ContextVar("new_figure", default=pyplot.figure)
GREY = "0.6"


def axes(ax: Axes | None, rows: int = 0, width: float = 7.5) -> Axes:
    if ax is not None:
        return ax
    height = 1.1 + (0.42 if rows < 8 else 0.23) * rows if rows else 3.6
    with sns.axes_style("whitegrid"):
        return new_figure.get()(figsize=(width, height), layout="constrained").subplots()


def level(table: pd.DataFrame) -> str:
    return percent(table["confidence"].iloc[0] if "confidence" in table else None)


def plain(texts: Iterable[object]) -> list[str]:
    """Users' names as labels: two dollar signs would start a formula."""
    return ["\n".join(shorten(line, 60) for line in str(text).split("\n")).replace("$", r"\$") for text in texts]
