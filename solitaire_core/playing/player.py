"""What every player can be asked. A player is handed what has been seen, and never the deal's hidden cards."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from solitaire_core.engine.choices import NO_MOVE
from solitaire_core.engine.loops import Deal, State
from solitaire_core.games.base import Game
from solitaire_core.strategies.strategy import Strategy

KNEW_TABLE, KNEW_SEEN, KNEW_ALL = "the cards showing", "the cards seen so far", "all cards"


class Decision(NamedTuple):
    move: int  # NO_MOVE ends the game
    rule: str  # the one that had the first say
    overruled_by: str = ""

    @property
    def decider(self) -> str:
        return f"{self.overruled_by}, over {self.rule}" if self.overruled_by else self.rule


class Ratings(NamedTuple):
    worths: dict[int, np.ndarray]  # for each move, a sample of what follows it; 1 or more is a win
    own_move: int
    are_chances: bool = False  # each worth is instead an estimate of the chance of a win


class Played(NamedTuple):
    moves: np.ndarray  # of one game after another
    lengths: np.ndarray
    scores: np.ndarray


def as_bytes(state: State) -> bytes:
    """Field by field, since the padding between them may hold anything."""
    return b"".join(state[field].tobytes() for field in state.dtype.names)


def key_of(seen: bytes) -> int:
    """For a player's random numbers. Made from what it sees, it owes nothing to the shuffle or its seed."""
    return int.from_bytes(hashlib.blake2b(seen, digest_size=8).digest(), signed=True)


class Player(ABC):
    """A strategy at work. It may hold working space, so each thread makes its own."""

    knew: str
    seconds_a_game: float  # roughly; it only sizes the chunks of work
    usual_games = 100_000  # how many the command line plays unless it is told

    def __init__(self, game: Game, strategy: Strategy) -> None:
        self.game, self.strategy = game, strategy

    @abstractmethod
    def decide(self, state: State, previous_move: int) -> Decision: ...

    @abstractmethod
    def rate_moves(self, state: State, samples: int, seed: int) -> Ratings:
        """For hints."""

    def rules_with_a_move(self, state: State) -> list[str]:
        return []

    def turns(self, deal: Deal) -> Iterator[tuple[State, Decision]]:
        """Each state with what is decided there, until NO_MOVE. The state is one record, which changes."""
        state, move = self.game.opening(deal), NO_MOVE
        while True:
            decision = self.decide(state, move)
            yield state, decision
            if (move := decision.move) == NO_MOVE:
                return
            self.game.engine.kernels.make(state, deal, move)

    def last_state(self, deal: Deal) -> State:
        *_, (state, _) = self.turns(deal)
        return state

    def played(self, deals: np.ndarray) -> Played:
        moves, lengths, scores = [], [], []
        for deal in deals:
            turns = [(state, decision.move) for state, decision in self.turns(deal)]
            moves += [move for _, move in turns[:-1]]
            lengths.append(len(turns) - 1)
            scores.append(self.game.engine.kernels.score(turns[-1][0]))
        return Played(np.array(moves, np.int64), np.array(lengths, np.int32), np.array(scores, np.int8))

    def scores(self, deals: np.ndarray) -> np.ndarray:
        """A player that has a faster way overrides this."""
        return self.played(deals).scores
