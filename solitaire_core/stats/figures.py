"""Rates, means and paired comparisons, each with its 95% interval.

The distributions come from `scipy.special`, which imports in a fraction of `scipy.stats`'s time.
The tests hold the results to `scipy.stats`.
"""

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from solitaire_core.errors import InputError, one_of, unknown
from solitaire_core.stats.runs import by_strategy, counts_of, paired

ALPHA = 0.05
Z = float(special.ndtri(1 - ALPHA / 2))
WITHIN_NOISE = "within noise"
OBJECTIVES = ("win_rate", "mean_score")


def wilson(wins: int, games: int) -> tuple[float, float]:
    centre = (wins + Z**2 / 2) / (games + Z**2)
    half = Z * math.sqrt(wins * (games - wins) / games + Z**2 / 4) / (games + Z**2)
    return centre - half if wins else 0.0, centre + half if wins < games else 1.0


def mean_interval(values: Any, counts: Any) -> tuple[float, float, float, float]:
    """The mean of values that occur `counts` times, its t interval, and the p-value for a mean of 0."""
    values, games = np.asarray(values, dtype=float), int(np.sum(counts))
    mean = float(np.average(values, weights=counts))
    if games < 2:
        return mean, math.nan, math.nan, 1.0
    error = math.sqrt(np.average((values - mean) ** 2, weights=counts) / (games - 1))
    half = float(special.stdtrit(games - 1, 1 - ALPHA / 2)) * error
    p_value = 2 * float(special.stdtr(games - 1, -abs(mean) / error)) if error else float(mean == 0)
    return mean, mean - half, mean + half, p_value


def paired_interval(gained: int, lost: int, games: int) -> tuple[float, float]:
    """Tango's (1998) score interval for a difference of paired rates. It holds up when wins are rare."""
    from scipy.optimize import brentq

    def excess(difference: float, gained: int, lost: int) -> float:
        b = -gained - lost + (2 * games - gained + lost) * difference
        lost_rate = (math.sqrt(max(b * b + 8 * games * lost * difference * (1 - difference), 0)) - b) / (4 * games)
        variance = games * (2 * lost_rate + difference * (1 - difference))
        return gained - lost - games * difference + Z * math.sqrt(max(variance, 0))

    def upper(gained: int, lost: int) -> float:
        estimate = (gained - lost) / games
        return 1.0 if gained == games else brentq(excess, estimate + 1e-13, 1, args=(gained, lost), xtol=1e-15)

    return -upper(lost, gained), upper(gained, lost)


def exact_p_value(gained: int, lost: int) -> float:
    """McNemar's exact test: are the deals that only one of the two wins split evenly?"""
    fewer, more = sorted((gained, lost))
    return 1.0 if fewer == more else min(1.0, 2 * float(special.betainc(more, fewer + 1, 0.5)))


def holm(p_values: Any) -> np.ndarray:
    p_values = np.asarray(p_values, dtype=float)
    order = np.argsort(p_values)
    adjusted = np.empty_like(p_values)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def win_rates(runs: pd.DataFrame) -> pd.DataFrame:
    """For each strategy: its win rate with a Wilson interval, and its mean score with a t interval."""
    table = []
    for rows in by_strategy(runs).values():
        counts = counts_of(rows)
        games, wins = int(counts.sum()), int(counts[rows["won"].to_numpy(bool)].sum())
        low, high = wilson(wins, games)
        mean, mean_low, mean_high, _ = mean_interval(rows["score"], counts)
        row = {"strategy": rows["strategy"].iloc[0], "games": games, "wins": wins, "win_rate": wins / games}
        row |= {"ci_low": low, "ci_high": high, "mean_score": mean, "score_low": mean_low, "score_high": mean_high}
        table.append(row | {label: rows[label].iloc[0] for label in ("knew", "variant") if label in rows})
    return pd.DataFrame(table)


def _difference(pairs: pd.DataFrame, objective: str) -> dict[str, Any]:
    counts = counts_of(pairs)
    won, baseline_won = (pairs[column].to_numpy(bool) for column in ("won", "baseline_won"))
    games, gained, lost = (int(counts[deals].sum()) for deals in (..., won & ~baseline_won, baseline_won & ~won))
    if objective == "win_rate":
        result = (gained - lost) / games, *paired_interval(gained, lost, games), exact_p_value(gained, lost)
    else:
        result = mean_interval(pairs["score"].astype(float) - pairs["baseline_score"], counts)
    named = dict(zip(("difference", "ci_low", "ci_high", "p_value"), result, strict=True))
    return {"games": games, "gained": gained, "lost": lost, **named}


def with_verdicts(differences: pd.DataFrame) -> pd.DataFrame:
    """Holm's correction over all the rows, and what each one shows."""
    p_holm = holm(differences["p_value"])
    direction = np.where(differences["difference"] > 0, "higher", "lower")
    return differences.assign(p_holm=p_holm, verdict=np.where(p_holm < ALPHA, direction, WITHIN_NOISE))


def compare(runs: pd.DataFrame, baseline: str | None = None, *, objective: str = "win_rate") -> pd.DataFrame:
    """Each strategy minus the baseline (by default the first), on the same deals.

    Win rates get Tango's interval and McNemar's exact test; `objective="mean_score"` gets the paired
    t interval and test. `gained` and `lost` count the deals that only one of the two won.
    """
    if isinstance(baseline, pd.DataFrame):
        raise InputError("compare takes one table that holds every strategy: sc.compare(pd.concat([a, b])).")
    objective, groups = one_of("objective", objective, OBJECTIVES), by_strategy(runs)
    baseline = next(iter(groups)) if baseline is None else str(baseline)
    if baseline not in groups:
        raise unknown("baseline", baseline, groups)
    if len(groups) < 2:
        raise InputError("A comparison needs two strategies or more.")
    reference = groups.pop(baseline)
    table = [
        {"strategy": rows["strategy"].iloc[0], "baseline": reference["strategy"].iloc[0]}
        | _difference(paired(rows, reference), objective)
        for rows in groups.values()
    ]
    return with_verdicts(pd.DataFrame(table)).assign(objective=objective)


def reversed_pairs(differences: pd.DataFrame) -> pd.DataFrame:
    """The same comparisons, with each strategy and its baseline changing places."""
    pairs = {"strategy": "baseline", "gained": "lost", "ci_low": "ci_high"}
    swapped = differences.rename(columns=pairs | {b: a for a, b in pairs.items()})[list(differences)]
    negated = {column: 0 - swapped[column] for column in ("difference", "ci_low", "ci_high")}
    return with_verdicts(swapped.assign(**negated))
