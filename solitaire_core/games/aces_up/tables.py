"""Aces Up's moves and deals as columns."""

import numpy as np

from solitaire_core.engine.cards import ACE
from solitaire_core.engine.compiling import inlined
from solitaire_core.engine.tabulating import Aid, Tabulator
from solitaire_core.games.aces_up import conditions, drawing, player
from solitaire_core.games.aces_up import mechanics as m
from solitaire_core.games.aces_up.mechanics import Table
from solitaire_core.games.aces_up.rules import LANGUAGE
from solitaire_core.games.parts import Tables
from solitaire_core.strategies.terms import MEASURE

_CONDITIONS, _TERMS = len(LANGUAGE.conditions), len(LANGUAGE.terms)


@inlined
def _annotate(table: Table, aid: Aid, moves: np.ndarray, rows: np.ndarray, features: np.ndarray) -> None:
    for i in range(len(moves)):
        row, source = rows[i], moves[i] >> 2
        player.facts(table, moves[i], features[i])
        if moves[i] == m.DEAL:
            row.kind, row.subject, row.source, row.target = 1, 0, -1, -1
            continue
        row.kind, row.subject, row.source, row.target = 0, conditions.top(table, source), source, moves[i] & 3
        for measure in range(_CONDITIONS, _TERMS):
            features[i, measure] = player.value_of(measure, table, source)


def _opening(deals: np.ndarray) -> dict[str, np.ndarray]:
    def suits(cards: np.ndarray) -> np.ndarray:
        return np.bitwise_count(np.bitwise_or.reduce(1 << (cards >> 4), axis=1)).astype(int)

    is_ace = deals & 15 == ACE
    return {
        "showing_aces": is_ace[:, : m.PILES].sum(axis=1),
        "showing_suits": suits(deals[:, : m.PILES]),
        "hidden_last_aces": is_ace[:, -m.PILES :].sum(axis=1),
        "hidden_last_suits": suits(deals[:, -m.PILES :]),
        "hidden_deal_of_last_ace": m.DEALS - is_ace[:, ::-1].argmax(axis=1) // m.PILES,
    }


TABLES = Tables(
    Tabulator("Aces Up", player.KERNELS, _annotate),
    ["move", "deal"],
    lambda card: drawing.name_of(card) if card else "",
    {term.name: int if term.about == MEASURE else bool for term in LANGUAGE.terms},
    _opening,
)
