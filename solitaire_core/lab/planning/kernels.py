"""Planning, and playing by plans. Those functions that decide are given an empty deal, and so see no hidden card."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from solitaire_core.engine.bits import GOLDEN, copy_record, mix
from solitaire_core.engine.card_sets import count_cards, each
from solitaire_core.engine.compiling import Record, inlined, kernel, outlined
from solitaire_core.engine.loops import FIRST_CHECK, NO_MOVE, Deal, Moves, Plan, State, drop_laggards
from solitaire_core.games.patience import mechanics
from solitaire_core.games.patience import state as s
from solitaire_core.lab.solving.patience.best_first import MOST_EXITS, MOST_POSITIONS, NO_NODE, Room, line_to, search
from solitaire_core.lab.solving.patience.savings import SAVINGS, note_what_is_known
from solitaire_core.lab.solving.patience.values import VALUES

LONGEST_LINE = 4000
_MOST_SEARCHES = 30  # for one plan
_HARDER = 8  # A search that finds no way on is made again with this many times the positions, before it gives up.
_CUT, _LOYALTY = 2.0, 0.5  # as in look-ahead
SETTINGS = np.dtype(
    [
        ("positions", "i8"),
        ("positions_in_a_sample", "i8"),
        ("samples", "i8"),
        ("seed", "i8"),
        ("can_solve", "i8"),  # whether the solver takes over once every card is known
        ("searched", "i8"),  # the positions so far
        ("savings", SAVINGS),
        ("values", VALUES),
        ("filling", VALUES),  # the same, but that a space is the worst thing of all
    ]
)


class Desk(NamedTuple):
    """A planner's settings, and its working space beside the search's."""

    settings: np.ndarray
    lines: np.ndarray  # a row for each exit, then one for the plan, and one for a plan within a sample
    lengths: np.ndarray  # of the exits' lines, or NO_MOVE for one that is out of the running
    rewards: np.ndarray  # by exit and sample
    guess: np.ndarray  # a deal
    no_deal: np.ndarray


PLAN, _SAMPLED_PLAN = MOST_EXITS, MOST_EXITS + 1


@outlined
def _follow(rules: Record, table: Record, deal: Deal, line: Moves) -> None:
    for move in line:
        mechanics.perform(rules, table, deal, move)


@inlined
def _waits_for_spaces(rules: Record, table: Record) -> bool:
    for kind in each(rules.no_spaces):
        if rules.sources[kind & 7] & ~table.empty and rules.targets[kind & 7] & table.empty:
            return True
    return False


@outlined
def _search_on(rules: Record, table: Record, desk: Desk, positions: int, room: Room, line: Moves) -> tuple[int, int]:
    """Move on the table to better positions, until the best way on shows a card, wins, or ends the game.

    Returns the number of those moves, and the node of the last search to go to from there.
    """
    settings, result = desk.settings[0], room.result[0]
    length, budget = 0, positions
    is_filling = has_tried_filling = False
    for searches in range(_MOST_SEARCHES):
        values = settings.filling if is_filling else settings.values
        search(rules, table, desk.no_deal, settings.savings, values, min(budget, MOST_POSITIONS), room)
        settings.searched += result.positions
        if result.score <= rules.leave:
            return length, result.lowest
        is_settled = result.is_complete or not result.best or searches + 1 == _MOST_SEARCHES
        has_an_exit = result.exits[0].node != NO_NODE
        best_is_one = room.nodes[result.best].exit != NO_NODE
        # A search that values spaces seldom comes upon the positions in which all are filled, so that it could deal.
        must_fill = is_settled and not (result.is_complete or has_tried_filling) and _waits_for_spaces(rules, table)
        if has_an_exit and (best_is_one or is_filling or (is_settled and not must_fill)):
            return length, result.exits[0].node
        if must_fill or is_filling:
            is_filling, has_tried_filling = not is_filling, True
        elif not is_settled:
            more = line_to(room.nodes, result.best, line[length:])
            _follow(rules, table, desk.no_deal, line[length : length + more])
            length += more
        elif result.is_complete or budget > positions:
            break
        else:
            budget *= _HARDER
    return length, result.lowest


@inlined
def _has_shown_a_card(table: Record, unseen: int) -> bool:
    return count_cards(table.unseen) < unseen


@outlined
def _play_out(rules: Record, table: Record, desk: Desk, room: Room) -> float:
    """Play to the end on the guessed deal, with small searches."""
    line, ahead = desk.lines[_SAMPLED_PLAN], s.spare_table()
    while not s.is_won(rules, table):
        unseen = count_cards(table.unseen)
        copy_record(ahead, table)
        length, node = _search_on(rules, ahead, desk, desk.settings[0].positions_in_a_sample, room, line)
        length += line_to(room.nodes, node, line[length:])
        _follow(rules, table, desk.guess, line[:length])
        if not _has_shown_a_card(table, unseen):
            break
    return mechanics.reward_of(rules, table)


@inlined
def _best_sampled(desk: Desk, exits: int, samples: int) -> int:
    """The search's own choice comes first, and another must beat it by some margin."""
    best, best_gain = 0, -math.inf
    own = 0
    while desk.lengths[own] == NO_MOVE:
        own += 1
    for other in range(own, exits):
        gain = squares = 0.0
        for sample in range(samples if desk.lengths[other] != NO_MOVE else 0):
            difference = desk.rewards[other, sample] - desk.rewards[own, sample]
            gain += difference
            squares += difference * difference
        if desk.lengths[other] != NO_MOVE and gain - _LOYALTY * math.sqrt(squares) > best_gain:
            best, best_gain = other, gain - _LOYALTY * math.sqrt(squares)
    return best


