"""Intervals and tests.

The distributions come from `scipy.special`, which imports in a fraction of `scipy.stats`'s time.
The tests hold the results to `scipy.stats`.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

CONFIDENCE = 0.95


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    p_value: float  # It tests whether the true value is 0.


def z_for(confidence: float) -> float:
    return float(special.ndtri((1 + confidence) / 2))


def wilson(wins: int, games: int, confidence: float = CONFIDENCE) -> tuple[float, float]:
    z = z_for(confidence)
    centre = (wins + z**2 / 2) / (games + z**2)
    half = z * math.sqrt(wins * (games - wins) / games + z**2 / 4) / (games + z**2)
    return (centre - half if wins else 0.0), (centre + half if wins < games else 1.0)


def mean_interval(
    values: ArrayLike, counts: ArrayLike, confidence: float = CONFIDENCE, span: float = math.nan
) -> Estimate:
    """The mean of values that occur `counts` times, with its t interval and test.

    Values that never varied say nothing of how far off a rare one may lie. The limits are then unknown, unless a
    `span` gives that distance.
    """
    values = np.asarray(values, dtype=float)
    counts = np.asarray(counts)
    games = int(counts.sum())
    mean = float(np.average(values, weights=counts))
    if games < 2:
        return Estimate(mean, math.nan, math.nan, 1.0)
    if np.ptp(values[counts > 0]) == 0:
        _, share_unseen = wilson(0, games, confidence)
        half = span * share_unseen
        return Estimate(mean, mean - half, mean + half, exact_p_value(games, 0) if mean else 1.0)
    error = math.sqrt(np.average((values - mean) ** 2, weights=counts) / (games - 1))
    half = float(special.stdtrit(games - 1, (1 + confidence) / 2)) * error
    p_value = 2 * float(special.stdtr(games - 1, -abs(mean) / error))
    return Estimate(mean, mean - half, mean + half, p_value)


def paired_interval(gained: int, lost: int, games: int, confidence: float = CONFIDENCE) -> tuple[float, float]:
    """Tango's (1998) score interval for a difference of paired rates. It holds up when wins are rare."""
    from scipy.optimize import brentq

    def excess(difference: float, gained: int, lost: int) -> float:
        b = -gained - lost + (2 * games - gained + lost) * difference
        lost_rate = (math.sqrt(max(b * b + 8 * games * lost * difference * (1 - difference), 0)) - b) / (4 * games)
        variance = games * (2 * lost_rate + difference * (1 - difference))
        return gained - lost - games * difference + z_for(confidence) * math.sqrt(max(variance, 0))

    def upper(gained: int, lost: int) -> float:
        estimate = (gained - lost) / games
        return 1.0 if gained == games else brentq(excess, estimate + 1e-13, 1, args=(gained, lost), xtol=1e-15)

    return -upper(lost, gained), upper(gained, lost)


def exact_p_value(gained: int, lost: int) -> float:
    """McNemar's exact test: are the deals that only one of the two wins split evenly?"""
    fewer, more = sorted((gained, lost))
    return 1.0 if fewer == more else min(1.0, 2 * float(special.betainc(more, fewer + 1, 0.5)))


def holm(p_values: ArrayLike) -> np.ndarray:
    p_values = np.asarray(p_values, dtype=float)
    order = np.argsort(p_values)
    adjusted = np.empty_like(p_values)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)
