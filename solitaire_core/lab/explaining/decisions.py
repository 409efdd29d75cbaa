"""A strategy's games as a table, with a row for each move on offer at each step."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple, Unpack

import numpy as np
import pandas as pd

from solitaire_core.engine.deals import Deals
from solitaire_core.errors import InputError
from solitaire_core.games.game import Game
from solitaire_core.lab.learning.player import Judge, learned_judge
from solitaire_core.lab.learning.weights import Learned
from solitaire_core.playing.agents import Played
from solitaire_core.playing.batch import Batch, BatchOptions, open_batch, plays_deals
from solitaire_core.playing.choosing import agent_for
from solitaire_core.playing.idle_rules import warn_of_idle_rules
from solitaire_core.playing.move_tables import MoveTables
from solitaire_core.playing.simulate import one_strategy
from solitaire_core.strategies.parsing import StrategyLike
from solitaire_core.strategies.strategy import Strategy

MOST_ROWS, USUAL_GAMES = 10_000_000, 1000
_SECONDS_TO_COUNT, _SECONDS_TO_JUDGE = 1e-4, 0.2  # One game takes roughly this long.
_GUESSES = 8  # A move that shows an unseen card is judged on so many guesses at it.


class _Games(NamedTuple):
    """Some games in the little room that their moves take. Their rows are made later, straight into the table."""

    played: Played
    rows: int
    chances: np.ndarray


def _chances(judge: Judge, deals: np.ndarray, played: Played) -> Iterator[np.ndarray]:
    game, plan = judge.game, MoveTables(judge.game).plan
    for deal, made in zip(deals, np.split(played.moves, played.lengths.cumsum()[:-1]), strict=True):
        state = game.opening(deal)
        for move in made:
            moves = game.engine.every_move(state, plan)
            if move not in moves:
                moves.append(move)
            yield judge.chances_after(state, moves, _GUESSES).mean(axis=1)
            game.engine.kernels.make(state, deal, move)


def _play(game: Game, strategy: Strategy, judge: Learned | None, deals: np.ndarray) -> _Games:
    played = agent_for(game, strategy).played(deals)
    rows = MoveTables(game).fill(deals, played.moves, played.lengths, *game.columns.empty(0))
    chances = _chances(Judge(game, judge), deals, played) if judge else ()
    return _Games(played, rows, np.concatenate([np.empty(0), *chances], dtype=np.float32))


def _play_all(batch: Batch, strategy: Strategy, judge: Learned | None) -> list[tuple[Deals, _Games]]:
    seconds = agent_for(batch.game, strategy).seconds_a_game + (_SECONDS_TO_JUDGE if judge else _SECONDS_TO_COUNT)
    parts, size, count = [], 0, batch.deals.count
    for part, games in batch.map(partial(_play, batch.game, strategy, judge), seconds, [strategy]):
        size, done = size + games.rows, part.first + part.count - batch.deals.first
        # Far too many is clear from the first deals.
        if size > MOST_ROWS or size * count > 2 * MOST_ROWS * done:
            raise InputError(
                f"That would be about {size * count // done:,} rows, and the limit is {MOST_ROWS:,}. "
                f"Take up to about {int(0.9 * MOST_ROWS * done / size):,} games at a time, with first_deal."
            )
        parts.append((part, games))
    return parts


@plays_deals
def decisions(
    game: Game,
    strategy: StrategyLike = None,
    games: int | None = None,
    *,
    judge: StrategyLike = None,
    **options: Unpack[BatchOptions],
) -> pd.DataFrame:
    """A row for each move on offer at each step: whether it was `chosen`, whether the game was `won`, and its features.

        table = sc.decisions(sc.Klondike(), "tuned", games=100)

    A chosen move that was legal but not on offer has a row too.
    With "learned" or a weights file as the `judge`, `win_chance` is its estimate if it were to play on after the move.
    It plays 1,000 deals by default, and returns at most ten million rows.
    """
    chosen = one_strategy(game, strategy)
    learned = None if judge is None else learned_judge(game, judge)
    with open_batch(game, games, USUAL_GAMES, **options) as batch:
        warn_of_idle_rules(batch, {chosen.label: chosen})
        parts = _play_all(batch, chosen, learned)
    tables = MoveTables(game)
    rows, features = game.columns.empty(sum(each.rows for _, each in parts))
    end = 0
    for part, ((moves, lengths, _), size, _) in parts:
        start, end = end, end + size
        tables.fill(part.cards(game.deck), moves, lengths, rows[start:end], features[start:end])
        rows["game"][start:end] += part.first - batch.deals.first
    places = rows["game"].astype(np.int64)
    scores = np.concatenate([each.played.scores for _, each in parts], dtype=np.int32)[places]
    first = {"deal": places + batch.deals.first, "step": rows["step"].copy()}
    first |= {"chosen": rows["chosen"].copy(), "won": game.is_won(scores), "score": scores}
    if learned:
        first["win_chance"] = np.concatenate([each.chances for _, each in parts])
    return tables.frame(rows, features, first, bits=32)  # Millions of rows would be too large in 64 bits.
