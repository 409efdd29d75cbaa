"""Warning of a rule that a user wrote and that never moves. A test of such a rule has an interval, and no meaning."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from solitaire_core.errors import warn
from solitaire_core.games.game import Game
from solitaire_core.playing.agents import ListAgent
from solitaire_core.playing.batch import Batch, Named
from solitaire_core.playing.edits import Edit, Rules, changes_a_move
from solitaire_core.strategies.rules import Rule, Sentence
from solitaire_core.strategies.strategy import Order

FEWEST_DEALS = 1000  # In a shorter run, a sound rule may well find no move.
_MOST_DEALS = 100_000
_STAGES = (0, 200, 5000, _MOST_DEALS)  # Most rules move within the first few deals, so the rest are seldom played.


def _moves_and_games(game: Game, rules: Rules, deals: np.ndarray) -> np.ndarray:
    steps = ListAgent(game, Order(rules)).step_counts(deals)
    return np.stack([steps.sum(axis=0), (steps > 0).sum(axis=0)])


def count_moves(batch: Batch, rules: Sequence[Rule]) -> np.ndarray:
    """Two rows: the moves that each rule makes, and the games in which it makes any."""
    parts = batch.map(partial(_moves_and_games, batch.game, tuple(rules)), 4 * batch.game.seconds_a_game)
    return np.sum([counts for _, counts in parts], axis=0)


def idle_rules(batch: Batch, rules: Sequence[Rule], watched: Sequence[Rule]) -> list[Rule]:
    """The `watched` rules that make no move when the list plays the batch."""
    idle = list(watched)
    for start, stop in pairwise(_STAGES):
        if idle and start < batch.deals.count:
            moves, _ = count_moves(batch.part(start, stop), rules)
            idle = [rule for rule in idle if not moves[rules.index(rule)]]
    return idle


def _cause(batch: Batch, rules: Sequence[Rule], rule: Rule) -> str:
    """Found by putting the rule, or a part of it, earlier in the list. Until that moves, the games stay the same."""
    language, others = batch.game.language, [other for other in rules if other != rule]
    assert language

    def is_idle_at(place: int, tried: Rule) -> bool:
        return bool(idle_rules(batch, [*others[:place], tried, *others[place:]], [tried]))

    if not is_idle_at(0, rule):
        blocking = others[bisect_left(range(rules.index(rule)), True, key=partial(is_idle_at, tried=rule)) - 1]
        number = f"{blocking.number} ({blocking.name})" if blocking.number else repr(blocking.name)
        return f"Whenever it has a move, an earlier rule moves first. To test it, put it before rule {number}."
    if any(other.forbids and other.action == rule.action for other in others):
        return "It had none that the list's prohibitions allow."
    if is_idle_at(0, language.rule(Sentence(rule.action))):
        return f"No {language.kinds[rule.action].name} move was ever on offer."
    for clause in rule.clauses:
        if is_idle_at(0, language.rule(Sentence(rule.action, (clause,)))):
            condition = language.write_clause(clause)
            reason = batch.game.why_never_met(condition)
            return f"'{condition}' never held when such a move was on offer. {reason}".strip()
    return "Its test accepted no move." if rule.test else "Its conditions never held together."


def warn_of_idle_rules(batch: Batch, strategies: Named) -> None:
    """Look-ahead is left out: it is judged by the list that it plays out with."""
    if batch.deals.count < FEWEST_DEALS:
        return
    first = replace(batch.part(0, _MOST_DEALS), progress=None)
    deals = f"the first {_MOST_DEALS:,} deals" if batch.deals.count > _MOST_DEALS else f"{batch.deals.count:,} deals"
    for name, strategy in strategies.items():
        owner = "" if name == str(strategy) else f"{name}: "
        for rule in strategy.written:
            if rule.forbids and not changes_a_move(first, strategy.rules, Edit(rule)):
                warn(f"{owner}The rule {rule.name!r} held no move back in {deals}. The list never tried to make one.")
        for rule in idle_rules(first, strategy.rules, [rule for rule in strategy.written if not rule.forbids]):
            warn(f"{owner}The rule {rule.name!r} made no move in {deals}. {_cause(first, strategy.rules, rule)}")
