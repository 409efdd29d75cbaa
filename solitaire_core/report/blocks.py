"""The pieces of a report. They hold plain text, which each template escapes in its own way."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd


@dataclass
class Heading:
    text: str


@dataclass
class Paragraph:
    text: str


@dataclass
class Code:
    text: str


@dataclass
class Links:
    targets: dict[str, str]  # by label


@dataclass
class Figure:
    name: str
    caption: str
    draw: Callable[[], Any]  # returns Axes
    png: bytes = field(default=b"", repr=False)


@dataclass
class Table:
    header: Sequence[str]
    rows: Iterable[Sequence[object]]


Block = Heading | Paragraph | Code | Links | Figure | Table


def table_of(frame: pd.DataFrame, columns: dict[str, Any]) -> Table:
    """Each column is a format string over a row's values, or a function of the row."""
    rows = frame.to_dict("records")
    return Table(
        list(columns), [[c(row) if callable(c) else c.format_map(row) for c in columns.values()] for row in rows]
    )
