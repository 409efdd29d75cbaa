"""The players that run wholly in a game's kernels: a list of rules, and weights."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from solitaire_core.engine.choices import NO_MOVE, move_in, position_in
from solitaire_core.engine.loops import Deal, Plan, State
from solitaire_core.games.base import Game
from solitaire_core.playing.player import KNEW_SEEN, KNEW_TABLE, Decision, Played, Player, Ratings, as_bytes, key_of
from solitaire_core.strategies.rulebook import Rule
from solitaire_core.strategies.strategy import Order, Strategy

NO_RULE = "(no rule)"


def check_own_rules(rules: Sequence[Rule], plan: Plan) -> None:
    """Raise what a user's rule raised in a kernel."""
    if (choice := int(plan["failed_choice"])) != NO_MOVE:
        raise rules[position_in(choice)].test.explain_failure(plan["failed_state"], move_in(choice))


class CompiledPlayer(Player):
    def __init__(self, game: Game, strategy: Strategy) -> None:
        super().__init__(game, strategy)
        self.engine, self.seconds_a_game = game.engine, game.seconds_a_game
        self.knew = KNEW_SEEN if self._remembers() else KNEW_TABLE

    @abstractmethod
    def _remembers(self) -> bool: ...

    @abstractmethod
    def _rule_of(self, choice: int) -> str: ...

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
        played = Played(np.empty(0, np.int64), np.empty(len(deals), np.int32), np.empty(len(deals), np.int8))
        for _ in range(2):  # the first time tells how much room the moves need
            self.engine.record(self.engine.new_states(1)[0], deals, self.plan, *played)
            self._check_the_play()
            played = played._replace(moves=np.resize(played.moves, played.lengths.sum()))
        return played

    def play_out(
        self, state: State, moves: list[int], samples: int, seed: int, cut: float = 0
    ) -> dict[int, np.ndarray]:
        """The worth of each move's play-outs, but for moves that fell `cut` standard errors behind."""
        key = key_of(as_bytes(state) + f"look-ahead {seed}".encode())
        states, deal = self.engine.new_states(3), np.zeros(128, dtype=np.int8)
        states[0] = state
        alive, worths = np.array(moves, dtype=np.int64), np.zeros((len(moves), samples))
        taken = self.engine.weigh(states, deal, self.plan, key, alive, float(cut), worths)
        self._check_the_play()
        return {move: worths[i, :taken] for i, move in enumerate(moves) if alive[i] != NO_MOVE}

    def rate_moves(self, state: State, samples: int, seed: int) -> Ratings:
        own, moves = self.decide(state.copy(), NO_MOVE).move, self.engine.moves(state, self.plan)
        moves += [own] * (own not in (*moves, NO_MOVE))  # a user's rule may prefer another column
        return Ratings(self.play_out(state, moves, samples, seed) if moves else {}, own)


class ListPlayer(CompiledPlayer):
    def _remembers(self) -> bool:
        return any(rule.remembers for rule in self.strategy.rules)

    def _rule_of(self, choice: int) -> str:
        position, rules = position_in(choice), self.strategy.rules
        return rules[position].name if 0 <= position < len(rules) else NO_RULE

    def _check_the_play(self) -> None:
        check_own_rules(self.strategy.rules, self.plan)

    @cached_property
    def _plans_of_one_rule(self) -> dict[str, Plan]:
        return {rule.name: self.game.plan(Order((rule,))) for rule in self.strategy.rules}

    def rules_with_a_move(self, state: State) -> list[str]:
        choose = self.engine.kernels.choose
        return [name for name, plan in self._plans_of_one_rule.items() if position_in(choose(state.copy(), plan)) == 0]

    def step_counts(self, deals: np.ndarray) -> np.ndarray:
        """For each deal and rule, the number of moves that the rule made."""
        steps = np.zeros((len(deals), len(self.strategy.rules) + 1), dtype=np.int32)
        self.engine.count_steps(self.engine.new_states(1)[0], deals, self.plan, steps)
        self._check_the_play()
        return steps[:, :-1]  # the last position is for moves that need no rule


class WeightsPlayer(CompiledPlayer):
    def _remembers(self) -> bool:
        return any(self.game.weights[name].remembers for name, value in self.strategy.weights if value)

    def _rule_of(self, choice: int) -> str:
        return "highest value"
