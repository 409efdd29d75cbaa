"""An Aces Up table as piles to draw, and its moves in words."""

from solitaire_core.engine.cards import card_name
from solitaire_core.games.aces_up import mechanics as m
from solitaire_core.games.aces_up.mechanics import Table
from solitaire_core.games.parts import FACE_DOWN, Pile


def name_of(card: int) -> str:
    return card_name(card - 13 if card % 16 == m.HIGH_ACE else card)


def pile_of(table: Table, pile: int) -> list[str]:
    size = int(table["sizes"]) >> 8 * pile & 15
    return [name_of(card) for card in table["cards"][16 * pile + 1 :][:size].tolist()]


def _in_play(table: Table) -> list[str]:
    return [card for pile in range(m.PILES) for card in pile_of(table, pile)]


def seen(table: Table) -> list[str]:
    return [card_name(card) for card in range(63) if int(table["seen"]) >> card & 1]


def piles(table: Table) -> list[Pile]:
    discarded = len(seen(table)) - len(_in_play(table))
    return [
        Pile("stock", [FACE_DOWN] * (52 - len(seen(table))), 0, 0),
        *(Pile(f"pile {pile + 1}", pile_of(table, pile), 1.5 + 1.15 * pile, 0, dy=0.33) for pile in range(m.PILES)),
        Pile("discards", [FACE_DOWN] * discarded, 6.45, 0),
    ]


def narrate(before: Table, move: int, after: Table | None) -> tuple[str, list[str]]:
    if move == m.DEAL:
        moved = [] if after is None else [card for card in seen(after) if card not in seen(before)]
        text = " ".join(["Deal", *moved])
    else:
        moved = pile_of(before, move >> 2)[-1:]
        text = f"Move {moved[0]} from pile {(move >> 2) + 1} to pile {(move & 3) + 1}"
    if after is not None:
        gone = [card for card in dict.fromkeys(_in_play(before) + moved) if card not in _in_play(after)]
        text += f"; discard {' '.join(gone)}" if gone else ""
    return text, moved


def why_lost(table: Table) -> str:
    return "The deck is dealt, no top card can be discarded, and the strategy has no move."
