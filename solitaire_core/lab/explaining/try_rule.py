"""Testing a tip: finding its best place in a list on some deals, and measuring it there on others."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

import numpy as np
import pandas as pd

from solitaire_core.engine.deals import SeededDeals
from solitaire_core.engine.matching import MOST_RULES
from solitaire_core.errors import InputError, headline
from solitaire_core.games.game import Game
from solitaire_core.lab.explaining.discoveries import counterpart
from solitaire_core.lab.finding import Finding
from solitaire_core.playing.agents import ListAgent
from solitaire_core.playing.batch import Batch, BatchOptions, open_batch, plays_deals
from solitaire_core.playing.edits import STEPWISE, Edit, EditedLists, Rules, edited_scores, in_groups
from solitaire_core.playing.idle_rules import idle_rules, warn_of_idle_rules
from solitaire_core.playing.own_scores import objective_for
from solitaire_core.playing.simulate import one_strategy
from solitaire_core.stats.objectives import Objective, ObjectiveLike
from solitaire_core.stats.runs import GIVEN
from solitaire_core.stats.summaries import WITHIN_NOISE, difference_of, with_verdicts
from solitaire_core.strategies.parsing import RulesLike, StrategyLike, parse_rules
from solitaire_core.strategies.rules import Rule
from solitaire_core.strategies.strategy import Order

USUAL_GAMES = 200_000
_CHOOSING_SHARE = 4  # For every four deals of the test, one more chooses the place.
_SHOWN = ("rule", "place", "fired", "difference", "ci_low", "ci_high", "verdict", "deal")
_MOST_COUNTED = 50_000  # So many deals are enough to tell how often a tip fires.


def _tips(game: Game, given: RulesLike | Mapping[str, RulesLike]) -> dict[str, Rules]:
    if isinstance(given, Mapping):
        tips = {str(label): parse_rules(game, rules) for label, rules in given.items()}
    else:
        tips = {rule.name: (rule,) for rule in parse_rules(game, given)}
    if not tips or not all(tips.values()):
        raise InputError('Give a rule to try, such as "deck_up if up_to_2".')
    return tips


def _split(batch: Batch) -> tuple[Batch, Batch]:
    """The deals that choose a place, and those that test it. A seed's test deals are the ones that were asked for."""
    deals = batch.deals
    if isinstance(deals, SeededDeals):
        further = replace(deals, first=deals.first + deals.count, count=deals.count // _CHOOSING_SHARE + 1)
        return replace(batch, deals=further), batch
    if not (tested := deals.count * _CHOOSING_SHARE // (_CHOOSING_SHARE + 1)):
        raise InputError("Trying a rule needs two deals or more.")
    return batch.part(tested, deals.count), batch.part(0, tested)


def _placings(base: Rules, tip: Rules) -> list[Edit]:
    """The tip at each place. A prohibition holds wherever it stands.

    A rule that the list has already is only moved earlier, since to put it later would be to follow it less.
    """
    latest = min((base.index(rule) for rule in tip if rule in base and not rule.forbids), default=len(base))
    places: list[Rule | None] = [rule for rule in base[:latest] if rule not in tip]
    places.append(next((rule for rule in base[latest:] if rule not in tip), None))
    first, *followers = tip
    edits = [Edit(first if first in base else None, first, before, tuple(followers)) for before in places]
    if len(edits[0].applied(base)) > MOST_RULES:
        raise InputError(f"A list holds at most {MOST_RULES} rules, so there is no room for {first.name!r}.")
    return edits[:1] if all(rule.forbids for rule in tip) else edits


def _gains_by_whole_games(batch: Batch, base: Rules, edits: list[Edit], objective: Objective) -> dict[Edit, float]:
    without = batch.values(Order(base), objective)
    gaps = ((edit, batch.values(Order(edit.applied(base)), objective) - without) for edit in edits)
    return {edit: float(gap.mean()) for edit, gap in gaps if gap.any()}


def _gains(batch: Batch, base: Rules, edits: list[Edit], objective: Objective) -> dict[Edit, float]:
    """The mean change in the objective, for each edit that changes some game's score."""
    if objective.needs_details:
        return _gains_by_whole_games(batch, base, edits, objective)
    game, gains = batch.game, dict[Edit, float]()
    for group in in_groups(edits):
        for _, scores, _ in edited_scores(batch, base, group):
            means = game.values(objective, scores).sum(axis=1, dtype=float) / batch.deals.count
            for row in np.flatnonzero((scores[1:] != scores[0]).any(axis=1)).tolist():
                gains[group[row]] = gains.get(group[row], 0) + means[1 + row] - means[0]
    return {edit: gains[edit] for edit in edits if edit in gains}


def _games_fired_and_changed(game: Game, base: Rules, tip: Rules, edit: Edit, deals: np.ndarray) -> np.ndarray:
    """The tip fires in a game if any of its rules makes a move there, or holds one back."""
    rules = edit.applied(base)
    lists = EditedLists(game, base, [edit])
    steps = ListAgent(game, Order(rules)).step_counts(deals)
    has_moved = steps[:, [rules.index(rule) for rule in tip]].any(axis=1)
    only_held_back = lists.games_changed(deals[~has_moved])
    return np.array([has_moved.sum() + only_held_back, only_held_back + lists.games_changed(deals[has_moved])])


def _activity(batch: Batch, base: Rules, tip: Rules, edit: Edit) -> dict[str, object]:
    task = partial(_games_fired_and_changed, batch.game, base, tip, edit)
    parts = batch.map(task, 2 * STEPWISE * batch.game.seconds_a_game)
    fired, changed = np.sum([games for _, games in parts], axis=0) / batch.deals.count
    movers = [rule for rule in tip if not rule.forbids and rule not in base]
    idle = idle_rules(batch, edit.applied(base), movers) if len(tip) > 1 else []
    return {"fired": fired, "changed": changed, "idle": ", ".join(rule.name for rule in idle)}


def _tested(batch: Batch, base: Rules, rules: Rules, objective: Objective) -> dict[Any, Any]:
    pair = {"without": Order(base), "with": Order(rules)}
    if objective.needs_details:
        results = batch.rows_with_details(pair)
        without, with_it = objective.scored(results)["score"].to_numpy().reshape(2, -1)
    else:
        scores = batch.scores(pair.values())
        results = batch.counts(pair, [(batch.deals, scores)])
        without, with_it = batch.game.values(objective, scores).astype(float)
    row = difference_of(results, objective)
    decided = np.flatnonzero((with_it - without) * (row["difference"] or 1) > 0)
    return row | {"deal": batch.deals.first + decided[0] if len(decided) else None}


def _tried(choosing: Batch, testing: Batch, base: Rules, tip: Rules, objective: Objective) -> dict[str, Any]:
    """One tip's row of the table."""
    counterparts = [counterpart(choosing, base, rule) for rule in tip]
    # The list may have the same sentence with its conditions in another order, and cannot hold both.
    spelt_out = {rule.sentence.sorted(): rule for rule in base if rule.sentence and rule.is_spelt_out}
    tip = tuple(spelt_out.get(rule.sentence.sorted(), rule) if rule.sentence else rule for rule in tip)
    edits = _placings(base, tip)
    gains = _gains(choosing, base, edits, objective)
    best = max(gains, key=lambda edit: objective.sign * gains[edit], default=edits[0])
    held = [rule for rule in counterparts if rule]
    is_followed = len(held) == len(counterparts)
    if is_followed and objective.sign * gains.get(best, 0) <= 0:
        tip = tuple(held)
        best = Edit(tip[0], tip[0], before=tip[0])
    edited = best.applied(base)
    has_a_place = not all(rule.forbids for rule in tip)
    later = edited[edited.index(tip[0]) + 1 :]
    before = next((rule.name for rule in later if rule not in tip), "")
    row: dict[str, Any] = {
        "place": edited.index(tip[0]) + 1 if has_a_place else None,
        "before": before if has_a_place else "",
    }
    row |= _activity(testing.part(0, _MOST_COUNTED), base, tip, best)
    row |= (tested := _tested(testing, base, edited, objective))
    at_top = tested if best == edits[0] else _tested(testing, base, edits[0].applied(base), objective)
    row |= {"at_top": at_top["difference"], "at_top_low": at_top["ci_low"], "at_top_high": at_top["ci_high"]}
    return row | {"followed": is_followed, "strategy": str(Order(edited))}


def _in_words(row: Any, objective: Objective) -> str:
    def amounts(*values: float) -> str:
        middle, low, high = (format(objective.scale * value, objective.difference_pattern) for value in values)
        limits = "" if np.isnan(values[1]) else f" ({low} to {high})"
        return f"{middle} {objective.unit or f'in {objective.label}'}{limits}"

    at_top = ""
    if pd.notna(row.place) and row.place > 1:
        at_top = f" At the top of the list it gives {amounts(row.at_top, row.at_top_low, row.at_top_high)}."
    if row.followed and not row.changed:
        return f"The list already follows it, and no earlier place did better.{at_top}"
    if not row.changed:
        return "It changes no move: " + ("the list already plays so." if row.fired else "it never fires.")
    is_better = objective.sign * row.difference > 0
    verdict = "shows no clear effect" if row.verdict == WITHIN_NOISE else "helps" if is_better else "does harm"
    subject = "The list already follows it. Moving it earlier" if row.followed else "It"
    text = f"{subject} {verdict}: {amounts(row.difference, row.ci_low, row.ci_high)}"
    if pd.isna(row.place):
        text += f". It holds a move back in {row.fired:.1%} of games."
    else:
        where = f"before {row.before}" if row.before else "at the end"
        text += f" at its best place, {where}. There it changes a move in {row.changed:.1%} of games."
    if row.idle:
        text += f" These of its rules make no move there, and so were not tested: {row.idle}."
    if pd.notna(row.deal):
        effect = ("wins" if row.difference >= 0 else "loses") if objective.is_a_share else "changes"
        source = "your deals" if row.seed == GIVEN else f"seed {row.seed}"
        text += f" It {effect} deal {row.deal} of {source}, for example."
    return text + at_top


@plays_deals
def try_rule(
    game: Game,
    rules: RulesLike | Mapping[str, RulesLike],
    on: StrategyLike = None,
    games: int | None = None,
    *,
    objective: ObjectiveLike = "win_rate",
    **options: Unpack[BatchOptions],
) -> pd.DataFrame:
    """What each rule adds to the list `on`, which is by default the source's, such as "turnbull".

        sc.try_rule(sc.Klondike(), "table_up if up_to_2", on="tuned")

    A rule is tried at every place where it makes a difference. The best is chosen on other deals than the `games` that
    then test it, and the verdicts are corrected for the number of rules. `never KIND if ...` holds moves back.
    In a dict, each tip has a label, and may be several rules that go in together.
    """
    base = one_strategy(game, on)
    measure = objective_for(game, objective)
    if not isinstance(base, Order):
        raise InputError(f"A rule is tried on a list of rules, without look-ahead, and {base.label} is none.")
    tips, rows = _tips(game, rules), []
    with open_batch(game, games, USUAL_GAMES, **options) as batch:
        batch.check_deals_differ()
        choosing, testing = _split(batch)
        warn_of_idle_rules(testing, {base.label: base})
        for label, tip in tips.items():
            description = " ".join(rule.description for rule in tip)
            rows.append(
                {"rule": label, **_tried(choosing, testing, base.rules, tip, measure), "description": description}
            )
    table = with_verdicts(pd.DataFrame(rows).astype({"place": "Int64", "deal": "Int64"}))
    seed = GIVEN if testing.deals.seed is None else testing.deals.seed
    table = table.assign(on=base.label, definition=str(base), variant=str(game), seed=seed)
    table["finding"] = [_in_words(row, measure) for row in table.itertuples()]
    setting = f"Added to {base.label} in {headline(str(game))}, on {testing.deals.count:,} deals, with 95% intervals:"
    finding = "\n".join([setting, *(table["rule"] + ". " + table["finding"])])
    pattern = f"{{:{measure.difference_pattern}}}"
    amount, limit = (measure.scale, f"{pattern} {measure.unit}".strip()), (measure.scale, pattern)
    formats = {"fired": (1, "{:.1%}"), "difference": amount, "ci_low": limit, "ci_high": limit}
    return Finding.of(table, finding, _SHOWN, formats)
