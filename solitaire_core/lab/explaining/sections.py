"""The sections of a report that explain its winner. Each is measured, and then told from what was stored."""

from dataclasses import replace

import pandas as pd

from solitaire_core.errors import counted
from solitaire_core.lab.explaining.outcomes import (
    count_mistakes,
    count_stranded,
    find_disagreements,
    measure_variations,
)
from solitaire_core.lab.explaining.rule_worth import measure_positions, measure_worth, shorten_within
from solitaire_core.lab.solving.registry import solver_for
from solitaire_core.lab.solving.solve import solve_all, solver_of, winnable_share
from solitaire_core.report import blocks, words
from solitaire_core.report.blocks import Blocks, Code, Figure, Heading, Paragraph, table_of
from solitaire_core.report.results import StudyResults, Tables
from solitaire_core.report.study import replay_command
from solitaire_core.searching.evidence import BEST, Evidence, Section, has_rules
from solitaire_core.stats.objectives import MEAN_SCORE, WIN_RATE
from solitaire_core.stats.summaries import WITHIN_NOISE, compare, win_rates
from solitaire_core.strategies.catalogue import TUNED

_POSITION_SHARE = 10  # The heat map plays hundreds of orders, so each plays only this part of the deals.
# What the table of mistakes holds where no rule is to blame.
_IN_WORDS = {
    "(stopped too soon)": "None: it stopped while a win was left",
    "(solver undecided)": "Unknown: the solver could not tell",
    "(no rule)": "None: no rule had a move, so it dealt",
}


def _rule_worth(evidence: Evidence) -> Tables:
    batch = evidence.explaining(evidence.settings.explain_games)
    return {"rule_worth": measure_worth(batch, evidence.best.rules, evidence.settings.judged_by)}


def _tell_rule_worth(results: StudyResults) -> Blocks:
    table = results.tables["rule_worth"]
    yield Heading("What each rule is worth")
    yield Paragraph(
        f"The best list with one rule left out, on {table['games'][0]:,} deals. A rule can fire often and be worth "
        "little, when a later rule would make the same move."
    )
    yield Figure("rule_worth", "The change when each rule is left out", lambda plots: plots.rule_worth(table))


