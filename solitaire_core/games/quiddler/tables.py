"""Quiddler's plays and deals as columns. A play's features are the terms that weights multiply."""

from collections.abc import Callable
from functools import partial

import numpy as np

from solitaire_core.engine.bits import lowest, without_lowest
from solitaire_core.engine.compiling import inlined
from solitaire_core.engine.tabulating import Aid, Tabulator
from solitaire_core.games.parts import Tables
from solitaire_core.games.quiddler import player
from solitaire_core.games.quiddler.deck import CODE, NAMES, POINTS
from solitaire_core.games.quiddler.mechanics import Plan, Table
from solitaire_core.games.quiddler.weights import VOWELS, WEIGHTS

_BITS = 5  # of a card in a subject, which holds its code plus one


@inlined
def _annotate(table: Table, aid: Aid, moves: np.ndarray, rows: np.ndarray, features: np.ndarray) -> None:
    one_weight_each, bits = aid
    for term in range(len(one_weight_each)):
        for i in range(player.valued_plays(table, (one_weight_each[term], bits))):
            features[i, term] = one_weight_each[term].values[i]
    for i in range(len(moves)):
        places, rows[i].source, rows[i].target = moves[i], -1, -1
        while places:
            rows[i].subject = rows[i].subject << _BITS | table.hand[lowest(places)] + 1
            places = without_lowest(places)


def _cards_in(subject: int) -> str:
    return " ".join(NAMES[(subject >> shift) % 2**_BITS - 1] for shift in range(0, subject.bit_length(), _BITS)[::-1])


def _opening(hand: int, deals: np.ndarray) -> dict[str, np.ndarray]:
    is_q = deals[:, ::-1] == CODE["Q"]
    return {
        "showing_vowels": VOWELS[deals[:, :hand]].sum(axis=1),
        "showing_points": POINTS[deals[:, :hand]].sum(axis=1),
        "hidden_last_vowels": VOWELS[deals[:, -hand:]].sum(axis=1),
        "hidden_last_points": POINTS[deals[:, -hand:]].sum(axis=1),
        "hidden_cards_after_q": np.where(is_q.any(axis=1), is_q.argmax(axis=1), -1),
    }


_TABULATOR = Tabulator("Quiddler", player.KERNELS, _annotate)


def tables(hand: int, plan_of: Callable[[dict[str, float]], Plan]) -> Tables:
    def aid() -> Aid:
        settings, bits = zip(*(plan_of({name: 1}) for name in WEIGHTS), strict=True)
        return np.array(list(settings), player.SETTINGS), bits[0]

    return Tables(_TABULATOR, ["spell"], _cards_in, dict.fromkeys(WEIGHTS, float), partial(_opening, hand), aid)
