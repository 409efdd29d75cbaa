"""Klondike's moves and deals as columns."""

import numpy as np

from solitaire_core.engine.bits import highest, only
from solitaire_core.engine.cards import ACE, KING, card_name
from solitaire_core.engine.compiling import inlined
from solitaire_core.engine.tabulating import Aid, Tabulator
from solitaire_core.games.klondike import matching, player
from solitaire_core.games.klondike import mechanics as m
from solitaire_core.games.klondike.mechanics import Table
from solitaire_core.games.klondike.rules.book import KINDS, LANGUAGE
from solitaire_core.games.parts import Tables

_SHOWING = [m.place_in_deal(column, column) for column in range(m.COLUMNS)]
_COVERS = {m.place_in_deal(column, row): column - row for column in range(m.COLUMNS) for row in range(column)}


@inlined
def _annotate(table: Table, aid: Aid, moves: np.ndarray, rows: np.ndarray, features: np.ndarray) -> None:
    for i in range(len(moves)):
        action = m.action_in(moves[i])
        card = moves[i] & 63 if action < m.TURN else 0 if action == m.TURN else highest(table.waste_card | 1)
        source = m.column_of(table, card) if only(card) & table.face_up else -1
        rows[i].kind, rows[i].subject, rows[i].target = action, card, m.target_of(table, moves[i])
        rows[i].source = moves[i] & 7 if action == m.TURN else source
        matching.facts(table, moves[i], features[i])


def _opening(deals: np.ndarray) -> dict[str, np.ndarray]:
    ranks, is_red = deals & 15, deals & 16 != 0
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


TABLES = Tables(
    Tabulator("Klondike", player.KERNELS, _annotate),
    [kind.name for kind in KINDS],
    lambda card: card_name(card) if card else "",
    {term.name: bool for term in LANGUAGE.terms},
    _opening,
)
