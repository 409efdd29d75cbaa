"""Figures from tables of results: rates, paired comparisons, the deals that a question needs, and bankrolls."""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from solitaire_core.errors import InputError, unknown
from solitaire_core.stats.intervals import CONFIDENCE, holm, mean_interval, wilson, z_for
from solitaire_core.stats.objectives import MEAN_SCORE, VEGAS, WIN_RATE, Objective, OwnScore, Return, Stake
from solitaire_core.stats.runs import by_strategy, by_variant, counts_of, gained_and_lost, need, paired

WITHIN_NOISE = "within noise"


class Pairing(NamedTuple):
    strategy: object
    baseline: object
    pairs: pd.DataFrame


def win_rates(runs: pd.DataFrame, confidence: float = CONFIDENCE) -> pd.DataFrame:
    """For each strategy: its win rate with a Wilson interval, and its mean score with a t interval."""
    table = []
    for rows in (rows for part in by_variant(runs) for rows in by_strategy(part).values()):
        counts = counts_of(rows)
        games = int(counts.sum())
        wins = int(counts[rows["won"].to_numpy(bool)].sum())
        low, high = wilson(wins, games, confidence)
        mean, mean_low, mean_high, _ = mean_interval(rows["score"], counts, confidence)
        row = {"strategy": rows["strategy"].iloc[0], "games": games, "wins": wins, "win_rate": wins / games}
        row |= {"ci_low": low, "ci_high": high, "mean_score": mean, "score_low": mean_low, "score_high": mean_high}
        table.append(row | {label: rows[label].iloc[0] for label in ("knew", "variant") if label in rows})
    return pd.DataFrame(table)


def rates_for(runs: pd.DataFrame, objective: Objective, confidence: float = CONFIDENCE) -> pd.DataFrame:
    """`win_rates`, with the objective's columns too if it is a return or the user's own."""
    rates = win_rates(runs, confidence)
    if isinstance(objective, Return):
        rates[list(objective.columns)] = VEGAS.pay * rates[list(MEAN_SCORE.columns)]
    if isinstance(objective, OwnScore):
        rates[list(objective.columns)] = win_rates(objective.scored(runs), confidence)[list(MEAN_SCORE.columns)]
    return rates


def with_verdicts(differences: pd.DataFrame, confidence: float = CONFIDENCE) -> pd.DataFrame:
    """Holm's correction over all the rows, and what each one shows."""
    p_holm = holm(differences["p_value"])
    direction = np.where(differences["difference"] > 0, "higher", "lower")
    return differences.assign(p_holm=p_holm, verdict=np.where(p_holm < 1 - confidence, direction, WITHIN_NOISE))


def pairs_with(runs: pd.DataFrame, baseline: str | None = None) -> list[Pairing]:
    """Each strategy beside the baseline, which is by default the first."""
    if isinstance(baseline, pd.DataFrame):
        raise InputError("compare takes one table that holds every strategy: sc.compare(pd.concat([a, b])).")
    groups = by_strategy(runs)
    baseline = next(iter(groups)) if baseline is None else str(baseline)
    if baseline not in groups:
        raise unknown("baseline", baseline, groups)
    if len(groups) < 2:
        raise InputError("A comparison needs two strategies or more.")
    theirs = groups.pop(baseline)
    return [
        Pairing(rows["strategy"].iloc[0], theirs["strategy"].iloc[0], paired(rows, theirs)) for rows in groups.values()
    ]


def differences(pairings: list[Pairing], objective: Objective, confidence: float = CONFIDENCE) -> pd.DataFrame:
    rows = []
    for strategy, baseline, pairs in pairings:
        estimate = objective.difference(pairs, confidence)
        rows.append((strategy, baseline, int(counts_of(pairs).sum()), *gained_and_lost(pairs), *estimate))
    columns = ["strategy", "baseline", "games", "gained", "lost", "difference", "ci_low", "ci_high", "p_value"]
    return with_verdicts(pd.DataFrame(rows, columns=columns), confidence).assign(objective=objective.name)


def compare(runs: pd.DataFrame, objective: Objective = WIN_RATE) -> pd.DataFrame:
    return differences(pairs_with(objective.scored(runs)), objective)


def difference_of(pair: pd.DataFrame, objective: Objective = WIN_RATE) -> dict[Any, Any]:
    """The figures of `compare`, for the runs of just two strategies."""
    (row,) = compare(pair, objective).drop(columns=["strategy", "baseline"]).to_dict("records")
    return row


def reversed_pairs(differences: pd.DataFrame) -> pd.DataFrame:
    """The same comparisons, with each strategy and its baseline changing places."""
    pairs = {"strategy": "baseline", "gained": "lost", "ci_low": "ci_high"}
    swapped = differences.rename(columns=pairs | {b: a for a, b in pairs.items()})[list(differences)]
    negated = {column: 0 - swapped[column] for column in ("difference", "ci_low", "ci_high")}
    return with_verdicts(swapped.assign(**negated))


