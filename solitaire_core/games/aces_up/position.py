"""An Aces Up position as people see it: as piles to draw, as text, and its moves in words."""

from collections.abc import Callable
from itertools import permutations
from typing import Any

import numpy as np

from solitaire_core.engine.cards import ACE, STANDARD_DECK, card_name
from solitaire_core.engine.loops import State
from solitaire_core.errors import InputError
from solitaire_core.games import typed_positions as typed
from solitaire_core.games.aces_up import mechanics as m
from solitaire_core.games.views import FACE_DOWN, FAN, NONE_KNOWN, PITCH, Known, Pile

# An Ace has two codes: it is low in a deal, and high in a pile.
_NAMES = {code: name for name, low in STANDARD_DECK.code_of.items() for code in (low, m.ace_high(low))}
_IN_ORDER = sorted((1 << code, name) for name, code in STANDARD_DECK.code_of.items())


def name_of(card: int) -> str:
    return _NAMES.get(card, "")


def _piles_of(state: State) -> tuple[tuple[str, ...], ...]:
    sizes = int(state["sizes"])
    cards = state["cards"].tobytes()
    names = _NAMES.__getitem__
    return tuple([tuple(map(names, cards[16 * pile + 1 :][: sizes >> 8 * pile & 15])) for pile in range(m.PILES)])


def _in_play(state: State) -> list[str]:
    return [card for pile in _piles_of(state) for card in pile]


def seen(state: State) -> tuple[str, ...]:
    cards = int(state["seen"])
    return tuple([name for bit, name in _IN_ORDER if cards & bit])


def _gone(state: State) -> tuple[str, ...]:
    in_play = set(_in_play(state))
    return tuple([card for card in seen(state) if card not in in_play])


def piles(state: State) -> list[Pile]:
    discarded = len(_gone(state))
    drawn = [Pile("stock", [FACE_DOWN] * (52 - len(seen(state))), 0, 0, kinds=("deal",))]
    for pile, cards in enumerate(_piles_of(state)):
        number = str(pile + 1)
        x = 1.5 + PITCH * pile
        drawn.append(Pile(f"pile {number}", list(cards), x, 0, dy=FAN, target=pile, group="piles", number=number))
    return [*drawn, Pile("discards", [FACE_DOWN] * discarded, 6.35, 0)]


def narrate(before: State, move: int, after: State | None) -> tuple[str, list[str]]:
    if move == m.DEAL:
        moved = [] if after is None else [card for card in seen(after) if card not in seen(before)]
        text = " ".join(["Deal", *moved])
    else:
        moved = [_piles_of(before)[move >> 2][-1]]
        text = f"Move {moved[0]} from pile {(move >> 2) + 1} to pile {(move & 3) + 1}"
    if after is not None:
        gone = [card for card in dict.fromkeys(_in_play(before) + moved) if card not in _in_play(after)]
        text += f"; discard {' '.join(gone)}" if gone else ""
    return text, moved


def why_lost(state: State) -> str:
    return "The deck is dealt, no top card can be discarded, and the strategy has no move."


_PILES = ("1", "2", "3", "4")


def _beats(card: int, other: int) -> bool:
    return card // 16 == other // 16 and m.ace_high(card) > m.ace_high(other)


def _check(piles: list[list[int]], gone: list[int]) -> None:
    in_play = [card for pile in piles for card in pile]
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


def read(text: str) -> tuple[State, Known]:
    lines = typed.labelled_lines(text, (*_PILES, "gone", "stock"))
    shown = {label: typed.named_cards_on(lines[label], STANDARD_DECK) for label in (*_PILES, "gone")}
    dealt = [card for cards in shown.values() for card in cards]
    stock = typed.cards_on(lines["stock"]) or [typed.UNKNOWN] * (52 - len(dealt))
    typed.check_is_the_deck(shown | {"stock": stock})
    *piles, gone = shown.values()
    _check(piles, gone)
    state = np.zeros(1, m.STATE)[0]
    state["deals"] = len(dealt) // m.PILES
    state["seen"] = sum(1 << card for card in dealt)
    for place, pile in enumerate(piles):
        state["sizes"] += len(pile) << 8 * place
        state["cards"][16 * place + 1 :][: len(pile)] = list(map(m.ace_high, pile))
    return state, {place: card for place, card in enumerate(stock, len(dealt)) if card}


FIELDS: dict[str, Callable[[State], Any]] = {
    "piles": _piles_of,
    "gone": _gone,
    "deals_left": lambda state: m.DEALS - int(state["deals"]),
    "seen": seen,
}


def write(state: State, known: Known = NONE_KNOWN) -> str:
    lines = dict(zip(_PILES, _piles_of(state), strict=True)) | {"gone": _gone(state)}
    to_come = range(m.PILES * int(state["deals"]), 52)
    if known.keys() & to_come:
        lines["stock"] = tuple(typed.card_text(known.get(place, typed.UNKNOWN)) for place in to_come)
    return typed.written(lines)


def opening_features(deals: np.ndarray) -> dict[str, np.ndarray]:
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
