"""Deals as other tools write them, for any game whose layout fits. They are read as any other deals are."""

import json
from collections.abc import Callable
from functools import partial

from solitaire_core.engine.cards import STANDARD_DECK
from solitaire_core.errors import InputError, one_of
from solitaire_core.games.game import Game
from solitaire_core.games.views import DealtPile, Layout

# Klondike-Solver has two digits for the rank and one for the suit.
DIGITS = {card: f"{place % 13 + 1:02}{place // 13 + 1}" for place, card in enumerate(STANDARD_DECK.cards)}
Piles = list[tuple[str, DealtPile, list[str]]]


def is_klondikes(layout: Layout | None) -> bool:
    piles = list((layout or {}).values())
    is_dealt_by_rows = [pile.places[0] for pile in piles[:7]] == list(range(7))
    return is_dealt_by_rows and [len(pile.places) for pile in piles] == [1, 2, 3, 4, 5, 6, 7, 24]


def _piles(layout: Layout, deal: list[str]) -> tuple[Piles, Piles]:
    """The columns, and the other piles. Each is from its bottom card, but a stock from its next."""
    cards = list(deal)
    named = {pile.places[0]: pile.bottom for pile in layout.values() if pile.bottom}
    for card in named.values():
        cards.remove(card)
    for place in sorted(named):
        cards.insert(place, named[place])
    piles = [
        (label, pile, [cards[place] for place in (sorted(pile.places) if pile.is_a_stock else pile.places)])
        for label, pile in layout.items()
    ]
    first = piles[0][1]
    columns = [each for each in piles if each[1].group == first.group and not first.is_a_stock]
    return columns, piles[len(columns) :]


def _foreign_label(layout: Layout, pile: DealtPile) -> str:
    """Other tools know one stock, and one pile that is played to."""
    if pile.is_a_stock and sum(other.is_a_stock for other in layout.values()) == 1:
        return "Talon"
    return "Foundations" if pile.is_played_to and sum(other.is_played_to for other in layout.values()) == 1 else ""


def _write_pysol(layout: Layout, deal: list[str]) -> str:
    def marked(pile: DealtPile, cards: list[str]) -> list[str]:
        return [f"<{card}>" if row < pile.face_down and not pile.is_a_stock else card for row, card in enumerate(cards)]

    columns, others = _piles(layout, deal)
    lines = []
    for label, pile, cards in sorted(others, key=lambda other: not other[1].is_a_stock):
        foreign = _foreign_label(layout, pile)
        lines.append([f"{foreign or label}:", *marked(pile, cards[::-1] if pile.is_a_stock and not foreign else cards)])
    return "\n".join(map(" ".join, lines + [marked(pile, cards) for _, pile, cards in columns]))


def _write_solvitaire(layout: Layout, deal: list[str]) -> str:
    """Face-down suits are in lower case, and the stock's last card is dealt first."""

    def marked(pile: DealtPile, cards: list[str]) -> list[str]:
        down = 0 if pile.is_a_stock else pile.face_down
        return [
            (card[0] + card[1].lower() if row < down else card).replace("T", "10") for row, card in enumerate(cards)
        ]

    columns, others = _piles(layout, deal)
    written: dict[str, object] = {"tableau piles": [marked(pile, cards) for _, pile, cards in columns]}
    for label, pile, cards in others:
        foreign = _foreign_label(layout, pile)
        cards = marked(pile, cards)
        if foreign == "Talon":
            written["stock"] = cards[::-1]
        elif foreign and len(cards) == 1:
            written.update({"hole": cards[0]} if label == pile.group else {"foundations": cards})
        elif label in ("reserve", "waste"):
            written[label] = cards
        else:
            raise InputError(f"Solvitaire's form has no place for the pile '{label}'. Use the form pysol.")
    return json.dumps(written)


def writer_of(game: Game, form: str) -> Callable[[list[str]], str]:
    layout = game.view.layout
    writers: dict[str, Callable[[list[str]], str]] = {"plain": " ".join}
    if layout and not all(pile.is_a_stock for pile in layout.values()):
        writers["pysol"] = writers["fc-solve"] = partial(_write_pysol, layout)
        writers["solvitaire"] = partial(_write_solvitaire, layout)
    if is_klondikes(layout) and game.deck is STANDARD_DECK:
        writers["klondike-solver"] = lambda deal: "".join(DIGITS[card] for card in deal)
    return writers[one_of("deal form", form, writers)]
