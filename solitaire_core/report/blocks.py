"""The pieces of a report. They hold plain text, which each template escapes in its own way."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from types import ModuleType
from typing import Any

import pandas as pd

from solitaire_core.report import words
from solitaire_core.report.facts import Legend
from solitaire_core.report.results import Row
from solitaire_core.stats.intervals import CONFIDENCE
from solitaire_core.stats.objectives import MEAN_SCORE, VEGAS_RETURN, WIN_RATE, Objective, OwnScore, Stake
from solitaire_core.stats.summaries import WITHIN_NOISE, bankroll_of

_SESSION = 100  # The bankroll is given for this many games.


@dataclass
class Heading:
    text: str


@dataclass
class Paragraph:
    text: str


@dataclass
class Bullets:
    items: Sequence[str]


@dataclass
class Code:
    text: str


@dataclass
class Link:
    label: str
    target: str


@dataclass
class Page:
    """Another page, folded into this one. The Markdown twin leaves it out."""

    label: str
    html: str


@dataclass
class Figure:
    name: str
    caption: str
    draw: Callable[[ModuleType], Any]  # It is handed the module `plots`, which is slow to import, and returns the Axes.
    png: bytes = field(default=b"", repr=False)
    narrow_png: bytes = field(default=b"", repr=False)  # The same figure, drawn for a phone.


@dataclass
class Table:
    header: Sequence[str]
    rows: Iterable[Sequence[object]]


Block = Heading | Paragraph | Bullets | Code | Link | Page | Figure | Table
Blocks = Iterator[Block]
Cell = str | Callable[[Row], object]  # a format string over a row's values, or a function of the row


def table_of(frame: pd.DataFrame, columns: Mapping[str, Cell]) -> Table:
    def text(cell: Cell, row: Row) -> object:
        return cell.format_map(row) if isinstance(cell, str) else cell(row)

    return Table(list(columns), [[text(cell, row) for cell in columns.values()] for row in frame.to_dict("records")])


def _level(table: pd.DataFrame) -> str:
    return f"({words.percent(_confidence(table))} interval)"


def _confidence(table: pd.DataFrame) -> float:
    return table["confidence"].iloc[0] if "confidence" in table else CONFIDENCE


def rates_table(rates: pd.DataFrame, objective: Objective = WIN_RATE) -> Table:
    figures: dict[str, Cell] = {f"Win rate {_level(rates)}": words.rate, f"Mean score {_level(rates)}": words.mean}
    if isinstance(objective, OwnScore):
        figures = {f"Mean {objective.name} {_level(rates)}": partial(words.value, objective=objective)} | figures
    knew = {"Knew": "{knew}"} if "knew" in rates else {}
    return table_of(rates, {"Strategy": "{strategy}", **figures, "Deals": "{games:,}", **knew})


def gains_table(gains: pd.DataFrame, objective: Objective) -> Table:
    columns: dict[str, Cell] = {"Comparison": "{strategy} minus {baseline}"}
    columns[f"Difference {_level(gains)}"] = lambda row: words.difference(row, objective)
    columns |= {"Verdict": "{verdict}", "p (Holm)": lambda row: words.p_value(row["p_holm"])}
    if objective.is_a_share:
        columns |= {"Only it won": "{gained:,}", "Only it lost": "{lost:,}"}
    return table_of(gains, columns)


def paired_differences(gains: pd.DataFrame, objective: Objective) -> Blocks:
    yield Heading(f"Paired differences in {objective.label}")
    yield Paragraph(
        f"Each pair is compared deal by deal, with {objective.test}. The p-values are corrected for their number, and "
        f'"{WITHIN_NOISE}" means that these deals show no difference.'
    )
    yield gains_table(gains, objective)
    yield Figure(
        "differences", "Paired differences", lambda plots: plots.differences(gains.assign(objective=objective.name))
    )


def returns_table(rates: pd.DataFrame, stake: Stake) -> Table:
    def against_stake(row: Row) -> str:
        _, low, high = words.scaled(row, MEAN_SCORE.columns, stake.pay)
        return "above it" if low > stake.cost else "below it" if high < stake.cost else WITHIN_NOISE

    figures: dict[str, Cell] = {f"Mean return {_level(rates)}": lambda row: words.dollars(row, stake)}
    return table_of(
        rates, {"Strategy": "{strategy}", **figures, "Against the stake": against_stake, "Deals": "{games:,}"}
    )


def returns(rates: pd.DataFrame, scores: pd.DataFrame, score_gains: pd.DataFrame | None, stake: Stake) -> Blocks:
    by_name = scores.set_index("strategy")
    yield Heading(VEGAS_RETURN.label)
    yield Paragraph(f"A game costs ${stake.cost}, and pays ${stake.pay} for each point of the score.")
    yield returns_table(rates, stake)
    yield Figure("returns", "Mean returns", lambda plots: plots.returns(rates, stake=stake.cost))
    if score_gains is not None:
        dollars = stake.pay * score_gains[["difference", "ci_low", "ci_high"]].astype(float)
        yield gains_table(score_gains.assign(**dollars), VEGAS_RETURN)
    sessions = [
        bankroll_of(by_name.loc[[name]], stake, _SESSION, _confidence(rates)).assign(strategy=name)
        for name in rates["strategy"]
    ]
    bankroll = pd.concat(sessions)
    yield Paragraph(f"A few wins bring much of the money, so a good mean is no promise. After {_SESSION} games:")
    chance: dict[str, Cell] = {f"Chance of being ahead {_level(rates)}": lambda row: words.rate(row, "chance_ahead")}
    profits: dict[str, Cell] = {
        "Mean profit ($)": "{mean_profit:+,.0f}",
        "Four times in five": "{worst_tenth:+,.0f} to {best_tenth:+,.0f}",
    }
    yield table_of(bankroll[bankroll["played"] == _SESSION], {"Strategy": "{strategy}", **chance, **profits})
    yield Figure("bankroll", "The chance of being ahead", lambda plots: plots.bankroll(bankroll))


def introductions(legend: Legend, about: Mapping[str, str] = {}) -> Blocks:
    """The game, and what each strategy is. `about` replaces the legend's words for some of them."""
    if not legend.introduction:
        return
    rows = [
        (name, f"{about.get(name, each.about)} {each.method}".strip(), each.listing)
        for name, each in legend.strategies.items()
    ]
    yield Heading("The game and the strategies")
    yield Paragraph(legend.introduction)
    yield Table(["Strategy", "What it is", "Its weights" if legend.has_weights else "Its rules, in order"], rows)


def glossary(legend: Legend) -> Blocks:
    """Each rule or weight that the report names by a number or a word alone."""
    rows = [(words.rule_label(vars(rule)), rule.description) for rule in legend.rules]
    if rows and legend.has_weights:
        yield from (Heading("The weights"), Table(["Weight", "What it counts"], rows))
    elif rows:
        yield Heading("The rules")
        yield Paragraph("A rule that remembers uses cards that were dealt and are no longer showing.")
        yield Table(["Rule", "What it does"], rows)
        yield Bullets(legend.definitions)
