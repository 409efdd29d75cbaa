"""The statistics as users call them. Here they know the games, and so their stakes."""

from functools import partial

import numpy as np
import pandas as pd

from solitaire_core.errors import InputError, number_between, whole_number, without_our_frames
from solitaire_core.games.registry import game_like
from solitaire_core.stats import summaries
from solitaire_core.stats.objectives import (
    MEAN_SCORE,
    VEGAS_RETURN,
    Objective,
    ObjectiveLike,
    OwnScore,
    Stake,
    objective_from,
)
from solitaire_core.stats.runs import by_strategy, by_variant, need, numeric_columns, tidied

MOST_PLAYED = 2_000


def _stake(variant: object) -> Stake | None:
    game = game_like(str(variant))
    return game.stake if game else None


def holds_the_games_scores(runs: pd.DataFrame) -> bool:
    """Otherwise the user has put a score of their own in the column, and it counts no cards."""
    if "variant" not in runs:
        return True
    for variant, rows in tidied(runs[["strategy", "won", "score", "variant"]]).groupby("variant", observed=True):
        if (game := game_like(str(variant))) and game.stake:
            is_a_count = rows["score"].isin(range(game.winning_score + 1))
            if not (is_a_count & (rows["won"] == (rows["score"] == game.winning_score))).all():
                return False
    return True


def _stake_of(runs: pd.DataFrame) -> Stake | None:
    """The stake of the game that gave these results."""
    need(runs, ("strategy", "won", "score"), "simulate")
    stakes = set(map(_stake, runs["variant"].unique() if "variant" in runs else ()))
    return stakes.pop() if len(stakes) == 1 and holds_the_games_scores(runs) else None


def objective_in(runs: pd.DataFrame, given: ObjectiveLike) -> Objective:
    return objective_from(given, stake=_stake_of(runs), columns=partial(numeric_columns, runs))


def _confidence(given: float) -> float:
    return number_between("confidence", given, 0.5, 1, example=0.95)


def with_returns(rates: pd.DataFrame) -> pd.DataFrame:
    stakes = [_stake(variant) for variant in rates.get("variant", ())]
    if not any(stakes):
        return rates
    pay = [stake.pay if stake else np.nan for stake in stakes]
    columns = zip(VEGAS_RETURN.columns, MEAN_SCORE.columns, strict=True)
    return rates.assign(**{dollars: rates[score] * pay for dollars, score in columns})


@without_our_frames
def win_rates(runs: pd.DataFrame, *, confidence: float = 0.95) -> pd.DataFrame:
    """For each strategy: its win rate with a Wilson interval, and its mean score with a t interval.

        sc.win_rates(sc.simulate(sc.Klondike(), games=100_000))

    A game that is played for money gets its return in dollars too. A table of several variants gets rows for each.
    """
    rates = summaries.win_rates(runs, _confidence(confidence))
    return (with_returns(rates) if holds_the_games_scores(runs) else rates).assign(confidence=confidence)


def compare_by(runs: pd.DataFrame, baseline: str | None, objective: Objective, confidence: float) -> pd.DataFrame:
    pairs = summaries.pairs_with(objective.scored(runs), baseline)
    table = summaries.differences(pairs, objective, confidence)
    if not isinstance(objective, OwnScore) and _stake_of(runs):
        dollars = summaries.differences(pairs, VEGAS_RETURN, confidence)
        table[list(VEGAS_RETURN.difference_columns)] = dollars[["difference", "ci_low", "ci_high"]]
    return table.assign(confidence=confidence)


@without_our_frames
def compare(
    runs: pd.DataFrame, baseline: str | None = None, *, objective: ObjectiveLike = "win_rate", confidence: float = 0.95
) -> pd.DataFrame:
    """Each strategy minus the baseline (by default the first), on the same deals.

        sc.compare(sc.simulate(sc.Klondike(), {"old": "turnbull", "new": "tuned"}))

    Win rates get Tango's interval and McNemar's exact test; `objective="mean_score"` gets the paired
    t interval and test. `gained` and `lost` count the deals that only one of the two won.
    A game that is played for money gets the difference in dollars too, and its return can be the objective.
    So can any numeric column, or a function from the table to a number for each row.
    In a table of several variants, the strategies are compared within each.
    """
    confidence = _confidence(confidence)
    parts = by_variant(runs)
    if len(parts) == 1:
        return compare_by(runs, baseline, objective_in(runs, objective), confidence)
    labelled = []
    for part in parts:
        variant, first = part["variant"].iloc[0], str(runs["strategy"].iloc[0])
        shared = first if baseline is None and first in set(map(str, part["strategy"].unique())) else baseline
        try:
            labelled.append(compare_by(part, shared, objective_in(part, objective), confidence).assign(variant=variant))
        except InputError as error:
            raise InputError(f"In {variant}: {error}") from None
    return summaries.with_verdicts(pd.concat(labelled, ignore_index=True), confidence)


@without_our_frames
def games_needed(
    runs: pd.DataFrame,
    difference: float,
    *,
    objective: ObjectiveLike = "win_rate",
    confidence: float = 0.95,
    power: float = 0.8,
) -> int:
    """The deals that `compare` needs to detect this difference between the first two strategies, with this power.

        sc.games_needed(sc.simulate(game, pair, games=10_000), 0.002)

    `runs` is a trial run of both, which shows how often they differ. 0.001 is a tenth of a point of win rate.
    """
    measure = objective_in(runs, objective)
    first, *_ = summaries.pairs_with(measure.scored(runs))
    size = abs(difference) if isinstance(difference, int | float) else difference
    size = number_between("The difference", size, 0, 1 if measure.is_a_share else 10**9, example=0.001)
    power = number_between("power", power, 0.4, 1, example=0.8)
    return summaries.games_to_detect(first.pairs, size, measure, _confidence(confidence), power)


@without_our_frames
def bankroll(runs: pd.DataFrame, games: int = 100, *, confidence: float = 0.95) -> pd.DataFrame:
    """For each strategy and each number of games `played`: the chance of being ahead, and the profit in dollars.

    sc.plots.bankroll(sc.bankroll(sc.simulate(sc.Klondike(), "vegas"), games=100))
    """
    groups = by_strategy(runs)
    games = whole_number("The number of games", games, 1, MOST_PLAYED)
    if not (stake := _stake_of(runs)):
        raise InputError("These are not the results of one game that is played for money, with cards as the score.")
    tables = {name: summaries.bankroll_of(rows, stake, games, _confidence(confidence)) for name, rows in groups.items()}
    return pd.concat(tables, names=["strategy", None]).reset_index("strategy").reset_index(drop=True)