def calibration_of(steps: pd.DataFrame) -> pd.DataFrame:
    """The win rate in each tenth of the estimated chances. A game counts once in a tenth, where it first gets there."""
    need(steps, ["deal", "chance", "won"], "chances")
    open_steps = steps[(steps["chance"] > 0) & (steps["chance"] < 1)]
    firsts = open_steps.assign(band=open_steps["chance"] // 0.1).drop_duplicates(["deal", "band"])
    bands = firsts.groupby("band").agg(chance=("chance", "mean"), games=("won", "size"), wins=("won", "sum"))
    limits = pd.DataFrame(map(wilson, bands["wins"], bands["games"]), bands.index, ["ci_low", "ci_high"])
    return bands.assign(win_rate=bands["wins"] / bands["games"]).join(limits).reset_index(drop=True)


_CERTAIN = 1e-12  # A chance as near as this to 0 or 1 is lost in rounding.
_NEGLIGIBLE = 1e-30
_WIDEST_SWING = 52  # between two games' scores
_QUANTILES = {"median": 0.5, "worst_tenth": 0.1, "best_tenth": 0.9}


def games_to_detect(
    pairs: pd.DataFrame, difference: float, objective: Objective, confidence: float, power: float
) -> int:
    """The deals needed, by the normal approximation to the paired test and the spread of these pairs."""
    without, with_it = objective.variances(pairs, difference)
    spread = z_for(confidence) * math.sqrt(without) + special.ndtri(power) * math.sqrt(with_it)
    # A test on whole numbers of wins is a little cautious.
    correction = 2 / difference if objective.is_a_share else 0
    return max(math.ceil((spread / difference) ** 2 + correction), 2)


def _limits(chance: float, margin: float) -> tuple[float, float]:
    """The chance is nearly a normal curve of the mean score, so its error is symmetric on the probit scale."""
    probit = special.ndtri(chance)
    slope = math.exp(-(probit**2) / 2) / math.sqrt(2 * math.pi)
    return float(special.ndtr(probit - margin / slope)), float(special.ndtr(probit + margin / slope))


def _chances_above(total: np.ndarray, places: np.ndarray) -> np.ndarray:
    at_least = np.append(np.cumsum(total[::-1])[::-1], 0)
    return at_least[np.clip(places + 1, 0, len(total))]


def _limits_of_a_certainty(chance: float, total: np.ndarray, even: int, surprises: np.ndarray) -> tuple[float, float]:
    """The sampled scores leave no doubt, but a score that the sample missed may swing each game in which it comes.

    `surprises` has the chance of each number of such games.
    """
    swings = _WIDEST_SWING * np.arange(len(surprises))
    if chance < 0.5:
        return 0.0, float(np.clip(surprises @ _chances_above(total, even - swings), chance, 1))
    return min(float(surprises @ _chances_above(total, even + swings)), chance), 1.0


def bankroll_of(rows: pd.DataFrame, stake: Stake, games: int, confidence: float) -> pd.DataFrame:
    """The profit after each number of games, from the exact distribution of a sum of the observed scores.

    The interval allows for those scores being a sample, by the delta method on the probit scale.
    """
    sampled = counts_of(rows).sum()
    one_game = np.bincount(rows["score"].astype(int), counts_of(rows)) / sampled
    unseen = wilson(0, sampled, confidence)[1]  # the most that the share of a score which was never sampled may be
    scores = np.arange(len(one_game))
    surprises = np.ones(1)
    table = []
    total, lowest = np.ones(1), 0  # the chance of each sum of scores, from the lowest
    for played in range(1, games + 1):
        to_break_even = played * stake.cost // stake.pay
        ahead_if_last_is = _chances_above(total, to_break_even - lowest - scores)
        ahead = min(float(one_game @ ahead_if_last_is), 1.0)
        margin = z_for(confidence) * played * math.sqrt(one_game @ (ahead_if_last_is - ahead) ** 2 / sampled)
        total = np.convolve(total, one_game)
        surprises = np.convolve(surprises, [1 - unseen, unseen])
        first, last = np.flatnonzero(total > _NEGLIGIBLE)[[0, -1]]  # Most sums soon have all but no chance.
        total = total[first : last + 1]
        lowest += first
        quantiles = lowest + np.searchsorted(np.cumsum(total), list(_QUANTILES.values()))
        points = {"mean_profit": played * float(one_game @ scores), **dict(zip(_QUANTILES, quantiles, strict=True))}
        profits = {name: stake.pay * value - played * stake.cost for name, value in points.items()}
        if _CERTAIN < ahead < 1 - _CERTAIN:
            low, high = _limits(ahead, margin)
        else:
            low, high = _limits_of_a_certainty(ahead, total, to_break_even - lowest, surprises)
        table.append({"played": played, "chance_ahead": ahead, "ci_low": low, "ci_high": high, **profits})
    return pd.DataFrame(table).assign(games=sampled, confidence=confidence)
