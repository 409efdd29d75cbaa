"""A recorded game as plain text."""

from solitaire_core.games.parts import Pile
from solitaire_core.playing.record import Line
from solitaire_core.viewer import wording


def _cards(pile: Pile) -> str:
    if not (pile.dx or pile.dy) and len(pile.cards) > 1:
        return pile.cards[-1] or f"{len(pile.cards)} cards"
    return " ".join(card or "??" for card in pile.cards) or "-"


def _table(piles: list[Pile]) -> list[str]:
    return [f"  {pile.name:>10}  {_cards(pile)}" for pile in piles if pile.name]


def transcript(title: str, lines: list[Line], parting: int | None) -> str:
    text = [title]
    for line in lines:
        text += ["", f"{line.name}, knowing {line.knew}", *_table(line.steps[0].piles), ""]
        for number, step in enumerate(line.steps[1:], 1):
            mark = "  <- this threw the deal away" if number == line.mistake else ""
            text.append(f"{number:4}  {step.text}  [{wording.decider(step.rule)}]{mark}")
        text += ["", *_table(line.steps[-1].piles), "", line.ending]
    if note := wording.parting(lines, parting):
        text += ["", note]
    return "\n".join(text)
