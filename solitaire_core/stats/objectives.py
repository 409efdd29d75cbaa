"""What a strategy can be judged by. Each objective knows its direction, its units and its test."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
import pandas as pd

from solitaire_core.errors import InputError, plain_name, unknown
from solitaire_core.stats import intervals
from solitaire_core.stats.intervals import Estimate
from solitaire_core.stats.runs import counts_of, gained_and_lost, need, own_scores

Direction = Literal["minimize", "maximize"]
_FEWEST_DIFFERING = 10  # A trial run in which fewer deals differ says little of how often they do.


class Stake(NamedTuple):
    """A way to play for dollars."""

    name: str
    cost: int  # The price of one game.
    pay: int  # What each point of the score pays.


VEGAS = Stake("Vegas", cost=52, pay=5)


@dataclass(frozen=True)
class Objective(ABC):
    higher_is_better: bool = True

    name: ClassVar[str]
    columns: ClassVar[tuple[str, str, str]]  # its value and limits, in what `win_rates` returns
    is_a_share: ClassVar[bool]
    is_the_score: ClassVar[bool] = False  # It is the game's own score, perhaps in dollars.
    needs_details: ClassVar[bool] = False  # Otherwise a game's value follows from its score.
    pattern: ClassVar[str]  # A format string for one value.
    currency: ClassVar[str] = ""  # It stands before a value.
    scale: ClassVar[int]  # A difference is multiplied by this for display.
    unit: ClassVar[str]
    difference_pattern: ClassVar[str]
    test: ClassVar[str]

    @abstractmethod
    def values(self, scores: np.ndarray, won: np.ndarray) -> np.ndarray:
        """Each game's value. Their mean is the objective."""

    @abstractmethod
    def difference(self, pairs: pd.DataFrame, confidence: float) -> Estimate:
        """A strategy's mean less its baseline's, on the same deals."""

    @abstractmethod
    def variances(self, pairs: pd.DataFrame, difference: float) -> tuple[float, float]:
        """The variance of two strategies' gap on one deal: if they were equal, and if they differed by this much."""

    def scored(self, runs: pd.DataFrame) -> pd.DataFrame:
        """The results in the form that `difference` and `variances` read."""
        return runs

    @property
    def gains_table(self) -> str:
        """The name under which results store the paired differences."""
        return f"{self.columns[0]}_gains"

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

    def values(self, scores: np.ndarray, won: np.ndarray) -> np.ndarray:
        return won.view(np.int8)

    def difference(self, pairs: pd.DataFrame, confidence: float) -> Estimate:
        games = int(counts_of(pairs).sum())
        (gained, lost) = gained_and_lost(pairs)
        low, high = intervals.paired_interval(gained, lost, games, confidence)
        return Estimate((gained - lost) / games, low, high, intervals.exact_p_value(gained, lost))

    def variances(self, pairs: pd.DataFrame, difference: float) -> tuple[float, float]:
        """A difference needs at least that share of deals on which the two differ."""
        games = int(counts_of(pairs).sum())
        seen = sum(gained_and_lost(pairs))
        share = seen / games if seen >= _FEWEST_DIFFERING else intervals.wilson(seen, games)[1]
        differing = max(share, difference)
        return differing, differing - difference**2


