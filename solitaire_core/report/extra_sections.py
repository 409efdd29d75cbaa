"""The sections that a study switches on. Each is named after the table that it shows."""

import pandas as pd

from solitaire_core.report import plots, words
from solitaire_core.report.blocks import Figure, Heading, Paragraph, table_of
from solitaire_core.report.core_sections import Blocks, gains_table, rates_table, rule_label
from solitaire_core.report.results import Results
from solitaire_core.stats.figures import WITHIN_NOISE

_RANKS_SHOWN = 10


def ranking(table: pd.DataFrame, results: Results) -> Blocks:
    groups = table.groupby("plays_as", sort=False, as_index=False).agg(
        rank=("rank", "first"), value=("value", "first"), orders=("rank", "size")
    )
    yield Heading("All orders, ranked")
    yield Paragraph(
        f"A rule after a wider one never fires, so the {len(table):,} orders come down to {len(groups):,} lists, "
        "each played once on the training deals. These are the leaders; ranking.csv has every order."
    )
    value = "{value:.3%}" if results.facts["objective"] == "win_rate" else "{value:.3f}"
    columns = {"Rank": "{rank}", "Plays as": "{plays_as}", "Orders that do": "{orders}", "On training deals": value}
    yield table_of(groups.head(_RANKS_SHOWN), columns)


def rule_worth(table: pd.DataFrame, results: Results) -> Blocks:
    yield Heading("What each rule is worth")
    yield Paragraph(
        f"The best list with one rule left out, on {table['games'][0]:,} deals. A rule can fire often and be worth "
        "little, when a later rule would make the same move."
    )
    yield Figure("rule_worth", "The change when each rule is left out", lambda: plots.rule_worth(table))


def positions(table: pd.DataFrame, results: Results) -> Blocks:
    yield Heading("Where order matters")
    yield Paragraph(
        f"Each cell moves one rule of the best list to another position, on {table['games'][0]:,} deals. "
        "A change that is within noise, after Holm's correction over all cells, is drawn as none."
    )
    yield Figure("positions", "The change when a rule moves", lambda: plots.positions(table))


def crib_sheet(table: pd.DataFrame, results: Results) -> Blocks:
    check, objective = results.tables["crib_check"].to_dict("records")[0], results.facts["objective"]
    margin = f"{100 * check['margin']:g} points" if objective == "win_rate" else f"{check['margin']:g} in mean score"
    yield Heading("Crib sheet")
    yield Paragraph(
        f"Rules were dropped while the loss stayed within {margin}, which left {len(table)} of {check['of']}. "
        f"On {check['games']:,} further deals, the short list differs from the best "
        f"by {words.difference(check, objective)}. "
        "Do the first thing that you can, then start again from the top."
    )
    yield table_of(table, {"": "{position}", "Do this": "{description}", "Rule": rule_label})


def disagreements(table: pd.DataFrame, results: Results) -> Blocks:
    yield Heading("Deals that one wins and the other loses")
    if table.empty:
        yield Paragraph("There are none among the first test deals.")
        return
    yield Paragraph(
        f"Give a deal's index to solitaire replay as --deal, with --seed {results.facts['seed']}, the variant's flags "
        "and both strategies, to see them side by side."
    )
    yield table_of(
        table, {"Deal": "{deal}", "Won by": "{winner}", "Lost by": "{loser}", "With the score": "{loser_score}"}
    )


def variants(table: pd.DataFrame, results: Results) -> Blocks:
    verdicts = {"higher": "easier", "lower": "harder", WITHIN_NOISE: WITHIN_NOISE}
    yield Heading("Which variants are easier?")
    yield Paragraph(
        f"Each change is played on the same {table['games'][0]:,} deals as the default rules with that word list. "
        "The strategies are not tuned again. Verdicts are Holm-corrected."
    )
    columns = {
        "Before": lambda row: words.rate(row, prefix="from_"),
        "After": lambda row: words.rate(row, prefix="to_"),
        "Difference": words.difference,
        "Verdict": lambda row: verdicts[row["verdict"]],
    }
    yield table_of(table, {"Strategy": "{strategy}", "Change": "{change}", **columns})


def stranded(table: pd.DataFrame, results: Results) -> Blocks:
    yield Heading("Which cards get stranded?")
    yield Paragraph(f"Over {table['games'][0]:,} test deals, won ones too, with 95% intervals.")
    yield Figure("stranded", "Cards left in hand", lambda: plots.stranded(table))


def lookahead(table: pd.DataFrame, results: Results) -> Blocks:
    gains = results.tables["lookahead_gains"]
    yield Heading("Looking ahead")
    yield Paragraph(
        "At each choice this player samples the unseen cards, plays each move out with the best strategy, and takes "
        "the move that does best. It sees no hidden card. The number is its effort: the samples for each choice."
    )
    yield rates_table(table)
    yield gains_table(gains, "win_rate")
    if gains["verdict"].iloc[-1] != "higher":
        yield Paragraph("These deals show no gain from look-ahead at the highest effort.")
    if len(gains) > 1:
        yield Figure("effort", "Win rate against effort", lambda: plots.effort(table))


def ceiling(table: pd.DataFrame, results: Results) -> Blocks:
    share, tables = table.to_dict("records")[0], results.tables
    caption = f"{share['low']:.1%}" + (f" to {share['high']:.1%}" if share["unknown"] else "")
    top = table.assign(strategy="ceiling (solver)", win_rate=(share["low"] + share["high"]) / 2, caption=caption)
    players = pd.concat(
        [tables["win_rates"].head(2), *([tables["lookahead"].tail(1)] if "lookahead" in tables else [])]
    )
    ladder = pd.concat([players.assign(caption=players["win_rate"].map("{:.1%}".format)), top], ignore_index=True)
    yield Heading("The ceiling")
    yield Paragraph(
        f"With all cards known, {words.share_range(share)} of {share['games']:,} test deals can be won. "
        f"Undecided deals ({share['unknown']:,} here) count neither way."
    )
    yield Figure("ceiling", "From the source's strategy to the ceiling", lambda: plots.win_rates(ladder))
    if not tables["mistakes"].empty:
        yield Paragraph(
            f"For {tables['mistakes']['deals'].sum():,} winnable test deals that the best strategy lost, the solver "
            "looked for the move after which no win was left. That is hindsight: the move may have been the best bet."
        )
        yield table_of(
            tables["mistakes"], {"Rule that made the move": "{rule}", "Deals": "{deals:,}", "Share": "{share:.0%}"}
        )


SECTIONS = (ranking, rule_worth, positions, crib_sheet, disagreements, variants, stranded, lookahead, ceiling)
