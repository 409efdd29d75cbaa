"""Klondike, as Bill Turnbull's Solitaire Tester plays it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from solitaire_core.engine.cards import STANDARD_DECK
from solitaire_core.engine.compiling import Record
from solitaire_core.errors import InputError, whole_number
from solitaire_core.games.base import Game, Pile, Published, Solution
from solitaire_core.games.klondike import drawing, features, forms, player, position, solver
from solitaire_core.games.klondike import mechanics as m
from solitaire_core.strategies.rulebook import Rule
from solitaire_core.strategies.strategy import Strategy

UNLIMITED = "unlimited"
_STAKE, _PAY = 52, 5
_DEALS_OVER_A_CARD, _ACES_ONLY = {16, 52, 53, 54}, {2}  # rule numbers

# Win rate and Vegas return over 10,000 deals, from roziturnbull.com/bill/Solitaire/solitaire.htm.
_TURNBULLS_FIGURES = {
    (3, 3): (0.086, 50.36),
    (1, 1): (0.047, 49.03),
    (3, UNLIMITED): (0.161, 69.29),
    (1, UNLIMITED): (0.471, 147.32),
}


@dataclass(frozen=True)
class Klondike(Game):
    """`draw` is 1 to 3. `passes` through the deck is a number, or "unlimited"."""

    draw: int = 3
    passes: int | str = 3

    name = "klondike"
    title = "Klondike"
    version = 1
    deck = STANDARD_DECK
    engine = player.ENGINE
    winning_score = m.WIN
    higher_is_better = True
    score_name = "cards on the foundations"
    source_strategy = "turnbull"
    named: ClassVar = {"turnbull": "1-18"}
    book = player.BOOK
    actions = features.ACTIONS
    view = staticmethod(features.view)
    deal_forms = forms.FORMS
    vegas = (_STAKE, _PAY)
    caveat = "Ours is a reconstruction: Turnbull names his categories and leaves their details open."
    default_budget = 20_000_000
    seconds_a_game = 3e-6

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "draw", whole_number("draw", self.draw, 1, 3))
        text = str(self.passes).strip().lower()
        if text not in (UNLIMITED, "none", "inf") and not (text.isdecimal() and len(text) < 10 and int(text)):
            raise InputError(f"passes must be a whole number of 1 or more, or 'unlimited', not {self.passes!r}.")
        object.__setattr__(self, "passes", int(text) if text.isdecimal() else UNLIMITED)

    @property
    def variant(self) -> dict[str, Any]:
        return {"draw": self.draw, "passes": self.passes}

    @property
    def default_effort(self) -> int:
        """With few passes, or three cards to a deal, games are shorter and there is time for more samples."""
        return 1000 if 0 < self._pass_limit <= 3 else 300 if self.draw == 3 else 100

    @property
    def _pass_limit(self) -> int:
        return m.UNLIMITED if self.passes == UNLIMITED else int(self.passes)

    def __str__(self) -> str:
        return f"Klondike, draw {self.draw}, {self.passes} pass{'' if self.passes == 1 else 'es'}"

    def distance(self, variant: dict[str, Any]) -> float:
        # A list for unlimited passes waits for a later one, which is ruinous when there are few.
        ours, theirs = (
            30 if passes == UNLIMITED else min(int(passes), 30) for passes in (self.passes, variant["passes"])
        )
        return abs(ours - theirs) + 2 * abs(self.draw + 0.1 - variant["draw"])  # draw 2 is nearer 3

    def flaw(self, rules: Sequence[Rule]) -> str:
        numbers = {
            action: {rule.number for rule in rules if rule.action == action} for action in range(m.OFFERED_ACTIONS)
        }
        needs = {
            "turns a card": numbers[m.TURN],
            "deals to an empty waste": numbers[m.DEAL] - _DEALS_OVER_A_CARD,
            "moves a deck card": numbers[m.DECK_UP]
            | numbers[m.DECK_DOWN]
            | numbers[m.UP_THEN_DECK]
            | numbers[m.DOWN_FOR_DECK],
            "plays table cards up": numbers[m.TABLE_UP] - _ACES_ONLY | numbers[m.SPLIT] | numbers[m.UP_THEN_DECK],
        }
        lacking = [need for need, found in needs.items() if not found]
        return f"This list cannot finish a game: no rule in it {', or '.join(lacking)}." if lacking else ""

    def published(self) -> list[Published]:
        figures = _TURNBULLS_FIGURES.get((self.draw, self.passes))
        return [Published("Turnbull v3.2, 10,000 deals", figures[0], figures[1] / _PAY)] if figures else []

    def plan(self, strategy: Strategy) -> Record:
        return player.build_plan(strategy.rules, self.draw, self._pass_limit)

    def solve(self, state: Record, deal: np.ndarray, budget: int) -> Solution:
        return solver.solve(state, deal, budget)

    def piles(self, state: Record) -> list[Pile]:
        return drawing.piles(state)

    def narrate(self, before: Record, move: int, after: Record | None = None) -> tuple[str, list[str]]:
        return drawing.narrate(before, move, after)

    def why_lost(self, state: Record) -> str:
        return drawing.why_lost(state)

    def read_position(self, text: str) -> Record:
        return position.read_position(text, self.draw, self._pass_limit)
