"""Solving a described game with all cards known: best-first searches for a win, by turns with an exhaustive one."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import count
from random import Random

import numpy as np

from solitaire_core.engine.compiling import Record
from solitaire_core.engine.loops import Deal, State
from solitaire_core.games.patience.game import Patience
from solitaire_core.lab.solving.patience import best_first, exhaustive, stages
from solitaire_core.lab.solving.patience.exhaustive import Searched
from solitaire_core.lab.solving.patience.savings import savings_for
from solitaire_core.lab.solving.patience.values import values_for
from solitaire_core.lab.solving.solver import Solution, Solver
from solitaire_core.strategies.planner import Weights

BUDGET = 5_000_000
_FIRST_TRY, _RESTARTS, _GROWTH = 1500, 12, 2
_GROWTH_OF_A_PROOF = 6  # Each exhaustive search repeats the one before, so few are best.
_FEWEST_POSITIONS = 300  # A best-first search is not worth starting with fewer.
_JOG = 0.9  # A restart multiplies each weight by about e to the power of this, up or down.
_JOG_IN_STAGES = 0.3  # Each stage goes on from the last, so a small change already leads to another game.
_MOVE_COSTS = (0.1, 0.2, 0.3, 0.45)  # in the searches for a shorter line, as shares of what a step gained on average
_SHORTENING_BUDGET = 100_000


class PatienceSolver:
    """Most deals need few positions, so each search is given more only after it has run out."""

    def __init__(self, game: Patience, weights: Weights) -> None:
        self.game, self.weights = game._described, dict(weights)
        self.savings = savings_for(self.game, game._empty["rules"])
        self._in_stages = stages.are_needed(self.game)
        self._values: dict[int, Record] = {}

    def values(self, restart: int) -> Record:
        """Other weights send a search another way, which is often quicker than going on in the old one."""
        if restart not in self._values:
            random = Random(restart)
            jog = _JOG_IN_STAGES if self._in_stages else _JOG
            jogged = {name: weight * random.lognormvariate(0, jog) for name, weight in self.weights.items()}
            self._values[restart] = values_for(self.game, jogged if restart else self.weights)
        return self._values[restart]

    def _best_first(self, state: State, deal: Deal, restart: int, limit: int, budget: int) -> Searched:
        if self._in_stages:
            return stages.search(state, deal, self.savings, self.values(restart), limit, budget)
        return best_first.search_knowing_all(state, deal, self.savings, self.values(restart), min(limit, budget))

    def _searches(self, state: State, deal: Deal, budget: int) -> Iterator[tuple[Searched, bool]]:
        """Rounds of ever larger searches, until the budget is spent. Each comes with whether it left nothing out."""
        restarts, limit = count(), _FIRST_TRY
        # Where no move can be undone, the exhaustive search does not wander, and finds wins soonest itself.
        is_hopeful = self.game.can_be_undone
        while budget > 0:
            for turn in range(_RESTARTS):
                if not is_hopeful or budget < _FEWEST_POSITIONS:
                    break
                if turn == 1 and self.game.stocks:  # Best-first searches often lose their way among the deals.
                    size = min(_RESTARTS * limit, budget // 2)
                    found = exhaustive.search(state, deal, self.savings, exhaustive.A_WIN_ON_OFFER, size)
                else:
                    found = self._best_first(state, deal, next(restarts), limit, budget // 2)
                    is_hopeful = not found.is_complete
                yield found, False
                budget -= found.positions
            # The longer no win turns up, the likelier a loss is, so the proof's share grows from a little to a half.
            share = min(limit // _FIRST_TRY, _RESTARTS) if is_hopeful else _RESTARTS
            found = exhaustive.search(state, deal, self.savings, exhaustive.WIN, min(share * limit, budget))
            yield found, found.is_complete
            budget -= found.positions
            limit *= _GROWTH if is_hopeful else _GROWTH_OF_A_PROOF

    def decide(self, state: State, deal: Deal, budget: int) -> Solution:
        best, spent, leave = Searched(int(state["table"]["left"]), [], 0, False), 0, self.game.leave
        for found, is_a_proof in self._searches(state, deal, budget):
            best = found if found.score < best.score else best
            spent += found.positions
            if best.score <= leave:
                break
            if is_a_proof:
                ends = self.savings["dead_ends"]
                has_left_out_lines = ends["uses_up_places"] or ends["needing_partners"]
                return Solution(False, best.line, spent, leave + 1 if has_left_out_lines else best.score)
        return Solution(True if best.score <= leave else None, best.line, spent, int(self.savings["lowest_score"]))

    def solve(self, state: State, deal: Deal, budget: int) -> Solution:
        """Decide, and then look for the best score with what is left of the budget."""
        solution = self.decide(state, deal, budget)
        allowed = _RESTARTS * _FIRST_TRY
        score = Patience.engine.follow(state.copy(), deal, np.array(solution.moves, np.int64))
        while solution.positions < budget and solution.bound is not None and score > solution.bound:
            limit = min(allowed, budget - solution.positions)
            found = exhaustive.search(state, deal, self.savings, exhaustive.BEST_SCORE, limit)
            if found.score < score:
                score, solution = found.score, solution._replace(moves=found.line)
            bound = score if found.is_complete else solution.bound
            solution = solution._replace(positions=solution.positions + found.positions, bound=bound)
            allowed *= _GROWTH_OF_A_PROOF
        return solution

    def can_show_a_card(self, state: State, deal: Deal, budget: int) -> bool | None:
        found = exhaustive.search(state, deal, self.savings, exhaustive.AN_UNSEEN_CARD, budget)
        return False if found.is_complete else True if found.score == exhaustive.SHOWN else None

    def shorten(self, state: State, deal: Deal, line: list[int], budget: int) -> list[int]:
        """Search again with a price on each move, which is slower, and keep the shortest win."""
        score = Patience.engine.follow(state.copy(), deal, np.array(line, np.int64))
        a_step = sum(map(abs, self.weights.values())) / len(self.weights)
        for share in _MOVE_COSTS if self.game.can_be_undone else ():
            values = values_for(self.game, self.weights | dict.fromkeys(("moves", "deals"), -3 * share * a_step))
            found = best_first.search_knowing_all(state, deal, self.savings, values, min(budget, _SHORTENING_BUDGET))
            if found.score <= score and len(found.line) < len(line):
                line = found.line
        return line


@lru_cache(maxsize=64)
def weighted_solver(game: Patience, weights: Weights) -> PatienceSolver:
    return PatienceSolver(game, weights)


def solver_for(game: Patience) -> Solver:
    weights = dict(game.planner().weights)
    if stages.are_needed(game._described):
        # A player gives much to see a card. The solver knows them all, and no stage takes back what the last gave.
        weights |= {name: weights[name] / 3 for name in ("face_down", "deep_face_down") if name in weights}
    solver = weighted_solver(game, tuple(weights.items()))
    return Solver(solver.solve, BUDGET, 0.02, solver.can_show_a_card, solver.shorten, solver.decide)
