"""What the rules of a list do. Each public function plays the deals that `simulate` would."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any, Unpack

import numpy as np
import pandas as pd

from solitaire_core.errors import InputError, whole_number
from solitaire_core.games.game import Game
from solitaire_core.playing.batch import DEFAULT_GAMES, Batch, BatchOptions, Chunks, open_batch, plays_deals
from solitaire_core.playing.choosing import agent_for
from solitaire_core.playing.edits import Edit, Rules, edited_scores, in_groups
from solitaire_core.playing.firing import checked_rules, listing, measure_firing
from solitaire_core.playing.own_scores import objective_for
from solitaire_core.stats.objectives import Objective, ObjectiveLike
from solitaire_core.stats.summaries import compare, difference_of, with_verdicts
from solitaire_core.strategies.parsing import StrategyLike
from solitaire_core.strategies.strategy import Order


def _some_changes(batch: Batch, rules: Rules, edits: Sequence[Edit], objective: Objective) -> pd.DataFrame:
    game, decided = batch.game, dict[Edit, int]()

    def chunks() -> Chunks:
        for part, scores, _ in edited_scores(batch, rules, edits):
            won = game.is_won(scores)
            for edit, is_thrown_away in zip(edits, won[0] & ~won[1:], strict=True):
                if is_thrown_away.any():
                    decided.setdefault(edit, part.first + int(np.argmax(is_thrown_away)))
            yield part, scores

    lists = [rules, *(edit.applied(rules) for edit in edits)]
    named = {str(number): Order(each) for number, each in enumerate(lists)}
    counts = batch.counts(named, chunks())
    if objective.needs_details:  # Each edited list then plays every deal from the start.
        pairs = (batch.rows_with_details({"0": named["0"], name: named[name]}) for name in list(named)[1:])
        changes = pd.concat([compare(pair, objective) for pair in pairs], ignore_index=True)
    else:
        changes = compare(counts, objective)
    changes = changes.drop(columns=["strategy", "baseline"])
    return changes.assign(deal=[decided.get(edit) for edit in edits])


def measure_changes(batch: Batch, rules: Rules, edits: Sequence[Edit], objective: Objective) -> pd.DataFrame:
    """A row for each edit: the edited list minus the list itself, and a `deal` that is won only without the edit."""
    row_of = {edit: row for row, edit in enumerate(edits)}
    tables = [
        _some_changes(batch, rules, group, objective).set_axis([row_of[edit] for edit in group])
        for group in in_groups(edits)
    ]
    return with_verdicts(pd.concat(tables).sort_index().astype({"deal": "Int64"}))


def measure_worth(batch: Batch, rules: Rules, objective: Objective) -> pd.DataFrame:
    changes = measure_changes(batch, rules, [Edit(rule) for rule in rules], objective)
    return measure_firing(batch, rules).join(changes.drop(columns=["games", "deal"]))


def _removals(game: Game, rules: Rules) -> Iterator[tuple[Edit, str]]:
    """Each rule left out, and each of its conditions. The text names the condition, if it is one."""
    language = game.language
    assert language
    for rule in rules:
        yield Edit(rule), ""
        for clause, wider in rule.sentence.wider() if rule.sentence else ():
            yield Edit(rule, language.rule(wider), before=rule), language.write_clause(clause)


def _parting_step(batch: Batch, deal: int, rules: Rules, edit: Edit) -> int:
    place = deal - batch.deals.first
    (cards,) = batch.deals.part(place, place + 1).cards(batch.game.deck)
    ours, theirs = (agent_for(batch.game, Order(each)).turns(cards) for each in (rules, edit.applied(rules)))
    return next(step for step, (_, one), (_, other) in zip(count(1), ours, theirs) if one.move != other.move)


def measure_removals(batch: Batch, rules: Rules, objective: Objective) -> pd.DataFrame:
    edits, left_out = zip(*_removals(batch.game, rules), strict=True)
    changes = measure_changes(batch, rules, edits, objective)
    steps = [
        None if pd.isna(deal) else _parting_step(batch, int(deal), rules, edit)
        for deal, edit in zip(changes["deal"], edits, strict=True)
    ]
    described = listing(rules).iloc[[rules.index(edit.removed) for edit in edits]].reset_index(drop=True)
    return described.assign(condition=left_out).join(changes).assign(step=pd.array(steps, "Int64"))


def measure_positions(batch: Batch, rules: Rules, objective: Objective) -> pd.DataFrame:
    rows, edits = [], []
    for position, rule in enumerate(rules, 1):
        for moved_to, before in enumerate([*Edit(rule).applied(rules), None], 1):
            if moved_to != position:
                rows.append((rule.name, position, moved_to))
                edits.append(Edit(rule, rule, before))
    changes = measure_changes(batch, rules, edits, objective).drop(columns="deal")
    return pd.DataFrame(rows, columns=["rule", "position", "moved_to"]).join(changes)


def shorten_within(batch: Batch, rules: Rules, margin: float, objective: Objective) -> pd.DataFrame:
    """The first half of the deals chooses the rules, and the second half checks the choice."""
    half, sign = batch.deals.count // 2, objective.sign
    if not half:
        raise InputError("A crib sheet needs two deals or more.")
    choosing = batch.part(0, half)
    checking = batch.part(half, 2 * half)

    def against_the_whole(shorter: Rules, deals: Batch) -> dict[Any, Any]:
        return difference_of(deals.results({"whole": Order(rules), "shorter": Order(shorter)}, objective), objective)

    gains = sign * measure_changes(choosing, rules, [Edit(rule) for rule in rules], objective)["difference"]
    kept = rules
    for place in np.argsort(-gains.to_numpy(), kind="stable"):
        shorter = Edit(rules[place]).applied(kept)
        if shorter and gains[place] > -3 * margin - 1e-12:  # A rule that is worth more has no chance of going.
            change = against_the_whole(shorter, choosing)
            changes_no_score = change["difference"] == 0 and not objective.is_a_share
            if changes_no_score or min(sign * change["ci_low"], sign * change["ci_high"]) >= -margin:
                kept = shorter
    sheet = listing(kept)
    sheet.attrs = {
        "strategy": str(Order(kept)),
        "margin": margin,
        "of": len(rules),
        **against_the_whole(kept, checking),
    }
    return sheet


@plays_deals
def rule_worth(
    game: Game,
    strategy: StrategyLike = None,
    games: int | None = None,
    *,
    objective: ObjectiveLike = "win_rate",
    **options: Unpack[BatchOptions],
) -> pd.DataFrame:
    """For each rule, the paired change when it is left out, beside how often it fires.

    sc.plots.rule_worth(sc.rule_worth(sc.Klondike(), "tuned"))
    """
    with open_batch(game, games, **options) as batch:
        return measure_worth(batch, checked_rules(batch, strategy, 2), objective_for(game, objective))


@plays_deals
def position_effects(
    game: Game,
    strategy: StrategyLike = None,
    games: int | None = None,
    *,
    objective: ObjectiveLike = "win_rate",
    **options: Unpack[BatchOptions],
) -> pd.DataFrame:
    """The paired change when one rule moves to another position, for every rule and position.

    sc.plots.positions(sc.position_effects(sc.Klondike(), "turnbull"))
    """
    with open_batch(game, games, 20_000, **options) as batch:
        return measure_positions(batch, checked_rules(batch, strategy, 2), objective_for(game, objective))


@plays_deals
def crib_sheet(
    game: Game,
    strategy: StrategyLike = None,
    games: int | None = None,
    *,
    margin: float = 0.002,
    objective: ObjectiveLike = "win_rate",
    **options: Unpack[BatchOptions],
) -> pd.DataFrame:
    """The shortest list found whose loss stays within `margin` (0.002 is 0.2 points of win rate).

        sc.crib_sheet(sc.Klondike(), "tuned", margin=0.005)

    Rules are dropped, the least useful first, while the whole interval of the loss is within the margin.
    `attrs` holds the short list and its paired difference from the full one, on as many fresh deals.
    Your own `deals` are split in two for this.
    """
    twice = None if games is None else 2 * whole_number("The number of games", games, 1)
    with open_batch(game, twice, 2 * DEFAULT_GAMES, **options) as batch:
        return shorten_within(batch, checked_rules(batch, strategy, 2), margin, objective_for(game, objective))


@plays_deals
def condition_worth(
    game: Game,
    strategy: StrategyLike = None,
    games: int | None = None,
    *,
    objective: ObjectiveLike = "win_rate",
    **options: Unpack[BatchOptions],
) -> pd.DataFrame:
    """The paired change when a rule loses one `condition`, or is left out whole where that is blank.

        sc.condition_worth(sc.Klondike(), "tuned")

    `deal` is one that the list wins only with it, and `step` is where it makes the difference.
    """
    with open_batch(game, games, **options) as batch:
        return measure_removals(batch, checked_rules(batch, strategy, 2), objective_for(game, objective))
