"""Playing Aces Up by an order of rules."""

from collections.abc import Sequence

import numpy as np

from solitaire_core.engine.bits import lowest
from solitaire_core.engine.cards import ALL_CARDS
from solitaire_core.engine.choices import NO_MOVE, choice_of, move_in
from solitaire_core.engine.compiling import Record, generated, inlined
from solitaire_core.engine.deals import shuffle_in
from solitaire_core.engine.loops import Engine, Kernels
from solitaire_core.games.aces_up import mechanics as m
from solitaire_core.games.aces_up import rules
from solitaire_core.games.aces_up.mechanics import Table
from solitaire_core.games.aces_up.rules import LEAVE_OPEN
from solitaire_core.strategies.plans import MOST_RULES, new_plan, order_fields, own_rule_accepts
from solitaire_core.strategies.rulebook import Rule, rules_in

BOOK = rules_in(rules)
PLAN = np.dtype([("size", "i8"), *order_fields(m.STATE), ("number", "i1", MOST_RULES)], align=True)
_OF_TWO_OR_MORE = 0x0E0E0E0E


def build_plan(order: Sequence[Rule]) -> Record:
    plan = new_plan(PLAN, order)
    plan["size"] = len(order)
    plan["number"][: len(order)] = [rule.number or 0 for rule in order]
    return plan


_rate = generated(
    "rate",
    "def rate(number, table, pile):\n"
    + "".join(f"    if number == {rule.number}: return int({rule.name}(table, pile))\n" for rule in BOOK)
    + "    return 0",
    {rule.name: rule.test for rule in BOOK},
)


@inlined
def _can_move(table: Table) -> bool:
    """Some pile is empty, which makes its byte borrow, and some pile has a card to spare."""
    return (table.sizes - 0x01010101 & 0x80808080 != 0) & (table.sizes & _OF_TWO_OR_MORE != 0)


@inlined
def _move_by_rule(table: Table, plan: Record, position: int) -> int:
    best, best_rating, number = NO_MOVE, 0, plan.number[position]
    for pile in range(m.PILES):
        if m.size_of(table.sizes, pile) > 1:
            move = 4 * pile + lowest(m.empty_piles(table.sizes))
            rating = _rate(number, table, pile) if number else int(own_rule_accepts(plan, position, table, move))
            if rating > best_rating:
                best, best_rating = move, rating
    return best


@inlined
def choose(table: Table, plan: Record) -> int:
    """A deal that no rule asked for has the position after the last rule's."""
    if _can_move(table):
        for position in range(plan.size):
            leaves_open = plan.action[position] == LEAVE_OPEN
            if leaves_open and table.deals == m.DEALS:
                continue
            move = _move_by_rule(table, plan, position)
            if move != NO_MOVE:
                return choice_of(position, m.DEAL if leaves_open else move)
    return choice_of(plan.size, m.DEAL) if table.deals < m.DEALS else NO_MOVE


@inlined
def play_out(table: Table, deal: np.ndarray, plan: Record) -> int:
    while True:
        while table.deals < m.DEALS and not _can_move(table):
            m.deal_four(table, deal)
        choice = choose(table, plan)
        if choice == NO_MOVE:
            return m.score(table)
        m.make(table, deal, move_in(choice))


@inlined
def list_moves(table: Table, plan: Record, moves: np.ndarray) -> int:
    """With the deck unknown, one empty pile is as good as another."""
    size = 0
    for pile in range(m.PILES):
        if _can_move(table) and m.size_of(table.sizes, pile) > 1:
            moves[size], size = 4 * pile + lowest(m.empty_piles(table.sizes)), size + 1
    moves[size] = m.DEAL
    return size + int(table.deals < m.DEALS)


@inlined
def candidates(table: Table, plan: Record, previous: int, moves: np.ndarray) -> int:
    return list_moves(table, plan, moves)


@inlined
def imagine(table: Table, key: int, deal: np.ndarray) -> int:
    return shuffle_in(ALL_CARDS & ~table.seen, key, deal[m.PILES * table.deals :])


@inlined
def worth(table: Table, score: int) -> float:
    """Wins are too rare to steer by alone, so near misses count too."""
    return 1.0 if score == m.WIN else 0.3 * 0.65 ** (score - m.WIN - 1)


ENGINE = Engine(
    "Aces Up",
    m.STATE,
    Kernels(m.start, choose, m.make, play_out, m.score, m.is_legal, list_moves, candidates, imagine, worth),
)
