"""Agents: strategies at work. An agent is handed what has been seen, and never the deal's hidden cards.

Here are the base class, the agents that run wholly in a game's kernels, and look-ahead.
"""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from solitaire_core.engine.loops import MOST_RULES, NO_MOVE, Deal, Plan, State, move_in, priority_in
from solitaire_core.errors import InputError
from solitaire_core.games.game import Game
from solitaire_core.stats.objectives import MEAN_SCORE
from solitaire_core.strategies.rules import Rule, Weight
from solitaire_core.strategies.strategy import Order, Strategy

KNEW_TABLE, KNEW_SEEN, KNEW_ALL = "the cards showing", "the cards seen so far", "all cards"
HINT_SAMPLES = 5_000  # A hint takes so many unless it is told.


class Decision(NamedTuple):
    move: int  # NO_MOVE ends the game
    rule: str  # The first rule in the list that had a move.
    overruled_by: str = ""

    @property
    def decider(self) -> str:
        return f"{self.overruled_by}, over {self.rule}" if self.overruled_by else self.rule


class Ratings(NamedTuple):
    rewards: dict[int, np.ndarray]  # for each move, a sample of what follows it; 1 or more is a win
    own_move: int
    are_chances: bool = False  # each worth is instead an estimate of the chance of a win


class Played(NamedTuple):
    moves: np.ndarray  # The moves of one game after another.
    lengths: np.ndarray
    scores: np.ndarray


class PlayersFault(InputError):
    """A user's Player failed. It knows only the cards, so the deal's number is added later."""

    deal: Deal | None = None


def as_bytes(state: State) -> bytes:
    """Field by field, since the padding between them may hold anything."""
    return b"".join(state[field].tobytes() for field in state.dtype.names)


def key_of(seen: bytes) -> int:
    """The key of a player's random numbers. It is made from what the player sees, so it reveals no hidden card."""
    return int.from_bytes(hashlib.blake2b(seen, digest_size=8).digest(), signed=True)


class Agent(ABC):
    """A strategy at work. It may hold working space, so each thread makes its own."""

    knew: str
    seconds_a_game: float  # A rough figure will do, since it only sizes the parts of the work.
    usual_games = 100_000  # how many the command line plays unless it is told

    def __init__(self, game: Game, strategy: Strategy) -> None:
        self.game, self.strategy = game, strategy

    @abstractmethod
    def decide(self, state: State, previous_move: int) -> Decision: ...

    @abstractmethod
    def rate_moves(self, state: State, samples: int, seed: int) -> Ratings:
        """Rate each move on offer, for hints."""

    def rules_with_a_move(self, state: State) -> list[str]:
        return []

    def why_it_stopped(self, state: State) -> str:
        return self.game.view.why_lost(state)

    def turns(self, deal: Deal) -> Iterator[tuple[State, Decision]]:
        """Each state with what is decided there, until NO_MOVE. The state is one record, which changes."""
        state, move = self.game.opening(deal), NO_MOVE
        while True:
            try:
                decision = self.decide(state, move)
            except PlayersFault as fault:
                fault.deal = deal
                raise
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


NO_RULE = "(no rule)"
_USUAL_LENGTH = 200  # Games that average more moves than this are played twice to be recorded.


def check_own_rules(rules: Sequence[Rule], plan: Plan) -> None:
    """Raise what a user's rule raised in a kernel."""
    if (choice := int(plan["failed_choice"])) != NO_MOVE:
        raise rules[priority_in(choice)].test.explain_failure(plan["failed_state"], move_in(choice))


