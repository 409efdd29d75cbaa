"""Write reports/README.md from the stored results of the shipped studies. It plays no game."""

from collections.abc import Callable
from pathlib import Path

from solitaire_core.report import blocks, words
from solitaire_core.report.blocks import Blocks, Heading, Link, Paragraph, Table, table_of
from solitaire_core.report.page import render
from solitaire_core.report.results import Results
from solitaire_core.stats.objectives import WIN_RATE

HERE = Path(__file__).parent
STUDIES = {path.parent.name: Results.load(path.parent) for path in sorted(HERE.glob("*/results.json"))}
STUDIES.pop("quickstart", None)
KLONDIKE = [f"klondike-{variant}" for variant in ("3-3", "1-1", "3-unlimited", "1-unlimited")]
MAIN = [*KLONDIKE, "aces-up", "quiddler"]


def stacked(names: list[str], table_in: Callable[[Results], Table]) -> Table:
    """The same table from several reports, with a link to each."""
    tables = {name: table_in(STUDIES[name]) for name in names}
    rows = [[Link(name, f"{name}/README.md"), *row] for name, table in tables.items() for row in table.rows]
    return Table(["Study", *tables[names[0]].header], rows)


def with_table(table: str) -> list[str]:
    return [name for name in MAIN if table in STUDIES[name].tables]


def beside_the_source(results: Results) -> Table:
    (_, rate, score), stake = results.facts["published"][0], results.stake
    ours = {"Our deals": "{games:,}", "Our win rate": words.rate, "Our return": lambda row: words.dollars(row, stake)}
    theirs = {"His win rate": f"{rate:.1%}", "His return": f"${stake.pay * score:.2f}"}
    return table_of(results.tables["win_rates"].head(1), ours | theirs)


def ceiling(results: Results) -> Table:
    columns = {"Deals": "{games:,}", "Winnable": words.share_range, "Undecided": "{unknown:,}"}
    return table_of(results.tables["ceiling"], columns)


def sections() -> Blocks:
    yield Paragraph(
        "Every figure is from test deals that no search saw, and brackets hold 95% intervals. A Klondike study is "
        'named by its draw and its passes. "solitaire study NAME" repeats one; "solitaire report NAME" writes its web '
        'page, its tables as CSV, and games to step through. "python reports/summarise.py" writes this page.'
    )
    yield Heading("Our Klondike beside Turnbull's")
    yield Paragraph(
        "Ours is a reconstruction: he names his categories and leaves their details open. "
        "His figures are for version 3.2, on 10,000 deals."
    )
    yield stacked(KLONDIKE, beside_the_source)
    yield Heading("The tuned strategies")
    yield Paragraph(
        "The best found is shipped as tuned. It sees no hidden card, but may remember the cards dealt. "
        "best_of_18 and best_of_7 are the best orders found of the source's own rules."
    )
    yield stacked(MAIN, lambda results: blocks.rates_table(results.tables["win_rates"].head(2)))
    yield stacked(MAIN, lambda results: blocks.gains_table(results.tables["win_rate_gains"], WIN_RATE))
    yield Heading("Can a list beat the Vegas stake?")
    yield Paragraph("A game costs $52 and pays $5 a card. The best found for the return is shipped as vegas.")
    vegas = [name for name in STUDIES if name.endswith("vegas")]
    yield stacked(vegas, lambda results: blocks.returns_table(results.tables["win_rates"].head(2), results.stake))
    yield Heading("Look-ahead")
    yield Paragraph("The strategy tuned with look-ahead at some efforts, and its paired gain over tuned.")
    yield stacked(with_table("lookahead"), lambda results: blocks.rates_table(results.tables["lookahead"].iloc[1:]))
    yield stacked(
        with_table("lookahead"), lambda results: blocks.gains_table(results.tables["lookahead_gains"], WIN_RATE)
    )
    yield Heading("The ceiling")
    yield Paragraph("The share of deals that can be won with all cards known. Undecided deals make it a range.")
    yield stacked(with_table("ceiling"), ceiling)
    yield Heading("All studies")
    yield stacked(list(STUDIES), lambda results: Table(["Finding"], [[words.finding(results)]]))


if __name__ == "__main__":
    page = render("report.md", "Results", "The shipped studies, side by side.", sections())
    (HERE / "README.md").write_text(page, encoding="utf-8")
