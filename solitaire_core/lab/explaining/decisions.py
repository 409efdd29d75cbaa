"""A strategy's games as a table, with a row for each move on offer at each step."""

from collections.abc import Iterator
from functools import partial
from typing import Unpack

import numpy as np
import pandas as pd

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
_SECONDS_TO_TABULATE, _SECONDS_TO_JUDGE = 1e-4, 0.2  # One game takes roughly this long.
_ROOM_TO_SPARE = 1.1  # over the rows that the first deals lead one to expect
_GUESSES = 8  # A move that shows an unseen card is judged on so many guesses at it.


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


def _play(game: Game, strategy: Strategy, judge: Learned | None, deals: np.ndarray) -> tuple[Played, np.ndarray]:
    played = agent_for(game, strategy).played(deals)
    chances = _chances(Judge(game, judge), deals, played) if judge else ()
    return played, np.concatenate([np.empty(0), *chances], dtype=np.float32)


def _expected_rows(size: int, done: int, games: int) -> int:
    """Far too many is clear from the first deals."""
    expected = size * games // done
    if size > MOST_ROWS or expected > 2 * MOST_ROWS:
        raise InputError(
            f"That would be about {expected:,} rows, and the limit is {MOST_ROWS:,}. "
            f"Take up to about {int(0.9 * MOST_ROWS * done / size):,} games at a time, with first_deal."
        )
    return expected


def _table(batch: Batch, strategy: Strategy, judge: Learned | None) -> pd.DataFrame:
    """Workers send only the moves. The rows are made here, straight into the table, so that it is never copied."""
    game, tables = batch.game, MoveTables(batch.game)
    seconds = agent_for(game, strategy).seconds_a_game + (_SECONDS_TO_JUDGE if judge else _SECONDS_TO_TABULATE)
    rows, features = game.columns.empty(0)
    end, scores, chances = 0, [], []
    for part, (played, its_chances) in batch.map(partial(_play, game, strategy, judge), seconds, [strategy]):
        fill = partial(tables.fill, part.cards(game.deck), played.moves, played.lengths)
        start, first_game = end, part.first - batch.deals.first
        end += fill(rows[start:], features[start:])
        expected = _expected_rows(end, first_game + part.count, batch.deals.count)
        if end > len(rows):
            filled = rows[:start], features[:start]
            rows, features = game.columns.empty(int(_ROOM_TO_SPARE * expected))
            rows[:start], features[:start] = filled
            fill(rows[start:], features[start:])
        rows["game"][start:end] += first_game
        scores.append(played.scores)
        chances.append(its_chances)

    rows, features = rows[:end], features[:end]
    places = rows["game"].astype(np.int64)
    score = np.concatenate(scores, dtype=np.int32)[places]
    first = {"deal": places + batch.deals.first, "step": rows["step"].copy()}
    first |= {"chosen": rows["chosen"].copy(), "won": game.is_won(score), "score": score}
    if judge:
        first["win_chance"] = np.concatenate(chances)
    return tables.frame(rows, features, first, bits=32)  # Millions of rows would be too large in 64 bits.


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
        return _table(batch, chosen, learned)
