"""Rates, means and paired comparisons, from tables of results."""

import numpy as np
import pandas as pd

from solitaire_core.errors import InputError, unknown
from solitaire_core.stats.intervals import ALPHA, holm, mean_interval, wilson
from solitaire_core.stats.objectives import Objective, objective_named
from solitaire_core.stats.runs import by_strategy, counts_of, gained_and_lost, paired

WITHIN_NOISE = "within noise"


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


def _difference(pairs: pd.DataFrame, objective: Objective) -> dict[str, float]:
    gained, lost = gained_and_lost(pairs)
    estimate = dict(zip(("difference", "ci_low", "ci_high", "p_value"), objective.difference(pairs), strict=True))
    return {"games": int(counts_of(pairs).sum()), "gained": gained, "lost": lost, **estimate}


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
    measure, groups = objective_named(objective), by_strategy(runs)
    baseline = next(iter(groups)) if baseline is None else str(baseline)
    if baseline not in groups:
        raise unknown("baseline", baseline, groups)
    if len(groups) < 2:
        raise InputError("A comparison needs two strategies or more.")
    reference = groups.pop(baseline)
    table = [
        {"strategy": rows["strategy"].iloc[0], "baseline": reference["strategy"].iloc[0]}
        | _difference(paired(rows, reference), measure)
        for rows in groups.values()
    ]
    return with_verdicts(pd.DataFrame(table)).assign(objective=measure.name)


def reversed_pairs(differences: pd.DataFrame) -> pd.DataFrame:
    """The same comparisons, with each strategy and its baseline changing places."""
    pairs = {"strategy": "baseline", "gained": "lost", "ci_low": "ci_high"}
    swapped = differences.rename(columns=pairs | {b: a for a, b in pairs.items()})[list(differences)]
    negated = {column: 0 - swapped[column] for column in ("difference", "ci_low", "ci_high")}
    return with_verdicts(swapped.assign(**negated))