class MeanScore(Objective):
    name, columns = "mean_score", ("mean_score", "score_low", "score_high")
    is_a_share, is_the_score, pattern = False, True, ".2f"
    scale, unit, difference_pattern = 1, "", "+.3f"
    test = "the paired t interval and test"

    def values(self, scores: np.ndarray, won: np.ndarray) -> np.ndarray:
        return scores

    def difference(self, pairs: pd.DataFrame, confidence: float) -> Estimate:
        ours, theirs = self._both_sides(pairs)
        span = np.ptp([ours, theirs]) or np.nan
        return intervals.mean_interval(ours - theirs, counts_of(pairs), confidence, span)

    def _both_sides(self, pairs: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        return pairs["score"].to_numpy(float), pairs["baseline_score"].to_numpy(float)

    def variances(self, pairs: pd.DataFrame, difference: float) -> tuple[float, float]:
        ours, theirs = self._both_sides(pairs)
        gaps = ours - theirs
        counts = counts_of(pairs)
        differing = counts[gaps != 0].sum() if np.ptp(gaps) else 0
        if differing < _FEWEST_DIFFERING:
            raise InputError(
                f"The gap between the two strategies varies in only {differing} of these {counts.sum():,} deals, which "
                f"cannot show its spread. Make the trial run long enough for {_FEWEST_DIFFERING} such deals."
            )
        variance = float(np.average((gaps - np.average(gaps, weights=counts)) ** 2, weights=counts))
        return variance, variance


class Return(MeanScore):
    """The mean score in dollars, at Vegas."""

    name, columns = "vegas_return", ("vegas_return", "vegas_low", "vegas_high")
    difference_columns = ("vegas_difference", "vegas_low", "vegas_high")
    label, currency = "Vegas return", "$"
    unit, difference_pattern = "dollars", "+.2f"

    def values(self, scores: np.ndarray, won: np.ndarray) -> np.ndarray:
        return VEGAS.pay * scores.astype(np.int16)

    def _both_sides(self, pairs: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        ours, theirs = super()._both_sides(pairs)
        return VEGAS.pay * ours, VEGAS.pay * theirs


ScoreFunction = Callable[[pd.DataFrame], Any]
ObjectiveLike = str | ScoreFunction


@dataclass(frozen=True, kw_only=True)
class OwnScore(MeanScore):
    """The mean of a number that the user gives for each game. Higher is better."""

    name: str  # type: ignore[misc]
    function: ScoreFunction | None = None  # Stored results have only the name.
    needs_details: bool = False  # type: ignore[misc]

    columns = ("own_score", "own_low", "own_high")
    is_the_score, pattern, difference_pattern = False, ",.5g", "+,.4g"

    @property
    def label(self) -> str:
        return f"mean {self.name}"

    def of(self, results: pd.DataFrame) -> np.ndarray:
        assert self.function
        return own_scores(results, self.function, self.name)

    def values(self, scores: np.ndarray, won: np.ndarray) -> np.ndarray:
        return self.of(pd.DataFrame({"won": won.ravel(), "score": scores.ravel()})).reshape(scores.shape)

    def scored(self, runs: pd.DataFrame) -> pd.DataFrame:
        """The user's number takes the place of the game's score. A table of counts holds its baseline's too."""
        need(runs, ("strategy", "won", "score"), "simulate")
        scored = runs.assign(score=self.of(runs))
        if "baseline_score" in runs and "baseline_won" in runs and "deal" not in runs:
            theirs = pd.DataFrame({"won": runs["baseline_won"], "score": runs["baseline_score"]})
            scored["baseline_score"] = self.of(theirs)
        return scored


WIN_RATE = WinRate()
MEAN_SCORE = MeanScore()
VEGAS_RETURN = Return()
OBJECTIVES = (WIN_RATE, MEAN_SCORE)
# These two columns stand for the usual objectives, since the game knows whether a high score or a low one is better.
_USUAL_COLUMNS = {"won": WIN_RATE.name, "score": MEAN_SCORE.name}


def _own_name(name: str) -> str:
    """Results hold only an objective's name, which must then not be taken for one of ours."""
    is_taken = name in (WIN_RATE.name, MEAN_SCORE.name) or name.endswith("_return")
    return f"{name} (your own)" if is_taken else name


def objective_from(
    given: ObjectiveLike,
    higher_scores_are_better: bool = True,
    stake: Stake | None = None,
    columns: Callable[[], Iterable[str]] = tuple,
) -> Objective:
    """The objective for a name, a function, or one of the numeric `columns` of the results."""
    if callable(given):
        return OwnScore(name=_own_name(getattr(given, "__name__", "own score").strip("<>")), function=given)
    ours = [WIN_RATE, MeanScore(higher_scores_are_better), *([VEGAS_RETURN] if stake else [])]
    known = {objective.name: objective for objective in ours}
    name = _USUAL_COLUMNS.get(str(given), str(given))
    if name in known:
        return known[name]
    if name in (theirs := list(columns())):
        return OwnScore(name=_own_name(name), function=itemgetter(name))
    if plain_name(name) in known:
        return known[plain_name(name)]
    advice = f"Give {', '.join(known)}, a numeric column of the results with their details, or a function of them."
    raise unknown("objective", given, [*known, *theirs], advice)


def stored_objective(name: str, higher_scores_are_better: bool = True) -> Objective:
    """The objective that a table names, for telling its figures."""
    is_ours = name in (WIN_RATE.name, MEAN_SCORE.name, VEGAS_RETURN.name)
    return objective_from(name, higher_scores_are_better, VEGAS) if is_ours else OwnScore(name=name)
