"""The moves in a position, each with its estimated chance of winning."""

import numpy as np
import pandas as pd

from solitaire_core.engine.choices import move_in
from solitaire_core.engine.compiling import Record
from solitaire_core.errors import whole_number
from solitaire_core.experiments.simulation import one_strategy
from solitaire_core.files import reading
from solitaire_core.games.base import Game
from solitaire_core.playing.lookahead import weigh_moves
from solitaire_core.playing.own_rules import raise_if_failed
from solitaire_core.stats import figures
from solitaire_core.strategies.strategy import KNEW_SEEN, MOST_EFFORT, Strategy
from solitaire_core.strategies.text import StrategyLike

DEFAULT_SAMPLES = 5_000
_COLUMNS = ["move", "win_chance", "ci_low", "ci_high", "samples", "strategy_choice", "knew"]


def hints_for(game: Game, strategy: Strategy, state: Record, samples: int, seed: int) -> pd.DataFrame:
    samples, plan = whole_number("The number of samples", samples, 1, MOST_EFFORT), game.plan(strategy)
    choice, moves = game.engine.kernels.choose(state.copy(), plan), game.engine.moves(state, plan)
    worths = weigh_moves(game, plan, state, moves, samples, seed) if moves else {}
    raise_if_failed(game, strategy, plan)
    rows = []
    for move, worth in worths.items():
        wins = int(np.sum(worth >= 1))
        # With nothing unseen, one play-out is the whole truth.
        limits = figures.wilson(wins, samples) if len(worth) == samples else (float(wins),) * 2
        is_chosen = move == move_in(choice)
        rows.append((game.narrate(state, move)[0], wins / len(worth), *limits, len(worth), is_chosen, KNEW_SEEN))
    return pd.DataFrame(rows, columns=_COLUMNS).sort_values(
        "win_chance", ascending=False, kind="stable", ignore_index=True
    )


def hints(
    game: Game,
    position: reading.FilePath,
    strategy: StrategyLike = "tuned",
    *,
    samples: int = DEFAULT_SAMPLES,
    seed: int = 0,
) -> pd.DataFrame:
    """Each move in a typed position, with the chance that `strategy` goes on to win after it.

    The position is text or a file, as in docs/lookahead.md. For a step of a replay, use `Replay.hints`.
    """
    player = one_strategy(game, strategy)
    text = reading.tidy(position) if isinstance(position, str) and "\n" in position else reading.read_text(position)
    return hints_for(game, player, game.read_position(text), samples, seed)
