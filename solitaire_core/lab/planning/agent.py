"""The planner at work."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from solitaire_core.engine.card_sets import members
from solitaire_core.engine.loops import NO_MOVE, State
from solitaire_core.games.patience.game import Patience
from solitaire_core.games.patience.state import TABLE
from solitaire_core.lab.planning import kernels
from solitaire_core.lab.solving.patience.best_first import MOST_EXITS, room
from solitaire_core.lab.solving.patience.solver import PatienceSolver, weighted_solver
from solitaire_core.lab.solving.patience.values import values_for
from solitaire_core.lab.solving.solve import without_needless_moves
from solitaire_core.playing.agents import KNEW_SEEN, Agent, Decision, Ratings, key_of
from solitaire_core.playing.position import guess
from solitaire_core.strategies.planner import PLANNER, Planner
from solitaire_core.strategies.strategy import Order

_SAMPLE_SHARE, _FEWEST_IN_A_SAMPLE = 20, 30  # Within a sample, a search gets this part of the positions, or so many.
_HINT_POSITIONS, _HINT_BATCH = 3_000_000, 4  # A hint takes samples, so many at a time, until it has searched so far.
_SPACE_TO_FILL = -100
_SECONDS_A_POSITION, _PLANS_A_GAME = 5e-7, 20


class PlanningAgent(Agent):
    knew = KNEW_SEEN
    usual_games = 200
    game: Patience
    strategy: Planner

    def __init__(self, game: Patience, strategy: Planner) -> None:
        super().__init__(game, strategy)
        self._in_a_sample = max(strategy.positions // _SAMPLE_SHARE, _FEWEST_IN_A_SAMPLE)
        positions = strategy.positions + strategy.samples * _PLANS_A_GAME * self._in_a_sample
        self.seconds_a_game = _SECONDS_A_POSITION * (_PLANS_A_GAME * positions + strategy.solving / 100)
        self._line: list[int] = []
        self._unseen = 0  # when that line was planned

    @cached_property
    def _solver(self) -> PatienceSolver:
        return weighted_solver(self.game, self.strategy.weights)

    @cached_property
    def _desk(self) -> kernels.Desk:
        settings, strategy = np.zeros(1, kernels.SETTINGS), self.strategy
        for name in ("positions", "samples", "seed"):
            settings[name] = getattr(strategy, name)
        settings["positions_in_a_sample"], settings["can_solve"] = self._in_a_sample, bool(strategy.solving)
        settings["savings"], settings["values"] = self._solver.savings, self._solver.values(0)
        settings["filling"] = values_for(self._solver.game, dict(strategy.weights) | {"spaces": _SPACE_TO_FILL})
        lines = np.zeros((MOST_EXITS + 2, kernels.LONGEST_LINE), np.int64)
        rewards = np.zeros((MOST_EXITS, strategy.samples))
        lengths = np.zeros(MOST_EXITS, np.int64)
        guessed = np.zeros(128, np.int8)
        no_deal = np.zeros(0, np.int8)
        return kernels.Desk(settings, lines, lengths, rewards, guessed, no_deal)

    def _solved_line(self, state: State) -> list[int]:
        """With one card unseen at most, the only guess at the deal is the true one."""
        state, deal, _ = guess(self.game, state, 0)
        solution = self._solver.decide(state, deal, self.strategy.solving)
        self._desk.settings["searched"] += solution.positions
        return solution.moves

    def line_from(self, state: State) -> list[int]:
        if self.strategy.solving and len(members(state["table"]["unseen"])) <= 1:
            return without_needless_moves(self.game, self._solved_line(state), *guess(self.game, state, 0)[:2])
        length = kernels.plan(state.copy(), self._desk, room())
        return self._desk.lines[kernels.PLAN, :length].tolist()

    def decide(self, state: State, previous_move: int) -> Decision:
        """A line that ends without showing a card is the last."""
        unseen = len(members(state["table"]["unseen"]))
        is_solved = self.strategy.solving and self._unseen <= 1
        if previous_move == NO_MOVE or not (self._line or is_solved or unseen == self._unseen):
            self._line, self._unseen = self.line_from(state), unseen
        return Decision(self._line.pop(0) if self._line else NO_MOVE, PLANNER)

    def _final_scores(self, tables: np.ndarray, deals: np.ndarray) -> np.ndarray:
        state = self.game._opening.copy()
        is_over = self.game.is_won(tables["left"])
        kernels.play_on(state, deals, self._desk, room(), tables, is_over)
        scores = tables["left"].astype(np.int8)
        for game in np.flatnonzero(~is_over):
            state["table"] = tables[game]
            line = np.array(self._solved_line(state), np.int64)
            scores[game] = self.game.engine.follow(state, deals[game], line)
        return scores

    def scores(self, deals: np.ndarray) -> np.ndarray:
        tables = np.zeros(len(deals), TABLE)
        kernels.lay_out(self.game._opening.copy(), deals, self.game.plan(Order(())), tables)
        return self._final_scores(tables, deals)

    def _wins_after(self, state: State, move: int, keys: list[int]) -> np.ndarray:
        tables = np.zeros(len(keys), TABLE)
        deals = np.zeros((len(keys), 128), np.int8)
        for sample, key in enumerate(keys):
            after, deals[sample], _ = guess(self.game, state, key)
            self.game.engine.kernels.make(after, deals[sample], move)
            tables[sample] = after["table"]
        return self.game.is_won(self._final_scores(tables, deals)).astype(float)

    def rate_moves(self, state: State, samples: int, seed: int) -> Ratings:
        return self.rate_beside(state, next(iter(self.line_from(state)), NO_MOVE), samples, seed)

    def rate_beside(self, state: State, own: int, samples: int, seed: int) -> Ratings:
        """A whole game of its own for each sample would take minutes, so a quicker planner plays on."""
        offered = self.game.engine.moves(state, self.game.plan(Order(())))
        moves = [move for move in dict.fromkeys([own, *offered]) if move != NO_MOVE]
        if len(members(state["table"]["unseen"])) <= 1:
            return Ratings({move: self._wins_after(state, move, [0]) for move in moves}, own)
        solving = self.strategy.solving // _SAMPLE_SHARE
        quick = PlanningAgent(
            self.game, replace(self.strategy, positions=self._in_a_sample, samples=0, solving=solving)
        )
        key = key_of(f"{self.game.view.write(state)} {seed}".encode())
        wins = {move: np.zeros(0) for move in moves}
        taken = 0
        while moves and taken < samples and quick._desk.settings["searched"][0] < _HINT_POSITIONS:
            keys = [key ^ sample for sample in range(taken, min(2 * taken + _HINT_BATCH, samples))]
            wins = {move: np.append(wins[move], quick._wins_after(state, move, keys)) for move in moves}
            taken += len(keys)
        return Ratings(wins, own)

    def why_it_stopped(self, state: State) -> str:
        return "The planner found no way on."
