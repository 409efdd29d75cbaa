"""A Quiddler table as piles to draw, and its moves in words."""

from solitaire_core.games.parts import FACE_DOWN, Pile
from solitaire_core.games.quiddler.deck import NAMES
from solitaire_core.games.quiddler.index import spell
from solitaire_core.games.quiddler.mechanics import Table, in_hand, left_to_draw
from solitaire_core.games.quiddler.wordlist import WordList


def _hand(table: Table) -> list[str]:
    return [NAMES[card] for card in in_hand(table)]


def piles(words: WordList, table: Table) -> list[Pile]:
    last = [NAMES[card] for card in table["last_play"][: table["last_size"]]]
    return [
        Pile("deck", [FACE_DOWN] * left_to_draw(table), 0, 0),
        Pile("word", spell(words, last) if last else [], 1.5, 0, dx=0.85),
        Pile("hand", _hand(table), 0, 1.7, dx=1.1, marks=False),
    ]


def narrate(words: WordList, before: Table, move: int, after: Table | None) -> tuple[str, list[str]]:
    laid = spell(words, [card for place, card in enumerate(_hand(before)) if move >> place & 1])
    return f"Spell {''.join(laid)} with {' '.join(laid)}", laid


def why_lost(table: Table) -> str:
    return f"No word can be spelt from {' '.join(_hand(table))}."
