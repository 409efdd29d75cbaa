"""Strategies played on common deals, as a DataFrame."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from solitaire_core.engine.deals import Deals, GivenDeals
from solitaire_core.errors import InputError
from solitaire_core.experiments.pool import Pool, open_pool
from solitaire_core.games.base import Game, check_game
from solitaire_core.games.deal_files import DealsLike, choose_deals
from solitaire_core.playing.turns import play_scores
from solitaire_core.stats import runs
from solitaire_core.strategies.strategy import Strategy
from solitaire_core.strategies.text import StrategyLike

DEFAULT_GAMES = 100_000
MOST_ROWS = 200_000_000
SCORES = 64  # every score is below this
_PLAY_OUTS_A_SAMPLE = 50  # roughly, over a look-ahead game

Strategies = Mapping[str, StrategyLike] | StrategyLike


def one_strategy(game: Game, given: StrategyLike, name: str = "") -> Strategy:
    """A strategy that is about to be played. Anything that the user should know of it becomes a warning."""
    check_game(game)
    strategy = game.strategy(given)
    if strategy.note:
        warnings.warn(f"{name or strategy.label}: {strategy.note}", stacklevel=4)
    return replace(strategy, note="")


def named_strategies(game: Game, given: Strategies) -> dict[str, Strategy]:
    """One strategy, or a dict of them by name."""
    if isinstance(given, Mapping) and not all(isinstance(value, Real) for value in given.values()):
        strategies = {str(name): one_strategy(game, strategy, str(name)) for name, strategy in given.items()}
        if len(strategies) < len(given):
            raise InputError("Two strategies have names that read the same. Rename one.")
        return strategies
    strategy = one_strategy(game, given)
    return {strategy.label: strategy}


def seconds_a_deal(game: Game, strategies: Iterable[Strategy]) -> float:
    return game.seconds_a_game * sum(1 + _PLAY_OUTS_A_SAMPLE * strategy.effort for strategy in strategies)


def _play(game: Game, strategies: list[Strategy], deals: Deals) -> np.ndarray:
    cards = deals.cards(game.deck)
    return np.stack([play_scores(game, strategy, cards) for strategy in strategies])


def score_chunks(
    game: Game, strategies: Iterable[Strategy], deals: Deals, pool: Pool, progress: str | None = None
) -> Iterator[tuple[Deals, np.ndarray]]:
    """Each part of the deals, with its scores by strategy and deal."""
    listed = list(strategies)
    return pool.over(partial(_play, game, listed), deals, seconds_a_deal(game, listed), progress)


def score_matrix(
    game: Game, strategies: Iterable[Strategy], deals: Deals, pool: Pool, progress: str | None = None
) -> np.ndarray:
    return np.hstack([scores for _, scores in score_chunks(game, strategies, deals, pool, progress)])


def _labels(game: Game, strategies: dict[str, Strategy], deals: Deals, which: np.ndarray) -> dict[str, Any]:
    """The columns that say who played what, for rows that belong to the strategies numbered `which`."""
    labels: dict[str, list[Any]] = {
        "strategy": list(strategies),
        "knew": [game.knew(strategy) for strategy in strategies.values()],
        "variant": [str(game)] * len(strategies),
        "seed": [runs.GIVEN if deals.seed is None else deals.seed] * len(strategies),
        "definition": [strategy.definition for strategy in strategies.values()],
    }
    return {name: pd.Categorical(values, list(dict.fromkeys(values)))[which] for name, values in labels.items()}


def row_frame(game: Game, strategies: dict[str, Strategy], deals: Deals, scores: np.ndarray) -> pd.DataFrame:
    which = np.arange(len(strategies), dtype=np.int16).repeat(deals.count)
    index = np.tile(np.arange(deals.first, deals.first + deals.count), len(strategies))
    results = {"deal": index, "won": scores.ravel() == game.winning_score, "score": scores.ravel().astype(np.int16)}
    table = pd.DataFrame(results | _labels(game, strategies, deals, which))
    return (
        table.assign(checksum=np.tile(deals.checksums(), len(strategies))) if isinstance(deals, GivenDeals) else table
    )


def tally_frame(
    game: Game, strategies: dict[str, Strategy], deals: Deals, chunks: Iterable[tuple[Deals, np.ndarray]]
) -> pd.DataFrame:
    """The number of games with each pair of scores: a strategy's own, and the first strategy's."""
    counts = np.zeros((len(strategies), SCORES, SCORES), dtype=np.int64)
    for _, scores in chunks:
        for count, own in zip(counts, scores, strict=True):
            count += np.bincount(own.astype(np.int16) * SCORES + scores[0], minlength=SCORES**2).reshape(count.shape)
    which, score, first = np.nonzero(counts)
    results = {"games": counts[which, score, first], "won": score == game.winning_score, "score": score}
    results |= {"baseline_won": first == game.winning_score, "baseline_score": first}
    table = pd.DataFrame(results | _labels(game, strategies, deals, which))
    table = table.assign(first_deal=deals.first, last_deal=deals.first + deals.count - 1)
    return table.assign(checksum=deals.checksum()) if isinstance(deals, GivenDeals) else table


def tally(game: Game, strategies: dict[str, Strategy], deals: Deals, pool: Pool, progress: str = "") -> pd.DataFrame:
    return tally_frame(game, strategies, deals, score_chunks(game, strategies.values(), deals, pool, progress))


def map_deals(
    game: Game,
    task: Callable[[np.ndarray], Any],
    seconds: float,
    games: int | None,
    *,
    seed: int = 0,
    first_deal: int = 0,
    deals: DealsLike | None = None,
    workers: int | None = None,
    scheduler: Any = None,
) -> Iterator[Any]:
    """The task's result for each chunk of the deals that `simulate` would play, at about `seconds` a deal."""
    chosen = choose_deals(game, games, seed, first_deal, deals, DEFAULT_GAMES)
    with open_pool(workers, scheduler) as pool:
        yield from (result for _, result in pool.over(partial(_on_cards, game, task), chosen, seconds, ""))


def _on_cards(game: Game, task: Callable[[np.ndarray], Any], deals: Deals) -> Any:
    return task(deals.cards(game.deck))


def simulate(
    game: Game,
    strategies: Strategies = None,
    games: int | None = None,
    *,
    seed: int = 0,
    first_deal: int = 0,
    deals: DealsLike | None = None,
    rows: bool = True,
    workers: int | None = None,
    scheduler: Any = None,
) -> pd.DataFrame:
    """Play one strategy, or a dict of them by name, on the same deals.

    The deals are `games` of a seed, or your own `deals`: a file, text, or lists of card names.
    Returns a row for each strategy and deal. With `rows=False` it returns counts of each score
    instead, in constant memory; `win_rates` and `compare` take either.
    `scheduler` is a Dask address or client.
    """
    players = named_strategies(game, strategies)
    chosen = choose_deals(game, games, seed, first_deal, deals, DEFAULT_GAMES)
    if rows and chosen.count * len(players) > MOST_ROWS:
        raise InputError(f"That would be over {MOST_ROWS:,} rows. Pass rows=False to keep only the counts.")
    with open_pool(workers, scheduler) as pool:
        if rows:
            return row_frame(game, players, chosen, score_matrix(game, players.values(), chosen, pool, ""))
        return tally(game, players, chosen, pool)
