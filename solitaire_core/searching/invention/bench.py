"""Where edits are tried: on deals that no earlier trial saw, with every game and play-out counted."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from solitaire_core.engine.deals import SeededDeals
from solitaire_core.engine.editing import MOST_DETOURS, OUTCOMES, detour_type
from solitaire_core.experiments.batch import Batch
from solitaire_core.experiments.editing import STEPWISE, Edit, EditedLists, Rules, in_groups, working_space
from solitaire_core.experiments.pool import Pool
from solitaire_core.games.base import Game
from solitaire_core.playing.compiled import check_own_rules
from solitaire_core.stats.objectives import Objective
from solitaire_core.strategies.strategy import Order

DETOUR_GAP = 5  # steps. Detours in one deal tell much the same, so a few in many deals tell more
Task = Callable[[np.ndarray], tuple[np.ndarray, int]]  # from deals to a result, and the number of games that it took


class Tally(NamedTuple):
    """What an edit changed in the values of some games."""

    deals: int = 0
    gain: int = 0
    squares: int = 0
    passes: int = 0  # that it added

    def plus(self, other: "Tally") -> "Tally":
        return Tally(*(ours + theirs for ours, theirs in zip(self, other, strict=True)))

    def mean(self) -> float:
        return self.gain / self.deals

    def lead_over(self, cost: float) -> float:
        """In standard errors."""
        return (self.gain - cost * self.deals) / math.sqrt(self.squares + 1e-9)


def _sums(lists: EditedLists, values: np.ndarray, deals: np.ndarray) -> tuple[np.ndarray, int]:
    outcomes, games = lists(deals)
    worths, passes = values[outcomes], outcomes // OUTCOMES
    gains = worths[1:] - worths[0]
    return np.stack([gains, gains * gains, passes[1:] - passes[0]], axis=1).sum(axis=2), games


def _detours(game: Game, rules: Rules, values: np.ndarray, deals: np.ndarray) -> tuple[np.ndarray, int]:
    editor, plan = game.parts.editor, game.plan(Order(rules))
    assert editor and game.language
    detours = np.zeros(MOST_DETOURS * len(deals), detour_type(len(game.language.conditions)))
    taken = editor.take_detours(*working_space(game), deals, values, plan, DETOUR_GAP, detours)
    check_own_rules(rules, plan)
    return detours[detours["gain"] != 0], len(deals) + taken


class Bench:
    """A method is told about how many `games` it may play. It plays at least one deal."""

    def __init__(self, game: Game, objective: Objective, deals: SeededDeals, pool: Pool) -> None:
        self.game, self.unseen = game, Batch(game, deals, pool, progress=None)
        by_score = objective.sign * objective.values(np.arange(OUTCOMES), game.winning_score).astype(np.int16)
        self.values = np.tile(by_score, OUTCOMES)  # by outcome
        self.games_played = 0

    def _play(self, task: Task, games: float, most_a_deal: int) -> Iterator[tuple[int, np.ndarray]]:
        """The size of each part of the deals, with its result. The first few deals show what a deal costs."""
        deals = spent = 0
        for _ in range(2):
            cost = spent / deals if deals else most_a_deal
            if not (count := max(int((games - spent) / cost), not deals)):
                return
            batch, self.unseen = self.unseen.part(0, count), self.unseen.part(count, self.unseen.deals.count)
            for part, (result, played) in batch.map(task, self.game.seconds_a_game * (STEPWISE + cost)):
                deals, spent, self.games_played = deals + part.count, spent + played, self.games_played + played
                yield part.count, result

    def try_edits(self, rules: Rules, edits: Sequence[Edit], games: float) -> dict[Edit, Tally]:
        tallies: dict[Edit, Tally] = {}
        for group in (groups := in_groups(edits)):
            task = partial(_sums, EditedLists(self.game, rules, group), self.values)
            sizes, sums = zip(*self._play(task, games / len(groups), 1 + len(group)), strict=True)
            tallies |= {
                edit: Tally(sum(sizes), *row) for edit, row in zip(group, np.sum(sums, 0).tolist(), strict=True)
            }
        return tallies

    def detours(self, rules: Rules, games: float, values: np.ndarray | None = None) -> np.ndarray:
        """Those that changed a game's value."""
        task = partial(_detours, self.game, rules, self.values if values is None else values)
        return np.concatenate([found for _, found in self._play(task, games, 1 + MOST_DETOURS)])

    def short_cuts(self, rules: Rules, games: float, passes_a_unit: float) -> np.ndarray:
        """Detours that gain by saving passes, of which a unit of the objective is worth this many."""
        passes = np.arange(len(self.values)) // OUTCOMES
        return self.detours(rules, games, (passes_a_unit * self.values - passes).astype(np.int16))
