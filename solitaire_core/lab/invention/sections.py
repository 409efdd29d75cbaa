"""The sections of a report that tell what invention found."""

import pandas as pd

from solitaire_core.errors import counted
from solitaire_core.lab.explaining.discoveries import measure_discoveries
from solitaire_core.lab.invention.search import refuse_details, shorter_lists
from solitaire_core.report import words
from solitaire_core.report.blocks import Blocks, Code, Figure, Heading, Paragraph, table_of
from solitaire_core.report.results import Row, StudyResults, Tables
from solitaire_core.report.study import replay_command
from solitaire_core.searching.evidence import Evidence, Section, has_rules
from solitaire_core.searching.settings import Settings
from solitaire_core.stats.summaries import WITHIN_NOISE, rates_for
from solitaire_core.strategies.strategy import Order

_MOST_A_STEP = 100_000  # At most this many games choose the rule that a shorter list drops.


def _discoveries(evidence: Evidence) -> Tables:
    settings = evidence.settings
    batch = evidence.explaining(settings.explain_games)
    handed = [start.rules for start in settings.handed]
    return {"discoveries": measure_discoveries(batch, evidence.best.rules, handed, settings.judged_by)}


def _deciding_deal(row: Row) -> str:
    return "" if pd.isna(row["deal"]) else f"{row['deal']:.0f}, step {row['step']:.0f}"


def _what_is_new(rules: pd.DataFrame) -> str:
    if "new" not in rules:
        return "These results do not record which of the rules the search was handed."
    if not rules["new"].any():
        return "The search invented no rule. Each of these does what a rule that it was handed did."
    new = counted(rules["new"].sum(), "rules")
    return f"The search invented the {new} marked new. The others do what rules that it was handed did."


def _tell_discoveries(results: StudyResults) -> Blocks:
    table, objective = results.tables["discoveries"], results.facts.judged_by
    rules = table[table["condition"] == ""]
    conditions = table[table["condition"] != ""]

    def is_unclear(row: Row) -> bool:
        return max(objective.sign * row["ci_low"], objective.sign * row["ci_high"]) >= 0

    def worth(row: Row) -> str:
        gain = {"difference": -row["difference"], "ci_low": -row["ci_high"], "ci_high": -row["ci_low"]}
        text = words.difference(gain, objective)
        if row.get("over_handed"):
            text += " over the handed rules that it replaces"
        return f"{text}, {WITHIN_NOISE}" if row["ci_low"] <= 0 <= row["ci_high"] else text

    clear = len(table) - sum(map(is_unclear, table.to_dict("records")))
    yield Heading("What each rule and condition is worth")
    yield Paragraph(_what_is_new(rules))
    yield Paragraph(
        f"A rule's worth is what the list gains by having it, on {table['games'][0]:,} deals that the search never "
        f"saw, with a 95% interval. Of the {len(table)} rules and conditions, {clear} show a gain beyond noise. "
        "The list wins the deal beside a rule, and loses it without the rule. To watch that step, put the deal's "
        "number in this command, and run it in the report's folder:"
    )
    yield Code(replay_command(results, "NUMBER", [results.facts.best]) + " --out game.html")
    columns = {"Worth": worth, "A deal that it decides": _deciding_deal}
    yield table_of(
        rules,
        {
            "": lambda row: f"{row['position']} (new)" if row.get("new") else row["position"],
            "Do this": "{description}",
            **columns,
        },
    )
    if len(conditions):
        yield Paragraph("A condition's worth is what the list gains over the same rule without it.")
        yield table_of(conditions, {"": "{position}", "Condition": "{condition}", "Worth": worth, "Rule": "{rule}"})


def _can_shorten(settings: Settings) -> bool:
    refuse_details(settings)
    return has_rules(settings)


def _lengths(evidence: Evidence) -> Tables:
    settings, objective = evidence.settings, evidence.settings.judged_by
    lists = shorter_lists(settings, evidence.pool, evidence.best.rules, min(settings.explain_games, _MOST_A_STEP))
    batch = evidence.testing(min(settings.test_games, settings.explain_games))
    rates = rates_for(batch.counts({str(Order(rules)): Order(rules) for rules in lists}), objective)
    return {"lengths": rates.assign(rules=list(map(len, lists)), objective=objective.name)}


def _tell_lengths(results: StudyResults) -> Blocks:
    table = results.tables["lengths"]
    mending = ", and a short list was then improved within its length" if results.facts.invent else ""
    yield Heading("How many rules does it take?")
    yield Paragraph(
        f"From the best list, the rule that was worth least was dropped again and again{mending}. Each list then "
        f"played {table['games'][0]:,} test deals. A search for one length may do better. lengths.csv lists them."
    )
    yield Figure("lengths", "The result against the number of rules", lambda plots: plots.lengths(table))


SECTIONS = {
    "discoveries": Section(_discoveries, _tell_discoveries, has_rules, needs_two_rules=True),
    "lengths": Section(_lengths, _tell_lengths, _can_shorten, needs_two_rules=True),
}
