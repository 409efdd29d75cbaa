"""Telling what a list adds to the lists that it was made from."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from solitaire_core.engine.matching import MOST_RULES
from solitaire_core.lab.explaining.rule_worth import measure_changes, measure_removals
from solitaire_core.playing.batch import Batch
from solitaire_core.playing.edits import Edit, Rules, changes_a_move
from solitaire_core.playing.firing import measure_firing
from solitaire_core.stats.objectives import Objective
from solitaire_core.strategies.rules import Rule

_DEALS_TO_WATCH = 5000  # So many are enough to tell whether two lists make the same moves.
_MEASURED = ["gained", "lost", "difference", "ci_low", "ci_high", "p_value", "p_holm", "verdict"]


def says_the_same(rule: Rule, other: Rule) -> bool:
    if rule.sentence and other.sentence:
        return rule.sentence.sorted() == other.sentence.sorted()
    return rule == other


def counterpart(batch: Batch, rules: Rules, rule: Rule) -> Rule | None:
    """The rule by which a list follows `rule` already, under whatever name, or None if it does not.

    That is one whose moves `rule` would all make, if it stood just before it, and with no change to any game.
    """
    if same := next((other for other in rules if says_the_same(rule, other)), None):
        return same
    if rule.forbids or len(rules) == MOST_RULES:
        return None
    watched = replace(batch.part(0, _DEALS_TO_WATCH), progress=None)
    moves = measure_firing(watched, rules)["moves_a_game"]
    for place, other in enumerate(rules):
        edit = Edit(None, rule, before=other)
        if other.action == rule.action and moves[place] and not changes_a_move(watched, rules, edit):
            moves_left_to_it = measure_firing(watched, edit.applied(rules))["moves_a_game"][place + 1]
            if not moves_left_to_it:
                return other
    return None


def _undoing(rule: Rule, rules: Rules, handed: Sequence[Rules]) -> Edit | None:
    """The edit that puts back, in a new rule's place, the handed rules of its kind that the list has dropped."""
    alike = dict.fromkeys(other for each in handed for other in each if other.action == rule.action)
    dropped = [other for other in alike if not any(says_the_same(other, kept) for kept in rules)]
    if rule.forbids or not dropped or len(rules) + len(dropped) > MOST_RULES:
        return None
    return Edit(rule, dropped[0], before=rule, followers=tuple(dropped[1:]))


def measure_discoveries(batch: Batch, rules: Rules, handed: Sequence[Rules], objective: Objective) -> pd.DataFrame:
    """The table of `condition_worth`, with a column `new` for the rules that no `handed` list follows.

    A rule may do the work of handed rules that were dropped, as when it merges two. It is then new only if it clearly
    gains on them, and is credited with just that gain, which the column `over_handed` marks.
    """
    table = measure_removals(batch, rules, objective)
    unknown = [rule for rule in rules if rule.sentence and not any(counterpart(batch, each, rule) for each in handed)]
    table = table.assign(new=table["rule"].isin([rule.name for rule in unknown]), over_handed=False)
    edits = {rule.name: edit for rule in unknown if (edit := _undoing(rule, rules, handed))}
    if not edits:
        return table
    undone = measure_changes(batch, rules, list(edits.values()), objective)
    for name, (_, change) in zip(edits, undone.iterrows(), strict=True):
        (row,) = table.index[(table["rule"] == name) & (table["condition"] == "")]
        if objective.sign * change["difference"] <= objective.sign * table.at[row, "difference"]:
            continue  # In its place the handed rules do no better than nothing, so it does other work.
        if max(objective.sign * change["ci_low"], objective.sign * change["ci_high"]) < 0:
            table.loc[row, [*_MEASURED, "over_handed"]] = [*change[_MEASURED], True]
        else:
            table.loc[table["rule"] == name, "new"] = False
    return table
