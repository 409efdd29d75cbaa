"""The replay viewer: one custom HTML element, the same in a notebook and in a saved page."""

import base64
import io
import json
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any

from solitaire_core.errors import shorten
from solitaire_core.games.parts import Pile
from solitaire_core.playing.record import Line

CARD_HEIGHT = 1.4
OPENING = "<solitaire-replay-"  # near the start of every saved page
_SUITS = {"C": "♣", "D": "♦", "H": "♥", "S": "♠"}
_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>:root {{ color-scheme: light dark }} body {{ margin: 1rem auto; max-width: 80rem; padding: 0 1rem }}</style>
</head><body>{element}</body></html>
"""


def _extent(lines: list[Line]) -> tuple[float, float]:
    piles = [pile for line in lines for step in line.steps for pile in step.piles]
    ends = [(pile.x + pile.dx * (len(pile.cards) - 1), pile.y + pile.dy * (len(pile.cards) - 1)) for pile in piles]
    return max(x for x, _ in ends) + 1, max(y for _, y in ends) + CARD_HEIGHT


def _visible(pile: Pile) -> Pile:
    return pile if pile.dx or pile.dy else pile._replace(cards=pile.cards[-1:])


def _element(title: str, lines: list[Line], parting: int | None, inside: str, flags: str = "") -> str:
    numbers: dict[str, int] = {}  # most piles stay the same from step to step, so each is stored once

    def number(pile: Pile) -> int:
        place = [round(value, 3) for value in (pile.x, pile.y, pile.dx, pile.dy)]
        entry = [pile.name, _visible(pile).cards, len(pile.cards), *place, pile.marks]
        return numbers.setdefault(json.dumps(entry), len(numbers))

    data: dict[str, Any] = {"title": title, "parting": parting, "extent": _extent(lines), "lines": []}
    for line in lines:
        steps = [[step.text, step.rule, step.others, step.moved, list(map(number, step.piles))] for step in line.steps]
        rules = {rule.name: rule.description for rule in line.strategy.rules}
        facts = {
            "name": line.name,
            "knew": line.knew,
            "ending": line.ending,
            "mistake": line.mistake,
            "suits": line.suits,
        }
        data["lines"].append(facts | {"steps": steps, "rules": rules})
    data["piles"] = list(map(json.loads, numbers))
    # In single quotes, JSON's own quotes need no escaping.
    attribute = escape(json.dumps(data, separators=(",", ":")), quote=False).replace("'", "&#39;")
    script = Path(__file__).with_name("viewer.js").read_text(encoding="utf-8")
    return (
        f"<solitaire-replay-1 {flags} data-game='{attribute}'>{inside}</solitaire-replay-1>\n<script>{script}</script>"
    )


def _still(lines: list[Line], step: int) -> bytes:
    """The opening view as a PNG, for readers such as GitHub's that run no scripts."""
    from matplotlib.figure import Figure
    from matplotlib.patches import FancyBboxPatch

    shown = [line.steps[min(step, len(line.steps) - 1)] for line in lines]
    width, height = _extent([replace(line, steps=[each]) for line, each in zip(lines, shown, strict=True)])
    figure = Figure((0.55 * width * len(lines), 0.55 * height + 0.6), dpi=90, facecolor="#1d6b45", layout="constrained")
    for ax, line, each in zip(figure.subplots(1, len(lines), squeeze=False)[0], lines, shown, strict=True):
        ax.set(xlim=(-0.1, width + 0.1), ylim=(height + 0.1, -0.1), aspect="equal")
        ax.axis("off")
        ax.set_title(f"{shorten(line.name, 40)}\n{shorten(each.text, 55)}", color="white", fontsize=9, parse_math=False)
        cards = [(pile, i, card) for pile in map(_visible, each.piles) for i, card in enumerate(pile.cards)]
        for layer, (pile, i, card) in enumerate(cards):
            x, y, marked = pile.x + i * pile.dx, pile.y + i * pile.dy, pile.marks and card in each.moved
            colour = "#ffe9a8" if marked else "white" if card else "#31589c"
            box = FancyBboxPatch((x, y), 1, CARD_HEIGHT, boxstyle="round,pad=0,rounding_size=0.08", zorder=layer)
            ax.add_patch(box).set(facecolor=colour, edgecolor="#223", linewidth=0.6)
            face = card[0].replace("T", "10") + _SUITS[card[1]] if card and line.suits else card
            ink = "#c0202a" if face[-1:] in "♦♥" else "#111"
            ax.text(x + 0.05, y + 0.05, face, color=ink, fontsize=8, va="top", zorder=layer + 0.5)
    png = io.BytesIO()
    figure.savefig(png, format="png")
    return png.getvalue()


def for_notebook(title: str, lines: list[Line], parting: int | None) -> str:
    picture = base64.b64encode(_still(lines, parting or 1)).decode()
    return _element(title, lines, parting, f'<img alt="{escape(title)}" src="data:image/png;base64,{picture}">')


def page(title: str, lines: list[Line], parting: int | None) -> str:
    element = _element(title, lines, parting, "This replay needs JavaScript.", "data-whole-page")
    return _PAGE.format(title=escape(title), element=element)
