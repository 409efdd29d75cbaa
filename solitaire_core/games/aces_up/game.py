"""Aces Up, as the Extreme Solitaire blog plays it."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from solitaire_core.engine.cards import STANDARD_DECK
from solitaire_core.engine.compiling import Record
from solitaire_core.games.aces_up import drawing, features, mechanics, player, solver
from solitaire_core.games.base import Game, Pile, Published, Solution
from solitaire_core.strategies.strategy import Strategy


@dataclass(frozen=True)
class AcesUp(Game):
    """Four piles, thirteen deals; the four Aces alone are a win."""

    name = "aces-up"
    title = "Aces Up"
    version = 1
    deck = STANDARD_DECK
    engine = player.ENGINE
    winning_score = mechanics.WIN
    higher_is_better = False
    score_name = "cards left"
    source_strategy = "blog"
    named: ClassVar = {"blog": "1-7"}
    book = player.BOOK
    actions = features.ACTIONS
    view = staticmethod(features.view)
    caveat = "The blog gives no sample size, and rules 2 and 3 are our reading of it."
    default_effort = 1000
    default_budget = 50_000_000
    solves_for_score = True
    seconds_a_game = 1e-6
    seconds_a_solve = 3e-4

    def published(self) -> list[Published]:
        return [Published("Extreme Solitaire blog, March 2017", 0.0256, 14.3)]

    def plan(self, strategy: Strategy) -> Record:
        return player.build_plan(strategy.rules)

    def solve(self, state: Record, deal: np.ndarray, budget: int) -> Solution:
        return solver.solve(state, deal, budget)

    def piles(self, state: Record) -> list[Pile]:
        return drawing.piles(state)

    def narrate(self, before: Record, move: int, after: Record | None = None) -> tuple[str, list[str]]:
        return drawing.narrate(before, move, after)

    def why_lost(self, state: Record) -> str:
        return "The deck is dealt, no top card can be discarded, and the strategy has no move."