class CompiledAgent(Agent):
    """It plays wholly in the game's kernels. As it stands, it plays by weights."""

    def __init__(self, game: Game, strategy: Strategy) -> None:
        super().__init__(game, strategy)
        self.engine = game.engine
        self.seconds_a_game = game.seconds_a_game
        used: list[Rule | Weight] = [
            *strategy.rules,
            *(game.weights[name] for name, value in strategy.weights if value),
        ]
        self.knew = KNEW_SEEN if any(each.remembers for each in used) else KNEW_TABLE

    def _rule_of(self, choice: int) -> str:
        return "highest value"

    def _check_the_play(self) -> None:
        """Raise whatever went wrong in a kernel, which cannot raise."""

    @cached_property
    def plan(self) -> Plan:
        return self.game.plan(self.strategy)

    def decide(self, state: State, previous_move: int) -> Decision:
        choice = self.engine.kernels.choose(state, self.plan)
        self._check_the_play()
        return Decision(move_in(choice), self._rule_of(choice))

    def last_state(self, deal: Deal) -> State:
        state = self.game.opening(deal)
        self.engine.kernels.play_out(state, deal, self.plan)
        self._check_the_play()
        return state

    def scores(self, deals: np.ndarray) -> np.ndarray:
        scores = np.empty(len(deals), dtype=np.int8)
        self.engine.play(self.engine.new_states(1)[0], deals, self.plan, scores)
        self._check_the_play()
        return scores

    def played(self, deals: np.ndarray) -> Played:
        room = _USUAL_LENGTH * len(deals)
        while True:
            moves = np.empty(room, np.int64)
            steps, scores = self._step_through(deals, moves)
            lengths = steps.sum(axis=1, dtype=np.int32)
            if (room := lengths.sum()) <= len(moves):
                return Played(moves[:room].copy(), lengths, scores)

    def _step_through(self, deals: np.ndarray, moves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each game's moves by priority, and its score. As many moves are kept as there is room for."""
        steps = np.zeros((len(deals), MOST_RULES + 1), np.int32)
        scores = np.empty(len(deals), np.int8)
        self.engine.step_through(self.engine.new_states(1)[0], deals, self.plan, moves, steps, scores)
        self._check_the_play()
        return steps, scores

    def play_out(
        self, state: State, moves: list[int], samples: int, seed: int, cut: float = 0, a_point: float = 0
    ) -> dict[int, np.ndarray]:
        """The worth of each move's play-outs, but for moves that fell `cut` standard errors behind."""
        key = key_of(as_bytes(state) + f"look-ahead {seed}".encode())
        states = self.engine.new_states(3)
        deal = np.zeros(128, dtype=np.int8)
        states[0] = state
        alive = np.array(moves, dtype=np.int64)
        rewards = np.zeros((len(moves), samples))
        taken = self.engine.play_out_each(states, deal, self.plan, key, alive, float(cut), float(a_point), rewards)
        self._check_the_play()
        return {move: rewards[i, :taken] for i, move in enumerate(moves) if alive[i] != NO_MOVE}

    def rate_moves(self, state: State, samples: int, seed: int) -> Ratings:
        own = self.decide(state.copy(), NO_MOVE).move
        moves = self.engine.moves(state, self.plan)
        if own not in (*moves, NO_MOVE):  # a user's rule may prefer another column
            moves.append(own)
        return Ratings(self.play_out(state, moves, samples, seed) if moves else {}, own)


class ListAgent(CompiledAgent):
    def _rule_of(self, choice: int) -> str:
        priority, rules = priority_in(choice), self.strategy.rules
        return rules[priority].name if 0 <= priority < len(rules) else NO_RULE

    def _check_the_play(self) -> None:
        check_own_rules(self.strategy.rules, self.plan)

    @cached_property
    def _plans_of_one_rule(self) -> dict[str, Plan]:
        return {rule.name: self.game.plan(Order((rule,))) for rule in self.strategy.rules}

    def rules_with_a_move(self, state: State) -> list[str]:
        choose = self.engine.kernels.choose
        return [name for name, plan in self._plans_of_one_rule.items() if priority_in(choose(state.copy(), plan)) == 0]

    def step_counts(self, deals: np.ndarray) -> np.ndarray:
        """For each deal and rule, the number of moves that the rule made."""
        steps, _ = self._step_through(deals, np.empty(0, np.int64))
        return steps[:, : len(self.strategy.rules)]


class RandomAgent(CompiledAgent):
    def __init__(self, game: Game, strategy: Strategy) -> None:
        super().__init__(game, strategy)
        self.engine = game.engine.playing_at_random
        settings = self.plan[0] if isinstance(self.plan, tuple) else self.plan
        settings["seed"] = strategy.seed

    def _rule_of(self, choice: int) -> str:
        return "chance"

    def why_it_stopped(self, state: State) -> str:
        return "No move is on offer."


CUT = 2.0  # Look-ahead drops a move that trails by this many standard errors.
LOYALTY = 0.5  # A move must beat the base player's own by this many standard errors.
_PLAY_OUTS_A_SAMPLE = 50  # Over a whole game, each sample costs roughly this many play-outs.


class LookAheadAgent(Agent):
    knew = KNEW_SEEN
    usual_games = 200

    def __init__(self, base: CompiledAgent, strategy: Strategy) -> None:
        super().__init__(base.game, strategy)
        self.base = base
        self.seconds_a_game = base.seconds_a_game * _PLAY_OUTS_A_SAMPLE * strategy.effort
        # The cut allows for a win that was not yet sampled, so the whole range of the score is made worth one win.
        sign = self.game.objective(MEAN_SCORE.name).sign
        self._a_point = sign / self.game.deck.dealt if strategy.objective == MEAN_SCORE.name else 0

    def decide(self, state: State, previous_move: int) -> Decision:
        own = self.base.decide(state, previous_move)
        move = self._best_move(state, own.move, previous_move)
        return own if move == own.move else Decision(move, own.rule, "look-ahead")

    def _best_move(self, state: State, own: int, previous: int) -> int:
        others = [move for move in self.game.engine.candidates(state, self.base.plan, previous) if move != own]
        moves = others if own == NO_MOVE else [own, *others]
        if len(moves) < 2:
            return moves[0] if moves else NO_MOVE
        rewards = self.base.play_out(state, moves, self.strategy.effort, self.strategy.seed, CUT, self._a_point)
        best = max(rewards, key=lambda move: rewards[move].sum())
        if own in rewards and best != own:
            gains = rewards[best] - rewards[own]
            return best if gains.sum() > LOYALTY * np.sqrt(gains @ gains) else own
        return best

    def rate_moves(self, state: State, samples: int, seed: int) -> Ratings:
        return self.base.rate_moves(state, samples, seed)

    def rules_with_a_move(self, state: State) -> list[str]:
        return self.base.rules_with_a_move(state)
