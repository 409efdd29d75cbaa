"""Strategies played on common deals, as a DataFrame."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from solitaire_core import playing
from solitaire_core.deal_files import DealsLike, choose_deals
from solitaire_core.deals import Deals
from solitaire_core.errors import InputError
from solitaire_core.game import Game
from solitaire_core.pool import Pool, open_pool
from solitaire_core.strategy import Strategy
from solitaire_core.strategy_text import StrategyLike

DEFAULT_GAMES = 100_000
MOST_ROWS = 200_000_000
SCORES = 64  # every score is below this
_PLAY_OUTS_A_SAMPLE = 50  # roughly, over a look-ahead game

Strategies = Mapping[str, StrategyLike] | StrategyLike


def named_strategies(game: Game, given: Strategies) -> dict[str, Strategy]:
    """One strategy, or a dict of them by name. Anything that the user should know becomes a warning."""
    is_weights = isinstance(given, Mapping) and all(isinstance(value, int | float) for value in given.values())
    if isinstance(given, Mapping) and not is_weights:
        strategies = {str(name): game.strategy(strategy) for name, strategy in given.items()}
    else:
        strategy = game.strategy(given)
        strategies = {strategy.label: strategy}
    for name, strategy in strategies.items():
        if strategy.note:
            warnings.warn(f"{name}: {strategy.note}", stacklevel=3)
    return strategies


def seconds_a_deal(game: Game, strategies: Iterable[Strategy]) -> float:
    return game.seconds_a_game * sum(1 + _PLAY_OUTS_A_SAMPLE * strategy.effort for strategy in strategies)


def _play(game: Game, strategies: list[Strategy], deals: Deals) -> np.ndarray:
    cards = deals.cards(game.deck)
    return np.stack([playing.scores(game, strategy, cards) for strategy in strategies])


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
        "seed": ["given" if deals.seed is None else deals.seed] * len(strategies),
    }
    return {name: pd.Categorical(values, list(dict.fromkeys(values)))[which] for name, values in labels.items()}


def row_frame(game: Game, strategies: dict[str, Strategy], deals: Deals, scores: np.ndarray) -> pd.DataFrame:
    which = np.arange(len(strategies), dtype=np.int16).repeat(deals.count)
    index = np.tile(np.arange(deals.first, deals.first + deals.count), len(strategies))
    results = {"deal": index, "won": scores.ravel() == game.winning_score, "score": scores.ravel().astype(np.int16)}
    return pd.DataFrame(results | _labels(game, strategies, deals, which))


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
    return pd.DataFrame(results | _labels(game, strategies, deals, which))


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