def _positions(evidence: Evidence) -> Tables:
    batch = evidence.explaining(max(evidence.settings.explain_games // _POSITION_SHARE, 1))
    return {"positions": measure_positions(batch, evidence.best.rules, evidence.settings.judged_by)}


def _tell_positions(results: StudyResults) -> Blocks:
    table = results.tables["positions"]
    yield Heading("Where order matters")
    yield Paragraph(
        f"Each cell moves one rule of the best list to another position, on {table['games'][0]:,} deals. "
        "A change that is within noise, after Holm's correction over all cells, is drawn as none."
    )
    yield Figure("positions", "The change when a rule moves", lambda plots: plots.positions(table))


def _crib_sheet(evidence: Evidence) -> Tables:
    settings = evidence.settings
    batch = evidence.explaining(2 * settings.explain_games)
    sheet = shorten_within(batch, evidence.best.rules, settings.margin, settings.judged_by)
    return {"crib_sheet": sheet, "crib_check": pd.DataFrame([sheet.attrs])}


def _tell_crib_sheet(results: StudyResults) -> Blocks:
    table, (check,), objective = results.tables["crib_sheet"], results.rows("crib_check"), results.facts.judged_by
    margin = f"{objective.scale * check['margin']:g} {objective.unit or 'in ' + objective.label}"
    yield Heading("Crib sheet")
    yield Paragraph(
        f"Rules were dropped while the loss stayed within {margin}, which left {len(table)} of {check['of']}. "
        f"On {check['games']:,} further deals, the short list differs from the best "
        f"by {words.difference(check, objective)}. "
        "Do the first thing that you can, then start again from the top."
    )
    yield table_of(table, {"": "{position}", "Do this": "{description}", "Rule": words.rule_label})


def _disagreements(evidence: Evidence) -> Tables:
    found = find_disagreements(evidence.testing(min(evidence.settings.test_games, 10_000)), evidence.pair)
    return {"disagreements": found.groupby("winner", observed=True).head(5)}


def _tell_disagreements(results: StudyResults) -> Blocks:
    table = results.tables["disagreements"]
    yield Heading("Deals that one wins and the other loses")
    if table.empty:
        yield Paragraph("There are none among the first test deals.")
        return
    yield Paragraph("Paste a command into a terminal to see the two side by side. Add --out game.html for the viewer.")
    for row in table.groupby("winner", sort=False).head(2).to_dict("records"):
        ending = counted(row["loser_score"], results.facts.score_name)
        yield Paragraph(f"Won by {row['winner']}; {row['loser']} ends with {ending}:")
        yield Code(replay_command(results, row["deal"], [row["winner"], row["loser"]]))


def _variants(evidence: Evidence) -> Tables:
    pair = evidence.pair | {BEST: replace(evidence.best, name=TUNED)}
    return {"variants": measure_variations(evidence.testing(evidence.settings.explain_games), pair)}


def _tell_variants(results: StudyResults) -> Blocks:
    table, verdicts = results.tables["variants"], {"higher": "easier", "lower": "harder", WITHIN_NOISE: WITHIN_NOISE}
    yield Heading("Which variants are easier?")
    if claim := table.get("claim", [""])[0]:
        easier, harder = (sum(table["verdict"] == verdict) for verdict in ("higher", "lower"))
        yield Paragraph(f"{claim} It is easier in {easier} of these {len(table)} tests, and harder in {harder}.")
    deals = f"{table['games'][0]:,} deals"
    if "tuned_apart" in table and table["tuned_apart"].any():
        method = f"Each game is played on {deals}. The best found here is set against the other game's own tuned. "
        method += "Neither is tuned again for another setting."
    else:
        method = f"Each change is played on the same {deals} as the rules without it. "
        method += "The strategies are not tuned again."
    yield Paragraph(f"{method} Verdicts are Holm-corrected.")
    columns = {
        "Verdict": lambda row: verdicts[row["verdict"]],
        "Difference": words.difference,
        "Before": lambda row: words.rate(row, prefix="from_"),
        "After": lambda row: words.rate(row, prefix="to_"),
    }
    yield table_of(table, {"Change": "{change}, for {strategy}", **columns})


def _stranded(evidence: Evidence) -> Tables:
    batch = evidence.testing(evidence.settings.explain_games)
    tables = [count_stranded(batch, each).assign(strategy=name) for name, each in evidence.pair.items()]
    return {"stranded": pd.concat(tables, ignore_index=True)}


def _tell_stranded(results: StudyResults) -> Blocks:
    table = results.tables["stranded"]
    yield Heading("Which cards get stranded?")
    yield Paragraph(f"Over {table['games'][0]:,} test deals, won ones too, with 95% intervals.")
    yield Figure("stranded", "Cards left in hand", lambda plots: plots.stranded(table))


def _lookahead(evidence: Evidence) -> Tables:
    settings, best = evidence.settings, evidence.best
    efforts = settings.efforts or [settings.game.default_effort]
    aim = MEAN_SCORE.name if settings.judged_by.is_the_score else ""
    strategies = {BEST: best} | {f"look-ahead {effort}": best.looking_ahead(effort, 0, aim) for effort in efforts}
    counts = evidence.testing(settings.lookahead_games, "looking ahead").counts(strategies)
    return {"lookahead": win_rates(counts).assign(effort=[0, *efforts]), "lookahead_gains": compare(counts)}


def _tell_lookahead(results: StudyResults) -> Blocks:
    rates, gains = results.tables["lookahead"], results.tables["lookahead_gains"]
    yield Heading("Looking ahead")
    yield Paragraph(
        "At each choice this player samples the unseen cards, plays each move out with the best strategy, and "
        "takes the move that does best. It sees no hidden card. The number is its effort: the samples for each "
        "choice."
    )
    yield blocks.rates_table(rates)
    yield blocks.gains_table(gains, WIN_RATE)
    if gains["verdict"].iloc[-1] != "higher":
        yield Paragraph("These deals show no gain from look-ahead at the highest effort.")
    if len(gains) > 1:
        yield Figure("effort", "Win rate against effort", lambda plots: plots.effort(rates))


def _ceiling(evidence: Evidence) -> Tables:
    batch = evidence.testing(evidence.settings.solve_games)
    share = winnable_share(solve_all(batch, solver_of(batch.game, best_score=False)))
    tenth = batch.part(0, max(batch.deals.count // 10, 1))
    return {"ceiling": share, "mistakes": count_mistakes(tenth, evidence.best)}


def _ladder(results: StudyResults) -> pd.DataFrame:
    """The win rates from the baseline up to the ceiling, as a table to plot."""
    tables, (share,) = results.tables, results.rows("ceiling")
    players = pd.concat([tables["win_rates"].head(2), tables.get("lookahead", pd.DataFrame()).tail(1)])
    caption = f"{share['low']:.1%}" + (f" to {share['high']:.1%}" if share["unknown"] else "")
    middle = (share["low"] + share["high"]) / 2
    top = tables["ceiling"].assign(strategy="ceiling (solver)", win_rate=middle, caption=caption)
    return pd.concat([players.assign(caption=players["win_rate"].map("{:.1%}".format)), top], ignore_index=True)


def _tell_ceiling(results: StudyResults) -> Blocks:
    (share,) = results.rows("ceiling")
    mistakes = results.tables["mistakes"]
    ladder = _ladder(results)
    yield Heading("The ceiling")
    yield Paragraph(
        f"With all cards known, {words.share_range(share)} of {share['games']:,} test deals can be won. "
        f"Undecided deals ({share['unknown']:,} here) count neither way."
    )
    if results.facts.stake and "best_score_low" in share:
        best = words.best_score_range(share, results.facts.stake)
        yield Paragraph(f"A player who saw all cards and made the best score of each deal would get back {best}.")
    yield Figure("ceiling", "From the source's strategy to the ceiling", lambda plots: plots.win_rates(ladder))
    if not mistakes.empty:
        yield Paragraph(
            f"For {mistakes['deals'].sum():,} winnable test deals that the best strategy lost, the solver looked "
            "for the move after which no win was left. That is hindsight: the move may have been the best bet."
        )
        yield table_of(
            mistakes,
            {
                "Rule that made the move": lambda row: _IN_WORDS.get(row["rule"], row["rule"]),
                "Share": "{share:.0%}",
                "Deals": "{deals:,}",
            },
        )


SECTIONS = {
    "ceiling": Section(_ceiling, _tell_ceiling, lambda settings: solver_for(settings.game), ("solve_games",)),
    "rule_worth": Section(_rule_worth, _tell_rule_worth, has_rules, needs_two_rules=True),
    "positions": Section(_positions, _tell_positions, has_rules, needs_two_rules=True),
    "crib_sheet": Section(_crib_sheet, _tell_crib_sheet, has_rules, ("explain_games", "margin"), needs_two_rules=True),
    "disagreements": Section(_disagreements, _tell_disagreements),
    "variants": Section(_variants, _tell_variants, lambda settings: settings.game.variations()),
    "stranded": Section(_stranded, _tell_stranded, lambda settings: settings.game.in_hand),
    "lookahead": Section(_lookahead, _tell_lookahead, depends_on=("lookahead_games", "efforts")),
}
