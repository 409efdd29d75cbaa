"""A search that always goes on from the most valuable position that it has not yet tried.

Given the deal, it looks for a win. Given an empty one, it knows only what has been seen: a face-down card that comes
to the top blocks its pile, and it can deal only cards that it knows. Then it also notes its *exits*, the best
positions on the way to which, or by a deal from which, an unseen card would show.
"""

import threading
from functools import partial
from typing import NamedTuple

import numpy as np

from solitaire_core.engine.bits import copy_record, highest, lowest, on_the_stack, only, stack_room
from solitaire_core.engine.card_sets import UNSEEN, each
from solitaire_core.engine.compiling import Record, inlined, kernel, outlined
from solitaire_core.engine.loops import Deal, Moves, State
from solitaire_core.games.patience import mechanics
from solitaire_core.games.patience import state as s
from solitaire_core.lab.solving.patience import dead_ends
from solitaire_core.lab.solving.patience import savings as saving
from solitaire_core.lab.solving.patience.exhaustive import Searched
from solitaire_core.lab.solving.patience.values import value_of_pile, value_of_the_rest

MOST_POSITIONS, _MOST_TRIED = 2**20, 100_000  # A position takes 48 bytes, and a table more once it is tried.
MOST_EXITS, NO_NODE = 8, -1
_COLUMNS_KEPT = 2**12
_WORST = -(2**40)
_NODE = np.dtype(
    [
        ("parent", "i4"),
        ("move", "i4"),
        ("table", "i4"),  # its place among the tables, once it has been tried
        ("exit", "i4"),  # the first node on the way here at which an unseen card would show
        ("cost", "i4"),  # the value of the moves on the way
        ("dealing", "i4"),
    ]
)
_EXIT = np.dtype([("node", "i8"), ("value", "i8")])
RESULT = np.dtype(
    [
        ("searches", "i8"),  # so far, with this room
        ("positions", "i8"),
        ("is_complete", "i8"),
        ("lowest", "i8"),  # the node with the best score,
        ("score", "i8"),
        ("best", "i8"),  # and that with the highest value
        ("value", "i8"),
        ("exits", _EXIT, MOST_EXITS),  # The best comes first.
    ]
)
_room_for_moves = stack_room(saving.MOST_MOVES)


class Room(NamedTuple):
    result: np.ndarray
    nodes: np.ndarray
    tables: np.ndarray
    queue: np.ndarray  # a heap of the nodes to try, each as its value and then its number
    seen: np.ndarray  # Hashes of positions. A later one may push out an earlier, which may then be searched again.
    known: np.ndarray
    columns: np.ndarray  # the hashes and values of columns, which come up again and again


_rooms = threading.local()


def room() -> Room:
    """This thread's working space. Memory is taken only as it is used."""
    if not hasattr(_rooms, "own"):
        nodes = MOST_POSITIONS + saving.MOST_MOVES
        tables = np.empty(_MOST_TRIED, s.TABLE)
        seen = np.zeros(2 * MOST_POSITIONS, np.int64)
        queue = np.empty(nodes, np.int64)
        known = np.empty(256, np.int8)
        _rooms.own = Room(
            np.zeros(1, RESULT),
            np.empty(nodes, _NODE),
            tables,
            queue,
            seen,
            known,
            np.zeros((_COLUMNS_KEPT, 2), np.int64),
        )
    return _rooms.own


@inlined
def _push(queue: np.ndarray, size: int, entry: int) -> None:
    place = np.uint64(size)
    while place and queue[(place - np.uint64(1)) >> np.uint64(1)] < entry:
        parent = (place - np.uint64(1)) >> np.uint64(1)
        queue[place] = queue[parent]
        place = parent
    queue[place] = entry


@inlined
def _pop(queue: np.ndarray, size: int) -> int:
    """Take the highest of `size` entries."""
    highest, place = queue[0], 0
    while 2 * place + 2 < size:
        child = 2 * place + 1
        child += queue[child + 1] > queue[child]
        queue[place] = queue[child]
        place = child
    _push(queue, place, queue[size - 1])
    return highest


@inlined
def _deals_an_unseen_card(rules: Record, table: Record, move: int) -> bool:
    kind = s.kind_in(move)
    card = s.top_of(table, lowest(rules.sources[kind]))
    for _ in each(rules.targets[kind]):
        for _ in range(rules.turn[kind]):
            if card >= UNSEEN:
                return True
            card = s.under(table, card)
    return False


@outlined
def _note_an_exit(result: Record, node: int, value: int) -> None:
    """Each exit is kept with the best value that was found beyond it."""
    place = 0
    while place < MOST_EXITS - 1 and result.exits[place].node != node:
        place += 1
    if value <= result.exits[place].value:
        return
    while place and result.exits[place - 1].value < value:
        copy_record(result.exits[place], result.exits[place - 1])
        place -= 1
    result.exits[place].node, result.exits[place].value = node, value


@inlined
def _value_of(rules: Record, table: Record, savings: Record, values: Record, room: Room, pile: int, key: int) -> int:
    if not values.columns & savings.whole & only(pile):
        return value_of_pile(rules, table, values, room.known, pile)
    place = key & _COLUMNS_KEPT - 1
    mark = key + room.result[0].searches
    if room.columns[place, 0] != mark:
        room.columns[place, 0] = mark
        room.columns[place, 1] = value_of_pile(rules, table, values, room.known, pile)
    return room.columns[place, 1]


