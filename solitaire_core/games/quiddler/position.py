"""A Quiddler position as people see it: as piles to draw, as text, and its moves in words."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from solitaire_core.engine.loops import State
from solitaire_core.errors import InputError
from solitaire_core.games import typed_positions as typed
from solitaire_core.games.quiddler import mechanics as m
from solitaire_core.games.quiddler.deck import COPIES, DECK, KINDS, NAMES, OFFICIAL_DECK
from solitaire_core.games.quiddler.words import WordList, spell, splits_into_words
from solitaire_core.games.views import FACE_DOWN, NONE_KNOWN, ROW, Known, Pile


def _hand(state: State) -> list[str]:
    return [NAMES[card] for card in m.in_hand(state)]


def piles(words: WordList, state: State) -> list[Pile]:
    last = [NAMES[card] for card in state["last_play"][: state["last_size"]]]
    return [
        Pile("deck", [FACE_DOWN] * m.deck_size(state), 0, 0),
        Pile("word", spell(words, last) if last else [], 1.5, 0, dx=0.85),
        Pile("hand", _hand(state), 0, ROW, dx=1.1, marks=False),
    ]


def narrate(words: WordList, before: State, move: int, after: State | None) -> tuple[str, list[str]]:
    laid = spell(words, [card for place, card in enumerate(_hand(before)) if move >> place & 1])
    return f"Spell {''.join(laid)} with {' '.join(laid)}", laid


def why_lost(state: State) -> str:
    return f"No word can be spelt from {' '.join(_hand(state))}."


_MOST_CHECKED = 12  # More cards gone than this take long to check, and can nearly always be made into words.


def _copies(is_official: bool) -> np.ndarray:
    return COPIES * (2 if is_official else 1)


def read(text: str, hand_size: int, is_official: bool, word_bits: Callable[[], np.ndarray]) -> tuple[State, Known]:
    deck = OFFICIAL_DECK if is_official else DECK
    lines = typed.labelled_lines(text, ("hand", "gone"))
    hand, gone = (sorted(typed.named_cards_on(line, deck)) for line in lines.values())
    typed.check_copies(deck, hand + gone)
    if len(hand + gone) > deck.dealt:
        raise InputError(f"The position has {len(hand + gone)} cards; only {deck.dealt} are dealt.")
    if len(hand) != (full := min(hand_size, deck.dealt - len(gone))):
        advice = "List the cards already played after 'gone:'." if len(hand) < full else ""
        raise InputError(f"With {len(gone)} cards gone, the hand must have {full}, not {len(hand)}. {advice}".strip())
    played = [NAMES[card] for card in gone]
    if len(played) <= _MOST_CHECKED and not splits_into_words(word_bits(), played):
        raise InputError(f"{' '.join(played)} cannot be gone: cards leave only in words, and no words use just these.")
    state = np.zeros(1, m.STATE)[0]
    state["is_official"] = is_official
    state["full_size"] = hand_size
    state["size"] = len(hand)
    state["hand"][: len(hand)] = hand
    state["drawn"] = len(hand + gone)
    state["unseen"] = _copies(is_official) - np.bincount(hand + gone, minlength=KINDS)
    return state, {}


def _seen(state: State) -> tuple[str, ...]:
    copies = _copies(state["is_official"]) - state["unseen"]
    return tuple(name for name, times in zip(NAMES, copies.tolist(), strict=True) for _ in range(times))


FIELDS: dict[str, Callable[[State], Any]] = {
    "hand": lambda state: tuple(sorted(_hand(state))),
    "gone": lambda state: tuple((Counter(_seen(state)) - Counter(_hand(state))).elements()),
    "deck_size": m.deck_size,
    "seen": _seen,
}


def write(state: State, known: Known = NONE_KNOWN) -> str:
    return typed.written({label: FIELDS[label](state) for label in ("hand", "gone")})
