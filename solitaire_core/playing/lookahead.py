"""The look-ahead player: sample the unseen cards, play each move out, and take the best."""

import hashlib
from typing import Any

import numpy as np

from solitaire_core.engine.choices import NO_MOVE
from solitaire_core.engine.compiling import Record
from solitaire_core.games.base import Game
from solitaire_core.strategies.strategy import Strategy

CUT = 2.0  # standard errors by which a move may trail before it is dropped
LOYALTY = 0.5  # standard errors by which a move must beat the strategy's own


def weigh_moves(
    game: Game, plan: Any, state: Record, moves: list[int], samples: int, seed: int, cut: float = 0
) -> dict[int, np.ndarray]:
    """The worth of each move's play-outs, for the moves that were not dropped."""
    # Keyed by what the player sees, so that the samples owe nothing to the shuffle or its seed.
    seen = b"".join(state[field].tobytes() for field in state.dtype.names)
    digest = hashlib.blake2b(seen + f"look-ahead {seed}".encode(), digest_size=8).digest()
    states, deal = game.engine.new_states(3), np.zeros(128, dtype=np.int8)
    states[0] = state
    alive, worths = np.array(moves, dtype=np.int64), np.zeros((len(moves), samples))
    taken = game.engine.weigh(states, deal, plan, int.from_bytes(digest, signed=True), alive, float(cut), worths)
    return {move: worths[i, :taken] for i, move in enumerate(moves) if alive[i] != NO_MOVE}


def look_ahead(game: Game, strategy: Strategy, plan: Any, state: Record, own: int, previous: int) -> int:
    """The move to make, where the strategy's `own` move is NO_MOVE if it would stop."""
    others = [move for move in game.engine.candidates(state, plan, previous) if move != own]
    moves = others if own == NO_MOVE else [own, *others]
    if len(moves) < 2:
        return moves[0] if moves else NO_MOVE
    worths = weigh_moves(game, plan, state, moves, strategy.effort, strategy.seed, CUT)
    best = max(worths, key=lambda move: worths[move].sum())
    if own in worths and best != own:
        gains = worths[best] - worths[own]
        return best if gains.sum() > LOYALTY * np.sqrt(gains @ gains) else own
    return best
