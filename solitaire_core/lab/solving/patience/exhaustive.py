"""A depth-first search of every legal move, which never enters a position twice. It is what proves a deal lost.

Kept to the moves on offer, it proves nothing, but finds some wins much sooner.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from solitaire_core.engine.bits import copy_record
from solitaire_core.engine.card_sets import each
from solitaire_core.engine.compiling import Record, inlined, kernel
from solitaire_core.engine.loops import Deal, Moves, State
from solitaire_core.games.patience import mechanics, offers
from solitaire_core.games.patience import state as s
from solitaire_core.lab.solving.patience import dead_ends
from solitaire_core.lab.solving.patience import savings as saving
from solitaire_core.lab.solving.solver import is_new, place_for

WIN, BEST_SCORE, AN_UNSEEN_CARD, A_WIN_ON_OFFER = range(4)  # what a search is for
SHOWN = -1  # in place of a score
# A step of the line that is being searched. Its untried moves lie on a stack that all steps share.
_STEP = np.dtype([("table", s.TABLE), ("key", "i8"), ("move", "i8"), ("first_untried", "i8"), ("dealing", "i8")])
_DEEPEST, _MOVES_A_STEP = 50_000, 16


class Searched(NamedTuple):
    score: int  # the best found
    line: list[int]
    positions: int
    is_complete: bool


@inlined
def _promise(rules: Record, table: Record, move: int) -> int:
    """The move for which this is highest is tried first."""
    card = s.card_in(move)
    if not card:
        return 1
    if offers.step_of(rules, table, move) >= offers.SIDEWAYS:
        return 0
    return 2 + s.row_of(table, card) + 128 * s.lies_on_face_down(table, card)


@inlined
def _push_moves(rules: Record, step: Record, savings: Record, goal: int, untried: Moves, first: int) -> int:
    """Add a position's moves to the stack, with the most promising on top, and return its new size."""
    step.first_untried = first
    if goal == A_WIN_ON_OFFER and not step.dealing:
        end = offers.add_all_offers(rules, step.table, untried, first, False)
    else:
        end = saving.add_moves_to_try(rules, step.table, savings, step.dealing, True, untried, first)
    for place in range(first, end):
        entry = _promise(rules, step.table, untried[place]) << 32 | untried[place]
        while place > first and untried[place - 1] > entry:
            untried[place] = untried[place - 1]
            place -= 1
        untried[place] = entry
    return end


@inlined
def _key_of_piles(rules: Record, table: Record, savings: Record, known: np.ndarray, piles: int) -> int:
    key, in_order = 0, saving.piles_in_order(rules, table, savings)
    for pile in each(piles):
        key += saving.key_of_pile(rules, table, savings, known, in_order, pile & 63)
    return key


@inlined
def _make(
    rules: Record, step: Record, after: Record, savings: Record, goal: int, deal: Deal, known: np.ndarray
) -> None:
    before, table = step.table, after.table
    copy_record(table, before)
    table.changed = 0
    table.last_step = offers.step_of(rules, table, step.move) if goal == A_WIN_ON_OFFER else offers.ONWARD
    table.moved = True  # A repeated position ends the passes, so a flip is always on offer.
    mechanics.perform(rules, table, deal, step.move)
    after.dealing = saving.dealing_after(rules, savings, step.dealing, step.move)
    changed = table.changed
    if saving.may_deal_again(rules, table) != saving.may_deal_again(rules, before):
        changed |= savings.dealt_onto
    after.key = step.key - _key_of_piles(rules, before, savings, known, changed)
    after.key += _key_of_piles(rules, table, savings, known, changed)


@inlined
def _is_new(rules: Record, step: Record, seen: np.ndarray) -> bool:
    table = step.table
    for earlier in range(max(table.pass_number - 2, 1), table.pass_number if rules.passes != s.NO_LIMIT else 0):
        if seen[place_for(seen, step.key + saving.key_of_the_rest(rules, table, earlier) | 1)]:
            return False
    return is_new(seen, step.key + saving.key_of_the_rest(rules, table, table.pass_number) | 1)


@partial(kernel, title="the described games' exhaustive search")
def _search(
    state: State, deal: Deal, savings: Record, goal: int, budget: int,
    known: np.ndarray, steps: np.ndarray, untried: Moves, seen: np.ndarray, line: Moves,
) -> tuple[int, int, int, bool]:  # fmt: skip
    """The best score, the length of its `line`, the positions searched, and whether that was all of them."""
    rules, root = state.rules, steps[0]
    saving.note_what_is_known(rules, deal, known)
    copy_record(root.table, state.table)
    root.dealing = saving.NOT_DEALING
    root.key = _key_of_piles(rules, root.table, savings, known, rules.piles)
    _is_new(rules, root, seen)
    size = _push_moves(rules, root, savings, goal, untried, 0)
    enough = rules.leave if goal in (WIN, A_WIN_ON_OFFER) else savings.lowest_score
    if goal == WIN and dead_ends.lacks_a_partner(rules, root.table, savings.dead_ends, -1):
        size = 0
    best, length, depth, positions, is_complete = state.table.left, 0, 0, 1, True
    while size and best > enough:
        while steps[depth].first_untried == size:
            depth -= 1
        step, after = steps[depth], steps[depth + 1]
        size -= 1
        step.move = untried[size] & 0xFFFF_FFFF
        _make(rules, step, after, savings, goal, deal, known)
        if goal == AN_UNSEEN_CARD and after.table.unseen != root.table.unseen:
            return SHOWN, 0, positions, False
        if after.table.left < best:
            best, length = after.table.left, depth + 1
            for i in range(length):
                line[i] = steps[i].move
        if goal == WIN and dead_ends.is_lost_by(rules, step.table, after.table, savings.dead_ends, step.move):
            continue
        if not after.dealing:
            if not _is_new(rules, after, seen):
                continue
            if positions >= budget:
                return best, length, positions, False
            positions += 1
        if depth + 2 == len(steps) or size + saving.MOST_MOVES >= len(untried):
            is_complete = False
            continue
        depth += 1
        size = _push_moves(rules, after, savings, goal, untried, size)
    return best, length, positions, is_complete


def search(state: State, deal: Deal, savings: Record, goal: int, budget: int) -> Searched:
    depth = min(budget + 256, _DEEPEST)
    steps = np.empty(depth, _STEP)
    line = np.empty(depth, np.int64)
    untried = np.empty(_MOVES_A_STEP * depth + saving.MOST_MOVES, np.int64)
    seen = np.zeros(1 << (3 * budget // 2 + 2).bit_length(), np.int64)
    score, length, positions, is_complete = _search(
        state, deal, savings, goal, budget, np.empty(256, np.int8), steps, untried, seen, line
    )
    return Searched(score, line[:length].tolist(), positions, is_complete)
