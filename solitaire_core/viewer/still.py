"""One step as a picture, for readers such as GitHub's that run no scripts."""

import io
from dataclasses import replace

from solitaire_core.errors import shorten
from solitaire_core.games.parts import Pile
from solitaire_core.playing.record import Line
from solitaire_core.viewer.wording import with_suits

CARD_HEIGHT = 1.4


def extent(lines: list[Line]) -> tuple[float, float]:
    piles = [pile for line in lines for step in line.steps for pile in step.piles]
    ends = [(pile.x + pile.dx * (len(pile.cards) - 1), pile.y + pile.dy * (len(pile.cards) - 1)) for pile in piles]
    return max(x for x, _ in ends) + 1, max(y for _, y in ends) + CARD_HEIGHT


def visible(pile: Pile) -> Pile:
    return pile if pile.dx or pile.dy else pile._replace(cards=pile.cards[-1:])


def picture(lines: list[Line], step: int) -> bytes:
    from matplotlib.figure import Figure
    from matplotlib.patches import FancyBboxPatch

    shown = [line.steps[min(step, len(line.steps) - 1)] for line in lines]
    width, height = extent([replace(line, steps=[each]) for line, each in zip(lines, shown, strict=True)])
    figure = Figure((0.55 * width * len(lines), 0.55 * height + 0.6), dpi=90, facecolor="#1d6b45", layout="constrained")
    for ax, line, each in zip(figure.subplots(1, len(lines), squeeze=False)[0], lines, shown, strict=True):
        ax.set(xlim=(-0.1, width + 0.1), ylim=(height + 0.1, -0.1), aspect="equal")
        ax.axis("off")
        title = f"{shorten(line.name, 40)}\n{shorten(with_suits(each.text, line), 55)}"
        ax.set_title(title, color="white", fontsize=9, parse_math=False)
        cards = [(pile, i, card) for pile in map(visible, each.piles) for i, card in enumerate(pile.cards)]
        for layer, (pile, i, card) in enumerate(cards):
            x, y, marked = pile.x + i * pile.dx, pile.y + i * pile.dy, pile.marks and card in each.moved
            colour = "#ffe9a8" if marked else "white" if card else "#31589c"
            box = FancyBboxPatch((x, y), 1, CARD_HEIGHT, boxstyle="round,pad=0,rounding_size=0.08", zorder=layer)
            ax.add_patch(box).set(facecolor=colour, edgecolor="#223", linewidth=0.6)
            face = with_suits(card, line)
            ink = "#c0202a" if face[-1:] in "♦♥" else "#111"
            ax.text(x + 0.05, y + 0.05, face, color=ink, fontsize=8, va="top", zorder=layer + 0.5)
    png = io.BytesIO()
    figure.savefig(png, format="png")
    return png.getvalue()
