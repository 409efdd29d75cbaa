"""The replay viewer: one custom HTML element, the same in a notebook and in a saved page."""

import base64
import json
from html import escape
from pathlib import Path
from typing import Any

from solitaire_core.games.parts import Pile
from solitaire_core.playing.record import Line
from solitaire_core.viewer import wording
from solitaire_core.viewer.still import extent, picture, visible

OPENING = "<solitaire-replay-"  # near the start of every saved page
_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>:root {{ color-scheme: light dark }} body {{ margin: 1rem auto; max-width: 80rem; padding: 0 1rem }}</style>
</head><body>{element}</body></html>
"""


def _element(title: str, lines: list[Line], parting: int | None, inside: str, flags: str = "") -> str:
    numbers: dict[str, int] = {}  # most piles stay the same from step to step, so each is stored once

    def number(pile: Pile) -> int:
        place = [round(value, 3) for value in (pile.x, pile.y, pile.dx, pile.dy)]
        entry = [pile.name, visible(pile).cards, len(pile.cards), *place, pile.marks]
        return numbers.setdefault(json.dumps(entry), len(numbers))

    data: dict[str, Any] = {"title": title, "parting": parting, "extent": extent(lines), "lines": []}
    data["note"] = wording.parting(lines, parting)
    for line in lines:
        steps = [
            [
                wording.with_suits(step.text, line),
                wording.decider(step.rule),
                step.others,
                step.moved,
                list(map(number, step.piles)),
            ]
            for step in line.steps
        ]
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
        f"<solitaire-replay-2 {flags} data-game='{attribute}'>{inside}</solitaire-replay-2>\n<script>{script}</script>"
    )


def for_notebook(title: str, lines: list[Line], parting: int | None) -> str:
    png = base64.b64encode(picture(lines, parting or 1)).decode()
    return _element(title, lines, parting, f'<img alt="{escape(title)}" src="data:image/png;base64,{png}">')


def page(title: str, lines: list[Line], parting: int | None) -> str:
    element = _element(
        title, lines, parting, "This replay needs scripts. In JupyterLab, press Trust HTML.", "data-whole-page"
    )
    return _PAGE.format(title=escape(title), element=element)
