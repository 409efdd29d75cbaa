"""Klondike's moves and deals as data: what a user's own rule sees, and the columns of tables."""

from typing import NamedTuple

import numpy as np

from solitaire_core.engine.bits import count, highest, lowest, only
from solitaire_core.engine.cards import ACE, KING, Card, as_card, card_name
from solitaire_core.engine.compiling import inlined, inlined_kernel
from solitaire_core.engine.loops import State
from solitaire_core.games.game import Columns
from solitaire_core.games.klondike import mechanics as m
from solitaire_core.games.klondike.conditions.deck import king_waiting, last_pass
from solitaire_core.games.klondike.rules import KINDS, LANGUAGE


class MoveFeatures(NamedTuple):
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
def _head(state: State, column: int) -> Card:
    return as_card(state.head[column] if state.top[column] else 0)


@inlined_kernel
def move_features(state: State, move: int) -> MoveFeatures:
    action = m.action_in(move)
    waste_card = highest(state.waste_card | 1)
    card = move & 63 if action < m.TURN else waste_card
    on_table = only(card) & state.face_up != 0
    source = m.column_of(state, card) if on_table else -1
    target = m.target_of(state, move)
    top, hidden, up = state.top, state.hidden, state.playable
    # fmt: off
    return MoveFeatures(
        as_card(card), source, target,
        as_card(state.under[card] if on_table else 0), hidden[source] if on_table else 0, as_card(waste_card),
        (as_card(top[0]), as_card(top[1]), as_card(top[2]), as_card(top[3]),
         as_card(top[4]), as_card(top[5]), as_card(top[6])),
        (_head(state, 0), _head(state, 1), _head(state, 2), _head(state, 3),
         _head(state, 4), _head(state, 5), _head(state, 6)),
        (hidden[0], hidden[1], hidden[2], hidden[3], hidden[4], hidden[5], hidden[6]),
        (lowest(up) - 1, lowest(up >> 16) - 1, lowest(up >> 32) - 1, lowest(up >> 48) - 1),
        count(state.empty), count(state.stock), count(state.waste),
        state.pass_number, last_pass(state), king_waiting(state),
    )
    # fmt: on


_SHOWING = [m.place_in_deal(column, column) for column in range(m.COLUMNS)]
_COVERS = {m.place_in_deal(column, row): column - row for column in range(m.COLUMNS) for row in range(column)}


def _opening(deals: np.ndarray) -> dict[str, np.ndarray]:
    ranks = deals & 15
    is_red = deals & 16 != 0
    showing, red, hidden = ranks[:, _SHOWING], is_red[:, _SHOWING], ranks[:, list(_COVERS)]
    fits = (showing[:, :, None] + 1 == showing[:, None, :]) & (red[:, :, None] != red[:, None, :])
    return {
        "showing_aces": (showing == ACE).sum(axis=1),
        "showing_kings": (showing == KING).sum(axis=1),
        "showing_red": red.sum(axis=1),
        "showing_fits": fits.any(axis=2).sum(axis=1),
        "showing_rank_sum": showing.sum(axis=1),
        "hidden_aces": (hidden == ACE).sum(axis=1),
        "hidden_ace_depth": (hidden == ACE) @ np.array(list(_COVERS.values())),
        "hidden_kings": (hidden == KING).sum(axis=1),
        "hidden_rank_sum": hidden.sum(axis=1),
    }


COLUMNS = Columns([kind.name for kind in KINDS], card_name, LANGUAGE.value_types, _opening, other_kinds=["take_back"])
