"""Write reports/README.md from the stored results of the shipped studies. It plays no game."""

from collections.abc import Callable
from pathlib import Path

from solitaire_core import Klondike
from solitaire_core.report import blocks, words
from solitaire_core.report.blocks import Blocks, Heading, Link, Paragraph, Table, table_of
from solitaire_core.report.page import render
from solitaire_core.report.results import Results
from solitaire_core.stats.objectives import WIN_RATE

HERE = Path(__file__).parent
REPORTS = {path.parent.name: Results.load(path.parent) for path in sorted(HERE.glob("*/results.json"))}
STUDIES = {name: results for name, results in REPORTS.items() if results.is_a_study and name != "quickstart"}
VARIANTS = ["klondike-3-3", "klondike-1-1", "klondike-3-unlimited", "klondike-1-unlimited", "aces-up", "quiddler"]
LEARNED_COLUMNS = {
    "Strategy": "{strategy}",
    "Deals": "{games:,}",
    "Win rate": words.rate,
    "Vegas return": lambda row: words.dollars(row, Klondike.stake),
}


def behind(strategy: str) -> list[str]:
    """The studies whose winners are shipped under this name."""
    names = [path.stem for path in (HERE.parent / "studies" / "winners" / strategy).glob("*.json")]
    return [name for variant in VARIANTS for name in names if name.startswith(variant)]


def stacked(names: list[str], table_in: Callable[[Results], Table]) -> Table:
    """The same table from several reports, with a link to each."""
    tables = {name: table_in(REPORTS[name]) for name in names}
    rows = [[Link(name, f"{name}/README.md"), *row] for name, table in tables.items() for row in table.rows]
    return Table(["Report", *tables[names[0]].header], rows)


def with_table(names: list[str], table: str) -> list[str]:
    return [name for name in names if table in STUDIES[name].tables]


def rates(results: Results) -> Table:
    return blocks.rates_table(results.tables["win_rates"].head(2))


def returns(results: Results) -> Table:
    return blocks.returns_table(results.tables["win_rates"].head(2), results.stake)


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
    tuned, short = behind("tuned"), behind("short")
    yield stacked(tuned[:4], beside_the_source)
    yield Heading("The tuned strategies")
    yield Paragraph(
        "The best found is shipped as tuned. It sees no hidden card, but may remember the cards dealt. "
        "best_of_18 and best_of_7 are the best orders found of the source's own rules."
    )
    yield stacked(tuned, rates)
    yield stacked(tuned, lambda results: blocks.gains_table(results.tables["win_rate_gains"], WIN_RATE))
    yield Heading("Can a list beat the Vegas stake?")
    yield Paragraph("A game costs $52 and pays $5 a card. The best found for the return is shipped as vegas.")
    yield stacked(behind("vegas"), returns)
    yield Heading("Lists to learn")
    yield Paragraph("The strategy short has at most 12 rules and no memory. In the Vegas games it is for the return.")
    yield stacked(short[:2], returns)
    yield stacked(short[2:], rates)
    yield Table(["Crib sheet"], [[Link(STUDIES[name].facts["description"], f"{name}/crib-sheet.md")] for name in short])
    yield Heading("Look-ahead")
    yield Paragraph("The strategy tuned with look-ahead, and its paired gain over tuned.")
    looking = with_table(tuned, "lookahead")
    yield stacked(looking, lambda results: blocks.rates_table(results.tables["lookahead"].iloc[1:]))
    yield stacked(looking, lambda results: blocks.gains_table(results.tables["lookahead_gains"], WIN_RATE))
    yield Heading("The learned player")
    yield Paragraph("The players of a report had the same deals. docs/learned.md gives the commands.")
    learned = [f"{variant}-learned" for variant in VARIANTS[:4]]
    yield stacked(learned, lambda results: table_of(results.tables["win_rates"], LEARNED_COLUMNS))
    yield Heading("The ceiling")
    yield Paragraph("The share of deals that can be won with all cards known. Undecided deals make it a range.")
    yield stacked(with_table(list(STUDIES), "ceiling"), ceiling)
    yield Heading("All studies")
    yield stacked(list(STUDIES), lambda results: Table(["Finding"], [[words.finding(results)]]))


if __name__ == "__main__":
    page = render("report.md", "Results", "The shipped studies, side by side.", sections())
    (HERE / "README.md").write_text(page, encoding="utf-8")
