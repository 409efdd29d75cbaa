"""The look-ahead player: sample the unseen cards, play each move out, and take the best."""

import numpy as np

from solitaire_core.engine.choices import NO_MOVE
from solitaire_core.engine.loops import State
from solitaire_core.playing.compiled import CompiledPlayer
from solitaire_core.playing.player import KNEW_SEEN, Decision, Player, Ratings
from solitaire_core.strategies.strategy import Strategy

CUT = 2.0  # standard errors by which a move may trail before it is dropped
LOYALTY = 0.5  # standard errors by which a move must beat the base player's own
_PLAY_OUTS_A_SAMPLE = 50  # roughly, over a game


class LookAhead(Player):
    knew, usual_games = KNEW_SEEN, 200

    def __init__(self, base: CompiledPlayer, strategy: Strategy) -> None:
        super().__init__(base.game, strategy)
        self.base, self.seconds_a_game = base, base.seconds_a_game * _PLAY_OUTS_A_SAMPLE * strategy.effort

    def decide(self, state: State, previous_move: int) -> Decision:
        own = self.base.decide(state, previous_move)
        move = self._best_move(state, own.move, previous_move)
        return own if move == own.move else Decision(move, own.rule, "look-ahead")

    def _best_move(self, state: State, own: int, previous: int) -> int:
        others = [move for move in self.game.engine.candidates(state, self.base.plan, previous) if move != own]
        moves = others if own == NO_MOVE else [own, *others]
        if len(moves) < 2:
            return moves[0] if moves else NO_MOVE
        worths = self.base.play_out(state, moves, self.strategy.effort, self.strategy.seed, CUT)
        best = max(worths, key=lambda move: worths[move].sum())
        if own in worths and best != own:
            gains = worths[best] - worths[own]
            return best if gains.sum() > LOYALTY * np.sqrt(gains @ gains) else own
        return best

    def rate_moves(self, state: State, samples: int, seed: int) -> Ratings:
        return self.base.rate_moves(state, samples, seed)

    def rules_with_a_move(self, state: State) -> list[str]:
        return self.base.rules_with_a_move(state)
