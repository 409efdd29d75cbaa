"""An Aces Up position as a user reads or types it."""

from itertools import permutations
from typing import Any

import numpy as np

from solitaire_core.engine.cards import STANDARD_DECK, card_name, card_names
from solitaire_core.errors import InputError, shorten
from solitaire_core.games.aces_up import mechanics as m
from solitaire_core.games.aces_up.drawing import pile_of, seen
from solitaire_core.games.aces_up.mechanics import Table
from solitaire_core.games.typed import Line, check_each_once, labelled_lines, written

_PILES = ("1", "2", "3", "4")


def _cards(line: Line) -> list[int]:
    names = [name for name in card_names(line.text) if name != "-"]
    if strangers := [name for name in names if name not in STANDARD_DECK.code_of]:
        raise InputError(f"Line {line.number}: no such card: {shorten(strangers[0])}. Name every card that was dealt.")
    return [STANDARD_DECK.code_of[name] for name in names]


def _beats(card: int, other: int) -> bool:
    return card // 16 == other // 16 and m.ace_high(card) > m.ace_high(other)


def _check(piles: list[list[int]], gone: list[int]) -> None:
    in_play = [card for pile in piles for card in pile]
    check_each_once(in_play + gone)
    deals, odd = divmod(len(in_play + gone), m.PILES)
    if odd:
        raise InputError(
            f"The piles and the cards gone come to {len(in_play + gone)}, but cards are dealt in fours. "
            "List every discard after 'gone:'."
        )
    if unbeaten := [card for card in gone if not any(_beats(other, card) for other in in_play)]:
        raise InputError(f"{card_name(unbeaten[0])} cannot be gone: no higher card of its suit is in a pile.")
    if tall := [place for place, pile in enumerate(piles, 1) if len(pile) > deals]:
        raise InputError(f"Pile {tall[0]} has more cards than there have been deals ({deals}). Are some cards gone?")
    for card, other in permutations((pile[-1] for pile in piles if pile), 2):
        if _beats(card, other):
            raise InputError(
                f"{card_name(card)} beats {card_name(other)}. Discard that first, and list it after 'gone:'."
            )


def read(text: str) -> Table:
    lines = labelled_lines(text, (*_PILES, "gone"), {"discards": "gone", "discarded": "gone"})
    piles, gone = [_cards(lines[label]) for label in _PILES], _cards(lines["gone"])
    _check(piles, gone)
    table, dealt = np.zeros(1, m.STATE)[0], [card for pile in (*piles, gone) for card in pile]
    table["deals"], table["seen"] = len(dealt) // m.PILES, sum(1 << card for card in dealt)
    for place, pile in enumerate(piles):
        table["sizes"] += len(pile) << 8 * place
        table["cards"][16 * place + 1 :][: len(pile)] = list(map(m.ace_high, pile))
    return table


def fields(table: Table) -> dict[str, Any]:
    piles, dealt = tuple(tuple(pile_of(table, pile)) for pile in range(m.PILES)), tuple(seen(table))
    gone = tuple(card for card in dealt if not any(card in pile for pile in piles))
    return {"piles": piles, "gone": gone, "deals_left": m.DEALS - int(table["deals"]), "seen": dealt}


def write(table: Table) -> str:
    shown = fields(table)
    return written(dict(zip(_PILES, shown["piles"], strict=True)) | {"gone": shown["gone"]})
