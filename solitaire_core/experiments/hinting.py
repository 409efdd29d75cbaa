"""The moves in a position, each with its estimated chance of winning."""

import numpy as np
import pandas as pd

from solitaire_core.engine.loops import State
from solitaire_core.errors import InputError, whole_number
from solitaire_core.experiments.simulation import one_strategy
from solitaire_core.files import reading
from solitaire_core.games.base import Game, takes_a_game
from solitaire_core.playing.player import KNEW_SEEN, Player
from solitaire_core.playing.players import player_for
from solitaire_core.stats.intervals import wilson
from solitaire_core.strategies.sources import StrategyLike
from solitaire_core.strategies.strategy import MOST_EFFORT

DEFAULT_SAMPLES = 5_000
_COLUMNS = ["move", "win_chance", "ci_low", "ci_high", "samples", "strategy_choice", "knew"]


def hints_for(player: Player, state: State, samples: int, seed: int) -> pd.DataFrame:
    samples, rows = whole_number("The number of samples", samples, 1, MOST_EFFORT), []
    worths, own_move = player.rate_moves(state, samples, seed)
    for move, worth in worths.items():
        wins, (text, _) = int(np.sum(worth >= 1)), player.game.parts.drawing.narrate(state, move, None)
        # With nothing unseen, one play-out is the whole truth.
        limits = wilson(wins, samples) if len(worth) == samples else (float(wins),) * 2
        rows.append((text, wins / len(worth), *limits, len(worth), move == own_move, KNEW_SEEN))
    table = pd.DataFrame(rows, columns=_COLUMNS)
    return table.sort_values("win_chance", ascending=False, kind="stable", ignore_index=True)


@takes_a_game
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
    if not (read_position := game.parts.read_position):
        raise InputError(f"{game.title} positions cannot be typed. Ask for hints on a step of a replay.")
    text = reading.tidy(position) if isinstance(position, str) and "\n" in position else reading.read_text(position)
    return hints_for(player_for(game, one_strategy(game, strategy)), read_position(text), samples, seed)
