"""What a user's own Klondike rule sees."""

from collections.abc import Callable
from typing import NamedTuple

from solitaire_core.engine.bits import count, highest, lowest, only
from solitaire_core.engine.cards import Card, as_card
from solitaire_core.engine.compiling import generated, inlined, kernel
from solitaire_core.games.klondike import matching
from solitaire_core.games.klondike import mechanics as m
from solitaire_core.games.klondike.mechanics import Table
from solitaire_core.games.klondike.rules.book import KINDS
from solitaire_core.games.klondike.rules.deck import king_waiting, last_pass
from solitaire_core.strategies.terms import Term

ACTIONS = {kind.name: action for action, kind in enumerate(KINDS) if action != m.TURN}


class Move(NamedTuple):
    card: Card  # the card that moves, or the run's head; for a deal or a flip, the waste card
    source: int  # its column, 0 to 6, or -1 for the deck
    target: int  # the column that it goes to, or -1
    under: Card  # the face-up card that it lies on
    hidden_under: int  # face-down cards in its column
    waste_card: Card
    tops: tuple[Card, ...]  # by column
    heads: tuple[Card, ...]
    hidden: tuple[int, ...]
    foundations: tuple[int, ...]  # by suit, the highest rank that is up
    empty_columns: int
    stock_size: int
    waste_size: int
    pass_number: int
    last_pass: bool
    king_waiting: bool


@inlined
def _head(table: Table, column: int) -> Card:
    return as_card(table.head[column] if table.top[column] else 0)


@kernel
def describe(table: Table, move: int) -> Move:
    action, waste_card = m.action_in(move), highest(table.waste_card | 1)
    card = move & 63 if action < m.TURN else waste_card
    on_table = only(card) & table.face_up != 0
    source = m.column_of(table, card) if on_table else -1
    target = m.target_of(table, move)
    top, hidden, up = table.top, table.hidden, table.playable
    # fmt: off
    return Move(
        as_card(card), source, target,
        as_card(table.under[card] if on_table else 0), hidden[source] if on_table else 0, as_card(waste_card),
        (as_card(top[0]), as_card(top[1]), as_card(top[2]), as_card(top[3]),
         as_card(top[4]), as_card(top[5]), as_card(top[6])),
        (_head(table, 0), _head(table, 1), _head(table, 2), _head(table, 3),
         _head(table, 4), _head(table, 5), _head(table, 6)),
        (hidden[0], hidden[1], hidden[2], hidden[3], hidden[4], hidden[5], hidden[6]),
        (lowest(up) - 1, lowest(up >> 16) - 1, lowest(up >> 32) - 1, lowest(up >> 48) - 1),
        count(table.empty), count(table.stock), count(table.waste),
        table.pass_number, last_pass(table), king_waiting(table),
    )
    # fmt: on


def asking(term: Term) -> Callable[[Table, int], bool]:
    answer = f"{matching.meeting(term)} & subject(table, action_in(move), only(move)) != 0"
    return generated(f"ask_{term.name}", f"def ask_{term.name}(table, move): return {answer}", matching.SCOPE)
