"""The loops that all games share, compiled for each game's own kernels.

A game's `player` module supplies these. Only `start` and `make` may read the deal, and
`play_out`, which is `choose` and `make` to the end.

    STATE                                   the dtype of all that the player has seen
    start(state, deal, plan)
    choose(state, plan) -> choice           the strategy's move, or NO_MOVE
    make(state, deal, move)
    play_out(state, deal, plan) -> score
    score(state)
    list_moves(state, plan, moves) -> count               all that a player may do
    candidates(state, plan, previous, moves) -> count     those that look-ahead weighs
    is_legal(state, move)                   for a solver's moves, in games that have one
    imagine(state, key, deal) -> count      fills `deal` with a guess at the unseen cards, and counts them
    worth(state, score) -> float            1 or more for a win, and less than 1 for progress
"""

import math
from types import ModuleType
from typing import Any

import numpy as np

from solitaire_core.engine.bits import GOLDEN, mix
from solitaire_core.engine.compiling import Record, kernel
from solitaire_core.strategies.plans import MOVE_BITS, MOVE_MASK, NO_MOVE, copy_record

MOST_MOVES = 256
FIRST_CHECK = 16  # samples before any move is dropped


class Engine:
    def __init__(self, player: ModuleType) -> None:
        # The kernels close over the module, which Numba's cache can name; a compiled function it cannot.
        game: Any = player

        def play(state: Record, deals: np.ndarray, plan: Any, scores: np.ndarray) -> None:
            for row in range(len(deals)):
                game.start(state, deals[row], plan)
                scores[row] = game.play_out(state, deals[row], plan)

        def count_steps(state: Record, deals: np.ndarray, plan: Any, steps: np.ndarray) -> None:
            """Fills `steps[deal, position]` with the number of moves that each rule made."""
            for row in range(len(deals)):
                game.start(state, deals[row], plan)
                choice = game.choose(state, plan)
                while choice != NO_MOVE:
                    steps[row, choice >> MOVE_BITS] += 1
                    game.make(state, deals[row], choice & MOVE_MASK)
                    choice = game.choose(state, plan)

        def follow(state: Record, deal: np.ndarray, moves: np.ndarray) -> int:
            """The score after these moves, or -1 if one of them is illegal."""
            for i in range(len(moves)):
                if not game.is_legal(state, moves[i]):
                    return -1
                game.make(state, deal, moves[i])
            return game.score(state)

        def weigh(
            states: np.ndarray, deal: np.ndarray, plan: Any, key: int, moves: np.ndarray, cut: float, worths: np.ndarray
        ) -> int:
            """Play each move out from `states[0]` on the same samples, into `worths[move, sample]`.

            Each time the samples double, a move that trails the leader by `cut` standard errors, or has
            always tied with it, becomes NO_MOVE. Returns the number of samples taken.
            """
            state, imagined, trial = states[0], states[1], states[2]
            alive, check = len(moves), FIRST_CHECK
            for sample in range(worths.shape[1]):
                copy_record(imagined, state)
                unseen = game.imagine(imagined, mix(key + sample * GOLDEN), deal)
                for i in range(len(moves)):
                    if moves[i] != NO_MOVE:
                        copy_record(trial, imagined)
                        game.make(trial, deal, moves[i])
                        worths[i, sample] = game.worth(trial, game.play_out(trial, deal, plan))
                if unseen <= 1:
                    return 1
                if cut and sample + 1 == check:
                    alive -= _drop_laggards(moves, worths, check, cut)
                    if alive == 1:
                        return check
                    check *= 2
            return worths.shape[1]

        self.player = game
        self.play, self.count_steps, self.follow, self.weigh = (
            _for_game(loop, player) for loop in (play, count_steps, follow, weigh)
        )

    def new_states(self, count: int) -> np.ndarray:
        return np.zeros(count, self.player.STATE)

    def moves(self, state: Record, plan: Any) -> list[int]:
        moves = np.empty(MOST_MOVES, dtype=np.int64)
        return moves[: self.player.list_moves(state, plan, moves)].tolist()

    def candidates(self, state: Record, plan: Any, previous: int) -> list[int]:
        moves = np.empty(MOST_MOVES, dtype=np.int64)
        return moves[: self.player.candidates(state, plan, previous, moves)].tolist()

    def opening(self, deal: np.ndarray, plan: Any) -> Record:
        state = self.new_states(1)[0]
        self.player.start(state, deal, plan)
        return state


def _for_game(loop: Any, player: ModuleType) -> Any:
    loop.__qualname__ = f"{player.__name__}.{loop.__name__}"
    return kernel(loop, player.__name__)


@kernel
def _drop_laggards(moves: np.ndarray, worths: np.ndarray, samples: int, cut: float) -> int:
    leader, best = 0, -math.inf
    for i in range(len(moves)):
        total = 0.0
        for sample in range(samples):
            total += worths[i, sample]
        if moves[i] != NO_MOVE and total > best:
            leader, best = i, total
    dropped = 0
    for i in range(len(moves)):
        if moves[i] != NO_MOVE and i != leader:
            gap = squares = 0.0
            for sample in range(samples):
                difference = worths[leader, sample] - worths[i, sample]
                gap, squares = gap + difference, squares + difference * difference
            tied = squares == 0 and samples * 8 >= worths.shape[1]
            if tied or gap > cut * math.sqrt(squares + 1):  # the 1 allows for a win not yet sampled
                moves[i] = NO_MOVE
                dropped += 1
    return dropped
