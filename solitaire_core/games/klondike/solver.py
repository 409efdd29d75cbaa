"""Solving Klondike with all cards known: setting the search up, and turning its path into ordinary moves."""

import numpy as np

from solitaire_core.engine.cards import KING
from solitaire_core.engine.compiling import Record, kernel
from solitaire_core.games.klondike import mechanics as m
from solitaire_core.games.klondike import solver_kernel as s
from solitaire_core.games.klondike.mechanics import Table
from solitaire_core.games.parts import Solution

_LONGEST_PATH = 20_000
_FIRST_TABLE = 22_000_000  # positions, in 300 MB
_FLIPS_ENOUGH = m.DECK_CARDS  # a flip is of use only if a card is taken after it
# Quick tries bring no card back from a foundation, so they can only find wins. A loose try plays an easier
# game, draw 1 with unlimited passes, so it can only prove losses. Most deals need just a small share of the budget.
QUICK, LOOSE, FULL = range(3)
_TRIES = ((QUICK, 1 / 1000), (FULL, 1 / 200), (LOOSE, 1 / 20), (QUICK, 1 / 20), (FULL, 1))
_make = kernel(m.make)


def _set_up(table: Table, cards: np.ndarray) -> tuple[np.ndarray, Record]:
    path, deal = np.zeros(_LONGEST_PATH, s.NODE), np.zeros(1, s.DEAL)[0]
    flips = int(table["passes"] - table["pass_number"])
    deal["draw"], deal["limited"] = table["draw"], table["passes"] != m.UNLIMITED and flips <= _FLIPS_ENOUGH
    deck = cards[m.TABLE_CARDS :]
    deal["deck"][: m.DECK_CARDS], deal["place"][deck], deal["depth"][deck] = deck, range(len(deck)), range(len(deck))
    root = path[0]
    for field in ("playable", "face_up", "waste", "stock"):
        root[field] = table[field]
    root["flips"] = flips if deal["limited"] else 1
    for column in range(m.COLUMNS):
        pile = [int(cards[m.place_in_deal(column, row)]) for row in range(table["hidden"][column])]
        pile += [int(table["head"][column])] if table["top"][column] else []
        deal["place"][pile], deal["dealt_on"][pile[1:]], deal["depth"][pile] = column, pile[:-1], range(len(pile))
        if pile and (len(pile) > 1 or pile[0] % 16 != KING):
            root["in_place"] |= 1 << pile[-1]
    return path, deal


class _Mover:
    """Makes moves on a real table and lists them, turning each face-down card that they bare."""

    def __init__(self, table: Table, cards: np.ndarray) -> None:
        self.table, self.cards = table, cards
        self.moves: list[int] = []
        self._turn_cards()

    def _make(self, action: int, card: int = 0) -> None:
        self.moves.append(action << 8 | card)
        _make(self.table, self.cards, self.moves[-1])

    def _turn_cards(self) -> None:
        while self.table["unturned"]:
            self._make(m.TURN, int(self.table["unturned"]).bit_length() - 1)

    def follow(self, kind: int, card: int) -> None:
        if kind in (s.DECK_UP, s.DECK_DOWN, s.DECK_DOWN_FOR_RUN):
            for _ in range(2 * m.DECK_CARDS + 1):
                if self.table["waste_card"] != 1 << card:
                    self._make(m.DEAL if self.table["stock"] else m.FLIP)
            self._make(m.DECK_UP if kind == s.DECK_UP else m.DECK_DOWN, card)
        elif kind in (s.TABLE_UP, s.UP_TO_UNCOVER):
            self._make(m.TABLE_UP if self.table["tops"] >> card & 1 else m.SPLIT, card)
        else:
            self._make(m.RUN if kind == s.UNCOVER else m.BRING_DOWN, card)
        self._turn_cards()


def _search(path: np.ndarray, deal: Record, budget: int, thorough: bool) -> tuple[int, int]:
    """A large budget gets its large table only once smaller ones have filled. Each try retraces the last."""
    allowed = min(budget, _FIRST_TABLE)
    while True:
        size = 1 << (allowed * 3 // 2 + 1).bit_length()
        length, positions = s.search(path, deal, allowed, thorough, np.zeros(size, np.int64), np.zeros(size, np.int8))
        if length != s.GAVE_UP or allowed == budget:
            return length, positions
        allowed = min(4 * allowed, budget)


def solve(table: Table, cards: np.ndarray, budget: int) -> Solution:
    mover = _Mover(table, cards)
    path, deal = _set_up(table, cards)
    loose, spent = deal.copy(), 0
    loose["draw"], loose["limited"] = 1, False
    flips = int(path["flips"][0])
    for kind_of_try, share in _TRIES:
        allowed = min(int(share * budget), budget - spent)
        if not allowed:
            continue
        rules, path["flips"][0] = (loose, 1) if kind_of_try == LOOSE else (deal, flips)
        length, positions = _search(path, rules, allowed, kind_of_try != QUICK)
        spent += positions
        if length >= 0 and kind_of_try != LOOSE:
            for kind, card in path[:length][["kind", "card"]].tolist():
                mover.follow(kind, card)
            return Solution(True, mover.moves, spent)
        if length == s.EXHAUSTED and kind_of_try != QUICK:
            return Solution(False, [], spent)
    return Solution(None, [], spent)