@inlined
def _begin(result: Record, table: Record) -> None:
    result.searches += 1
    result.lowest, result.score = 0, table.left
    result.best, result.value = 0, _WORST
    for place in range(MOST_EXITS):
        result.exits[place].node, result.exits[place].value = NO_NODE, _WORST


@outlined
def search(
    rules: Record, start: Record, deal: Deal, savings: Record, values: Record, budget: int, room: Room
) -> None:  # fmt: skip
    """Search up to `budget` positions, or to the first win. `room.known` must have been filled in."""
    result, nodes, known = room.result[0], room.nodes, room.known
    moves = _room_for_moves()
    after = s.spare_table()
    pile_keys = on_the_stack()
    pile_values = on_the_stack()
    new_keys = on_the_stack()
    _begin(result, start)
    mask = min(len(room.seen), 4 << highest(budget)) - 1
    root = nodes[0]
    root.parent, root.exit, root.cost, root.dealing = NO_NODE, NO_NODE, 0, saving.NOT_DEALING
    room.queue[0] = 0
    count, waiting, tried = 1, 1, 0
    while waiting and count < budget and tried < len(room.tables) and result.score > rules.leave:
        number = _pop(room.queue, waiting) & 2 * MOST_POSITIONS - 1
        waiting -= 1
        node, table = nodes[number], room.tables[tried]
        node.table = tried
        tried += 1
        if number:
            copy_record(table, room.tables[nodes[node.parent].table])
            mechanics.perform(rules, table, deal, node.move)
        else:
            copy_record(table, start)
        table.changed = 0
        in_order = rules.pictures | (savings.dealt_onto if len(deal) and saving.may_deal_again(rules, table) else 0)
        key = value = 0
        for pile in each(rules.piles):
            pile_keys[pile] = saving.key_of_pile(rules, table, savings, known, in_order, pile & 63)
            pile_values[pile] = _value_of(rules, table, savings, values, room, pile & 63, pile_keys[pile])
            key += pile_keys[pile]
            value += pile_values[pile]
        own_value = value + value_of_the_rest(rules, table, values) + node.cost
        if not number:
            result.value = own_value
            whole_key = key + saving.key_of_the_rest(rules, table, table.pass_number)
            room.seen[whole_key & mask] = whole_key + result.searches
        for i in range(saving.add_moves_to_try(rules, table, savings, node.dealing, False, moves, 0)):
            move, child = moves[i], nodes[count]
            child.parent, child.move, child.exit = number, move, node.exit
            child.cost = node.cost + values.by_kind[s.kind_in(move)]
            if not s.card_in(move) and not len(deal) and _deals_an_unseen_card(rules, table, move):
                if node.exit == NO_NODE:
                    _note_an_exit(result, count, own_value + values.by_kind[s.kind_in(move)])
                    count += 1
                continue
            copy_record(after, table)
            mechanics.perform(rules, after, deal, move)
            if len(deal) and dead_ends.is_lost_by(rules, table, after, savings.dead_ends, move):
                continue
            child.dealing = saving.dealing_after(rules, savings, node.dealing, move)
            new_key = key + saving.key_of_the_rest(rules, after, after.pass_number)
            for pile in each(after.changed):
                new_keys[pile] = saving.key_of_pile(rules, after, savings, known, in_order, pile & 63)
                new_key += new_keys[pile] - pile_keys[pile]
            if not child.dealing:
                if room.seen[new_key & mask] == new_key + result.searches:
                    continue
                room.seen[new_key & mask] = new_key + result.searches
            new_value = value + value_of_the_rest(rules, after, values) + child.cost
            for pile in each(after.changed):
                new_value += (
                    _value_of(rules, after, savings, values, room, pile & 63, new_keys[pile]) - pile_values[pile]
                )
            if after.left < result.score:
                result.lowest, result.score = count, after.left
            if new_value > result.value:
                result.best, result.value = count, new_value
            if child.exit == NO_NODE and after.bared & ~rules.closed:
                child.exit = count
            if child.exit != NO_NODE and new_value > result.exits[MOST_EXITS - 1].value:
                _note_an_exit(result, child.exit, new_value)
            _push(room.queue, waiting, new_value * 2 * MOST_POSITIONS + count)
            waiting += 1
            count += 1
    result.positions, result.is_complete = count, not waiting


@inlined
def line_to(nodes: np.ndarray, node: int, line: Moves) -> int:
    """Fill in the moves that lead to a node, and count them. A line too long for its room loses its end."""
    length, step = 0, node
    while step:
        length, step = length + 1, nodes[step].parent
    for place in range(length - 1, -1, -1):
        if place < len(line):
            line[place] = nodes[node].move
        node = nodes[node].parent
    return min(length, len(line))


@partial(kernel, title="the described games' best-first search")
def _search_knowing_all(
    state: State, deal: Deal, savings: Record, values: Record, budget: int, room: Room, line: Moves
) -> int:
    saving.note_what_is_known(state.rules, deal, room.known)
    search(state.rules, state.table, deal, savings, values, budget, room)
    return line_to(room.nodes, room.result[0].lowest, line)


def search_knowing_all(state: State, deal: Deal, savings: Record, values: Record, budget: int) -> Searched:
    own = room()
    line = np.empty(min(budget, _MOST_TRIED) + 1, np.int64)
    length = _search_knowing_all(state, deal, savings, values, min(budget, MOST_POSITIONS), own, line)
    result = own.result[0]
    return Searched(int(result["score"]), line[:length].tolist(), int(result["positions"]), bool(result["is_complete"]))
