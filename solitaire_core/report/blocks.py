"""The pieces of a report. They hold plain text, which each template escapes in its own way."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

import pandas as pd

from solitaire_core.report import words
from solitaire_core.report.results import Row
from solitaire_core.stats.figures import WITHIN_NOISE
from solitaire_core.stats.objectives import MEAN_SCORE, Objective, Stake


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
class Link:
    """In a table's cell."""

    label: str
    target: str


@dataclass
class Links:
    """To files that only the page links to: the Markdown twin may be kept without them."""

    heading: str
    targets: dict[str, str]  # by label


@dataclass
class Figure:
    name: str
    caption: str
    draw: Callable[[ModuleType], Any]  # from the module `plots`, which is slow to import, to Axes
    png: bytes = field(default=b"", repr=False)


@dataclass
class Table:
    header: Sequence[str]
    rows: Iterable[Sequence[object]]


Block = Heading | Paragraph | Code | Links | Figure | Table
Blocks = Iterator[Block]
Cell = str | Callable[[Row], object]  # a format string over a row's values, or a function of the row


def table_of(frame: pd.DataFrame, columns: Mapping[str, Cell]) -> Table:
    def text(cell: Cell, row: Row) -> object:
        return cell.format_map(row) if isinstance(cell, str) else cell(row)

    return Table(list(columns), [[text(cell, row) for cell in columns.values()] for row in frame.to_dict("records")])


def rates_table(rates: pd.DataFrame) -> Table:
    figures: dict[str, Cell] = {"Win rate (95% interval)": words.rate, "Mean score (95% interval)": words.mean}
    return table_of(rates, {"Strategy": "{strategy}", "Knew": "{knew}", "Deals": "{games:,}", **figures})


def gains_table(gains: pd.DataFrame, objective: Objective) -> Table:
    columns: dict[str, Cell] = {"Strategy": "{strategy}", "Minus": "{baseline}"}
    columns["Difference (95% interval)"] = lambda row: words.difference(row, objective)
    if objective.is_a_share:
        columns |= {"Only it won": "{gained:,}", "Only it lost": "{lost:,}"}
    return table_of(gains, {**columns, "p (Holm)": lambda row: words.p_value(row["p_holm"]), "Verdict": "{verdict}"})


def returns_table(rates: pd.DataFrame, stake: Stake) -> Table:
    def against_stake(row: Row) -> str:
        _, low, high = words.scaled(row, MEAN_SCORE.columns, stake.pay)
        return "above it" if low > stake.cost else "below it" if high < stake.cost else WITHIN_NOISE

    figures: dict[str, Cell] = {"Mean return (95% interval)": lambda row: words.dollars(row, stake)}
    return table_of(
        rates, {"Strategy": "{strategy}", "Deals": "{games:,}", **figures, "Against the stake": against_stake}
    )


def paired_differences(gains: pd.DataFrame, objective: Objective) -> Blocks:
    yield Heading(f"Paired differences in {objective.label}")
    yield Paragraph(
        f"Each pair is compared deal by deal, with {objective.test}. The p-values are corrected for their number."
    )
    yield gains_table(gains, objective)
    if noisy := gains["baseline"][gains["verdict"] == WITHIN_NOISE].tolist():
        yield Paragraph(f"The difference from {' and from '.join(noisy)} is within noise: these deals do not show one.")
    yield Figure("differences", "Paired differences", lambda plots: plots.differences(gains, objective=objective.name))
