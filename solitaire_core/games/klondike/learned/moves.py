"""Turning a line of nodes into ordinary moves."""

import numpy as np

from solitaire_core.engine.bits import lowest, only
from solitaire_core.engine.cards import NO_CARD, twins
from solitaire_core.engine.compiling import Record, inlined, outlined
from solitaire_core.engine.memory import copy_record, on_the_stack
from solitaire_core.games.klondike import mechanics as m
from solitaire_core.games.klondike.learned.nodes import Node
from solitaire_core.games.klondike.mechanics import Table

# The moves are tried on a copy of the table, with a deal that holds only the known deck cards.
LINE = np.dtype([("size", "i8"), ("moves", "i8", 1024), ("table", m.STATE), ("deal", "i1", 64)], align=True)
Line = Record


@outlined
def make(table: Table, deal: np.ndarray, move: int) -> None:
    m.make(table, deal, move)


@inlined
def add(line: Line, move: int) -> None:
    line.moves[line.size], line.size = move, line.size + 1


@inlined
def _add_and_make(line: Line, move: int) -> None:
    add(line, move)
    make(line.table, line.deal, move)


@outlined
def _add_step(line: Line, step: int) -> None:
    table, action, card = line.table, m.action_in(step), only(step)
    while action in (m.DECK_UP, m.DECK_DOWN, m.DOWN_FOR_DECK) and table.waste_card != card:
        _add_and_make(line, m.move_of(m.DEAL if table.stock else m.FLIP, NO_CARD))
    is_covered = action == m.TABLE_UP and not table.tops & card
    _add_and_make(line, m.move_of(m.SPLIT, step & 63) if is_covered else step)


@inlined
def _add_safe_cards(line: Line, node: Node) -> None:
    table = line.table
    while table.playable != node.playable:
        due = table.playable & ~node.playable
        free = due & table.face_up & (table.tops | twins(table.tops))
        if free:
            _add_step(line, m.move_of(m.TABLE_UP, lowest(free)))
        else:
            _add_step(line, m.move_of(m.DECK_UP, lowest(due & ~table.face_up)))


@inlined
def write_out(table: Table, tree: np.ndarray, end: int, line: Line) -> None:
    """Add the moves from the root to this node, and the one that turns a card there."""
    copy_record(line.table, table)
    for slot in range(m.DECK_CARDS):
        line.deal[m.TABLE_CARDS + slot] = table.deck[slot]
    path, length = on_the_stack(), 0
    while end:
        path[length], length, end = end, length + 1, tree[end].parent
    _add_safe_cards(line, tree[0])
    for place in range(length - 1, -1, -1):
        _add_step(line, tree[path[place]].step)
        _add_safe_cards(line, tree[path[place]])
    if line.table.unturned:
        add(line, m.move_of(m.TURN, lowest(line.table.unturned)))
