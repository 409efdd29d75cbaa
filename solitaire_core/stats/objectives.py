"""What a strategy can be judged by. Each objective knows its direction, its units and its test."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

import numpy as np
import pandas as pd

from solitaire_core.errors import one_of
from solitaire_core.stats import intervals
from solitaire_core.stats.intervals import Estimate
from solitaire_core.stats.runs import counts_of, gained_and_lost

Direction = Literal["minimize", "maximize"]


class Stake(NamedTuple):
    """A way to play for dollars."""

    name: str
    cost: int  # of a game
    pay: int  # for each point of the score


@dataclass(frozen=True)
class Objective(ABC):
    higher_is_better: bool = True

    name: ClassVar[str]
    columns: ClassVar[tuple[str, str, str]]  # its value and limits, in what `win_rates` returns
    is_a_share: ClassVar[bool]
    pattern: ClassVar[str]  # formats a value
    scale: ClassVar[int]  # from a difference to its units
    unit: ClassVar[str]
    difference_pattern: ClassVar[str]
    test: ClassVar[str]

    @abstractmethod
    def values(self, scores: np.ndarray, winning_score: int) -> np.ndarray:
        """For each game. Their mean is the objective."""

    @abstractmethod
    def difference(self, pairs: pd.DataFrame) -> Estimate:
        """A strategy's mean less its baseline's, on the same deals."""

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1

    @property
    def direction(self) -> Direction:
        return "maximize" if self.higher_is_better else "minimize"

    @property
    def label(self) -> str:
        return self.name.replace("_", " ")

    @property
    def difference_label(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label


class WinRate(Objective):
    name, columns = "win_rate", ("win_rate", "ci_low", "ci_high")
    is_a_share, pattern = True, ".2%"
    scale, unit, difference_pattern = 100, "points", "+.2f"
    test = "Tango's interval and McNemar's exact test"

    def values(self, scores: np.ndarray, winning_score: int) -> np.ndarray:
        return (scores == winning_score).view(np.int8)

    def difference(self, pairs: pd.DataFrame) -> Estimate:
        games, (gained, lost) = int(counts_of(pairs).sum()), gained_and_lost(pairs)
        low, high = intervals.paired_interval(gained, lost, games)
        return Estimate((gained - lost) / games, low, high, intervals.exact_p_value(gained, lost))


class MeanScore(Objective):
    name, columns = "mean_score", ("mean_score", "score_low", "score_high")
    is_a_share, pattern = False, ".2f"
    scale, unit, difference_pattern = 1, "", "+.3f"
    test = "the paired t interval and test"

    def values(self, scores: np.ndarray, winning_score: int) -> np.ndarray:
        return scores

    def difference(self, pairs: pd.DataFrame) -> Estimate:
        return intervals.mean_interval(pairs["score"].astype(float) - pairs["baseline_score"], counts_of(pairs))


WIN_RATE, MEAN_SCORE = WinRate(), MeanScore()
OBJECTIVES = (WIN_RATE, MEAN_SCORE)


def objective_named(name: str, higher_scores_are_better: bool = True) -> Objective:
    known = {objective.name: objective for objective in (WIN_RATE, MeanScore(higher_scores_are_better))}
    return known[one_of("objective", name, known)]
