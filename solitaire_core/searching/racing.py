"""Racing a candidate against the best so far on common training deals."""

import math
from typing import NamedTuple

import numpy as np

from solitaire_core.experiments.batch import Batch
from solitaire_core.experiments.pool import Pool
from solitaire_core.searching.settings import Settings
from solitaire_core.strategies.strategy import Strategy

# The lead, in standard errors, that a candidate needs after the first stage and before the last.
FIRST_BAR, LAST_BAR = 0.01, 0.75


class Finisher(NamedTuple):
    strategy: Strategy
    value: float  # of the objective, on all the training deals


class Raced(NamedTuple):
    estimates: dict[int, float]  # of the objective, by the number of deals played
    finished: bool


class Race:
    def __init__(self, settings: Settings, pool: Pool) -> None:
        self.stages, self.objective = settings.race, settings.objective
        self.training = Batch(settings.game, settings.deals("training", self.stages[-1]), pool, progress=None)
        self._values: dict[Strategy, np.ndarray] = {}  # on all the deals, for the best and the last finisher

    def _play_on(self, strategy: Strategy, so_far: np.ndarray, games: int) -> np.ndarray:
        (scores,) = self.training.part(len(so_far), games).scores([strategy])
        return np.append(so_far, self.objective.values(scores, self.training.game.winning_score))

    def run(self, candidate: Strategy, best: Finisher | None) -> Raced:
        """With no `best`, the candidate plays all the deals."""
        *early_stages, games = self.stages
        values, estimates = np.empty(0, dtype=np.int8), {}
        if best:
            held = self._values.get(best.strategy)
            to_beat = self._play_on(best.strategy, values, games) if held is None else held
            self._values = {best.strategy: to_beat}
            for stage, bar in zip(early_stages, np.linspace(FIRST_BAR, LAST_BAR, len(early_stages)), strict=True):
                values = self._play_on(candidate, values, stage)
                gaps = (values - to_beat[:stage]).astype(np.int64)
                gap, spread = int(gaps.sum()), math.sqrt(gaps @ gaps)
                estimates[stage] = best.value + gap / stage
                # Many orders play alike. One that does is worth finishing only if it is shorter.
                is_alike = not spread and stage > early_stages[0] and len(candidate.rules) >= len(best.strategy.rules)
                if is_alike or self.objective.sign * gap < bar * spread:
                    return Raced(estimates, finished=False)
        else:
            self._values = {}
        self._values[candidate] = values = self._play_on(candidate, values, games)
        return Raced(estimates | {games: float(values.mean())}, finished=True)
