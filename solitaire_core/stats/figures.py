"""Rates, means and paired comparisons, from tables of results."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from solitaire_core.errors import InputError, unknown
from solitaire_core.stats.intervals import CONFIDENCE, holm, mean_interval, wilson
from solitaire_core.stats.objectives import WIN_RATE, Objective
from solitaire_core.stats.runs import by_strategy, counts_of, gained_and_lost, need, paired

WITHIN_NOISE = "within noise"


class Pairing(NamedTuple):
    strategy: object
    baseline: object
    pairs: pd.DataFrame


def win_rates(runs: pd.DataFrame, confidence: float = CONFIDENCE) -> pd.DataFrame:
    """For each strategy: its win rate with a Wilson interval, and its mean score with a t interval."""
    table = []
    for rows in by_strategy(runs).values():
        counts = counts_of(rows)
        games, wins = int(counts.sum()), int(counts[rows["won"].to_numpy(bool)].sum())
        low, high = wilson(wins, games, confidence)
        mean, mean_low, mean_high, _ = mean_interval(rows["score"], counts, confidence)
        row = {"strategy": rows["strategy"].iloc[0], "games": games, "wins": wins, "win_rate": wins / games}
        row |= {"ci_low": low, "ci_high": high, "mean_score": mean, "score_low": mean_low, "score_high": mean_high}
        table.append(row | {label: rows[label].iloc[0] for label in ("knew", "variant") if label in rows})
    return pd.DataFrame(table)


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
    rows = [
        (
            strategy,
            baseline,
            int(counts_of(pairs).sum()),
            *gained_and_lost(pairs),
            *objective.difference(pairs, confidence),
        )
        for strategy, baseline, pairs in pairings
    ]
    columns = ["strategy", "baseline", "games", "gained", "lost", "difference", "ci_low", "ci_high", "p_value"]
    return with_verdicts(pd.DataFrame(rows, columns=columns), confidence).assign(objective=objective.name)


def compare(runs: pd.DataFrame, objective: Objective = WIN_RATE) -> pd.DataFrame:
    return differences(pairs_with(runs), objective)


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
