"""Klondike, as Bill Turnbull's Solitaire Tester plays it."""

from dataclasses import dataclass, field
from functools import partial
from typing import ClassVar

from solitaire_core.engine.cards import STANDARD_DECK
from solitaire_core.engine.loops import Plan
from solitaire_core.errors import InputError, whole_number
from solitaire_core.games.base import Game
from solitaire_core.games.klondike import (
    drawing,
    features,
    forms,
    mechanics,
    plan,
    player,
    position,
    shortening,
    solver,
    tables,
)
from solitaire_core.games.klondike.learned.playing import learner
from solitaire_core.games.klondike.rules import book as rule_book
from solitaire_core.games.parts import Drawing, Features, Parts, Positions, Published, Solver
from solitaire_core.stats.objectives import Stake
from solitaire_core.strategies.catalogue import Variant
from solitaire_core.strategies.strategy import Strategy

UNLIMITED = "unlimited"
VEGAS = Stake("Vegas", cost=52, pay=5)
_MANY_PASSES = 30

# Win rate and Vegas return over 10,000 deals, from roziturnbull.com/bill/Solitaire/solitaire.htm.
_TURNBULLS_FIGURES = {
    (3, 3): (0.086, 50.36),
    (1, 1): (0.047, 49.03),
    (3, UNLIMITED): (0.161, 69.29),
    (1, UNLIMITED): (0.471, 147.32),
}


def _passes(given: object) -> int | str:
    text = str(given).strip().lower()
    if text in (UNLIMITED, "none", "inf"):
        return UNLIMITED
    if text.isdecimal() and len(text) < 10 and int(text):
        return int(text)
    raise InputError(f"passes must be a whole number of 1 or more, or 'unlimited', not {given!r}.")


def _distance(ours: Variant, theirs: Variant) -> float:
    """Passes matter most: a list for unlimited passes waits for a later one, which is ruinous when there are few."""

    def passes(variant: Variant) -> int:
        return _MANY_PASSES if variant["passes"] == UNLIMITED else min(int(variant["passes"]), _MANY_PASSES)

    draws = int(ours["draw"]) + 0.1 - int(theirs["draw"])  # draw 2 is nearer 3
    return abs(passes(ours) - passes(theirs)) + 2 * abs(draws)


@dataclass(frozen=True)
class Klondike(Game):
    """`draw` is 1 to 3. `passes` through the deck is a number, or "unlimited"."""

    draw: int = field(default=3, metadata={"help": "cards dealt at a time, 1 to 3. Default 3."})
    passes: int | str = field(default=3, metadata={"help": "a number, or 'unlimited'. Default 3."})

    name = "klondike"
    title = "Klondike"
    version = 1
    deck = STANDARD_DECK
    engine = player.ENGINE
    seconds_a_game = 3e-6
    score_name = "cards on the foundations"
    winning_score = mechanics.WIN
    higher_is_better = True
    named: ClassVar = {"turnbull": "1-18"}
    stake = VEGAS
    introduction = (
        "Klondike has seven columns, a deck that is dealt one to three cards at a time, and four foundations that rise "
        "by suit from the Ace. It is won when all 52 cards are up. A strategy is a list of rules: at each step, the "
        "first rule that has a move makes it."
    )
    terms: ClassVar = {
        "deck card|up": "The deck card is the one showing on the waste, and up is to a foundation.",
        "deck card to the table": "An Ace never goes to the table.",
        "run": "A run is a column's face-up cards, and its head the highest.",
        "blocking": "A run is blocking if it lies on face-down cards.",
        "receiv": "A card receives a run whose head fits on it.",
        "twin": "A card's twin has its rank and colour.",
        "safe": "A card is safe, to play up, if it is a 2 or lower, or both cards that fit on it are up.",
        "needs": "A card needs a place unless it is up, lies on a face-up card, or is a King with nothing under it.",
        "waiting": "A King is waiting if no column is empty, and it is the deck card or lies on face-down cards.",
        "last pass": "A pass after one that moved nothing counts as the last.",
        "known|reach": "A deck card is known once dealt, and in reach if it will show in this pass or the next.",
        "helpful": "It is helpful if it could move now and, with other known cards, uncover a face-down card.",
        "moves in reach": "The moves in reach count 1 for each such card that fits a column, 2 more if it is helpful "
        "there, and 2 if it can go up.",
        "Move|Play a": "Of several runs, move the one on most face-down cards; in any other tie, the leftmost card.",
        "Flip": "You may flip only when the stock is empty, and not after two passes in a row that moved nothing.",
    }
    about: ClassVar = {
        "turnbull": "The 18 rules of Bill Turnbull's Solitaire Tester, in his order.",
        "best_of_18": "The best order of Turnbull's 18 rules that a shipped study found.",
        "tuned": "The best list for winning that a shipped study found.",
        "short": "The best list of at most 12 rules, with no memory, that a shipped study found.",
        "vegas": "The best list for the Vegas return that a shipped study found.",
        "learned": "The shipped learned player.",
    }
    language = rule_book.LANGUAGE
    book = rule_book.BOOK
    vegas = (VEGAS.cost, VEGAS.pay)
    default_budget = 20_000_000

    def __post_init__(self) -> None:
        object.__setattr__(self, "draw", whole_number("draw", self.draw, 1, 3))
        object.__setattr__(self, "passes", _passes(self.passes))
        super().__post_init__()

    def __str__(self) -> str:
        return f"Klondike, draw {self.draw}, {self.passes} pass{'' if self.passes == 1 else 'es'}"

    @property
    def variant(self) -> Variant:
        return {"draw": self.draw, "passes": self.passes}

    @property
    def _pass_limit(self) -> int:
        return mechanics.UNLIMITED if self.passes == UNLIMITED else int(self.passes)

    @property
    def default_effort(self) -> int:
        """With few passes, or three cards to a deal, games are shorter and there is time for more samples."""
        if self.passes in (1, 2, 3):
            return 1000
        return 300 if self.draw == 3 else 100

    def plan(self, strategy: Strategy) -> Plan:
        return plan.build_plan(strategy.rules, self.draw, self._pass_limit)

    def published(self) -> list[Published]:
        if (self.draw, self.passes) not in _TURNBULLS_FIGURES:
            return []
        win_rate, dollars = _TURNBULLS_FIGURES[self.draw, self.passes]
        return [Published("Turnbull v3.2, 10,000 deals", win_rate, dollars / VEGAS.pay)]

    @property
    def parts(self) -> Parts:
        read = partial(position.read_position, draw=self.draw, passes=self._pass_limit)
        return Parts(
            Drawing(drawing.piles, drawing.narrate, drawing.why_lost),
            Positions(position.fields, position.write, read),
            tables.TABLES,
            solver=Solver(solver.solve, self.default_budget, seconds_a_deal=0.1, shorten=shortening.shorten),
            features=Features(features.ACTIONS, features.describe, features.asking),
            editor=player.EDITOR,
            learner=learner(self._pass_limit),
            deal_forms=forms.FORMS,
            published=self.published(),
            caveat="Ours is a reconstruction: Turnbull names his categories and leaves their details open.",
            flaw=plan.flaw,
            distance=_distance,
        )