@outlined
def _sample_the_exits(state: State, table: Record, desk: Desk, room: Room) -> int:
    """Play each exit of the last search out on the same guesses at the unseen cards, and return the best."""
    rules, settings, trial = state.rules, desk.settings[0], s.spare_table()
    exits = 0
    while exits < MOST_EXITS and room.result[0].exits[exits].node != NO_NODE:
        desk.lengths[exits] = line_to(room.nodes, room.result[0].exits[exits].node, desk.lines[exits])
        exits += 1
    key = mechanics.random_key(state) + mix(settings.seed)
    alive, check, samples = exits, FIRST_CHECK, 0
    while alive > 1 and samples < settings.samples:
        mechanics.guess_unseen(state, mix(key + samples * GOLDEN), desk.guess)
        for place in range(exits):
            if desk.lengths[place] != NO_MOVE:
                copy_record(trial, table)
                _follow(rules, trial, desk.guess, desk.lines[place, : desk.lengths[place]])
                desk.rewards[place, samples] = _play_out(rules, trial, desk, room)
        samples += 1
        if samples == check:
            alive -= drop_laggards(desk.lengths[:exits], desk.rewards, samples, _CUT)
            check *= 2
    return _best_sampled(desk, exits, samples)


@outlined
def _plan(state: State, desk: Desk, room: Room) -> int:
    """Fill in `desk.lines[PLAN]` with a line that ends as a card shows, or else with the game. Returns its length."""
    rules, table, line = state.rules, s.spare_table(), desk.lines[PLAN]
    note_what_is_known(rules, desk.no_deal, room.known)
    copy_record(table, state.table)
    length, node = _search_on(rules, table, desk, desk.settings[0].positions, room, line)
    if not desk.settings[0].samples or node != room.result[0].exits[0].node:
        return length + line_to(room.nodes, node, line[length:])
    best = _sample_the_exits(state, table, desk, room)
    for move in desk.lines[best, : min(desk.lengths[best], len(line) - length)]:
        line[length] = move
        length += 1
    return length


@inlined
def _is_for_the_solver(table: Record, desk: Desk) -> bool:
    """A single unseen card is as good as known."""
    return desk.settings[0].can_solve != 0 and count_cards(table.unseen) <= 1


@partial(kernel, title="the planner")
def play_on(state: State, deals: np.ndarray, desk: Desk, room: Room, tables: np.ndarray, is_over: np.ndarray) -> None:
    """Play on from each of some tables, until its game is over or the solver is to take it on."""
    for game in range(len(deals)):
        copy_record(state.table, tables[game])
        while not (is_over[game] or _is_for_the_solver(state.table, desk)):
            unseen = count_cards(state.table.unseen)
            length = _plan(state, desk, room)
            _follow(state.rules, state.table, deals[game], desk.lines[PLAN, :length])
            is_over[game] = s.is_won(state.rules, state.table) or not _has_shown_a_card(state.table, unseen)
        copy_record(tables[game], state.table)


plan = kernel(_plan, title="the planner")


@partial(kernel, title="the planner")
def lay_out(state: State, deals: np.ndarray, opening: Plan, tables: np.ndarray) -> None:
    for game in range(len(deals)):
        mechanics.start(state, deals[game], opening)
        copy_record(tables[game], state.table)
