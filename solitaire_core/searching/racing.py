"""Racing a candidate against the best so far on common training deals."""

import math
from typing import NamedTuple

import numpy as np

from solitaire_core.experiments.pool import Pool
from solitaire_core.experiments.simulation import score_matrix
from solitaire_core.searching.storage import Direction
from solitaire_core.strategies.strategy import Strategy
from solitaire_core.study.spec import Spec

# The lead, in standard errors, that a candidate needs after the first stage and before the last.
FIRST_BAR, LAST_BAR = 0.01, 0.75


class Raced(NamedTuple):
    estimates: dict[int, float]  # of the objective, by the number of deals played
    finished: bool


class Race:
    def __init__(self, spec: Spec, pool: Pool) -> None:
        self.spec, self.pool = spec, pool
        self.deals = spec.deals("training", spec.race[-1])
        self.sign = 1 if spec.objective == "win_rate" or spec.game.higher_is_better else -1
        self._results: dict[Strategy, np.ndarray] = {}  # on all the deals, for the best and the last finisher

    @property
    def direction(self) -> Direction:
        return "maximize" if self.sign > 0 else "minimize"

    def _play(self, strategy: Strategy, start: int, stop: int) -> np.ndarray:
        game = self.spec.game
        scores = score_matrix(game, [strategy], self.deals.part(start, stop), self.pool)[0]
        return (scores == game.winning_score).view(np.int8) if self.spec.objective == "win_rate" else scores

    def run(self, candidate: Strategy, best: Strategy | None, best_value: float) -> Raced:
        """With no `best`, the candidate plays all the deals."""
        stages = self.spec.race if best else self.spec.race[-1:]
        if best:
            held = self._results.get(best)
            self._results = {best: self._play(best, 0, self.deals.count) if held is None else held}
        bars = np.linspace(FIRST_BAR, LAST_BAR, len(stages) - 1)
        results, estimates = np.empty(0, dtype=np.int8), {}
        for stage, (games, bar) in enumerate(zip(stages, bars, strict=False)):
            assert best
            results = np.append(results, self._play(candidate, len(results), games))
            gaps = (results - self._results[best][:games]).astype(np.int32)
            gap, spread = int(gaps.sum()), math.sqrt((gaps * gaps).sum(dtype=np.int64))
            estimates[games] = best_value + gap / games
            # Many orders play alike. One that does is worth finishing only if it is shorter.
            alike = not spread and stage > 0 and len(candidate.rules) >= len(best.rules)
            if alike or self.sign * gap < bar * spread:
                return Raced(estimates, finished=False)
        results = np.append(results, self._play(candidate, len(results), stages[-1]))
        self._results = {key: held for key, held in self._results.items() if key == best} | {candidate: results}
        return Raced(estimates | {stages[-1]: float(results.mean())}, finished=True)
