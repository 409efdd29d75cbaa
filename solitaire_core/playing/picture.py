"""A table as a still picture."""

import io
import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, groupby
from typing import Any

from solitaire_core.games.views import CARD_HEIGHT, FACE_DOWN, LABEL_HEIGHT, Pile

FELT = "#1d6b45"
_FACE_DOWN_SHARE = 0.35  # Face-down cards lie closer together than face-up ones.
Place = tuple[str, int]  # a pile's name, and a card's place among those that show there
_SUITS = {"C": "♣", "D": "♦", "H": "♥", "S": "♠"}


def with_suits(text: str, suits: bool) -> str:
    """TH becomes 10♥, unless the cards are letters."""
    if not suits:
        return text
    return re.sub(r"\b([2-9ATJQK])([CDHS])\b", lambda card: card[1].replace("T", "10") + _SUITS[card[2]], text)


def visible(pile: Pile) -> Pile:
    showing = pile.showing or (len(pile.cards) if pile.dx or pile.dy else 1)
    return pile._replace(cards=pile.cards[-showing:])


def corners(pile: Pile) -> list[tuple[float, float]]:
    """Where the top left corner of each card that shows is."""
    steps = accumulate((1 if card else _FACE_DOWN_SHARE for card in visible(pile).cards[:-1]), initial=0.0)
    return [(pile.x + step * pile.dx, pile.y + step * pile.dy) for step in steps]


def extent(piles: Iterable[Pile]) -> tuple[float, float]:
    ends = [corners(pile)[-1] for pile in piles]
    return max(x for x, _ in ends) + 1, max(y for _, y in ends) + CARD_HEIGHT


def headings(piles: Sequence[Pile]) -> list[tuple[str, float, float, float]]:
    """Each group's name, where it starts, and its width."""
    found = []
    for name, group in groupby(piles, lambda pile: pile.group or pile.name):
        xs, ys = zip(*((pile.x, pile.y) for pile in group), strict=True)
        found.append((name, min(xs), min(ys) - LABEL_HEIGHT, max(xs) + 1 - min(xs)))
    return found


def marked(before: Sequence[Pile], after: Sequence[Pile], moved: Sequence[str], suits: bool) -> list[Place]:
    """The places of the cards that a move has brought or turned. A twin that lies where it lay is not among them."""
    arrived = dict[Place, str]()
    turned = dict[Place, str]()
    for old, pile in zip(before, after, strict=True):
        showing = visible(pile).cards if pile.marks else []
        for place, card in enumerate(showing):
            lay_there = old.cards[len(pile.cards) - len(showing) + place :][:1] if suits else []
            if card in moved and lay_there != [card]:
                (turned if lay_there == [FACE_DOWN] else arrived)[pile.name, place] = card
    return [*arrived, *(place for place, card in turned.items() if card not in arrived.values())]


def _draw(ax: Any, piles: Sequence[Pile], marks: Sequence[Place], suits: bool) -> None:
    from matplotlib.patches import FancyBboxPatch

    def shape(x: float, y: float, layer: int) -> Any:
        return ax.add_patch(FancyBboxPatch((x, y), 1, CARD_HEIGHT, "round,pad=0,rounding_size=0.08", zorder=layer))

    for name, x, y, _ in headings(piles):
        ax.text(x, y + 0.05, name, color="white", fontsize=8, va="top", parse_math=False)
    for pile in (pile for pile in piles if not pile.overlaps):
        ax.text(pile.x + 0.5, pile.y - 0.04, pile.number, color="#fffc", fontsize=7, ha="center", va="bottom")
        shape(pile.x, pile.y, -1).set(fill=False, edgecolor="#fff5", linewidth=0.6, visible=suits or not pile.dx)
    cards = [(pile, place, card) for pile in piles for place, card in enumerate(visible(pile).cards)]
    for layer, (pile, place, card) in enumerate(cards):
        x, y = corners(pile)[place]
        colour = "#ffe9a8" if (pile.name, place) in marks else "white" if card else "#31589c"
        shape(x, y, layer).set(facecolor=colour, edgecolor="#223", linewidth=0.6)
        face = with_suits(card, suits)
        ink = "#c0202a" if face[-1:] in "♦♥" else "#111"
        ax.text(x + 0.05, y + 0.05, face, color=ink, fontsize=8 if suits else 13, va="top", zorder=layer + 0.5)


def png_of(tables: Sequence[tuple[str, Sequence[Pile], Sequence[Place]]], suits: bool) -> bytes:
    """Side by side. Each is a title, its piles, and the cards to mark."""
    from matplotlib.figure import Figure

    width, height = extent(pile for _, piles, _ in tables for pile in piles)
    figure = Figure(
        (0.55 * width * len(tables), 0.55 * (height + LABEL_HEIGHT) + 0.6 * bool(tables[0][0])),
        90,
        facecolor=FELT,
        layout="constrained",
    )
    for ax, (title, piles, marks) in zip(figure.subplots(1, len(tables), squeeze=False)[0], tables, strict=True):
        ax.set(xlim=(-0.1, width + 0.1), ylim=(height + 0.1, -LABEL_HEIGHT), aspect="equal")
        ax.axis("off")
        ax.set_title(title, color="white", fontsize=9, parse_math=False)
        _draw(ax, piles, marks, suits)
    png = io.BytesIO()
    figure.savefig(png, format="png")
    return png.getvalue()
