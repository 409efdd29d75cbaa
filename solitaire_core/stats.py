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


def _by_strategy(runs: pd.DataFrame) -> dict[str, pd.DataFrame]:
    if not isinstance(runs, pd.DataFrame) or not {"strategy", "won", "score"} <= set(runs) or runs.empty:
        raise InputError("Expected what `simulate` returns: rows with the columns strategy, won and score.")
    groups = dict(iter(runs.groupby("strategy", sort=False, observed=True)))
    if "variant" in runs and any(rows["variant"].nunique() > 1 for rows in groups.values()):
        raise InputError("One strategy name covers several variants. Give each its own name.")
    return groups


def _counts(rows: pd.DataFrame) -> np.ndarray:
    return rows["games"].to_numpy() if "games" in rows else np.ones(len(rows), dtype=np.int64)


def win_rates(runs: pd.DataFrame) -> pd.DataFrame:
    """For each strategy: its win rate with a Wilson interval, and its mean score with a t interval."""
    table = []
    for name, rows in _by_strategy(runs).items():
        counts = _counts(rows)
        games, wins = int(counts.sum()), int(counts[rows["won"].to_numpy(bool)].sum())
        low, high = wilson(wins, games)
        mean, mean_low, mean_high, _ = mean_interval(rows["score"], counts)
        row = {"strategy": name, "games": games, "wins": wins, "win_rate": wins / games}
        row |= {"ci_low": low, "ci_high": high, "mean_score": mean, "score_low": mean_low, "score_high": mean_high}
        table.append(row | {label: rows[label].iloc[0] for label in ("knew", "variant") if label in rows})
    return pd.DataFrame(table)


def _beside(rows: pd.DataFrame, baseline: pd.DataFrame) -> pd.DataFrame:
    """The rows, with the baseline's result on the same deal."""
    keys = [key for key in ("seed", "deal") if key in rows]
    if any(side.duplicated(keys).any() for side in (rows, baseline)):
        raise InputError("A strategy has the same deal twice. Give each run its own strategy name.")
    theirs = baseline[[*keys, "won", "score"]].rename(columns={"won": "baseline_won", "score": "baseline_score"})
    pairs = rows.merge(theirs, on=keys)
    if not len(pairs) == len(rows) == len(baseline):
        raise InputError("The strategies were not played on the same deals. Simulate them in one call.")
    return pairs


def _difference(pairs: pd.DataFrame, objective: str) -> dict[str, Any]:
    counts = _counts(pairs)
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
    objective, groups = one_of("objective", objective, OBJECTIVES), _by_strategy(runs)
    first = next(iter(groups))
    baseline = first if baseline is None else baseline
    if baseline not in groups:
        raise unknown("baseline", baseline, groups)
    if len(groups) < 2:
        raise InputError("A comparison needs two strategies or more.")
    reference = groups.pop(baseline)
    if "deal" not in runs and not _is_paired_with(reference, groups):
        raise InputError("Counts are paired with their call's first strategy only. Simulate with the baseline first.")
    table = [
        {"strategy": name, "baseline": baseline}
        | _difference(_beside(rows, reference) if "deal" in runs else rows, objective)
        for name, rows in groups.items()
    ]
    return with_verdicts(pd.DataFrame(table))


def _is_paired_with(reference: pd.DataFrame, tallies: dict[str, pd.DataFrame]) -> bool:
    if "baseline_score" not in reference or not reference["score"].eq(reference["baseline_score"]).all():
        return False
    own = reference.groupby("baseline_score")["games"].sum()
    return all(rows.groupby("baseline_score")["games"].sum().equals(own) for rows in tallies.values())


def reversed_pairs(differences: pd.DataFrame) -> pd.DataFrame:
    """The same comparisons, with each strategy and its baseline changing places."""
    pairs = {"strategy": "baseline", "gained": "lost", "ci_low": "ci_high"}
    swapped = differences.rename(columns=pairs | {b: a for a, b in pairs.items()})[list(differences)]
    negated = {column: 0 - swapped[column] for column in ("difference", "ci_low", "ci_high")}
    return with_verdicts(swapped.assign(**negated))
