"""Playing deals with a strategy, in this thread: many at full speed, or one move by move."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from solitaire_core.engine.choices import NO_MOVE, move_in
from solitaire_core.engine.compiling import Record
from solitaire_core.games.base import Game
from solitaire_core.playing.lookahead import look_ahead
from solitaire_core.playing.own_rules import raise_if_failed
from solitaire_core.strategies.strategy import Strategy


def decide(game: Game, strategy: Strategy, plan: Any, state: Record, previous: int) -> tuple[int, int]:
    """The list's own choice, and the move to make. Neither is given the deal."""
    choice = game.engine.kernels.choose(state, plan)
    move = move_in(choice)
    return choice, look_ahead(game, strategy, plan, state, move, previous) if strategy.effort else move


def play_through(game: Game, strategy: Strategy, deal: np.ndarray) -> Iterator[tuple[Record, int, int]]:
    """Each state in turn, with the list's choice and the move made; the last has NO_MOVE.

    The state is one record that changes as the game goes on.
    """
    plan, move = game.plan(strategy), NO_MOVE
    state = game.engine.opening(deal, plan)
    while True:
        choice, move = decide(game, strategy, plan, state, move)
        raise_if_failed(game, strategy, plan)
        yield state, choice, move
        if move == NO_MOVE:
            return
        game.engine.kernels.make(state, deal, move)


def play_scores(game: Game, strategy: Strategy, deals: np.ndarray) -> np.ndarray:
    results = np.empty(len(deals), dtype=np.int8)
    if strategy.effort:
        for row, deal in enumerate(deals):
            *_, (last_state, _, _) = play_through(game, strategy, deal)
            results[row] = game.engine.kernels.score(last_state)
    else:
        plan = game.plan(strategy)
        game.engine.play(game.engine.new_states(1)[0], deals, plan, results)
        raise_if_failed(game, strategy, plan)
    return results


def step_counts(game: Game, strategy: Strategy, deals: np.ndarray) -> np.ndarray:
    """For each deal and rule, the number of moves that the rule made."""
    plan, steps = game.plan(strategy), np.zeros((len(deals), len(strategy.rules) + 1), dtype=np.int32)
    game.engine.count_steps(game.engine.new_states(1)[0], deals, plan, steps)
    raise_if_failed(game, strategy, plan)
    return steps[:, :-1]  # the last position is for moves that need no rule
